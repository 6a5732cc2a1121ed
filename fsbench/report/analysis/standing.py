"""One standing of the selectors over a whole study: its subset sizes, models and datasets."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from fsbench.report.analysis.build import compare_study
from fsbench.report.analysis.comparison import Block, Comparison, relative
from fsbench.report.analysis.matched_sizes import Contests, contests
from fsbench.report.analysis.measures import Measure
from fsbench.report.analysis.pairwise import Contrast, signed_rank_contrasts
from fsbench.report.analysis.view_options import Choices
from fsbench.stats.ranking import mean_ranks, rank_intervals
from fsbench.store.records import Study

_MOST_SHOWN = 12


@dataclass(frozen=True)
class StandingRow:
    """One selector's place. Each figure is a mean over sizes, models and datasets, or None if undefined."""

    selector: str
    mean_rank: float | None = None
    rank_low: float | None = None  # the ends of the 95% interval over datasets
    rank_high: float | None = None
    score: float | None = None  # in each dataset's leading metric, if those can be averaged together
    scores: dict[str, float] = field(default_factory=dict)  # by leading metric
    size: float | None = None
    stability: float | None = None
    decoys: float | None = None
    seconds: float | None = None
    datasets: int = 0
    own_size: bool = False  # whether it chose its own subset size
    outside_sweep: bool = False  # whether that size mostly lies outside the sizes that its rivals ran at
    note: str = ""


@dataclass(frozen=True, eq=False)
class Standing:
    comparison: Comparison
    rows: list[StandingRow]  # the best mean rank first
    baseline: StandingRow | None  # of the selector `all`, which selects nothing and so is not ranked
    measures: dict[str, Measure]  # of the rows' `scores`
    datasets: list[str]  # those that the ranks rest on
    selectors: list[str]  # those that are ranked, in the order of `wins`
    wins: np.ndarray  # as `mean_ranks` takes them

    @cached_property
    def foremost(self) -> list[str]:
        """The selectors that one table or figure has room for: the best, the reference and the controls."""
        comparison = self.comparison
        wanted = [comparison.reference, *comparison.controls, *(row.selector for row in self.rows)]
        kept = list(dict.fromkeys(wanted))[:_MOST_SHOWN]
        return [selector for selector in comparison.selectors if selector in kept]

    @cached_property
    def contrasts(self) -> list[Contrast]:
        """Wilcoxon's test of every pair, on the share of each dataset's comparisons won minus that lost."""
        first, second = np.triu_indices(len(self.selectors), 1)
        gains = 2 * self.wins[:, first, second].T - 1
        return signed_rank_contrasts(list(combinations(self.selectors, 2)), gains)


def study_standing(study: Study) -> Standing:
    return standing_of(compare_study(study, Choices()))


def standing_of(comparison: Comparison) -> Standing:
    """A dataset on which any task failed is left out for all selectors, as it is in the other tables.

    A dataset that a selector cannot take is kept, and that selector is ranked on the other datasets.
    """
    groups = [_Group(blocks) for blocks in comparison.by_target()]
    groups = [group for group in groups if group.datasets]
    baseline = comparison.control("all")
    ranked = [s for s in comparison.selectors if s != baseline and any(s in g.selectors for g in groups)]
    found = [group.contests(ranked, baseline) for group in groups]
    wins = np.concatenate([own.wins for own in found]) if found else np.empty((0, 0, 0))
    places = pd.DataFrame(index=ranked, columns=["mean_rank", "rank_low", "rank_high"], dtype=float)
    if ranked:
        places["mean_rank"] = mean_ranks(wins)
    if ranked and len(wins) > 1:
        places["rank_low"], places["rank_high"] = rank_intervals(wins)
    measures = {group.lead.name: group.lead for group in groups}
    means = _means(comparison, groups, measures).join(places)
    outside = set().union(*(own.outside for own in found))
    rows = [_row(comparison, groups, selector, means, outside) for selector in comparison.selectors]
    rows.sort(key=lambda row: np.inf if row.mean_rank is None else round(row.mean_rank, 9))
    return Standing(
        comparison,
        [row for row in rows if row.selector != baseline],
        next((row for row in rows if row.selector == baseline), None),
        measures,
        [dataset for group in groups for dataset in group.datasets],
        ranked,
        wins,
    )


class _Group:
    """The blocks of one kind of target, with the selectors and datasets that the standing can use."""

    def __init__(self, blocks: list[Block]) -> None:
        self.blocks, self._name = blocks, blocks[0].lead
        lacking = pd.concat(block.means(self._name).isna() for block in blocks)
        lacking = lacking.groupby(level=0, sort=False).any()
        self.selectors = list(lacking.columns[~lacking.all()])
        self.datasets = [
            dataset
            for dataset, lacks in lacking[self.selectors].iterrows()
            if not lacks.all() and all(self._was_left_out(dataset, s) for s in lacks.index[lacks])
        ]
        lead = blocks[0].measures[self._name]
        self._is_relative = lead.in_target_units and len(self.datasets) > 1
        self.lead = lead.relative() if self._is_relative else lead

    def _was_left_out(self, dataset: str, selector: str) -> bool:
        return all(own.was_left_out(dataset, selector) for own in self.blocks if dataset in own.datasets)

    def means(self, metric: str | None) -> pd.DataFrame:
        """Datasets by selectors, averaged over the blocks; all NaN for a metric that they do not have."""
        frames = [block.means(metric) for block in self.blocks if metric and metric in block.measures]
        return self.averaged(frames)

    def averaged(self, frames: list[pd.DataFrame]) -> pd.DataFrame:
        mean = pd.concat(frames).groupby(level=0).mean() if frames else pd.DataFrame(dtype=float)
        return mean.reindex(index=self.datasets, columns=self.selectors).astype(float)

    @cached_property
    def scores(self) -> pd.DataFrame:
        return relative(self.means(self._name)) if self._is_relative else self.means(self._name)

    def contests(self, ranked: list[str], baseline: str | None) -> Contests:
        present = [selector for selector in ranked if selector in self.selectors]
        found = contests(
            self.blocks, self.datasets, present, baseline if baseline in self.selectors else None
        )
        wins = np.full((len(self.datasets), len(ranked), len(ranked)), np.nan)
        places = np.flatnonzero(np.isin(ranked, present))
        wins[:, places[:, None], places] = found.wins
        return found._replace(wins=wins)


def _means(comparison: Comparison, groups: list[_Group], measures: dict[str, Measure]) -> pd.DataFrame:
    """Selectors by the fields of StandingRow that are plain means."""
    clock = "select_seconds" if comparison.design else comparison.time_metric
    frames = {
        "size": [group.means("n_selected") for group in groups],
        "stability": [group.averaged([block.stabilities for block in group.blocks]) for group in groups],
        "decoys": [group.means("decoys_selected") for group in groups],
        "seconds": [group.means(clock) for group in groups],
    }
    # Unlike metrics are averaged together only if each is at most 1, and higher is better in each.
    if len(measures) == 1 or all(own.direction > 0 and own.bounds[1] == 1 for own in measures.values()):
        frames["score"] = [group.scores for group in groups]
    means = {key: pd.concat(own).mean() for key, own in frames.items() if own}
    return pd.DataFrame(means, index=comparison.selectors, dtype=float)


def _row(
    comparison: Comparison, groups: list[_Group], selector: str, means: pd.DataFrame, outside: set[str]
) -> StandingRow:
    own = [group for group in groups if selector in group.selectors]
    lacking = {d for block in comparison.blocks for d, other in block.shortfalls if other == selector}
    own_size = any(selector in block.own_size for block in comparison.blocks)
    notes = {
        "own size": own_size and selector != comparison.control("all"),
        "outside the sweep": selector in outside,
        f"incomplete on {len(lacking)}": bool(lacking),
    }
    return StandingRow(
        selector,
        **means.loc[selector].dropna().to_dict(),
        scores={group.lead.name: float(group.scores[selector].mean()) for group in own},
        datasets=sum(int(group.scores[selector].count()) for group in own),
        own_size=own_size,
        outside_sweep=selector in outside,
        note=", ".join(note for note, applies in notes.items() if applies),
    )
