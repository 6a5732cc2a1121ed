"""Results sorted into blocks of one model, one k and one kind of target, so that nothing unlike is pooled."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from fsbench.report.analysis.measures import Measure
from fsbench.report.analysis.scores import Entry, Printed
from fsbench.report_options import ReportOptions
from fsbench.stats.significance import ranks
from fsbench.store.records import DatasetRecord, Design

OPTIMISTIC = "optimistic: selection saw the test rows"
Pair = tuple[str, str]  # dataset, selector


@dataclass(eq=False)
class Block:
    classifier: str
    k: str
    datasets: list[str]
    selectors: list[str]
    kind: str = ""  # of target, in a study that has both
    measures: dict[str, Measure] = field(default_factory=dict)
    own_k: dict[str, str] = field(default_factory=dict)  # by dataset
    lead: str = ""  # the metric that the report leads with
    entries: dict[Pair, Entry] = field(default_factory=dict)  # those that have every split
    printed: dict[Pair, Printed] = field(default_factory=dict)
    gaps: dict[Pair, tuple[str, int, int]] = field(default_factory=dict)  # failed or not run: so many of all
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
    def has_runs(self) -> bool:
        return any(entry.n_runs > 1 for entry in self.entries.values())

    def find(self, dataset: str, selector: str) -> Entry | Printed | None:
        return self.entries.get((dataset, selector)) or self.printed.get((dataset, selector))

    def entries_on(self, dataset: str) -> dict[str, Entry]:
        return {s: self.entries[dataset, s] for s in self.selectors if (dataset, s) in self.entries}

    def gap(self, dataset: str, selector: str) -> str:
        """Why a cell has no value."""
        if (dataset, selector) in self.gaps:
            return "{} ({}/{})".format(*self.gaps[dataset, selector])
        return "undefined" if self.find(dataset, selector) else "missing"

    def spread(self, dataset: str, selector: str, metric: str) -> float | None:
        entry = self.find(dataset, selector)
        return entry.spread(metric) if entry else None

    def means(self, metric: str) -> pd.DataFrame:
        """Datasets by selectors, with NaN for a gap."""
        if metric not in self._means:
            found = ([self.find(d, s) for s in self.selectors] for d in self.datasets)
            rows = [[entry.mean(metric) if entry else np.nan for entry in row] for row in found]
            self._means[metric] = pd.DataFrame(np.array(rows, float), self.datasets, self.selectors)
        return self._means[metric]

    def complete(self, metric: str) -> pd.DataFrame:
        """The selectors that have any result, on the datasets where all of them have one."""
        if metric not in self._complete:
            means = self.means(metric)
            present = ~np.isnan(means.to_numpy())
            columns = present.any(axis=0)
            self._complete[metric] = means.loc[present[:, columns].all(axis=1) & columns.any(), columns]
        return self._complete[metric]

    def pooled(self, metric: str) -> tuple[pd.DataFrame, Measure]:
        """The complete scores, fit to be averaged and tested over datasets, and what they then measure."""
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


def relative(scores: pd.DataFrame) -> pd.DataFrame:
    """Each dataset's errors over their mean, which frees them of the target's unit."""
    typical = scores.mean(axis=1)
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
    design: Design | None = None  # None for a table of anyone's scores

    @property
    def optimistic(self) -> bool:
        return bool(self.design and self.design.settings["selection_sees"] == "all")

    @cached_property
    def measures(self) -> dict[str, Measure]:
        """Those of any block, the leading ones first."""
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

    def series_over_k(self) -> list[list[Block]]:
        """The blocks that differ in k alone."""
        series: dict[tuple[str, str], list[Block]] = {}
        for block in self.blocks:
            series.setdefault((block.kind, block.classifier), []).append(block)
        return [blocks for blocks in series.values() if len(blocks) > 1]

    def scope(self, block: Block, metric: str | None = None) -> dict[str, str]:
        """The setting of the page's switches under which something is shown."""
        place = {"block": str(self.blocks.index(block))}
        return place if metric is None else place | {"metric": metric}
