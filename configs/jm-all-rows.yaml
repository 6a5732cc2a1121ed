# Sen et al. (2022) with features selected once on all rows. Optimistic, but nearer the printed numbers.
datasets: [
  analcat-authorship, analcat-marketing, breast-tissue, bridges, cars, cmc, dermatology, dna, eye-movements,
  gas-drift, har, indian-pines, iris, mfeat-factors, mfeat-fourier, mfeat-karhunen, mfeat-morph,
  mfeat-pixel, mfeat-zernike, mice-protein, page-blocks, pasture, pendigits, satimage, seeds, segment,
  splice, squash-stored, squash-unstored, synthetic-control, teaching-assistant, vehicle, vertebra-column,
  vowel, waveform-5000, wine, wine-quality
]
selectors:
  - {name: jm_mc, ties: column}
  - {name: jm_ave, ties: column}
  - {name: jm_bh, ties: column}
  - {name: ig, convention: fselector, ties: column}
  - {name: gr, convention: fselector, ties: column}
  - {name: su, convention: fselector, ties: column}
  - {name: cs, convention: fselector, ties: column}
  - {name: oner, convention: fselector, ties: column}
  - {name: relieff, ties: column}
  # - {import: "my_module:my_selector", label: mine}
k: {same_as: jm_mc}
classifiers: [nb_e1071]
cv: {folds: 10, repeats: 10}
categorical_as: codes
selection_sees: all
published: published/jm2022.csv
