"""What the built-in methods are called in a paper, and the BibTeX for those that a study used."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

SELECTOR_TITLES = {
    "auto": "fsbench's automatic selector",
    "jm_mc": "the multiclass Jeffries-Matusita method",
    "jm_ave": "the mean Jeffries-Matusita distance",
    "jm_bh": "the Bhattacharyya form of the Jeffries-Matusita distance",
    "jm_min": "the least Jeffries-Matusita distance",
    "mi": "mutual information",
    "ig": "information gain",
    "gr": "gain ratio",
    "su": "symmetrical uncertainty",
    "cs": "the chi-squared statistic",
    "oner": "the OneR rule",
    "relieff": "ReliefF",
    "mrmr": "minimum redundancy and maximum relevance",
    "jmi": "joint mutual information",
    "cmim": "conditional mutual information maximisation",
    "fcbf": "the fast correlation-based filter",
    "cfs": "correlation-based feature selection",
    "anova": "the F-test",
    "correlation": "correlation with the target",
    "variance": "ranking by variance",
    "l1": "an L1-penalised linear model",
    "forest": "random forest importance",
    "rfe": "recursive feature elimination",
    "gain": "LightGBM's gain importance",
    "permutation": "permutation importance",
    "shap": "SHAP importance",
    "rfecv": "cross-validated recursive feature elimination",
    "boruta": "Boruta",
    "ipss": "integrated path stability selection",
    "dss": "the dependency-based search strategy",
    "ga": "a genetic algorithm",
    "pso": "particle swarm optimisation",
    "de": "differential evolution",
    "gwo": "the grey wolf optimiser",
    "woa": "the whale optimisation algorithm",
    "hho": "Harris hawks optimisation",
    "cso": "the competitive swarm optimiser",
    "aco": "ant colony optimisation",
    "nsga2": "NSGA-II",
    "sparse_ea": "SparseEA",
    "daea": "the duplication analysis-based evolutionary algorithm",
    "pareto": "fsbench's front search",
    "sfs": "sequential forward selection",
    "sbs": "sequential backward selection",
    "sffs": "sequential floating forward selection",
    "exhaustive": "exhaustive search",
    "all": "keeping all features",
    "random": "a random subset",
    "fixed": "a fixed subset",
}
MODEL_TITLES = {
    "nb": "naive Bayes",
    "nb_e1071": "naive Bayes as in R's e1071",
    "knn": "nearest neighbours",
    "lda": "linear discriminant analysis",
    "svm": "a support vector machine",
    "logistic": "logistic regression",
    "linear": "a penalised linear model",
    "forest": "a random forest",
    "lightgbm": "LightGBM",
}


@cache
def _library() -> list[tuple[set[str], str, str]]:
    """Each entry of references.bib: the topics that its comment names, its key and its text."""
    text = Path(__file__).with_name("references.bib").read_text(encoding="utf-8")
    entries = re.findall(r"^% (.*)\n(@\w+\{(\w+),.*\n)", text, re.MULTILINE)
    return [(set(topics.split()), key, entry) for topics, entry, key in entries]


def keys_for(topic: str) -> list[str]:
    return [key for topics, key, _ in _library() if topic in topics]


def bibliography(topics: Iterable[str]) -> str:
    used = set(topics)
    return "\n".join(entry.replace("}, ", "},\n  ") for own, _, entry in _library() if own & used)
