# JM_mc, six baseline filters and four searches on the Wine data that scikit-learn bundles.
datasets: [sklearn:wine]
selectors: [jm_mc, ig, gr, su, cs, oner, relieff, dss, ga, pso, de, all, random]
k: {same_as: jm_mc}
classifiers: [nb]
cv: {folds: 10}
