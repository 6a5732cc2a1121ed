"""What the report says of each kind of target. No other module of the report tells the kinds apart."""

from collections.abc import Iterator

from fsbench.report.latex.citations import cite
from fsbench.report.text.phrases import listed_in_full, printable
from fsbench.store.records import DatasetRecord, Design

# On a survival target these selectors see martingale residuals.
_RESIDUAL_FILTERS = {"anova", "correlation", "mi", "mrmr", "jmi", "cmim", "relieff", "forest", "rfe", "ipss"}
_KIND_TITLES = {"regression": "numeric", "survival": "survival"}
# The methods that take another form for a kind of target: by citation topic, that form's title and topic.
_FORMS = {
    "regression": {"relieff": ("RReliefF", "rrelieff"), "l1": ("the lasso", "lasso")},
    "survival": {
        "l1": ("the Cox lasso", "cox_lasso"),
        "model:linear": ("a ridge-penalised Cox model", "cox"),
    },
}


def target_summary(record: DatasetRecord) -> str:
    """Such as "3 classes", "numeric" or "survival, 120 events"."""
    if record.task == "survival":
        return f"survival, {record.n_events or 0:,} events"
    return f"{len(record.classes)} classes" if record.classes else "numeric"


def stratification(record: DatasetRecord) -> str:
    """The word that precedes the name of a random way of splitting, with its space."""
    return {"classification": "stratified ", "survival": "event-stratified "}.get(record.task, "")


def sole_forms(design: Design) -> dict[str, tuple[str, str]]:
    """In a study of one kind of target, each method is named at once by the form that it took."""
    tasks = _tasks(design)
    return _FORMS.get(tasks[0], {}) if len(tasks) == 1 else {}


def _tasks(design: Design) -> list[str]:
    return list(dict.fromkeys(record.task for record in design.datasets if not record.error))


def target_sentences(design: Design) -> Iterator[str]:
    """Where a method takes another form for a numeric or a survival target."""
    tasks = _tasks(design)
    labels = {m.name: m.label for m in design.selectors} | {
        f"model:{m.name}": m.label for m in design.classifiers
    }
    for task in tasks if len(tasks) > 1 else []:
        for name, (title, topic) in _FORMS.get(task, {}).items():
            if name in labels:
                yield f"For a {_KIND_TITLES[task]} target, {printable(labels[name])} is {title}{cite(topic)}."
    if "survival" not in tasks:
        return
    yield "A survival target is a follow-up time, which is right-censored where the event was not observed."
    if "model:lightgbm" in labels:
        yield f"For such a target, LightGBM boosts Cox's partial likelihood{cite('cox')}."
    if {"model:linear", "model:lightgbm", "cox", "l1"} & set(labels):
        yield f"Tied times were handled by Breslow's method{cite('breslow')}."
    if on_residuals := [method.label for method in design.selectors if method.name in _RESIDUAL_FILTERS]:
        yield (
            f"We applied {printable(listed_in_full(on_residuals))} to the martingale residuals"
            f"{cite('martingale')} of a Cox model without features, fitted on the training rows."
        )
