"""`fsbench verify`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from fsbench.store.records import Study

_MOST_SHOWN = 20
_LABELS = ("dataset", "selector", "classifier", "k", "repeat", "fold", "run")


def _parse_sample(_context: click.Context, _option: click.Parameter, text: str | None) -> int | None:
    if text is None:
        return None
    if text.strip().lower() == "all":
        return sys.maxsize
    if not (text.strip().isdecimal() and len(text) < 19 and int(text) > 0):
        raise click.BadParameter("give a count of 1 or more, or all.")
    return int(text)


@click.command("verify")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--sample",
    metavar="N|all",
    callback=_parse_sample,
    help="How many results to recompute, drawn at random. [default: 20, or one per selector if that is more]",
)
@click.option(
    "--data",
    multiple=True,
    metavar="FOLDER",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Where to look for the study's data files. May be repeated.",
)
@click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Worker processes. [default: all cores]"
)
@click.option("--offline", is_flag=True, help="Download nothing.")
def command(
    folder: Path, sample: int | None, data: tuple[Path, ...], jobs: int | None, offline: bool
) -> None:
    """Recompute results that are stored in DIR, and compare them.

    This runs the code in DIR/reproduce, so use it only on a folder that you trust. The exit status is 0 if
    everything agrees, 1 if anything differs, and 2 if nothing could be checked.
    """
    click.echo(
        f"This runs the code that {folder} holds, and the programs that its config names, with your "
        "permissions. Verify only folders that you trust."
    )
    from fsbench.execution.local.spawn import start_server_early

    start_server_early()

    from fsbench.study.reproduce.verify import verify_folder

    found = verify_folder(folder, sample, data, jobs, offline)
    problems = [*found.problems, *_folds_file_differences(folder / "folds.csv", found.study)]
    for line in [*problems[:_MOST_SHOWN], *found.notes]:
        click.echo(line)
    count = f"{found.recomputed:,} of {found.stored:,} stored results were recomputed"
    if problems:
        shown = f", of which the first {_MOST_SHOWN} are shown" if len(problems) > _MOST_SHOWN else ""
        click.echo(f"Not verified: {len(problems):,} difference(s){shown}. {count}.")
        raise SystemExit(1)
    click.echo(f"Verified: {count}, and all agree.")


def _folds_file_differences(path: Path, study: "Study") -> Iterator[str]:
    """Every line of folds.csv is compared with the store, since readers take their numbers from there."""
    import csv
    import io

    from fsbench.decoding import decode
    from fsbench.outputs import csv_text
    from fsbench.report.analysis.csv_frames import folds_frame
    from fsbench.study.reproduce.recompute import agree

    def by_place(text: str) -> dict[tuple[str, ...], dict[str, str]]:
        rows = csv.DictReader(io.StringIO(text))
        return {tuple(row.get(label) or "" for label in _LABELS): row for row in rows}

    if not path.is_file():
        return
    csv.field_size_limit(2**31 - 1)  # a subset of a wide table is one long cell
    stored, written = by_place(csv_text(folds_frame(study))), by_place(decode(path.read_bytes()))
    if stored.keys() != written.keys():
        yield f"{path} lists other tasks than the store. If it is only out of date, run `fsbench report`."
    for line, (place, row) in enumerate(written.items(), 2):
        for column, value in stored.get(place, {}).items():
            if column in row and not agree(_number(row[column]), _number(value)):
                yield f"{path}, line {line}: {column} is {row[column]!s:.80}, and the store has {value:.80}."


def _number(text: str) -> float | str:
    try:
        return float(text) if text.lower() != "nan" else text
    except (ValueError, AttributeError):  # a line that is cut short has None in its last cells
        return text
