version: 1
description: Eight bundled and synthetic classification tables. It needs no download.
study:
  datasets:
    - {source: "sklearn:wine", decoys: {noise: 3, shuffled: 3}}
    - {source: "sklearn:breast_cancer", decoys: {noise: 5, shuffled: 5}}
    - {source: "sklearn:digits", max_rows: 400}
    - {source: "example:churn", max_rows: 600, decoys: {noise: 5, shuffled: 5}}
    - {source: "synthetic:madelon?rows=400&features=60", name: madelon-like}
    - {source: "synthetic:led?rows=400", name: led}
    - {source: "synthetic:xor", name: xor}
    - {source: "synthetic:corral?features=20", name: corral}
  selectors: [
    auto, jm_mc, jm_ave, jm_bh, jm_min, mi, ig, gr, su, cs, oner, relieff, mrmr, jmi, cmim, fcbf, cfs,
    anova, correlation, variance, l1, forest, rfe, gain, shap, permutation, rfecv, boruta,
    dss, ga, pso, de, gwo, woa, hho, cso, aco, sfs, sbs, sffs, pareto, nsga2, sparse_ea, daea, random, all
  ]
  k: [2, 4, 8, 12]
  models: [nb, knn]
  metric: accuracy
  search: {population: 20, iterations: 49}
  cv: {folds: 3}
  report: {time_reference: forest}
