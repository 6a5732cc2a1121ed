"""`fsbench run`."""

import re
from pathlib import Path

import click

_INTERRUPTED = 130


def _parse_shard(_context: click.Context, _option: click.Parameter, text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter("write it as I/N with I from 1 to N, such as 2/8.")
    return int(match[1]), int(match[2])


@click.command("run")
@click.argument("config", type=click.Path(path_type=Path))
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="[default: results/<name>]")
@click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Worker processes. [default: all cores]"
)
@click.option("--dry-run", is_flag=True, help="Check the config and data, and count the work.")
@click.option("--offline", is_flag=True, help="Download nothing.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--shard", default="1/1", metavar="I/N", callback=_parse_shard, help="Run part I of N.")
def command(
    config: Path,
    out: Path | None,
    jobs: int | None,
    dry_run: bool,
    offline: bool,
    scheduler: str | None,
    shard: tuple[int, int],
) -> None:
    """Run the study in CONFIG and write its report.

    Results that are stored already are kept, so running again resumes.
    """
    try:
        from fsbench.execution.local.spawn import start_server_early
        from fsbench.study.config.schema import read_outline

        outline = read_outline(config)
        if not (dry_run or scheduler):
            start_server_early()

        from fsbench.study.config.model import load_config

        loaded = load_config(outline)

        from fsbench.execution.dask.client import check_dask
        from fsbench.report.folder import check_report_folder
        from fsbench.study import run

        out = out or run.default_folder(loaded, shard)
        check_report_folder(out, loaded.inputs)
        if scheduler:
            check_dask()
        if dry_run:
            click.echo(run.dry_run(loaded, out, offline, shard))
            return
        study = run.run_study(loaded, out, jobs, offline, scheduler, shard)

        from fsbench.report.write import write_report

        click.echo(write_report(study, out))
    except KeyboardInterrupt:
        click.echo("\nInterrupted. Finished tasks are stored: run the same command to resume.", err=True)
        raise SystemExit(_INTERRUPTED) from None
    if run.has_failures(study):
        raise SystemExit(1)
