"""One selector on one table: its nested-CV results beside those of all features, and its final choice."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np
from joblib import cpu_count

from fsbench.data.dataset import Dataset, DataSpec
from fsbench.errors import FsbenchError
from fsbench.experiment.config import Config, DatasetConfig, Settings
from fsbench.experiment.gather import Gathered, prepare_dataset
from fsbench.experiment.local import run_locally
from fsbench.experiment.methods import ClassifierRecipe, SelectorRecipe
from fsbench.experiment.plan import make_plan
from fsbench.experiment.progress import with_progress
from fsbench.experiment.warm_up import warm_up
from fsbench.experiment.work import run_batch
from fsbench.prepare.impute import RawRows
from fsbench.prepare.seeds import integer_seed
from fsbench.prepare.splits import Protocol, Split, inner_splits, split_at
from fsbench.selectors.inner import InnerValidation
from fsbench.selectors.problem import Problem, Selection
from fsbench.selectors.sizes import Size
from fsbench.store.records import Result

_ALL = SelectorRecipe("all features", "all")
_CELLS_WORTH_WORKERS = 50_000


@dataclass(frozen=True)
class Nested:
    dataset: Dataset
    data: Gathered
    settings: Settings
    selector: SelectorRecipe
    classifier: ClassifierRecipe
    selected: list[Result]  # one per fold
    everything: list[Result]
    final: Selection  # from all rows; its features count among the candidates

    @property
    def features(self) -> np.ndarray:
        """The columns to keep: those always kept, then the chosen ones, best first."""
        return np.r_[self.data.table.kept, self.data.table.candidates[self.final.features]]

    def classify(
        self, raw: RawRows, split: Split, features: np.ndarray, fold: int = 0
    ) -> tuple[np.ndarray, np.ndarray]:
        train, test = (rows.with_features(np.sort(features)) for rows in raw.split(*split))
        scorer = self.classifier.build().prepare(
            train, test, integer_seed((self.settings.seed, 0, fold), "classifier")
        )
        return scorer.classify(np.arange(len(features), dtype=np.int32))

    def out_of_fold(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Per fold: its test rows, and their classes and probabilities under that fold's own subset."""
        folds = self.data.protocol.test_folds(self.dataset.y, self.dataset.groups, self.settings.seed, 0)
        for fold, result in enumerate(self.selected):
            split = split_at(folds, fold)
            yield split[1], *self.classify(self.data.table.raw, split, np.array(result.features), fold)


def run_nested(
    dataset: Dataset, selector: SelectorRecipe, size: Size, classifier: ClassifierRecipe, settings: Settings
) -> Nested:
    entry = DatasetConfig(DataSpec("", target=dataset.target), (size,), Protocol(folds=10))
    config = Config(dataset.name, settings, [entry], [selector, _ALL], [classifier], selector.label, [])
    data = prepare_dataset(dataset.name, dataset, entry, config, [])
    plan = make_plan(config, [data])
    batches = plan.left_after({}, (1, 1))
    warm_up(batches)
    if dataset.columns.size > _CELLS_WORTH_WORKERS or not classifier.build().compiled:
        arrivals = run_locally(batches, {dataset.name: data.table}, cpu_count())
    else:
        arrivals = (list(run_batch(batch, data.table)) for batch in batches)
    with closing(arrivals), closing(with_progress(arrivals, len(set(plan.keys.values())))) as watched:
        results = {result.key: result for arrived in watched for result in arrived}
    if error := next((result.error for result in results.values() if result.error), None):
        raise FsbenchError(f'"{selector.label}" with "{classifier.label}" failed: {error}')
    selected, everything = (
        [results[key] for cell, key in plan.keys.items() if cell.selector == label]
        for label in (selector.label, _ALL.label)
    )
    final = _on_all_rows(data, selector, size, classifier, settings)
    return Nested(dataset, data, settings, selector, classifier, selected, everything, final)


def _on_all_rows(
    data: Gathered, selector: SelectorRecipe, size: Size, classifier: ClassifierRecipe, settings: Settings
) -> Selection:
    table, seed = data.table, (settings.seed,)
    rows = table.raw.whole().without_features(table.kept)
    problem = Problem(rows, seed, tuple(table.names[j] for j in table.candidates))
    splits = inner_splits(rows.y, rows.groups, settings.inner_folds, problem.random("inner folds"))
    own_seed = integer_seed(seed, "classifier")
    inner = InnerValidation(
        table.raw, splits, classifier.build(), settings.metric, own_seed, table.kept, redrawable=True
    )
    count = size.count(rows.n_features) if selector.follows_k or selector.own_k else None
    return selector.build()._select(replace(problem, inner=inner), count)
