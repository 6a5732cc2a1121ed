"""`fsbench report`."""

from pathlib import Path

import click


@click.command("report")
@click.argument("folders", metavar="[DIR]...", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--scores",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Anyone's results, with columns dataset, method and one per metric.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="[default: DIR; for several, results/merged]",
)
@click.option("--reference", metavar="SELECTOR", help="Test the others against this one.")
@click.option("--metric", metavar="NAME", help="Lead with this metric.")
@click.option(
    "--margin", type=click.FloatRange(min=0), help="A difference too small to matter. [default: 0.01]"
)
def command(
    folders: tuple[Path, ...],
    scores: Path | None,
    out: Path | None,
    reference: str | None,
    metric: str | None,
    margin: float | None,
) -> None:
    """Write tables, figures and report.html from stored results.

    With no DIR it takes the latest under results/. Several are merged.
    """
    if scores and folders:
        raise click.UsageError("Give either folders or --scores.")
    from fsbench.report.comparison import compare_scores
    from fsbench.report.write import chosen, write_comparison, write_report
    from fsbench.store.reading import latest_folder, read_study

    choices = {"reference": reference, "lead": metric, "margin": margin}
    if scores:
        from fsbench.data.scores import read_scores

        comparison = chosen(compare_scores(scores.stem, read_scores(scores)), **choices)
        click.echo(write_comparison(comparison, out or Path("results", f"{scores.stem}-scores"), {}))
        return
    folders = folders or (latest_folder(Path("results")),)
    out = out or (folders[0] if len(folders) == 1 else Path("results", "merged"))
    click.echo(write_report(read_study(folders), out, **choices))
