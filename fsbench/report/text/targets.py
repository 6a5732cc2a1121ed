"""What the report says of each kind of target. No other module of the report tells the kinds apart."""

from collections.abc import Iterator

from fsbench.report.latex.citations import cite
from fsbench.report.text.phrases import listed_in_full, printable
from fsbench.store.records import DatasetRecord, Design

# On a survival target these filters see martingale residuals.
_RESIDUAL_FILTERS = {"anova", "correlation", "mi", "mrmr", "jmi", "cmim", "relieff", "forest", "rfe", "ipss"}


def target_summary(record: DatasetRecord) -> str:
    """Such as "3 classes", "numeric" or "survival, 120 events"."""
    if record.task == "survival":
        return f"survival, {record.n_events or 0:,} events"
    return f"{len(record.classes)} classes" if record.classes else "numeric"


def stratification(record: DatasetRecord) -> str:
    """The word that precedes the name of a random way of splitting, with its space."""
    return {"classification": "stratified ", "survival": "event-stratified "}.get(record.task, "")


def target_sentences(design: Design) -> Iterator[str]:
    """Where a method takes another form for a numeric or a survival target."""
    tasks = {record.task for record in design.datasets if not record.error}
    selectors, models = ({method.name for method in own} for own in (design.selectors, design.classifiers))
    if "regression" in tasks and "relieff" in selectors:
        yield f"For a numeric target, ReliefF takes its regression form{cite('rrelieff')}."
    if "regression" in tasks and "l1" in selectors:
        yield f"For a numeric target, the L1-penalised model is the lasso{cite('lasso')}."
    if "survival" not in tasks:
        return
    yield "A survival target is a follow-up time, which is right-censored where the event was not observed."
    if {"linear", "lightgbm"} & models or {"cox", "l1"} & selectors:
        yield f"Tied times were handled by Breslow's method{cite('breslow')}."
    if "linear" in models:
        yield f"For such a target, the linear model is a ridge-penalised Cox model{cite('cox')}."
    if "lightgbm" in models:
        yield f"For such a target, LightGBM boosts Cox's partial likelihood{cite('cox')}."
    if "l1" in selectors:
        yield f"The L1-penalised model is then the Cox lasso{cite('cox_lasso')}."
    if on_residuals := [method.label for method in design.selectors if method.name in _RESIDUAL_FILTERS]:
        yield (
            f"We applied {printable(listed_in_full(on_residuals))} to the martingale residuals"
            f"{cite('martingale')} of a Cox model without features, fitted on the training rows."
        )
