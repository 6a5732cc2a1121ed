"""`fsbench datasets`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fsbench.cli.data_options import data_options, selection_options
from fsbench.errors import FetchError, FsbenchError, InputError

if TYPE_CHECKING:
    from fsbench.data.spec import DataSpec

logger = logging.getLogger(__name__)


@click.group("datasets")
def command() -> None:
    """List, inspect, export and download datasets."""


@command.command("list")
def list_datasets() -> None:
    """List the datasets known by name."""
    from tabulate import tabulate

    from fsbench.data.load import BUNDLED
    from fsbench.data.sources.catalogue import catalogue, where_from
    from fsbench.data.sources.examples import EXAMPLES
    from fsbench.data.sources.synthetic import GENERATORS

    rows = []
    for entry in catalogue().values():
        source = where_from(entry)
        rows.append(
            [entry.name, entry.collection, entry.rows, entry.features, entry.classes or entry.task, source]
        )
    click.echo(
        tabulate(
            rows,
            ["name", "collection", "rows", "features", "classes", "source"],
            colalign=("left", "left", "right", "right", "right"),
        )
    )
    click.echo("\nWith no download:")
    for name, example in EXAMPLES.items():
        click.echo(f"  example:{name} (generated: {example.summary})")
    click.echo("  " + ", ".join(f"sklearn:{name}" for name in BUNDLED))
    for name, (_, sizes) in GENERATORS.items():
        click.echo(f"  synthetic:{name}?{'&'.join(f'{key}={value}' for key, value in sizes.items())}&seed=0")


@command.command("show")
@data_options
@selection_options
def show(spec: "DataSpec", offline: bool) -> None:
    """Show how DATA is read: its rows, columns and target, and any suspected ids or leaks."""
    from fsbench.data.describe import column_table, overview
    from fsbench.data.load import load_dataset

    dataset = load_dataset(spec, offline)
    origin = [
        f"{key}: {dataset.origin[key]}" for key in ("credit", "url", "file_url") if key in dataset.origin
    ]
    click.echo(
        "\n".join([*overview(dataset), *origin, f"checksum: {dataset.checksum}", "", column_table(dataset)])
    )
    for warning in dataset.warnings:
        logger.warning("%s", warning)


@command.command("export")
@click.argument("data")
@click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The CSV file to write."
)
@click.option("--offline", is_flag=True, help="Download nothing.")
def export(data: str, out: Path, offline: bool) -> None:
    """Write DATA, such as example:churn, as a CSV file.

    An existing file with other content is never replaced.
    """
    from fsbench.data.source import Source
    from fsbench.data.spec import DataSpec
    from fsbench.outputs import csv_text, write_whole

    if out.suffix.lower() != ".csv":
        raise InputError(
            f"The table is written as CSV, so --out needs a name that ends in .csv, not {out.name}."
        )
    source = Source(DataSpec(data), offline)
    content = csv_text(source.cells(source.column_names)).encode()
    if out.exists() and out.read_bytes() != content:
        raise InputError(f"{out} exists, with other content. Move it away, or name another file with --out.")
    write_whole(out, content)
    click.echo(f"Wrote {out}: {source.n_rows:,} rows, {len(source.column_names):,} columns.")


@command.command("fetch")
@click.argument("names", metavar="DATA...", nargs=-1, required=True)
def fetch(names: tuple[str, ...]) -> None:
    """Download datasets into the cache, for a later run with --offline.

    A collection, such as jm2022, stands for its members. The suites use the pinned copies of these tables,
    which pinned:jm2022 fetches.
    """
    from fsbench.data.load import expand_source
    from fsbench.data.source import Source
    from fsbench.data.sources.catalogue import catalogue
    from fsbench.data.spec import DataSpec

    failures: dict[str, FsbenchError] = {}
    for name in names:
        prefix = "pinned:" if name.startswith("pinned:") else ""
        listed = (entry for entry in catalogue().values() if prefix + entry.collection == name)
        members = [DataSpec(prefix + entry.name) for entry in listed]
        try:
            members = members or expand_source(DataSpec(name))
        except FsbenchError as error:
            failures[name] = error
        for spec in members:
            try:
                source = Source(spec)
                shape = f"{source.n_rows:,} rows, {len(source.column_names):,} columns"
            except FsbenchError as error:
                failures[spec.source] = error
                continue
            click.echo(f"{spec.source}: {shape}")
            for warning in source.warnings:
                logger.warning("%s: %s", spec.source, warning)
    if failures:
        raise _as_one(failures)


def _as_one(failures: dict[str, FsbenchError]) -> FsbenchError:
    by_cause: dict[str, list[str]] = {}
    for source, error in failures.items():
        by_cause.setdefault(str(error), []).append(source)
    kind = InputError if all(isinstance(error, InputError) for error in failures.values()) else FetchError
    return kind("\n".join(f"{', '.join(sources)}: {cause}" for cause, sources in by_cause.items()))
