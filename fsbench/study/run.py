"""Running a study, in plain steps: plan it, find the tasks that its store lacks, execute them, store them."""

import logging
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fsbench.core.dataset import Dataset
from fsbench.errors import WriteError
from fsbench.execution.runner import execute
from fsbench.execution.tasks import Batch
from fsbench.store.database import FILE_NAME, Store
from fsbench.store.lock import run_lock
from fsbench.store.records import Design, Result, Study
from fsbench.store.salvage import salvaged
from fsbench.study.config.model import Config
from fsbench.study.planning.datasets import gather
from fsbench.study.planning.dry_run import budget_warnings, forecast, growth_warnings, power_note
from fsbench.study.planning.plan import Plan, check_task_count, make_plan
from fsbench.study.planning.provenance import make_design
from fsbench.study.reproduce.folder import write_reproduction

logger = logging.getLogger(__name__)


class PlannedStudy(NamedTuple):
    design: Design
    datasets: dict[str, Dataset]
    plan: Plan


class KnownResults(NamedTuple):
    """Results that were computed elsewhere."""

    results: list[Result]
    origin: str  # for the methods text
    versions: dict[str, str]  # of the libraries that computed them


def default_folder(config: Config, shard: tuple[int, int] = (1, 1)) -> Path:
    return Path("results", config.name + (f"-shard-{shard[0]}-of-{shard[1]}" if shard[1] > 1 else ""))


def plan_study(config: Config, offline: bool = False) -> PlannedStudy:
    """Load and check the datasets, and give every task its key. Nothing is computed or written."""
    # A lower bound, so that an outsize config is refused before any download.
    check_task_count(
        config, [(d.sizes, d.splitter.repeats * min(d.splitter.folds or 1, 10)) for d in config.datasets]
    )
    warnings = list(budget_warnings(config))
    records, gathered = gather(config, offline)
    for warning in warnings + growth_warnings(config, gathered):
        logger.warning("%s", warning)
    datasets = {dataset.name: dataset for _, dataset in gathered}
    return PlannedStudy(make_design(config, records, gathered), datasets, make_plan(config, gathered))


def dry_run(config: Config, out: Path, offline: bool = False, shard: tuple[int, int] = (1, 1)) -> str:
    """Say what `run_study` would do. Writes nothing to `out`."""
    design, datasets, plan = plan_study(config, offline)
    left = plan.left_after({}, shard)
    if (out / FILE_NAME).exists():
        with Store(out) as store:
            left = _missing(plan, store, store.read_results(plan.keys.values()), shard)
    return "\n".join(filter(None, [forecast(plan, left, datasets), power_note(design)]))


def run_study(
    config: Config,
    out: Path,
    jobs: int | None = None,
    offline: bool = False,
    scheduler: str | None = None,
    shard: tuple[int, int] = (1, 1),
    known: Callable[[Plan, dict[str, Dataset]], KnownResults] | None = None,
) -> Study:
    """Compute whatever the store in `out` lacks, and add each result as it arrives.

    `known` is given the plan and the datasets, and returns results that were computed elsewhere.
    """
    design, datasets, plan = plan_study(config, offline)
    given = known(plan, datasets) if known else KnownResults([], "", {})
    _make_folder(out)
    with Store(out) as store, run_lock(out, shard):
        results = store.read_results(plan.keys.values())
        _warn_of_edits(store, out)
        adopted = [each for each in (*given.results, *salvaged(out)) if _is_missing(results.get(each.key))]
        results.update((result.key, result) for result in adopted)
        batches = _missing(plan, store, results, shard)
        design = _with_history(design, store.read_versions(), computes=bool(batches))
        if given.results:
            others = [] if given.versions in (design.versions, *design.earlier_versions) else [given.versions]
            design = replace(
                design, adopted_from=given.origin, earlier_versions=[*others, *design.earlier_versions]
            )
        design = replace(design, files=write_reproduction(out, config, design, plan, datasets))
        store.write_design(design, plan.keys)
        store.add(adopted)
        total = sum(len(batch.tasks) for batch in batches)
        stored = sum(result.error is None for result in results.values())
        logger.info("%s tasks to run, %s stored already in %s.", f"{total:,}", f"{stored:,}", out)
        with closing(execute(batches, datasets, jobs, scheduler)) as arrivals:
            for arrived in arrivals:
                store.add(arrived)
                results.update((result.key, result) for result in arrived)
        store.save()  # before the next run has its turn
    study = Study(design, {cell: results.get(key) for cell, key in plan.keys.items()})
    _log_failures(study)
    return study


def has_failures(study: Study) -> bool:
    failed_tasks = (result for result in study.results.values() if result and result.error)
    return any(record.error for record in study.design.datasets) or any(failed_tasks)


def _is_missing(result: Result | None) -> bool:
    return result is None or result.error is not None


def _missing(plan: Plan, store: Store, results: dict[str, Result], shard: tuple[int, int]) -> list[Batch]:
    """The tasks to run. One whose subset was chosen already, for another model or metric, only scores it."""
    batches = plan.left_after(results, shard)
    made = store.read_selections(task.selection for batch in batches for task in batch.tasks)
    return [batch.with_selections(made) for batch in batches] if made else batches


def _make_folder(out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WriteError(f"The folder {out} could not be made: {error.strerror or error}.") from error


def _warn_of_edits(store: Store, out: Path) -> None:
    if store.edited:
        logger.warning(
            "%s stored result(s) were changed after fsbench wrote them. `fsbench verify %s` lists them.",
            f"{len(store.edited):,}",
            out,
        )


def _with_history(design: Design, earlier: list[dict[str, str]], computes: bool) -> Design:
    """The design with the library versions behind its results. This run is listed if it computes any."""
    history = earlier if earlier and not computes else [*earlier, design.versions]
    return replace(design, versions=history[-1], earlier_versions=[v for v in history if v != history[-1]])


def _log_failures(study: Study) -> None:
    failed = ((cell, result.error) for cell, result in study.results.items() if result and result.error)
    causes = Counter((cell.selector, cell.dataset, error) for cell, error in failed)
    for (selector, dataset, error), count in causes.most_common(10):
        logger.error('"%s" failed on %d task(s) of %s: %s', selector, count, dataset, error)
    if causes:
        logger.info("folds.csv lists every failure. Running again retries them.")
