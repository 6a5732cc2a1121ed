"""Results sorted into blocks of one model, one k and one kind of target, so that nothing unlike is pooled."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from fsbench.report.analysis.long_frame import Shortfall
from fsbench.report.analysis.measures import Measure
from fsbench.report.analysis.scores import Printed, Scores
from fsbench.report_options import ReportOptions
from fsbench.stats.significance import ranks
from fsbench.store.records import DatasetRecord, Design

OPTIMISTIC = "optimistic: selection saw the test rows"
PER_DATASET = "per dataset"  # the k of a block in which each dataset has its own
PRINTED = " (printed)"  # marks the name of a selector that was not run in the study
Pair = tuple[str, str]  # dataset, selector
# Released CSV files and file names spell two kinds of target so, and programs may rely on that.
_KINDS_IN_FILES = {"classification": "classes", "regression": "quantities"}


@dataclass(eq=False)
class Block:
    """The scores of datasets by selectors, for one model, one k and one kind of target."""

    classifier: str
    k: str
    datasets: list[str]
    selectors: list[str]
    kind: str = ""  # of target, in a study that has several kinds
    measures: dict[str, Measure] = field(default_factory=dict)
    own_k: dict[str, str] = field(default_factory=dict)  # by dataset
    lead: str = ""  # the metric that the report leads with
    widths: dict[str, int] = field(default_factory=dict)  # each dataset's number of features
    own_size: set[str] = field(default_factory=set)  # the selectors that do not follow the study's k
    entries: dict[Pair, Scores] = field(default_factory=dict)  # those that have a result on every split
    printed: dict[Pair, Printed] = field(default_factory=dict)
    shortfalls: dict[Pair, Shortfall] = field(default_factory=dict)
    tests: dict[str, list] = field(default_factory=dict)  # by metric; `pairwise.across_datasets` caches here
    _means: dict[str, pd.DataFrame] = field(default_factory=dict)
    _complete: dict[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def size(self) -> str:
        """Such as "k = 5" or "k as jm_mc"."""
        return f"k = {self.k}".replace("= same_as:", "as ").replace("= per", "per") if self.k else ""

    @property
    def title(self) -> str:
        return ", ".join(filter(None, [self.kind, self.classifier, self.size]))

    @property
    def kind_in_files(self) -> str:
        return _KINDS_IN_FILES.get(self.kind, self.kind)

    @property
    def has_runs(self) -> bool:
        return any(entry.n_runs > 1 for entry in self.entries.values())

    def find(self, dataset: str, selector: str) -> Scores | Printed | None:
        return self.entries.get((dataset, selector)) or self.printed.get((dataset, selector))

    def entries_on(self, dataset: str) -> dict[str, Scores]:
        return {s: self.entries[dataset, s] for s in self.selectors if (dataset, s) in self.entries}

    def was_left_out(self, dataset: str, selector: str) -> bool:
        """Whether the study planned no task for the selector on a dataset that other selectors ran on."""
        pair = dataset, selector
        has_tasks = pair in self.entries or pair in self.shortfalls
        return not (has_tasks or selector.endswith(PRINTED)) and bool(self.entries_on(dataset))

    def why_empty(self, dataset: str, selector: str) -> str:
        """Why a cell has no value."""
        if (dataset, selector) in self.shortfalls:
            return "{} ({}/{})".format(*self.shortfalls[dataset, selector])
        return "undefined" if self.find(dataset, selector) else "missing"

    def spread(self, dataset: str, selector: str, metric: str) -> float | None:
        entry = self.find(dataset, selector)
        return entry.spread(metric) if entry else None

    def means(self, metric: str) -> pd.DataFrame:
        """Datasets by selectors, with NaN where there is no value."""
        if metric not in self._means:
            rows = [[entry.mean(metric) if entry else np.nan for entry in row] for row in self._grid]
            self._means[metric] = pd.DataFrame(np.array(rows, float), self.datasets, self.selectors)
        return self._means[metric]

    @cached_property
    def _grid(self) -> list[list[Scores | Printed | None]]:
        return [[self.find(dataset, selector) for selector in self.selectors] for dataset in self.datasets]

    @cached_property
    def stabilities(self) -> pd.DataFrame:
        """Nogueira's index, as datasets by selectors."""
        found = (
            [entry.stability if isinstance(entry, Scores) else None for entry in row] for row in self._grid
        )
        rows = [[index[0] if index else np.nan for index in row] for row in found]
        return pd.DataFrame(rows, self.datasets, self.selectors, dtype=float)

    def complete(self, metric: str) -> pd.DataFrame:
        """The selectors that have any result, on the datasets where all of those selectors have one."""
        if metric not in self._complete:
            means = self.means(metric)
            present = ~np.isnan(means.to_numpy())
            columns = present.any(axis=0)
            self._complete[metric] = means.loc[present[:, columns].all(axis=1) & columns.any(), columns]
        return self._complete[metric]

    def pooled(self, metric: str) -> tuple[pd.DataFrame, Measure]:
        """The complete scores in a form that can be averaged over datasets, and what that form measures."""
        scores, measure = self.complete(metric), self.measures[metric]
        if measure.in_target_units and len(scores) > 1:
            return relative(scores), measure.relative()
        return scores, measure

    def mean_ranks(self, metric: str) -> pd.Series:
        scores = self.complete(metric)
        if not len(scores):
            return pd.Series(dtype=float)
        places = ranks(scores.to_numpy() * self.measures[metric].direction)
        return pd.Series(places.mean(axis=0), scores.columns)

    def with_selectors(self, selectors: list[str]) -> "Block":
        entries = {pair: entry for pair, entry in self.entries.items() if pair[1] in selectors}
        return replace(self, selectors=selectors, entries=entries, tests={}, _means={}, _complete={})


def relative(scores: pd.DataFrame) -> pd.DataFrame:
    """Each dataset's errors divided by the size of their mean, which frees them of the target's unit."""
    typical = scores.mean(axis=1).abs()  # a scorer may negate an error, and must keep its direction
    return scores.div(typical, axis=0).mask(scores.eq(0) & typical.eq(0).to_numpy()[:, None], 1.0)


@dataclass(eq=False)
class Comparison:
    name: str
    blocks: list[Block]
    selectors: list[str]
    reference: str
    margin: float = 0.01
    options: ReportOptions = field(default_factory=ReportOptions)
    controls: dict[str, str] = field(default_factory=dict)  # by label: "all" or "random"
    remarks: list[str] = field(default_factory=list)  # what the reader should know of how it was put together
    design: Design | None = None  # None for a table of outside scores
    featured: list[Block] = field(default_factory=list)  # per kind of target, the block that the paper shows
    time_reference: str | None = None  # the selector of whose selection time all times are multiples

    @property
    def optimistic(self) -> bool:
        return bool(self.design and self.design.settings["selection_sees"] == "all")

    @property
    def is_sweep(self) -> bool:
        """Whether some datasets were run at several sizes or with several models."""
        return len(self.blocks) > len(self.by_target())

    @cached_property
    def measures(self) -> dict[str, Measure]:
        """The measures of all blocks, the leading metrics first."""
        leading = {block.lead: block.measures[block.lead] for block in self.blocks}
        return leading | {name: own for block in self.blocks for name, own in block.measures.items()}

    @cached_property
    def time_metric(self) -> str | None:
        costs = (name for name, measure in self.blocks[0].measures.items() if not measure.is_score)
        return next((name for name in costs if "second" in name or "time" in name), None)

    @cached_property
    def records(self) -> dict[str, DatasetRecord]:
        return {record.name: record for record in self.design.datasets} if self.design else {}

    def control(self, name: str) -> str | None:
        """The label under which `all` or `random` ran."""
        return next((label for label, own in self.controls.items() if own == name), None)

    def by_target(self) -> list[list[Block]]:
        """The blocks of each kind of target."""
        kinds = dict.fromkeys(block.kind for block in self.blocks)
        return [[block for block in self.blocks if block.kind == kind] for kind in kinds]

    def series_over_k(self) -> list[list[Block]]:
        """The groups of blocks that differ in k alone."""
        series: dict[tuple[str, str], list[Block]] = {}
        for block in self.blocks:
            series.setdefault((block.kind, block.classifier), []).append(block)
        return [blocks for blocks in series.values() if len(blocks) > 1]

    def led_by(self, metric: str) -> "Comparison":
        """The same comparison, with this metric leading in the blocks that have it."""
        led = {b: replace(b, lead=metric) if metric in b.measures else b for b in self.blocks}
        return replace(self, blocks=list(led.values()), featured=[led[block] for block in self.featured])

    def scope(self, blocks: Block | list[Block], metric: str | None = None) -> dict[str, str]:
        """The settings of the page's switches under which something is shown."""
        numbers = map(self.blocks.index, [blocks] if isinstance(blocks, Block) else blocks)
        place = {"block": " ".join(map(str, numbers))}
        return place if metric is None else place | {"metric": metric}
