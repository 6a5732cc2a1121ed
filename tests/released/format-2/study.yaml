# results.sqlite was written from this config by the release that brought store format 2.
datasets:
  - sklearn:breast_cancer
  - sklearn:diabetes
selectors:
  - anova
  - mrmr
  - {name: gain, trees: 10}
  - {name: ga, population: 6, iterations: 1, judge: knn}
  - {name: nsga2, population: 6, iterations: 1, judge: knn}
  - all
models: [linear, knn, {name: lightgbm, trees: 10}]
k: 3
runs: 2
cv: {folds: 2}
