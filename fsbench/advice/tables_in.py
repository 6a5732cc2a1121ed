"""The analyst's further inputs: a class of interest, and a table to test on."""

from dataclasses import replace

import numpy as np

from fsbench.data.dataset import Dataset, DataSpec
from fsbench.data.load import load_table
from fsbench.data.roles import find_column
from fsbench.data.suspicions import quoted
from fsbench.errors import InputError
from fsbench.names import match_name, suggest


def against_the_rest(dataset: Dataset, typed: str) -> Dataset:
    """The dataset with two classes, of which the second is the one named."""
    label = typed if typed in dataset.classes else match_name(typed, dataset.classes)
    if label is None:
        raise InputError(f'"{dataset.target}" has no class "{typed}". {suggest(typed, dataset.classes)}')
    others = [other for other in dataset.classes if other != label]
    y = (dataset.y == dataset.classes.index(label)).astype(np.int64)
    return replace(dataset, y=y, classes=(others[0] if len(others) == 1 else f"not {label}", label))


def external_rows(spec: DataSpec, offline: bool, like: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """The labelled rows of another table, in the columns and codes of `like`."""
    table = load_table(spec, offline)
    positions = {name: j for j, name in enumerate(table.names)}
    columns = np.zeros((len(like.feature_names), table.values.shape[1]))
    try:
        labels = table.text(find_column(table, like.target, "target"))
        for row, name, levels in zip(columns, like.feature_names, like.levels, strict=True):
            if name not in positions and table.sparse:
                continue
            j = positions[name] if name in positions else find_column(table, name, "--test")
            if levels is not None:
                codes = {level: code for code, level in enumerate(levels)}
                row[:] = [codes.get(cell or "", np.nan) for cell in table.text(j)]
            elif j in table.levels:
                raise InputError(
                    table.problems.get(j, f'Column "{name}" holds text, where DATA has numbers.')
                )
            else:
                row[:] = table.values[j]
        if unknown := sorted({label for label in labels if label and label not in like.classes}):
            raise InputError(f"It has classes that DATA lacks: {quoted(unknown)}.")
        if not any(labels):
            raise InputError(f'It has no labels in "{like.target}", so nothing can be scored.')
    except InputError as error:
        raise InputError(f"{spec.source}: {error}") from None
    labelled = [i for i, label in enumerate(labels) if label]
    return columns[:, labelled], np.array([like.classes.index(label) for label in labels if label])
