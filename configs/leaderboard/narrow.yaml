# The selectors that do not scale, on the datasets with at most 18 columns.
datasets: [
  breast-tissue, bridges, cars, cmc, iris, mfeat-morph, page-blocks, pendigits, seeds, segment,
  teaching-assistant, vehicle, vertebra-column, vowel, wine, wine-quality
]
selectors: [auto, jm_mc, sfs, sffs, sbs, exhaustive, all]
k: {same_as: jm_mc}
classifiers: [nb_e1071]
cv: {folds: 10}
categorical_as: codes
