"""Running a study: whatever its store lacks is computed, and added as it finishes."""

import logging
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from fsbench.core.dataset import Dataset
from fsbench.execution.runner import execute
from fsbench.store.database import FILE_NAME, Store
from fsbench.store.lock import run_lock
from fsbench.store.records import Design, Result, Study
from fsbench.store.salvage import salvaged
from fsbench.study.config.model import Config
from fsbench.study.planning.datasets import gather
from fsbench.study.planning.dry_run import budget_warnings, forecast, growth_warnings
from fsbench.study.planning.plan import Plan, check_task_count, make_plan
from fsbench.study.planning.provenance import make_design

logger = logging.getLogger(__name__)


def default_folder(config: Config, shard: tuple[int, int] = (1, 1)) -> Path:
    return Path("results", config.name + (f"-shard-{shard[0]}-of-{shard[1]}" if shard[1] > 1 else ""))


def dry_run(config: Config, out: Path, offline: bool = False, shard: tuple[int, int] = (1, 1)) -> str:
    """Say what `run_study` would do. Writes nothing to `out`."""
    _, datasets, plan = _planned(config, offline)
    stored: dict[str, Result] = {}
    if (out / FILE_NAME).exists():
        with Store(out) as store:
            stored = store.read_results(plan.keys.values())
    return forecast(plan, plan.left_after(stored, shard), datasets)


def run_study(
    config: Config,
    out: Path,
    jobs: int | None = None,
    offline: bool = False,
    scheduler: str | None = None,
    shard: tuple[int, int] = (1, 1),
) -> Study:
    design, datasets, plan = _planned(config, offline)
    out.mkdir(parents=True, exist_ok=True)
    with Store(out) as store, run_lock(out, shard):
        results = store.read_results(plan.keys.values())
        saved = [result for result in salvaged(out) if result.key not in results]
        results.update((result.key, result) for result in saved)
        batches = plan.left_after(results, shard)
        total = sum(len(batch.tasks) for batch in batches)
        stored = sum(result.error is None for result in results.values())
        design = _with_history(design, store.read_versions(), computes=bool(batches))
        store.write_design(design, plan.keys)
        store.add(saved)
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


def _planned(config: Config, offline: bool) -> tuple[Design, dict[str, Dataset], Plan]:
    # A lower bound, so that an outsize config is refused before any download.
    check_task_count(
        config, [(d.sizes, d.splitter.repeats * min(d.splitter.folds or 1, 10)) for d in config.datasets]
    )
    warnings = list(budget_warnings(config))
    records, gathered = gather(config, offline)
    for warning in warnings + growth_warnings(config, gathered):
        logger.warning("%s", warning)
    datasets = {dataset.name: dataset for _, dataset in gathered}
    return make_design(config, records, gathered), datasets, make_plan(config, gathered)


def _with_history(design: Design, earlier: list[dict[str, str]], computes: bool) -> Design:
    """The design with the versions that made its results: this run's count only if it adds some."""
    history = earlier if earlier and not computes else [*earlier, design.versions]
    return replace(design, versions=history[-1], earlier_versions=[v for v in history if v != history[-1]])


def _log_failures(study: Study) -> None:
    failed = ((cell, result.error) for cell, result in study.results.items() if result and result.error)
    causes = Counter((cell.selector, cell.dataset, error) for cell, error in failed)
    for (selector, dataset, error), count in causes.most_common(10):
        logger.error('"%s" failed on %d task(s) of %s: %s', selector, count, dataset, error)
    if causes:
        logger.info("folds.csv lists every failure. Running again retries them.")
