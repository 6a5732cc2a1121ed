# As jm-all-rows, but the baselines keep the number of features that the paper's Table 2 prints.
datasets:
  - {source: analcat-authorship, k: 24}
  - {source: analcat-marketing, k: 25}
  - {source: breast-tissue, k: 5}
  - {source: bridges, k: 4}
  - {source: cars, k: 3}
  - {source: cmc, k: 6}
  - {source: dermatology, k: 24}
  - {source: dna, k: 32}
  - {source: eye-movements, k: 13}
  - {source: gas-drift, k: 85}
  - {source: har, k: 318}
  - {source: indian-pines, k: 174}
  - {source: iris, k: 2}
  - {source: mfeat-factors, k: 183}
  - {source: mfeat-fourier, k: 51}
  - {source: mfeat-karhunen, k: 45}
  - {source: mfeat-morph, k: 4}
  - {source: mfeat-pixel, k: 185}
  - {source: mfeat-zernike, k: 43}
  - {source: mice-protein, k: 56}
  - {source: page-blocks, k: 7}
  - {source: pasture, k: 6}
  - {source: pendigits, k: 2}
  - {source: satimage, k: 20}
  - {source: seeds, k: 3}
  - {source: segment, k: 2}
  - {source: splice, k: 11}
  - {source: squash-stored, k: 6}
  - {source: squash-unstored, k: 7}
  - {source: synthetic-control, k: 33}
  - {source: teaching-assistant, k: 4}
  - {source: vehicle, k: 12}
  - {source: vertebra-column, k: 3}
  - {source: vowel, k: 7}
  - {source: waveform-5000, k: 15}
  - {source: wine, k: 3}
  - {source: wine-quality, k: 4}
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
classifiers: [nb_e1071]
cv: {folds: 10, repeats: 10}
categorical_as: codes
selection_sees: all
published: published/jm2022.csv
