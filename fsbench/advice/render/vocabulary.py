"""Figures and models in plain words."""

import math

from fsbench.advice.findings import Interval

_MODELS = {
    "lightgbm": "boosted decision trees (LightGBM)",
    "linear": "a linear model",
    "linear survival": "a Cox model",
    "nb": "a naive Bayes model",
    "nb_e1071": "a naive Bayes model",
    "knn": "a nearest-neighbours model",
    "lda": "a linear discriminant",
    "svm": "a support vector machine",
    "logistic": "logistic regression",
    "forest": "a random forest",
}


def model_words(label: str, task: str = "") -> str:
    return _MODELS.get(f"{label} {task}") or _MODELS.get(label, f'the model "{label}"')


def figure(value: float | None, sign: str = "", like: float | None = None) -> str:
    """Three decimals for a share, and about four digits for an error in the target's units.

    A difference gets the decimals of the score that it is `like`.
    """
    if value is None:
        return "undefined"
    size, decimals = abs(value if like is None else like), 3
    if size >= 10:
        decimals = max(3 - math.floor(math.log10(size)), 0)
    elif 1e-12 < size < 0.005:
        decimals = 1 - math.floor(math.log10(size))
    return f"{value:{sign}z,.{decimals}f}"


def titled(title: str, value: float | None) -> str:
    """A score after its metric's title. A title that ends in a number needs a sign between the two."""
    return f"{title}{' =' if title[-1:] in '0123456789%' else ''} {figure(value)}"


def difference(first: float | None, second: float | None) -> str:
    """The distance between two scores as they are printed; empty if they print alike."""
    if first is None or second is None or figure(first) == figure(second):
        return ""
    printed = [float(figure(value).replace(",", "")) for value in (first, second)]
    return figure(abs(printed[0] - printed[1]), like=first)


def span(ends: Interval, sign: str = "", like: float | None = None) -> str:
    """Both ends get the same decimals."""
    if not ends:
        return ""
    like = max(map(abs, ends)) if like is None else like
    return " to ".join(figure(end, sign, like) for end in ends)
