"""`python -m benchmarks [PART...]` prints Markdown tables. All but `cores` and `growth` use one thread."""

import os
import sys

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


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


wanted = sys.argv[1:] or [*(race.__name__ for race in RACES), "growth"]
row("Work", "Ours", "Peer", "Its time", "Ratio", "Target", "Check")
row(*["---"] * 7)
for line in (line for race in RACES if race.__name__ in wanted for line in race()):
    ratio = line.theirs / line.ours
    target = f"{line.target}× (missed)" if ratio < line.target else f"{line.target}×"
    shown = f"{ratio:,.0f}×" if ratio >= 100 else f"{ratio:.3g}×"
    row(line.work, duration(line.ours), line.peer, duration(line.theirs), shown, target, line.check)
if "growth" in wanted:
    print()
    row("Size", "Rows × columns", "Tasks", "Time", "Driver", "Largest worker")
    row(*["---"] * 6)
    for cells in studies.growth():
        row(*cells)
