"""Whether a saved selection still holds on a later table: its columns first, and then its score."""

from dataclasses import replace

from fsbench.advice.deployment.record import SelectionFile
from fsbench.advice.deployment.result import CheckProblem, CheckResult
from fsbench.advice.deployment.score import ScoreOptions, check_score
from fsbench.data.source import Source
from fsbench.errors import InputError
from fsbench.names import quoted
from fsbench.report.text.phrases import counted

_FEW_ROWS = 100


def check_selection(saved: SelectionFile, source: Source, options: ScoreOptions) -> CheckResult:
    """`source.spec.target` or `source.target` says where the target is, if not in its usual column."""
    table = source if source.target is None else replace(source, target=None)
    if not table.n_rows:
        raise InputError(f"{table.spec.source} has no rows.")
    if table.spec.target and table.absent([table.spec.target]):
        raise InputError(f'{table.spec.source} has no column "{table.spec.target}" to use as the target.')
    problems, notes = _check_columns(saved, table)
    score, score_problems, score_notes = check_score(saved, table, source.target, options)
    return CheckResult(table.spec.source, problems + score_problems, notes + score_notes, table.n_rows, score)


def _check_columns(saved: SelectionFile, table: Source) -> tuple[list[CheckProblem], list[str]]:
    absent = table.absent(saved.features)
    problems = [CheckProblem(name, "absent", f'The kept column "{name}" is absent.') for name in absent]
    present = [name for name in saved.features if name not in absent]
    stored = saved.deployment.profiles if saved.deployment else {}
    profiles = {name: stored[name].model_dump() for name in present if name in stored}
    if profiles:
        problems += [CheckProblem(*difference) for difference in table.differences(profiles)]
    notes = []
    if unchanged := profiles.keys() - {problem.column for problem in problems}:
        count = counted(len(unchanged), "other kept column" if problems else "kept column")
        notes.append(f"No shift, new level or rise in missing values was found in the {count}.")
    if profiles and table.n_rows < _FEW_ROWS:
        notes.append(f"With only {counted(table.n_rows, 'row')}, even a large change can go undetected.")
    if unknown := [name for name in present if name not in profiles]:
        notes.append(
            f"The selection does not record the distribution of {quoted(unknown)}, so drift was not checked "
            "there. Run `fsbench select` again to record it."
        )
    return problems, notes
