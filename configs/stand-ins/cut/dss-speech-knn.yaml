# The protocol of Al-Ani (2008), Figure 13. Cut down from ../paper/dss-speech-knn.yaml.
# The data is a STAND-IN for the TIMIT feature table, which is not public: these are not the paper's results.
# For your own table, replace the entry with {path: my-table.csv} and set train_rows.
name: dss-speech-knn-stand-in
datasets: [{source: phoneme-timit, name: phoneme-timit-stand-in}]
selectors: [dss, ga, pso, de]
k: 30
classifiers: [knn]
search: {population: 50, iterations: 100}
cv: {train_rows: 3340, repeats: 5}
selection_sees: all
