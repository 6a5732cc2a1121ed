# JM_mc's α from 1 to 20, leak-free. Sen et al. (2022) chose 10, on ten datasets that they do not name.
datasets: [
  analcat-authorship, analcat-marketing, breast-tissue, bridges, cars, cmc, dermatology, dna, eye-movements,
  gas-drift, har, indian-pines, iris, mfeat-factors, mfeat-fourier, mfeat-karhunen, mfeat-morph,
  mfeat-pixel, mfeat-zernike, mice-protein, page-blocks, pasture, pendigits, satimage, seeds, segment,
  splice, squash-stored, squash-unstored, synthetic-control, teaching-assistant, vehicle, vertebra-column,
  vowel, waveform-5000, wine, wine-quality
]
selectors:
  - {name: jm_mc, alpha: 1, ties: column, label: alpha-1}
  - {name: jm_mc, alpha: 2, ties: column, label: alpha-2}
  - {name: jm_mc, alpha: 3, ties: column, label: alpha-3}
  - {name: jm_mc, alpha: 4, ties: column, label: alpha-4}
  - {name: jm_mc, alpha: 5, ties: column, label: alpha-5}
  - {name: jm_mc, alpha: 6, ties: column, label: alpha-6}
  - {name: jm_mc, alpha: 7, ties: column, label: alpha-7}
  - {name: jm_mc, alpha: 8, ties: column, label: alpha-8}
  - {name: jm_mc, alpha: 9, ties: column, label: alpha-9}
  - {name: jm_mc, alpha: 10, ties: column, label: alpha-10}
  - {name: jm_mc, alpha: 11, ties: column, label: alpha-11}
  - {name: jm_mc, alpha: 12, ties: column, label: alpha-12}
  - {name: jm_mc, alpha: 13, ties: column, label: alpha-13}
  - {name: jm_mc, alpha: 14, ties: column, label: alpha-14}
  - {name: jm_mc, alpha: 15, ties: column, label: alpha-15}
  - {name: jm_mc, alpha: 16, ties: column, label: alpha-16}
  - {name: jm_mc, alpha: 17, ties: column, label: alpha-17}
  - {name: jm_mc, alpha: 18, ties: column, label: alpha-18}
  - {name: jm_mc, alpha: 19, ties: column, label: alpha-19}
  - {name: jm_mc, alpha: 20, ties: column, label: alpha-20}
reference: alpha-10
classifiers: [nb_e1071]
cv: {folds: 10}
categorical_as: codes
