"""What the built-in methods are called in a paper, and the BibTeX for those that a study used."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from fsbench.report.latex.escape import prose
from fsbench.report.text.phrases import listed_in_full, printable
from fsbench.store.records import DatasetRecord

# A citation's place in a text. Users' names are made printable, so none can hold these marks.
CITATION = re.compile("\x02(.*?)\x03")
_DATASET = "data:"  # begins the topic and the BibTeX key of a dataset's source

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
    "cox": "the univariate Cox score test",
    "variance": "ranking by variance",
    "l1": "an L1-penalised linear model",
    "forest": "random forest importance",
    "rfe": "recursive feature elimination",
    "gain": "LightGBM's gain importance",
    "permutation": "permutation importance",
    "shap": "SHAP importance",
    "rfecv": "cross-validated recursive feature elimination",
    "boruta": "Boruta",
    "ipss": "a variant of integrated path stability selection",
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
    "pareto": "fsbench's Pareto front search",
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
    "xgboost": "XGBoost",
    "catboost": "CatBoost",
}


def cite(topic: str) -> str:
    """The mark that stands for a citation in a text, until the text is set as LaTeX or as plain text."""
    return f"\x02{printable(topic)}\x03"


def dataset_topic(record: DatasetRecord) -> str:
    """Datasets with the same credit share a citation. A dataset without a known source has none."""
    source = _source(record)
    return source and _DATASET + hashlib.sha256(source.encode()).hexdigest()[:8]


def _source(record: DatasetRecord) -> str:
    origin = record.origin
    return origin.get("credit") or ", ".join(origin[key] for key in ("title", "url") if key in origin)


@cache
def _library() -> list[tuple[set[str], str, str]]:
    """Each entry of references.bib: the topics that its comment names, its key and its text."""
    text = Path(__file__).with_name("references.bib").read_text(encoding="utf-8")
    entries = re.findall(r"^% (.*)\n(@\w+\{(\w+),.*\n)", text, re.MULTILINE)
    return [(set(topics.split()), key, entry) for topics, entry, key in entries]


def keys_for(topic: str) -> list[str]:
    return (
        [topic] if topic.startswith(_DATASET) else [key for topics, key, _ in _library() if topic in topics]
    )


def bibliography(topics: Iterable[str], datasets: Iterable[DatasetRecord] = ()) -> str:
    used = set(topics)
    entries = [entry.replace("}, ", "},\n  ") for own, _, entry in _library() if own & used]
    sources: dict[str, list[DatasetRecord]] = {}
    for record in datasets:
        sources.setdefault(dataset_topic(record), []).append(record)
    for key, records in sources.items():
        if key and key in used:
            names = f"Dataset{'s' * (len(records) > 1)} {listed_in_full(record.name for record in records)}"
            # BibTeX counts even escaped braces, and sorts an entry without an author by its `key`.
            text, note = (prose(re.sub("[{}]", "", own)) for own in (_source(records[0]), names))
            entries.append(
                f"@misc{{{key}, key = {{{text}}},\n  howpublished = {{{text}}},\n  note = {{{note}}}}}\n"
            )
    return "\n".join(entries)
