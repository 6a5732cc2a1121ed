"""`fsbench suite`."""

import json
import logging
from functools import partial
from pathlib import Path
from typing import Any

import click


@click.group("suite")
def command() -> None:
    """Place your selector among stored rivals, on a frozen benchmark."""


@command.command("list")
def list_suites() -> None:
    """List the suites."""
    from fsbench.suites.manifest import NAMES, Suite

    for suite in map(Suite.named, NAMES):
        study = suite.study
        click.echo(
            f"{suite.title}\n  {suite.description}\n  {len(suite.rivals)} selectors, at k = "
            f"{', '.join(map(str, study['k']))}, scored by {' and '.join(study['models'])} in "
            f"{study['cv']['folds']} folds."
        )


@command.command()
@click.argument("name")
def show(name: str) -> None:
    """Print the stored board of the suite NAME."""
    from fsbench.suites.board import board_text, stored_board_cells
    from fsbench.suites.manifest import Suite

    suite = Suite.named(name)
    click.echo(board_text(suite, stored_board_cells(suite)))


@command.command()
@click.argument("name")
@click.option(
    "--selector",
    "specs",
    multiple=True,
    required=True,
    metavar="SPEC",
    help="A name, module:name, or a config's entry such as '{name: mrmr, bins: 5}'. Repeat it for several.",
)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="[default: results/suite-NAME]")
@click.option("--json", "as_json", is_flag=True, help="Print the board as JSON.")
@click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Worker processes. [default: all cores]"
)
@click.option("--offline", is_flag=True, help="Download nothing.")
@click.option("--recompute", is_flag=True, help="Run the rivals too, instead of using their stored results.")
def run(
    name: str,
    specs: tuple[str, ...],
    out: Path | None,
    as_json: bool,
    jobs: int | None,
    offline: bool,
    recompute: bool,
) -> None:
    """Run your selector on the suite NAME, print its place, and write the usual report.

    The rivals' results are stored with fsbench, and a few are recomputed first as a check. Running again
    resumes.
    """
    from fsbench.suites.manifest import Suite

    suite = Suite.named(name)

    from fsbench.report.analysis.standing import study_standing
    from fsbench.report.write import write_report
    from fsbench.study.run import has_failures
    from fsbench.suites.board import board_cells, board_of, board_text
    from fsbench.suites.run import SuiteRun

    # Stored results and recomputed ones have the same keys, so they cannot share a store.
    out = out or Path("results", f"suite-{suite.name}" + ("-recomputed" if recompute else ""))
    _silence_remarks_on_tables()
    entry = SuiteRun(suite, specs, recompute)
    study = entry.run(out, jobs, offline)
    board = board_of(study_standing(study), entry.newcomers)
    if as_json:
        ranked = [row for row in board if row["mean_rank"] is not None]
        unranked = [row for row in board if row["mean_rank"] is None]
        found = {"suite": suite.name, "version": suite.version, "board": ranked, "unranked": unranked}
        click.echo(json.dumps(found | {"warnings": entry.warnings}, indent=2))
    else:
        places = [_place(row, board) for row in board if not row["stored"]]
        click.echo("\n\n".join([board_text(suite, board_cells(board)), *entry.warnings, *places]))
    write_report(study, out)
    click.echo(f"Full report: {out / 'report.html'}", err=as_json)
    if has_failures(study):
        raise SystemExit(1)


def _silence_remarks_on_tables() -> None:
    """A suite's tables are frozen, so its user cannot act on the remarks. The report still lists them."""
    for module in ("fsbench.study.planning.datasets", "fsbench.execution.checks"):
        logger = logging.getLogger(module)
        click.get_current_context().call_on_close(partial(logger.setLevel, logger.level))
        logger.setLevel(logging.ERROR)


def _place(row: dict[str, Any], board: list[dict[str, Any]]) -> str:
    from fsbench.suites.board import place_of

    if row["mean_rank"] is None:
        return f'"{row["selector"]}" has no place, since it did not complete any table.'
    ranked = sum(other["mean_rank"] is not None for other in board)
    return (
        f'"{row["selector"]}" takes place {place_of(row, board)} of {ranked}, with a mean rank of '
        f"{row['mean_rank']:.1f} over {row['datasets']} tables."
    )
