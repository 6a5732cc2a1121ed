"""`python -m benchmarks [PART...]` prints its figures, and updates them in `results/published`.

All parts but `cores` and `growth` use one thread.
"""

import csv
import os
import sys
from pathlib import Path

os.environ.update(dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "1"))

from benchmarks import deployed, filters, fronts, studies, wrappers

RACES = (
    wrappers.evaluations,
    wrappers.cox,
    wrappers.searches,
    wrappers.genetic,
    filters.relieff,
    filters.information_gain,
    fronts.nsga2,
    deployed.auto,
    studies.cores,
)
_PUBLISHED = Path(__file__).parents[1] / "results" / "published"


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def publish(file_name: str, heading: list[str], row: list[object]) -> None:
    """Print a row, and put it in the file in place of any row with the same first two cells."""
    print(*row, sep=" | ", flush=True)
    path = _PUBLISHED / file_name
    earlier = list(csv.reader(path.read_text("utf-8").splitlines()))[1:] if path.exists() else []
    rows = {tuple(cells[:2]): cells for cells in (*earlier, row)}
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([heading, *rows.values()])


wanted = sys.argv[1:] or [*(race.__name__ for race in RACES), "growth"]
for line in (line for race in RACES if race.__name__ in wanted for line in race()):
    ratio = line.theirs / line.ours
    shown = f"{ratio:,.0f}×" if ratio >= 100 else f"{ratio:.3g}×"
    cells = [line.work, line.peer, duration(line.ours), duration(line.theirs), shown, line.check]
    publish("speed.csv", ["Work", "Peer", "fsbench's time", "The peer's time", "Ratio", "Check"], cells)
    if ratio < line.target:
        print(f"  That misses the target of {line.target}×.")
for cells in studies.growth() if "growth" in wanted else []:
    heading = [
        "Size",
        "Rows × columns",
        "Tasks",
        "Time",
        "The driver's memory",
        "The largest worker's memory",
    ]
    publish("growth.csv", heading, cells)
