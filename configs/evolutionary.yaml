# The usual protocol of evolutionary feature-selection papers: see docs/guides/evolutionary.md.
# Add your own search under `selectors`, and raise `runs` to 30 for a paper: only the new runs are computed.
datasets:
  - sonar
  - ionosphere
  - libras
  - {source: musk1, drop: [molecule_name]}  # split by row, as the papers do; by molecule it is harder
  - colon
  - lymphoma
  - prostate-ge
  - leukemia
  - tox-171
  - semeion
  - hill-valley
selectors: [pareto, nsga2, sparse_ea, daea]
classifiers: [{name: knn, neighbors: 5}]
cv: {test_fraction: 0.3}
inner_folds: 5
runs: 10
search: {population: 100, iterations: 99}  # 10,000 evaluations
