"""How often `fsbench check` raises a false alarm on real tables, and whether it names a damaged column.

python -m benchmarks.check [TABLE ...]

It needs the `modern` tables. Each table's row is saved as it finishes, and a table that has a row is skipped.
"""

import json
import logging
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import fsbench
from fsbench.data.checks.profiles import profile_columns
from fsbench.data.source import Source
from fsbench.data.sources.catalogue import catalogue
from fsbench.data.spec import DataSpec

RESULTS = Path(__file__).parents[1] / "results" / "published" / "check.csv"
MOST_ROWS = 4000
SCORED_HALVES, UNSCORED_HALVES = 2, 20


def halves(frame: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    shuffled = frame.sample(min(len(frame), MOST_ROWS), random_state=seed, ignore_index=True)
    return shuffled.iloc[: len(shuffled) // 2], shuffled.iloc[len(shuffled) // 2 :]


def damaged(column: pd.Series) -> Iterator[tuple[str, pd.Series]]:
    """The kinds of damage that would change the column."""
    yield "blanked", column.mask(np.ones(len(column), bool))
    if pd.api.types.is_numeric_dtype(column):
        kind, changed = "rescaled", 10 * column
    else:
        kind, changed = "upper-cased", column.str.upper()
    if not changed.equals(column):
        yield kind, changed


def measure(name: str, path: Path) -> dict[str, str]:
    source = Source(DataSpec(name))
    dataset = source.dataset()
    frame = source.frame([*dataset.feature_names, dataset.target])
    nominal = [column for column, count in zip(dataset.feature_names, dataset.n_levels, strict=True) if count]
    trials, successes = Counter[str](), Counter[str]()

    def count(kind: str, is_success: bool, detail: object) -> None:
        trials[kind] += 1
        successes[kind] += is_success
        if not is_success:
            print(f"{name}, {kind}: {detail}")

    for seed in range(SCORED_HALVES):
        first, second = halves(frame, seed)
        advice = fsbench.select(first, dataset.target, task=dataset.task, categorical=nominal, jobs=1)
        path.write_text(advice.to_json())
        selection = fsbench.load(path)
        result = selection.check(second, jobs=1)
        count("holds, with the target", result.holds, result)
        count("score was checked", result.score is not None, result.notes[-1])
        for column in selection.features:
            for kind, changed in damaged(second[column]):
                result = selection.check(second[selection.features].assign(**{column: changed}))
                count(f"named when {kind}", column in {problem.column for problem in result.problems}, column)

    # Selecting takes most of the time, so further halves keep the last list and only renew its profiles.
    saved = json.loads(path.read_text())
    narrow = frame[[*selection.features, dataset.target]]
    spec = DataSpec(name, target=dataset.target, task=dataset.task, categorical=tuple({*nominal} & {*narrow}))
    for seed in range(SCORED_HALVES, SCORED_HALVES + UNSCORED_HALVES):
        first, second = halves(narrow, seed)
        saved["deployment"]["profiles"] = profile_columns(Source(spec, data=first).dataset())
        path.write_text(json.dumps(saved))
        result = fsbench.load(path).check(second[selection.features])
        count("holds, without it", result.holds, result)
    kinds = ["holds, with the target", "score was checked", "holds, without it"]
    kinds += [f"named when {kind}" for kind in ("rescaled", "upper-cased", "blanked")]
    return {"table": name} | {kind: f"{successes[kind]} of {trials[kind]}" for kind in kinds}


def saved_rows() -> list[dict[str, str]]:
    return pd.read_csv(RESULTS).query("table != 'all'").to_dict("records") if RESULTS.exists() else []


def add_row(row: dict[str, str]) -> None:
    table = pd.DataFrame([*saved_rows(), row]).set_index("table").sort_index()
    counts = {kind: cells.str.split(" of ", expand=True).astype(int).sum() for kind, cells in table.items()}
    table.loc["all"] = [f"{successes} of {trials}" for successes, trials in counts.values()]
    table.to_csv(RESULTS)


def main(names: list[str]) -> None:
    logging.getLogger("fsbench").setLevel(logging.ERROR)
    modern = [name for name, listing in catalogue().items() if listing.collection == "modern"]
    with tempfile.TemporaryDirectory() as folder:
        for name in names or modern:
            if name not in {row["table"] for row in saved_rows()}:
                add_row(measure(name, Path(folder) / "selection.json"))


if __name__ == "__main__":
    main(sys.argv[1:])
