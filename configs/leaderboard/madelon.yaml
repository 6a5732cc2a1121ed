# Interactions: Madelon's useful columns say little one at a time.
datasets: [madelon]
selectors: [auto, relieff, ig, mrmr, jmi, forest, all]
k: 20
classifiers: [knn]
cv: {folds: 10}
