# `auto` for LightGBM on tables that played no part in its development.
datasets:
  - &capped {source: dna, max_rows: 5000}
  - {<<: *capped, source: mfeat-morph}
  - {<<: *capped, source: mfeat-zernike}
  - {<<: *capped, source: mice-protein}
  - {<<: *capped, source: pendigits}
  - {<<: *capped, source: satimage}
  - {<<: *capped, source: segment}
  - {<<: *capped, source: synthetic-control}
  - {<<: *capped, source: vowel}
  - sklearn:breast_cancer
  - sklearn:diabetes
selectors:
  - auto
  - all
  - {name: gain, k: {same_as: auto}, label: gain-same-size}
models: [lightgbm]
metric: [auc, r2]
cv: {folds: 5}
