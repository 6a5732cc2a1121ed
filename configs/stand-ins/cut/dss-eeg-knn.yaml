# The protocol of Al-Ani (2008), Figure 7. Quick enough to equal ../paper/dss-eeg-knn.yaml.
# The data is a STAND-IN for the Graz EEG table, which is not public: these are not the paper's results.
# For your own table, replace the entry with {path: my-table.csv} and set train_rows.
name: dss-eeg-knn-stand-in
datasets: [{source: eeg-finger, name: eeg-finger-stand-in}]
selectors: [dss, ga, pso, de]
k: 30
classifiers: [knn]
search: {population: 50, iterations: 400}
cv: {train_rows: 316, repeats: 30}
selection_sees: all
