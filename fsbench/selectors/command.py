"""A selector that is a program in another language, which is given the training rows as a CSV file."""

import csv
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fsbench.core.capabilities import CLASSES_OR_NUMBERS
from fsbench.core.dataset import Dataset
from fsbench.core.frames import as_data_frame
from fsbench.core.seeds import integer_seed
from fsbench.errors import FsbenchError
from fsbench.names import suggest
from fsbench.selectors.base import parameters
from fsbench.selectors.problem import Problem, Selection
from fsbench.selectors.ranker import Ranker, Ranking, order_by_score

_NO_SCORE = ("", "na", "nan", "null")
_WORST = np.finfo(float).min / 2


@parameters
class ExternalCommand(Ranker):
    """Runs `command`, with a CSV file's path, k and a seed as its last arguments, among copies of `files`.

    The program prints `feature,score` lines, in which a larger score is better, or the names of the features
    that it keeps. Its k is 0 when the size is open.
    """

    name = "command"
    takes_free = True

    command: Any = ()
    files: Any = None  # each file's content, by its path from the working directory
    tasks: Any = CLASSES_OR_NUMBERS

    @property
    def serves(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(self.tasks)

    def _select(self, problem: Problem, k: int | None) -> Selection:
        order, scores = self._answer(problem, k or 0)
        return Selection(order) if scores is None else super()._select(problem, k)

    def _rank(self, problem: Problem, count: int) -> Ranking:
        order, scores = self._answer(problem, count)
        if scores is None:
            raise FsbenchError("The command printed scores for one value of k, and names alone for another.")
        return Ranking(order, scores)

    def _answer(self, problem: Problem, k: int) -> tuple[np.ndarray, np.ndarray | None]:
        """Every feature in order, with the scores; or the kept features, without."""

        def ask() -> tuple[np.ndarray, np.ndarray | None]:
            rows = problem.imputed_rows
            printed = self._run(rows, k, integer_seed(problem.seed, "plug-in"))
            features, values = read_answer(printed, rows.feature_names)
            if values is None:
                return features, None
            scores = np.full(rows.n_features, _WORST)
            scores[features] = np.nan_to_num(values, nan=_WORST, posinf=-_WORST, neginf=_WORST)
            return order_by_score(scores, problem, self.ties), scores

        return problem.rows.shared(("command", self, problem.seed, k), ask)

    def _run(self, rows: Dataset, k: int, seed: int) -> str:
        with tempfile.TemporaryDirectory(prefix="fsbench-") as temporary:
            folder, table = Path(temporary, "code"), Path(temporary, "train.csv")
            folder.mkdir()
            for name, content in (self.files or {}).items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
                (folder / name).chmod(0o700)
            _write_rows(rows, table)
            program, *arguments = self.command
            if program in (self.files or {}):
                program = folder / program
            words = [program, *arguments, table, str(k), str(seed)]
            try:
                done = subprocess.run(words, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
            except OSError as error:
                raise FsbenchError(f'"{self.command[0]}" could not be started: {error.strerror}.') from None
        if done.returncode:
            message = " ".join(done.stderr.decode(errors="replace").split())[-500:]
            raise FsbenchError(f"The command exited with status {done.returncode}. {message}".strip())
        return done.stdout.decode("utf-8-sig", errors="replace")


def _write_rows(rows: Dataset, path: Path) -> None:
    """The features, then a survival target's event as 0 or 1, and last the target."""
    frame = as_data_frame(rows)
    for role, values in rows.outcome.as_columns().items():
        name = rows.target if role == "target" else rows.roles.get(role, role)
        frame.insert(frame.shape[1], name, values, allow_duplicates=True)
    frame.to_csv(path, index=False, lineterminator="\n")


def read_answer(printed: str, names: Sequence[str]) -> tuple[np.ndarray, np.ndarray | None]:
    """The positions of the features that a command printed, and their scores if it gave any."""
    positions = _positions(names)
    lines = [line.strip() for line in printed.splitlines() if line.strip()]
    found: dict[int, float | None] = {}
    for number, line in enumerate(lines, 1):
        try:
            feature, value = _read_line(line, positions)
        except ValueError:
            if number == 1 and line.replace('"', "").replace(" ", "").lower() in ("feature,score", "feature"):
                continue
            advice = suggest(line.rpartition(",")[0] or line, names) if len(names) < 5000 else ""
            raise FsbenchError(
                f'Line {number} of the command\'s output, "{line[:100]}", is neither `feature,score` nor a '
                f"feature's name. Print any other text to standard error. {advice}".strip()
            ) from None
        if feature in found:
            raise FsbenchError(f'The command printed the feature "{names[feature]}" twice.')
        found[feature] = value
    features, values = np.array(list(found), np.int64), list(found.values())
    if all(value is None for value in values):
        return features, None
    if None in values:
        raise FsbenchError("The command printed a score for some features, and the name alone for others.")
    if np.isnan(scores := np.array(values, float)).all():
        raise FsbenchError("The command printed a missing score for every feature.")
    return features, scores


def _read_line(line: str, positions: dict[str, int]) -> tuple[int, float | None]:
    if line in positions:
        return positions[line], None
    cells = next(csv.reader([line], skipinitialspace=True))
    if len(cells) == 1 and cells[0] in positions:
        return positions[cells[0]], None
    name, value = cells if len(cells) == 2 else line.rpartition(",")[::2]
    if name.strip() not in positions:
        raise ValueError(line)
    return positions[name.strip()], np.nan if value.strip().lower() in _NO_SCORE else float(value)


def _positions(names: Sequence[str]) -> dict[str, int]:
    """By each feature's name, and by the name that R's `read.csv` gives it, where that is unambiguous."""
    in_r = [re.sub(r"^(?=[\d_]|[^\w.]|\.\d)", "X", name) for name in names]
    in_r = [re.sub(r"[^\w.]", ".", name) for name in in_r]
    counts = Counter(in_r)
    unambiguous = {name: j for j, name in enumerate(in_r) if counts[name] == 1}
    return unambiguous | {name: j for j, name in enumerate(names)}
