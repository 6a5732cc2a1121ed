version: 1
description: 34 multi-class tables of Sen et al. (2022), with at most 1,000 rows of each.
study:
  datasets:
    - {source: analcat-authorship, max_rows: 1000}
    - {source: analcat-marketing, max_rows: 1000}
    - {source: breast-tissue, max_rows: 1000}
    - {source: bridges, max_rows: 1000}
    - {source: cars, max_rows: 1000}
    - {source: cmc, max_rows: 1000}
    - {source: dermatology, max_rows: 1000}
    - {source: dna, max_rows: 1000}
    - {source: eye-movements, max_rows: 1000}
    - {source: iris, max_rows: 1000}
    - {source: mfeat-factors, max_rows: 1000}
    - {source: mfeat-fourier, max_rows: 1000}
    - {source: mfeat-karhunen, max_rows: 1000}
    - {source: mfeat-morph, max_rows: 1000}
    - {source: mfeat-pixel, max_rows: 1000}
    - {source: mfeat-zernike, max_rows: 1000}
    - {source: mice-protein, max_rows: 1000}
    - {source: page-blocks, max_rows: 1000}
    - {source: pasture, max_rows: 1000}
    - {source: pendigits, max_rows: 1000}
    - {source: satimage, max_rows: 1000}
    - {source: seeds, max_rows: 1000}
    - {source: segment, max_rows: 1000}
    - {source: splice, max_rows: 1000}
    - {source: squash-stored, max_rows: 1000}
    - {source: squash-unstored, max_rows: 1000}
    - {source: synthetic-control, max_rows: 1000}
    - {source: teaching-assistant, max_rows: 1000}
    - {source: vehicle, max_rows: 1000}
    - {source: vertebra-column, max_rows: 1000}
    - {source: vowel, max_rows: 1000}
    - {source: waveform-5000, max_rows: 1000}
    - {source: wine, max_rows: 1000}
    - {source: wine-quality, max_rows: 1000}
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
