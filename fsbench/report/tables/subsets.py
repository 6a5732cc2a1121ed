"""The tables about which features were chosen."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from fsbench.report.analysis.comparison import Block, Comparison
from fsbench.report.analysis.measures import Measure
from fsbench.report.analysis.scores import Entry
from fsbench.report.tables.table import OF_SELECTOR, Record, Section, Shown, Table, by_block

STABILITY = Measure("stability", "stability", is_score=False, digits=2)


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
        "Fooled is the share of a selector's subsets with any decoy in them. Decoys kept is the mean count, "
        "decoy share is their share of all that it kept, and chance is that share for a random choice."
    )
    yield by_block(
        comparison, "decoys", "How often each selector is fooled by decoys", note, decoy_records, 2
    )


def stabilities(block: Block) -> pd.DataFrame:
    """Datasets by selectors."""
    entries = ([block.entries.get((d, s)) for s in block.selectors] for d in block.datasets)
    rows = [[entry.stability[0] if entry and entry.stability else np.nan for entry in row] for row in entries]
    return pd.DataFrame(rows, block.datasets, block.selectors, dtype=float)


def mean_stability(block: Block) -> pd.Series:
    return stabilities(block).loc[block.complete("n_selected").index].mean()


def _stabilities(block: Block) -> Iterator[Record]:
    for dataset in block.datasets:
        for selector in block.selectors:
            entry = block.entries.get((dataset, selector))
            found, note = entry.stability if entry else None, block.gap(dataset, selector)
            if entry and found:
                note = "over the runs on one split" if entry.has_one_split else ""
            values = dict(zip(("stability", "low", "high"), found or [None] * 3, strict=True))
            yield {"dataset": dataset, "selector": selector, **values, "note": note}


def shares_chosen(comparison: Comparison, block: Block, dataset: str) -> pd.DataFrame:
    """The features that were ever chosen by selectors, the most often chosen first."""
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
    sections, frames = [], []
    for block in comparison.blocks:
        shares = {dataset: shares_chosen(comparison, block, dataset) for dataset in block.datasets}
        selectors = [s for s in block.selectors if any(s in own for own in shares.values())]
        rows = []
        for dataset, own in shares.items():
            frames.append(_long_shares(block, dataset, own))
            for feature, row in zip(
                own.index, own.reindex(columns=selectors).to_numpy().tolist(), strict=True
            ):
                rows.append([Shown(dataset), Shown(feature), *map(_share, row)])
        if rows:
            roles = ["dataset", "", *[OF_SELECTOR] * len(selectors)]
            header = ["dataset", "feature", *selectors]
            sections.append(Section(block.title, header, rows, [], 2, roles, comparison.scope(block)))
    note = "The share of a selector's subsets that have the feature. Features never chosen are left out."
    return Table("frequencies", "How often each feature was chosen", note, pd.concat(frames), sections)


def _share(share: float) -> Shown:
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
    totals = dict.fromkeys(combinations(selectors if len(complete) else [], 2), 0.0)
    for dataset in complete.index:
        masks = {selector: _packed(block.entries[dataset, selector]) for selector in selectors}
        for first, second in totals:
            totals[first, second] += _jaccard(masks[first], masks[second]) / len(complete)
    return ({"first": first, "second": second, "jaccard": total} for (first, second), total in totals.items())


def _packed(entry: Entry) -> np.ndarray:
    """(splits, runs, a bit per feature)"""
    masks = np.zeros((len(entry.subsets), len(entry.record.feature_names)), bool)
    for mask, subset in zip(masks, entry.subsets, strict=True):
        mask[subset] = True
    return np.packbits(masks, axis=1).reshape(len(masks) // entry.n_runs, entry.n_runs, -1)


def _jaccard(first: np.ndarray, second: np.ndarray) -> float:
    """Run by run; a deterministic selector's one run meets each of the other's. Two empty subsets agree."""
    runs = np.arange(max(first.shape[1], second.shape[1]))
    first, second = first[:, runs % first.shape[1]], second[:, runs % second.shape[1]]
    shared, either = (np.bitwise_count(bits).sum(axis=2) for bits in (first & second, first | second))
    return np.divide(shared, either, out=np.ones(shared.shape), where=either > 0).mean()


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


def decoy_records(block: Block) -> Iterator[Record]:
    for (dataset, selector), entry in block.entries.items():
        if decoys := set(entry.record.decoys):
            is_decoy = np.array([name in decoys for name in entry.record.feature_names])
            counts = np.array([is_decoy[subset].sum() for subset in entry.subsets])
            yield {
                "dataset": dataset,
                "selector": selector,
                "fooled": (counts > 0).mean(),
                "decoys_kept": counts.mean(),
                "decoy_share": counts.sum() / max(sum(map(len, entry.subsets)), 1),
                "chance": is_decoy.mean(),
            }
