import java.io.FileReader;
import java.util.Arrays;
import weka.attributeSelection.InfoGainAttributeEval;
import weka.core.Instances;

/** Prints the median seconds that Weka's information gain takes in a warm JVM, then its scores. */
public class InfoGain {
    public static void main(String[] arguments) throws Exception {
        Instances rows = new Instances(new FileReader(arguments[0]));
        rows.setClassIndex(rows.numAttributes() - 1);
        InfoGainAttributeEval gain = null;
        double[] seconds = new double[16];
        for (int round = 0; round < seconds.length; round++) {
            long start = System.nanoTime();
            gain = new InfoGainAttributeEval();
            gain.buildEvaluator(rows);
            seconds[round] = (System.nanoTime() - start) / 1e9;
        }
        Arrays.sort(seconds, 5, 16);
        System.out.println(seconds[10]);
        for (int j = 0; j < rows.classIndex(); j++) System.out.println(gain.evaluateAttribute(j));
    }
}
