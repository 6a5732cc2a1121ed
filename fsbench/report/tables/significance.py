"""The tables of tests."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from fsbench.report.analysis.comparison import Block, Comparison, relative
from fsbench.report.analysis.measures import FRONT_METRICS
from fsbench.report.analysis.pairwise import (
    Contrast,
    across_datasets,
    against_control,
    score_interval,
    within_dataset,
)
from fsbench.report.analysis.scores import known
from fsbench.report.tables.table import Record, Table, by_block, shortfall_note
from fsbench.stats.significance import bayesian_t, friedman, interval, paired_t_tests

_T_COLUMNS = ["metric", "classifier", "k", "reference", "selector", "n", "t", "p", "note"]
_SCORES_WITHIN = ("mean", "low", "high", "gain", "gain_low", "gain_high")


def significance_tables(comparison: Comparison) -> Iterator[Table]:
    reference = comparison.reference
    note = (
        "The uncorrected two-sided test across the n datasets that both completed, "
        f"{reference} minus the selector. No adjustment for multiple tests."
    )
    table = by_block(comparison, "t_tests", "Paired t-tests", note, partial(_t_tests, reference), 3)
    table.records = table.records.reindex(columns=list(dict.fromkeys([*_T_COLUMNS, *table.records])))
    yield table
    if max(len(block.datasets) for block in comparison.blocks) > 1:
        note = "Whether the selectors' ranks differ at all, over the n datasets that all completed."
        yield by_block(comparison, "friedman", "Friedman and Iman-Davenport tests", note, _friedman)
        note = (
            f"Each selector's mean rank against that of the control, {reference}, by the z-test that follows "
            "Friedman's, with Holm's adjustment. A result counts only where Friedman's test is significant."
        )
        title = "Post-hoc tests against the control"
        yield by_block(comparison, "post_hoc", title, note, partial(_post_hoc, reference), 2)
        yield pairwise_table(comparison)
    if comparison.design:
        yield within_table(comparison)


def pairwise_table(comparison: Comparison) -> Table:
    note = (
        "Wilcoxon's signed-rank test, with Holm's adjustment over all pairs. Wins, ties and losses count "
        "datasets, for the first selector."
    )
    return by_block(comparison, "pairwise", "Pairwise tests across datasets", note, _pairwise, 2, ["gain"])


def within_table(comparison: Comparison) -> Table:
    note = (
        f"Each score with a 95% interval, and its gain over {comparison.reference} by Nadeau and Bengio's "
        "corrected t-test. Holm's adjustment, within a dataset, applies to the p-value and not to the "
        'intervals. "Better", "equal" and "worse" are the probabilities of the Bayesian correlated t-test, '
        f"with a margin of {comparison.margin:g}."
    )
    if any(block.measures[block.lead].in_target_units for block in comparison.blocks):
        note += " For an error in the target's unit, the margin is that share of the reference's error."
    title = "Tests within each dataset"
    return by_block(comparison, "within", title, note, partial(_within, comparison), 2, _SCORES_WITHIN)


def _t_tests(reference: str, block: Block) -> Iterator[Record]:
    if reference not in block.selectors:
        return
    others = [selector for selector in block.selectors if selector != reference]
    shortfalls = [shortfall_note(block, selector) for selector in others]
    for metric, measure in block.measures.items():
        means = relative(block.means(metric)) if measure.in_target_units else block.means(metric)
        differences = means[reference].to_numpy() - means[others].to_numpy().T
        counts = (~np.isnan(differences)).sum(axis=1).tolist()
        tests = zip(others, shortfalls, counts, paired_t_tests(differences), strict=True)
        for selector, shortfall, count, (t, p, reason) in tests:
            if metric in FRONT_METRICS and not count:  # only a search has a Pareto front
                continue
            notes = [reason, shortfall, "of relative errors" if measure.in_target_units and p else ""]
            place = {"metric": metric, "reference": reference, "selector": selector, "n": count}
            yield place | {"t": t, "p": p, "note": "; ".join(filter(None, notes))}


def _friedman(block: Block) -> Iterator[Record]:
    for metric in block.measures:
        scores = block.complete(metric)
        chi_square, f = friedman(scores.to_numpy())
        yield {
            "metric": metric,
            "n": len(scores),
            "selectors": scores.shape[1],
            "chi_square": chi_square.statistic,
            "p_friedman": chi_square.p,
            "F": f.statistic,
            "p_iman_davenport": f.p,
            "note": f.reason,
        }


def _post_hoc(control: str, block: Block) -> Iterator[Record]:
    for metric in block.measures:
        places = block.mean_ranks(metric).to_dict()
        for contrast in against_control(block, metric, control):
            yield {
                "metric": metric,
                "selector": contrast.first,
                "control": control,
                "n": len(contrast.gains),
                "rank": places[contrast.first],
                "control_rank": places[control],
                "z": contrast.outcome.statistic,
                **_verdict(contrast),
            }


def _pairwise(block: Block) -> Iterator[Record]:
    for contrast in across_datasets(block, block.lead):
        signs = np.sign(contrast.gains.round(12)).tolist()
        yield {
            "first": contrast.first,
            "second": contrast.second,
            "n": len(signs),
            **{key: signs.count(sign) for key, sign in (("wins", 1), ("ties", 0), ("losses", -1))},
            **_verdict(contrast),
        }


def _verdict(contrast: Contrast) -> Record:
    return {
        "p": contrast.outcome.p,
        "p_holm": contrast.adjusted,
        "significant": "yes" if contrast.significant else "no",
        "note": contrast.outcome.reason,
    }


def _within(comparison: Comparison, block: Block) -> Iterator[Record]:
    lead = block.lead
    for dataset in block.datasets:
        contrasts = {c.first: c for c in within_dataset(block, dataset, lead, comparison.reference)}
        for selector in block.selectors:
            entry = block.entries.get((dataset, selector))
            values = known(entry.per_split(lead)) if entry else np.empty(0)
            record: Record = {"dataset": dataset, "selector": selector, "splits": len(values)}
            record |= dict.fromkeys((*_SCORES_WITHIN, "t", "p", "p_holm", "better", "equal", "worse"))
            record["note"] = (
                "printed" if (dataset, selector) in block.printed else block.why_empty(dataset, selector)
            )
            if len(values):
                record |= {"mean": values.mean(), "note": ""}
                record["low"], record["high"] = score_interval(block, dataset, selector, lead) or (None, None)
            if (contrast := contrasts.get(selector)) and len(contrast.gains):
                record |= _gain(comparison, block, dataset, contrast)
            yield record


def _gain(comparison: Comparison, block: Block, dataset: str, contrast: Contrast) -> Record:
    reference, gains = block.entries[dataset, contrast.second], contrast.gains
    record: Record = {"gain": gains.mean(), "p_holm": contrast.adjusted}
    record["t"], record["p"], record["note"] = contrast.outcome
    if (share := reference.test_share) and len(gains) > 1:
        unit = abs(reference.mean(block.lead)) if block.measures[block.lead].in_target_units else 1
        record["gain_low"], record["gain_high"] = interval(gains, share)
        record["better"], record["equal"], record["worse"] = bayesian_t(
            gains, share, comparison.margin * unit
        )
    return record
