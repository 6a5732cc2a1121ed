"""`python -m benchmarks.drift [HALVES]`: false alarms and detections of `fsbench check`.

Each `modern` table is cut into random halves. One half is profiled, and all of its columns are compared with
the other half: as it is, and then with each column in turn rescaled, upper-cased or blanked.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from fsbench.core.dataset import Dataset
from fsbench.data.checks.profiles import FALSE_ALARM_RATE, compare_column, compare_columns, profile_columns
from fsbench.data.load import load_dataset
from fsbench.data.sources.catalogue import catalogue
from fsbench.data.spec import DataSpec

OUT = Path("results/published/drift-checks.csv")
FIRST_SEED = 100  # the thresholds were developed on seeds below it
MOST_CHANGED = 100  # columns per table


def halves(dataset: Dataset, seed: int) -> tuple[Dataset, Dataset]:
    first, second = np.array_split(np.random.default_rng(seed).permutation(dataset.n_rows), 2)
    return dataset.take(first), dataset.take(second)


def detections(first: Dataset, second: Dataset) -> dict[str, str]:
    """How many columns are named after each change, of those columns that the change alters."""
    profiles, alpha = profile_columns(first), FALSE_ALARM_RATE / first.n_features
    named: dict[str, list[bool]] = {"Times 10": [], "Upper-cased": [], "Blanked": []}
    for j in np.random.default_rng(0).permutation(first.n_features)[:MOST_CHANGED]:
        name, column, levels = first.feature_names[j], second.columns[j], first.levels[j]
        changes = {}
        if not np.isnan(column).all():
            changes["Blanked"] = np.full_like(column, np.nan), levels
        if levels is None and np.nan_to_num(column).any():
            changes["Times 10"] = column * 10, None
        if levels and (upper := tuple(map(str.upper, levels))) != levels:
            changes["Upper-cased"] = column, upper
        for change, (values, labels) in changes.items():
            named[change].append(bool(compare_column(name, profiles[name], values, labels, alpha)))
    return {change: f"{sum(found)} of {len(found)}" for change, found in named.items()}


def main(n_halves: int = 20) -> None:
    rows = []
    for name in (name for name, listing in catalogue().items() if listing.collection == "modern"):
        dataset = load_dataset(DataSpec(name)).dense()
        pairs = (halves(dataset, FIRST_SEED + seed) for seed in range(n_halves))
        passed = sum(not compare_columns(profile_columns(first), second) for first, second in pairs)
        row = {"Table": name, "Columns": dataset.n_features, "Halves passed": f"{passed} of {n_halves}"}
        rows.append(row | detections(*halves(dataset, FIRST_SEED)))
        print(*rows[-1].values(), sep="\t", flush=True)
    pd.DataFrame(rows).to_csv(OUT, index=False)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
