"""How a table was read, in words."""

import numpy as np

from fsbench.core.dataset import Dataset, Notice
from fsbench.data.checks.profiles import dense_column
from fsbench.names import quoted


def target_line(dataset: Dataset) -> str:
    """Which column is the target, how it is read and, where fsbench chose either, why."""
    if dataset.events is not None:
        count, event = int(dataset.events.sum()), dataset.roles.get("event")
        held = (
            f"a follow-up time from {_span(dataset.y)}. The event was seen "
            f'("{event}" is {dataset.event_label}) in {count:,} rows, and {dataset.n_rows - count:,} '
            f"({1 - count / dataset.n_rows:.0%}) are censored"
        )
    elif dataset.classes:
        sizes = np.bincount(dataset.y, minlength=dataset.n_classes)
        counts = [f"{label} ({n:,})" for label, n in zip(dataset.classes, sizes, strict=True)]
        held = f"with {len(counts)} classes: {', '.join(counts[:20])}{', ...' if len(counts) > 20 else ''}"
    else:
        held = f"a number from {_span(dataset.y)}"
    reasons = [notice.text for notice in dataset.notices if _is_about_target(notice, dataset)]
    return " ".join([f'The target is "{dataset.target}", {held}. The task is {dataset.task}.', *reasons])


def _span(values: np.ndarray) -> str:
    """The range, to about four digits of its width."""
    decimals = max(3 - int(np.floor(np.log10(np.ptp(values) or 1))), 0)
    return " to ".join(f"{round(float(end), decimals):,.15g}" for end in (values.min(), values.max()))


def _is_about_target(notice: Notice, dataset: Dataset) -> bool:
    return notice.kind == "note" and notice.columns in ((dataset.target,), (dataset.roles.get("event"),))


def overview(dataset: Dataset) -> list[str]:
    nominal = sum(levels is not None for levels in dataset.levels)
    missing = (
        np.zeros(dataset.n_features, int) if dataset.is_sparse else np.isnan(dataset.columns).sum(axis=1)
    )
    incomplete = quoted([name for name, count in zip(dataset.feature_names, missing, strict=True) if count])
    lines = [
        f"{dataset.name}: {dataset.n_rows:,} rows, {dataset.n_features:,} features "
        f"({dataset.n_features - nominal:,} numeric, {nominal:,} categorical).",
        target_line(dataset),
        f"Missing values: {missing.sum():,}, in {incomplete}." if missing.any() else "No missing values.",
    ]
    if dataset.is_sparse:
        share = dataset.columns.nnz / dataset.n_rows / dataset.n_features
        lines.append(
            f"The table is stored as a sparse matrix: {dataset.columns.nnz:,} cells "
            f"({100 * share:.2g}%) are not 0."
        )
    if dataset.groups is not None:
        lines.append(f"{dataset.groups.max() + 1:,} groups, each kept whole in every split.")
    for group, members in dataset.rules.column_groups.items():
        lines.append(f'The column group "{group}" holds {quoted(members)}.')
    if choices := [notice.text for notice in dataset.notices if notice.kind == "choice"]:
        lines.append(f"Read with {'; '.join(choices)}.")
    notes = [notice for notice in dataset.notices if notice.kind == "note"]
    return lines + [notice.text for notice in notes if not _is_about_target(notice, dataset)]


def column_table(dataset: Dataset, most: int = 100) -> str:
    from tabulate import tabulate

    rows = []
    for j, (name, levels) in enumerate(zip(dataset.feature_names[:most], dataset.levels, strict=False)):
        values = dense_column(dataset, j)
        known = values[~np.isnan(values)]
        span = f"{known.min():g} to {known.max():g}" if len(known) else ""
        kind = "numeric" if levels is None else f"categorical ({len(levels)})"
        rows.append([name, kind, len(values) - len(known), span if levels is None else quoted(levels, 4)])
    more = f"\n... and {len(dataset.levels) - most:,} more" if len(dataset.levels) > most else ""
    return tabulate(rows, ["column", "kind", "missing", "values"], disable_numparse=True) + more
