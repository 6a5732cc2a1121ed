"""What `check` found, as an object, as JSON and as text."""

import json
from dataclasses import asdict, dataclass

from fsbench.advice.findings import Interval
from fsbench.report.text.phrases import counted
from fsbench.report.text.terminal import paragraph


@dataclass(frozen=True)
class CheckProblem:
    """One reason why a selection does not hold on a table.

    Attributes
    ----------
    column : str or None
        The kept column at fault. It is None for a problem with the score.
    kind : {"absent", "shift", "new_levels", "missing", "score"}
        What is wrong.
    message : str
        The evidence, in a sentence.
    psi : float or None
        The population stability index of a shift.
    """

    column: str | None
    kind: str
    message: str
    psi: float | None = None


@dataclass(frozen=True)
class ScoreCheck:
    """The kept columns against all the columns, cross-validated on the later table."""

    metric: str
    model: str
    estimate: float
    all_features: float
    loss: float  # positive where the kept columns do worse
    loss_interval: Interval
    allowed_loss: float


@dataclass(frozen=True, repr=False)
class CheckResult:
    """Whether a selection still holds on a table. It is true if so, and prints as a short report.

    Attributes
    ----------
    problems : list of CheckProblem
        Each has a `column`, a `kind` and a `message`.
    notes : list of str
        What was checked and found to be in order, and what could not be checked.
    rows : int
        The number of rows in the table.
    score : object or None
        The `estimate` with the kept columns, the score with `all_features`, the `loss` and its
        `loss_interval`, the `allowed_loss`, and the `metric` and `model`. It is None if the score could not
        be checked.
    """

    _table: str
    problems: list[CheckProblem]
    notes: list[str]
    rows: int
    score: ScoreCheck | None

    @property
    def holds(self) -> bool:
        """Whether no problem was found."""
        return not self.problems

    def to_json(self) -> str:
        """The text that `fsbench check --json` prints."""
        content = {"holds": self.holds} | asdict(self)
        del content["_table"]
        return json.dumps(content, indent=2, ensure_ascii=False)

    def __bool__(self) -> bool:
        return self.holds

    def __repr__(self) -> str:
        place = f"{self._table} ({counted(self.rows, 'row')})"
        verdict = f"The selection holds on {place}."
        if self.problems:
            verdict = f"The selection does not hold on {place}: {counted(len(self.problems), 'problem')}."
        problems = [f"{problem.kind}: {problem.message}" for problem in self.problems]
        blocks = ("\n".join(map(paragraph, lines)) for lines in ([verdict], problems, self.notes))
        return "\n\n".join(filter(None, blocks))
