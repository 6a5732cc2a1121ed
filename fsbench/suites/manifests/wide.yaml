version: 1
description: Seven gene-expression tables, with under 200 rows and up to 7,070 columns.
study:
  datasets: [
    "pinned:colon", "pinned:leukemia", "pinned:lymphoma", "pinned:prostate-ge", "pinned:tox-171",
    "pinned:lung-small", "pinned:glioma"
  ]
  selectors: [
    auto, jm_mc, jm_ave, jm_bh, jm_min, mi, ig, gr, su, cs, oner, relieff, mrmr, jmi, cmim, fcbf, cfs,
    anova, correlation, variance, l1, forest, rfe, gain, dss, ga, pso, de, pareto, sparse_ea, random, all
  ]
  k: [10, 25, 50]
  models: [nb, knn]
  metric: accuracy
  search: {population: 20, iterations: 49}
  cv: {folds: 5}
  report: {time_reference: forest}
