# Every selector that scales, leak-free. Those that need a size get JM_mc's.
datasets: [
  analcat-authorship, analcat-marketing, breast-tissue, bridges, cars, cmc, dermatology, dna, eye-movements,
  iris, mfeat-factors, mfeat-fourier, mfeat-karhunen, mfeat-morph, mfeat-pixel, mfeat-zernike, mice-protein,
  page-blocks, pasture, pendigits, satimage, seeds, segment, splice, squash-stored, squash-unstored,
  synthetic-control, teaching-assistant, vehicle, vertebra-column, vowel, waveform-5000, wine, wine-quality
]
selectors: [
  auto, jm_mc, jm_ave, jm_bh, jm_min, mi, ig, gr, su, cs, oner, relieff,
  mrmr, jmi, cmim, fcbf, cfs, anova, correlation, variance, l1, forest, rfe,
  dss, ga, pso, de, sfs, all, random
]
k: {same_as: jm_mc}
classifiers: [nb_e1071]
cv: {folds: 10}
categorical_as: codes
