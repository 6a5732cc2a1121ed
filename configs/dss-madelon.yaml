# Al-Ani (2008), section 4.1. The fitness is the accuracy on the validation rows, so scores are optimistic.
datasets: [madelon]
selectors:
  - dss
  - ga
  - pso
  - de
  # - {import: "my_module:MySearch", label: mine}
k: 5
classifiers: [{name: knn, neighbors: 5, scale: false}]
search: {population: 50, iterations: 100}
cv: {train_rows: 2000, repeats: 30}
selection_sees: all
