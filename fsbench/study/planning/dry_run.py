"""What a run would do: the answer of `--dry-run`, and warnings of work that may never end."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from fsbench.core.dataset import Dataset
from fsbench.errors import InputError
from fsbench.execution.recipes import ModelRecipe, SelectorRecipe
from fsbench.execution.tasks import Batch
from fsbench.report_options import ReportOptions
from fsbench.selectors.controls import AllFeatures
from fsbench.selectors.searches.search import Search
from fsbench.selectors.sizes import Size
from fsbench.stats.post_hoc import too_few_datasets
from fsbench.store.records import Design
from fsbench.study.config.model import Config, DatasetConfig
from fsbench.study.planning.plan import Plan

_MANY_ROWS = 20_000
_MANY_COLUMNS = 2_000
_MANY_PROPOSALS = 10**8
MAX_PROPOSALS = 10**12


def forecast(plan: Plan, left: Sequence[Batch], datasets: Mapping[str, Dataset]) -> str:
    evaluations = 0
    for batch in left:
        width = len(datasets[batch.dataset].candidates)
        for task in {t.selection: t for t in batch.tasks if t.selection not in batch.selections}.values():
            if task.selector.wraps_model and (
                count := getattr(task.selector.build(), "_planned_proposals", None)
            ):
                evaluations += count(width, task.size.count(width) if task.size else None)
    tasks = (
        f"{len(set(plan.keys.values())):,} tasks on {len(datasets)} dataset(s); "
        f"{sum(len(batch.tasks) for batch in left):,} to run."
    )
    searches = f"\nTheir searches make up to about {evaluations:,} subset evaluations."
    return tasks + searches if evaluations else tasks


def power_note(design: Design) -> str | None:
    """A sentence, if the study has too few datasets for any test across them to find a difference."""
    counts = Counter(record.task for record in design.datasets if not record.error)
    test = ReportOptions(**design.report).post_hoc
    # The standing leaves out the control that keeps every column, so it may need fewer datasets.
    ranked = max(sum(selector.name != AllFeatures.name for selector in design.selectors), 2)
    # Each kind of target has its own metrics, and so its own tests.
    notes = {
        task: too_few_datasets(count, ranked, test) and too_few_datasets(count, len(design.selectors), test)
        for task, count in counts.items()
    }
    if len(notes) == 1:
        return next(iter(notes.values()))
    return "\n".join(f"{task.capitalize()}: {note}" for task, note in notes.items() if note) or None


def budget_warnings(config: Config) -> Iterator[str]:
    """Refuses a search that nothing would end. A plug-in may stop by itself."""
    for selector in config.selectors:
        search = selector.build()
        if isinstance(search, Search) and (budget := search._budget()) > _MANY_PROPOSALS:
            problem = f'"{selector.label}" would propose {budget:,} subsets on each split'
            remedy = "Lower its `iterations`, or set `evaluations`."
            if budget > MAX_PROPOSALS and not (selector.plugin or config.settings.timeout):
                raise InputError(f"{problem}, and the limit is {MAX_PROPOSALS:,}. {remedy}")
            yield f"{problem}, which may take days. {remedy}"


def growth_warnings(config: Config, datasets: Sequence[tuple[DatasetConfig, Dataset]]) -> list[str]:
    """Warnings about methods whose time is quadratic in the rows or columns of a large dataset."""
    warnings = []
    for entry, dataset in datasets:
        for selector in config.selectors_for(entry):
            models = [*config.models(dataset), *filter(None, [selector.judge])]
            found = _quadratic_work(selector, selector.sizes(entry.sizes), models, dataset)
            warnings += [f"{dataset.name}: {text}" for text in found]
    return list(dict.fromkeys(warnings))


def _quadratic_work(
    selector: SelectorRecipe, sizes: Sequence[Size | None], models: list[ModelRecipe], dataset: Dataset
) -> Iterator[str]:
    rows, columns = dataset.n_rows, dataset.n_features
    if rows > _MANY_ROWS:
        if selector.name == "relieff" and selector.parameters["samples"] is None:
            yield f'"{selector.label}" is quadratic in the {rows:,} rows. Set its `samples`, say to 1000.'
        for model in (model for model in models if model.name in ("knn", "svm")):
            yield f'"{model.label}" is quadratic in the {rows:,} rows. nb, lda, linear and lightgbm are not.'
    if columns > _MANY_COLUMNS:
        grows_with_width = any(size and size.text.endswith("%") for size in sizes)
        greedy = selector.name in ("sfs", "sffs", "mrmr", "jmi", "cmim", "dss")
        if selector.name == "sbs" or (greedy and grows_with_width):
            yield (
                f'"{selector.label}" is quadratic in the {columns:,} columns. '
                "Prefer forward steps to a small k."
            )
