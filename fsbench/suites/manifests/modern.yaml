version: 1
description: 23 classification and regression tables for LightGBM and a linear model, with at most 2,000 rows of each.
study:
  datasets:
    - &sampled {source: "pinned:attrition", max_rows: 2000, decoys: {noise: 3, shuffled: 3}}
    - {<<: *sampled, source: "pinned:ailerons"}
    - {<<: *sampled, source: "pinned:ames"}
    - {<<: *sampled, source: "pinned:bank-marketing"}
    - {<<: *sampled, source: "pinned:bike-sharing"}
    - {<<: *sampled, source: "pinned:cells"}
    - {<<: *sampled, source: "pinned:churn"}
    - {<<: *sampled, source: "pinned:coil2000"}
    - {<<: *sampled, source: "pinned:cpu-act"}
    - {<<: *sampled, source: "pinned:credit-g"}
    - {<<: *sampled, source: "pinned:elevators"}
    - {<<: *sampled, source: "pinned:lending-club"}
    - {<<: *sampled, source: "pinned:musk"}
    - {<<: *sampled, source: "pinned:parkinsons-telemonitoring"}
    - {<<: *sampled, source: "pinned:pcmac"}
    - {<<: *sampled, source: "pinned:pol"}
    - {<<: *sampled, source: "pinned:qsar-biodeg"}
    - {<<: *sampled, source: "pinned:sick"}
    - {<<: *sampled, source: "pinned:spambase"}
    - {<<: *sampled, source: "pinned:steel-plates"}
    - {<<: *sampled, source: "pinned:tecator"}
    - {<<: *sampled, source: "pinned:telco-churn"}
    - {<<: *sampled, source: "pinned:titanic"}
  selectors: [
    auto, gain, shap, permutation, rfecv, boruta, l1, rfe, relieff, jmi, cmim, mi, anova, ig, jm_mc, cfs,
    # With these settings, the two match their usual packages on skewed columns and numeric targets.
    {name: forest, convention: sklearn}, {name: mrmr, bins: mdl},
    {name: sfs, judge: knn}, {name: ga, judge: knn}, {name: dss, judge: knn}, random, all
  ]
  skip_unfit: true
  k: [3, 6, 12]
  models: [lightgbm, linear]
  metric: [auc, r2]
  search: {population: 20, iterations: 24}
  cv: {folds: 3}
  report: {time_reference: forest}
