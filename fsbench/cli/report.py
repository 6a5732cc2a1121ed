"""`fsbench report`."""

from pathlib import Path
from typing import Any

import click


@click.command(
    "report", context_settings={"token_normalize_func": lambda word: word.replace("-dunn", "_dunn")}
)
@click.argument("folders", metavar="[DIR]...", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--scores",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Scores from elsewhere: a table with the columns dataset, method and one per metric, or a table "
    "of another fsbench report. They are ranked with DIR's selectors, if DIR is given.",
)
@click.option(
    "--higher", multiple=True, metavar="COLUMN", help="A column of --scores where higher is better."
)
@click.option("--lower", multiple=True, metavar="COLUMN", help="A column of --scores where lower is better.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write to. [default: DIR; for several, results/merged]",
)
@click.option("--reference", metavar="SELECTOR", help="The selector that the others are tested against.")
@click.option("--metric", metavar="NAME", help="The metric by which selectors are ranked first.")
@click.option(
    "--margin",
    type=click.FloatRange(min=0),
    help="A difference in score that is too small to matter. [default: 0.01]",
)
@click.option(
    "--only", multiple=True, metavar="NAMES", help="Compare these selectors, datasets or models alone."
)
@click.option("--order", multiple=True, metavar="NAMES", help="Put these selectors or datasets first.")
@click.option("--rename", multiple=True, metavar="OLD=NEW", help="Show a selector, dataset or model as NEW.")
@click.option("--k", metavar="K", help="The subset size that the paper shows. [default: the middle size]")
@click.option("--model", metavar="NAME", help="The model that the paper shows. [default: the first]")
@click.option(
    "--post-hoc",
    type=click.Choice(["wilcoxon", "nemenyi", "bonferroni_dunn"], case_sensitive=False),
    help="The test in the critical-difference diagram. [default: wilcoxon]",
)
@click.option("--time-reference", metavar="SELECTOR", help="Show times as multiples of this selector's.")
@click.option("--columns", type=click.IntRange(1, 2), help="Set LaTeX tables as table (1) or table* (2).")
@click.option("--digits", type=click.IntRange(0, 10), help="Decimal places of a score.")
@click.option("--percent/--no-percent", default=None, help="Show scores such as accuracy in per cent.")
@click.option("--box-plots/--no-box-plots", default=None, help="Draw the scores' spread on each dataset.")
def command(
    folders: tuple[Path, ...],
    scores: Path | None,
    higher: tuple[str, ...],
    lower: tuple[str, ...],
    out: Path | None,
    reference: str | None,
    metric: str | None,
    margin: float | None,
    rename: tuple[str, ...],
    **options: Any,
) -> None:
    """Write tables, figures, paper.tex, appendix.tex and report.html from stored results.

    Without DIR, the latest folder under results/ is used. Several folders are merged into one study. The
    flags override the config's `report:` section, and none of them recomputes a result.
    """
    if (higher or lower) and (folders or not scores):
        raise click.UsageError("--higher and --lower are for --scores alone: a study's metrics are known.")
    if both := set(higher) & set(lower):
        raise click.UsageError(f'"{both.pop()}" is given to both --higher and --lower.')
    from fsbench.report.analysis.view_options import Choices
    from fsbench.report.folder import check_report_folder
    from fsbench.report.write import write_report, write_scores_report
    from fsbench.store.reading import latest_folder, read_study

    given = {key: value for key, value in options.items() if value is not None and value != ()}
    choices, rows = Choices(reference, metric, margin, higher, lower, rename, given), None
    if scores:
        from fsbench.data.formats.published_scores import read_scores

        rows = read_scores(scores)
    if scores and rows and not folders:
        out = out or Path("results", f"{scores.stem}-scores")
        click.echo(write_scores_report(scores, rows, out, choices))
        return
    folders = folders or (latest_folder(Path("results")),)
    out = out or (folders[0] if len(folders) == 1 else Path("results", "merged"))
    check_report_folder(out, [scores] if scores else [])
    click.echo(write_report(read_study(folders), out, choices, rows))
