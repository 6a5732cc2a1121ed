"""The tables about which features were chosen."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import pandas as pd

from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.scores import Scores
from fsbench.report.tables.table import OF_SELECTOR, Record, Section, Shown, Table, by_block

# The frequency table shows about this many cells at most, and at least so many features of each dataset.
_MOST_CELLS_SHOWN, _FEWEST_FEATURES_SHOWN = 200_000, 15


def subset_tables(comparison: Comparison) -> Iterator[Table]:
    note = "Nogueira's index with its 95% interval: 1 is always the same subset, and 0 is chance."
    yield by_block(comparison, "stability", "Stability", note, _stabilities, 2)
    yield _frequency_table(comparison)
    note = "The Jaccard index of two selectors' subsets on a split, averaged over splits and then datasets."
    yield by_block(comparison, "agreement", "Agreement between selectors", note, _agreements, 2)
    note = (
        "Recall counts a true feature as found if any copy of it is chosen. "
        "Redundant and irrelevant count the other chosen columns."
    )
    yield by_block(comparison, "recovery", "Recovery of known features", note, _recoveries, 2)
    note = (
        '"Fooled" is the share of the subsets that hold any decoy. "Decoys kept" is the mean count, '
        '"decoy share" is their share of the kept features, and "chance" is that share for a random subset.'
    )
    yield by_block(comparison, "decoys", "How often each selector keeps a decoy", note, _decoys, 2)


def mean_stability(block: Block) -> pd.Series:
    return block.stabilities.loc[block.complete("n_selected").index].mean()


def _stabilities(block: Block) -> Iterator[Record]:
    for dataset in block.datasets:
        for selector in block.selectors:
            entry = block.entries.get((dataset, selector))
            found, note = entry.stability if entry else None, block.why_empty(dataset, selector)
            if entry and found:
                note = "over the runs on one split" if entry.has_one_split else ""
            values = dict(zip(("stability", "low", "high"), found or [None] * 3, strict=True))
            yield {"dataset": dataset, "selector": selector, **values, "note": note}


def shares_chosen(comparison: Comparison, block: Block, dataset: str) -> pd.DataFrame:
    """How often each feature was chosen, as features by selectors, the most often chosen first."""
    names = comparison.records[dataset].feature_names
    entries = {s: e for s, e in block.entries_on(dataset).items() if comparison.controls.get(s) != "all"}
    shares = np.zeros((len(names), len(entries)))
    for column, entry in zip(shares.T, entries.values(), strict=True):
        column += np.bincount(np.concatenate(entry.subsets), minlength=len(names)) / len(entry.subsets)
    totals = shares.sum(axis=1)
    order = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
    return pd.DataFrame(shares[order], [names[j] for j in order], list(entries))


def _frequency_table(comparison: Comparison) -> Table:
    """The CSV has a row per feature and selector; a section has a column per selector."""
    sections, frames, is_cut = [], [], False
    cells_per_feature = sum(len(block.datasets) * len(block.selectors) for block in comparison.blocks)
    most = max(_MOST_CELLS_SHOWN // cells_per_feature, _FEWEST_FEATURES_SHOWN)
    for block in comparison.blocks:
        shares = {dataset: shares_chosen(comparison, block, dataset) for dataset in block.datasets}
        selectors = [s for s in block.selectors if any(s in own for own in shares.values())]
        rows = []
        for dataset, own in shares.items():
            frames.append(_long_shares(block, dataset, own))
            is_cut |= len(own) > most
            leading = own.iloc[:most].reindex(columns=selectors)
            for feature, row in zip(leading.index, leading.fillna(-1).to_numpy().tolist(), strict=True):
                rows.append([Shown(dataset), Shown(feature), *map(_share, row)])
        if rows:
            roles = ["dataset", "", *[OF_SELECTOR] * len(selectors)]
            header = ["dataset", "feature", *selectors]
            sections.append(Section(block.title, header, rows, [], 2, roles, comparison.scope(block)))
    note = "The share of a selector's subsets that have the feature. Features never chosen are left out."
    if is_cut:
        note += f" Each dataset's {most:,} most often chosen are shown, and the CSV has all."
    return Table("frequencies", "How often each feature was chosen", note, pd.concat(frames), sections)


@lru_cache(1024)
def _share(share: float) -> Shown:
    """A negative share stands for a selector that has no result."""
    if not share > 0:
        return Shown("0" if share == 0 else "")
    return Shown(f"{share:.2f}" if share >= 0.005 else "<0.01", shade=share)


def _long_shares(block: Block, dataset: str, shares: pd.DataFrame) -> pd.DataFrame:
    rows, columns = np.nonzero(shares.to_numpy())
    place = {"classifier": block.classifier, "k": block.k, "dataset": dataset}
    cells = {"feature": shares.index[rows], "selector": shares.columns[columns]}
    return pd.DataFrame(place | cells | {"share": shares.to_numpy()[rows, columns]})


def _agreements(block: Block) -> Iterator[Record]:
    complete = block.complete("n_selected")
    selectors = [s for s in complete.columns if all((d, s) in block.entries for d in complete.index)]
    if not len(complete) or len(selectors) < 2:
        return
    mean = np.mean([_jaccard([block.entries[d, s] for s in selectors]) for d in complete.index], axis=0)
    for i, j in zip(*np.triu_indices(len(selectors), 1), strict=True):
        yield {"first": selectors[i], "second": selectors[j], "jaccard": mean.item(i, j)}


def _jaccard(entries: list[Scores]) -> np.ndarray:
    """The mean Jaccard index of every two entries, run by run. Two empty subsets agree fully.

    A deterministic selector's one run is compared with each run of a stochastic selector.
    """
    n_runs = max(entry.n_runs for entry in entries)
    masks = np.stack([_packed(entry)[:, np.arange(n_runs) % entry.n_runs] for entry in entries])
    shared = np.array([np.bitwise_count(own & masks).sum(axis=-1, dtype=np.int64) for own in masks])
    sizes = np.bitwise_count(masks).sum(axis=-1, dtype=np.int64)
    either = sizes[:, None] + sizes - shared
    return np.divide(shared, either, out=np.ones(shared.shape), where=either > 0).mean(axis=(2, 3))


def _packed(entry: Scores) -> np.ndarray:
    """(splits, runs, words of 64 bits), with a bit per feature."""
    masks = np.zeros((len(entry.subsets), -(-len(entry.record.feature_names) // 64) * 64), bool)
    for mask, subset in zip(masks, entry.subsets, strict=True):
        mask[subset] = True
    return np.packbits(masks, axis=1).view(np.uint64).reshape(len(masks) // entry.n_runs, entry.n_runs, -1)


def _recoveries(block: Block) -> Iterator[Record]:
    for (dataset, selector), entry in block.entries.items():
        if relevant := entry.record.relevant:
            chosen = [{entry.record.feature_names[j] for j in result.features} for result in entry.results]
            hits = np.array([[len(names & set(copies)) for copies in relevant] for names in chosen])
            yield {
                "dataset": dataset,
                "selector": selector,
                "recall": (hits > 0).mean(),
                "all_found": (hits > 0).all(axis=1).mean(),
                "redundant": np.maximum(hits - 1, 0).sum(axis=1).mean(),
                "irrelevant": np.mean(list(map(len, chosen))) - hits.sum(axis=1).mean(),
            }


def _decoys(block: Block) -> Iterator[Record]:
    for (dataset, selector), entry in block.entries.items():
        if entry.record.decoys:
            counts = entry.decoy_counts
            yield {
                "dataset": dataset,
                "selector": selector,
                "fooled": (counts > 0).mean(),
                "decoys_kept": counts.mean(),
                "decoy_share": counts.sum() / max(sum(map(len, entry.subsets)), 1),
                "chance": len(entry.record.decoys) / block.widths[dataset],
            }
