# The protocol of Al-Ani (2008), Figures 9 to 12. Quick enough to equal ../paper/dss-speech.yaml.
# The data is a STAND-IN for the TIMIT feature table, which is not public: these are not the paper's results.
# For your own table, replace the entry with {path: my-table.csv} and set train_rows.
name: dss-speech-stand-in
datasets: [{source: phoneme-timit, name: phoneme-timit-stand-in}]
selectors: [dss, ga, pso, de]
k: [7, 10, 20, 30, 40, 50, 60, 70]
classifiers: [lda]
search: {population: 50, iterations: 300}
cv: {train_rows: 3340, repeats: 20}
selection_sees: all
