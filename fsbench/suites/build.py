"""`python -m fsbench.suites.build NAME` computes a suite's stored results. Running it again resumes."""

import logging
from pathlib import Path

import click

from fsbench.errors import FsbenchError
from fsbench.execution.progress import ProgressBar
from fsbench.report.analysis.standing import study_standing
from fsbench.store.database import Store
from fsbench.store.records import Study
from fsbench.study.config.model import load_config
from fsbench.study.run import plan_study
from fsbench.suites.board import write_board
from fsbench.suites.manifest import NAMES, Suite
from fsbench.suites.spot_check import run_here
from fsbench.suites.stored_results import write_stored


def build(suite: Suite, work: Path) -> None:
    """Compute what the store in `work` lacks, and write the suite's results and board."""
    design, datasets, plan = plan_study(load_config(suite.config()), False)
    if absent := [record.name for record in design.datasets if record.error]:
        raise FsbenchError(f"A suite needs all its tables, and these could not be had: {', '.join(absent)}.")
    work.mkdir(parents=True, exist_ok=True)
    with Store(work) as store:
        store.write_design(design, plan.keys)
        results = store.read_results(plan.keys.values())
        batches = plan.left_after(results)
        with ProgressBar(sum(len(batch.tasks) for batch in batches), "tasks") as bar:
            for result in run_here(batches, datasets):
                store.add([result])
                results[result.key] = result
                bar.advance(1)
    for cell, key in plan.keys.items():
        if error := results[key].error:
            raise FsbenchError(f'"{cell.selector}" failed on {cell.dataset}, so nothing was written: {error}')
    study = Study(design, {cell: results[key] for cell, key in plan.keys.items()})
    write_stored(suite, study)
    write_board(suite, study_standing(study))


@click.command()
@click.argument("name", type=click.Choice(NAMES))
@click.option("--work", type=click.Path(path_type=Path), default="results/suites", show_default=True)
def main(name: str, work: Path) -> None:
    """Rebuild the stored results and the board of the suite NAME."""
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        build(Suite.named(name), work / name)
    except FsbenchError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
