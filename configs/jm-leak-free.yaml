# Sen et al. (2022) as its section 4.2 describes it: selection sees each fold's training rows alone.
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
  - all
  - random
  # - {import: "my_module:my_selector", label: mine}
k: {same_as: jm_mc}
classifiers: [nb_e1071]
cv: {folds: 10, repeats: 10}
categorical_as: codes
published: published/jm2022.csv
