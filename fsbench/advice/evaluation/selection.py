"""Selecting and cross-validating."""

from fsbench.advice.evaluation.nested_cv import run_nested
from fsbench.advice.evaluation.setup import Setup
from fsbench.advice.evaluation.trial import Trial


def select_columns(setup: Setup, with_curve: bool = True) -> Trial:
    """This moves the progress bar by 1."""
    return run_nested(setup, with_curve)
