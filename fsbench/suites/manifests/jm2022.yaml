version: 1
description: 32 multi-class tables of Sen et al. (2022), with at most 1,000 rows of each.
study:
  # The paper's dna and eye-movements are left out, since no public file of theirs can be pinned.
  datasets:
    - &sampled {source: "pinned:analcat-authorship", max_rows: 1000}
    - {<<: *sampled, source: "pinned:analcat-marketing"}
    - {<<: *sampled, source: "pinned:breast-tissue"}
    - {<<: *sampled, source: "pinned:bridges"}
    - {<<: *sampled, source: "pinned:cars"}
    - {<<: *sampled, source: "pinned:cmc"}
    - {<<: *sampled, source: "pinned:dermatology"}
    - {<<: *sampled, source: "pinned:iris"}
    - {<<: *sampled, source: "pinned:mfeat-factors"}
    - {<<: *sampled, source: "pinned:mfeat-fourier"}
    - {<<: *sampled, source: "pinned:mfeat-karhunen"}
    - {<<: *sampled, source: "pinned:mfeat-morph"}
    - {<<: *sampled, source: "pinned:mfeat-pixel"}
    - {<<: *sampled, source: "pinned:mfeat-zernike"}
    - {<<: *sampled, source: "pinned:mice-protein"}
    - {<<: *sampled, source: "pinned:page-blocks"}
    - {<<: *sampled, source: "pinned:pasture"}
    - {<<: *sampled, source: "pinned:pendigits"}
    - {<<: *sampled, source: "pinned:satimage"}
    - {<<: *sampled, source: "pinned:seeds"}
    - {<<: *sampled, source: "pinned:segment"}
    - {<<: *sampled, source: "pinned:splice"}
    - {<<: *sampled, source: "pinned:squash-stored"}
    - {<<: *sampled, source: "pinned:squash-unstored"}
    - {<<: *sampled, source: "pinned:synthetic-control"}
    - {<<: *sampled, source: "pinned:teaching-assistant"}
    - {<<: *sampled, source: "pinned:vehicle"}
    - {<<: *sampled, source: "pinned:vertebra-column"}
    - {<<: *sampled, source: "pinned:vowel"}
    - {<<: *sampled, source: "pinned:waveform-5000"}
    - {<<: *sampled, source: "pinned:wine"}
    - {<<: *sampled, source: "pinned:wine-quality"}
  selectors: [
    auto, jm_mc, jm_ave, jm_bh, jm_min, mi, ig, gr, su, cs, oner, relieff, mrmr, jmi, cmim, fcbf, cfs,
    anova, correlation, variance, l1, forest, rfe, dss, ga, pso, de, sfs, pareto, nsga2, random, all
  ]
  k: [10%, 25%, 50%]
  models: [nb_e1071, lda]
  metric: accuracy
  search: {population: 20, iterations: 49}
  cv: {folds: 3}
  categorical_as: codes
  report: {time_reference: forest}
