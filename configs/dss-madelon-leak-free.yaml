# As dss-madelon, but the searches see the training rows alone, and the validation rows only score them.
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
cv: {train_rows: 2000, repeats: 10}
inner_folds: 3
