"""What a selector or model can take, declared on its class."""

from typing import ClassVar

from fsbench.core.dataset import CLASSIFICATION, MAX_DENSE_CELLS, REGRESSION, SURVIVAL, Dataset
from fsbench.core.targets import TARGETS
from fsbench.errors import InputError

ANY_TARGET = tuple(TARGETS)
CLASSES_OR_NUMBERS = (CLASSIFICATION, REGRESSION)


class Abilities:
    serves: ClassVar[tuple[str, ...]] = (CLASSIFICATION,)
    takes_weights: ClassVar[bool] = False
    takes_sparse: ClassVar[bool] = False  # any other method gets a dense copy, if one fits

    def check_table(self, dataset: Dataset) -> None:
        """Refuse a table that the method's own settings do not fit."""


def check_target(serves: tuple[str, ...], label: str, dataset: Dataset, suitable: str = "") -> None:
    """`suitable` lists what would serve the dataset, where `fsbench methods` does not."""
    if dataset.task not in serves:
        needed = " or ".join(TARGETS[task].description for task in serves if task in TARGETS)
        remedy = f"Choose another, or set `task: {serves[0]}` if the target was misread."
        if dataset.task == SURVIVAL:
            remedy = f"Choose one that serves survival: {suitable or '`fsbench methods` lists them'}."
        elif serves[0] == SURVIVAL:
            remedy = "Choose another, or name the event column with `event`."
        raise InputError(
            f'"{label}" needs {needed}, but the target "{dataset.target}" is read as '
            f"{dataset.outcome.description}. {remedy}"
        )


def check_abilities(method: Abilities, label: str, dataset: Dataset, n_features: int | None = None) -> None:
    """Refuse a method that cannot take the table, or `n_features` of its columns."""
    check_target(method.serves, label, dataset)
    if not isinstance(method, type):
        method.check_table(dataset)
    if dataset.weights is not None and not method.takes_weights:
        raise InputError(f'"{label}" cannot honour row weights. Use another, or leave `weight` out.')
    cells = dataset.n_rows * (dataset.n_features if n_features is None else n_features)
    if dataset.is_sparse and not method.takes_sparse and cells > MAX_DENSE_CELLS:
        raise InputError(
            f'"{label}" needs a dense table, and {cells:,} cells pass the limit of {MAX_DENSE_CELLS:,}. '
            "Use one that takes sparse input."
        )
