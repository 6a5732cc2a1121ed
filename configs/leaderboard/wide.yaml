# Gene-expression tables: few rows, thousands of columns. The filters keep 50.
datasets: [colon, leukemia, lymphoma, prostate-ge, tox-171]
selectors: [
  auto, jm_mc, jm_ave, jm_bh, jm_min, mi, ig, gr, su, cs, oner, relieff,
  mrmr, jmi, cmim, fcbf, cfs, anova, correlation, variance, l1, forest, rfe,
  all, random
]
k: 50
classifiers: [nb]
cv: {folds: 10}
