"""The tables of docs/measurements/select.md, from the rows that `benchmarks.size` saved for each split."""

from pathlib import Path

import pandas as pd

from benchmarks.size_tables import FURTHER, WIDE, WIDE_HELD_OUT, held_out_names, manifest

PUBLISHED = Path(__file__).parents[1] / "results" / "published"
SPLITS = PUBLISHED / "auto-splits.csv"

_TITLES = {
    "recommended": "Recommended",
    "gain cut": "Gain cut",
    "cautious": "Cautious",
    "released": "Release 92b365c",
}
# All the columns overfit these tables so badly that any short list gains, which would flatter a mean loss.
_OVERFITTED = ["lending-club", "parkinsons-telemonitoring"]


def write_summaries() -> None:
    means = pd.read_csv(SPLITS).groupby(["table", "method"])[["kept", "score"]].mean().unstack()
    kept, scores, modern = means["kept"], means["score"], [*manifest().index, *FURTHER]
    losses = scores.rsub(scores["all"], axis=0)
    summaries = {
        "modern": _by_set(kept.loc[modern], losses.loc[modern]),
        "modern-tables": _by_table(kept.loc[modern], scores["all"], losses),
        "wide": _against_lasso(kept.loc[list(WIDE)], scores.loc[list(WIDE)]),
    }
    for name, rows in summaries.items():
        pd.DataFrame(rows).to_csv(PUBLISHED / f"auto-{name}.csv", index=False)
        print(pd.DataFrame(rows).to_string(index=False), end="\n\n")


def _by_set(kept: pd.DataFrame, losses: pd.DataFrame) -> list[dict[str, str]]:
    modern, held_out = manifest().index, pd.Index(held_out_names())
    sets = {
        "Development": modern.difference(held_out),
        "Held out": held_out,
        "Both": modern,
        "Further": pd.Index(FURTHER),
    }
    return [
        {
            "Tables": f"{name} ({len(tables)})",
            "List": title,
            "Median size": f"{kept.loc[tables, method].median():.3g}",
            "Mean loss": f"{losses.loc[tables, method].mean():.4f}",
            "Without two tables": f"{losses.loc[tables.difference(_OVERFITTED), method].mean():.4f}",
            "Median loss": f"{losses.loc[tables, method].median():.4f}",
        }
        for name, tables in sets.items()
        for method, title in _TITLES.items()
    ]


def _by_table(kept: pd.DataFrame, whole: pd.Series, losses: pd.DataFrame) -> list[dict[str, str]]:
    rows, sets = [], dict.fromkeys(held_out_names(), "held out") | dict.fromkeys(FURTHER, "further")
    for table, sizes in kept.iterrows():
        row = {"Table": table, "Set": sets.get(table, "development")}
        row |= {"Columns": f"{sizes['all']:.0f}", "Score of all": f"{whole[table]:.3f}"}
        for method, title in _TITLES.items():
            row |= {
                f"{title}: size": f"{sizes[method]:.3g}",
                f"{title}: loss": f"{losses.at[table, method]:.3f}",
            }
        rows.append(row)
    return rows


def _against_lasso(kept: pd.DataFrame, scores: pd.DataFrame) -> list[dict[str, str]]:
    groups = {table: [table] for table in WIDE} | {"Mean": WIDE, "Mean of the held-out tables": WIDE_HELD_OUT}
    return [
        {
            "Table": name,
            "Recommended: score": f"{scores.loc[list(tables), 'recommended'].mean():.3f}",
            "Lasso: score": f"{scores.loc[list(tables), 'lasso'].mean():.3f}",
            "Recommended: size": f"{kept.loc[list(tables), 'recommended'].mean():.0f}",
            "Lasso: size": f"{kept.loc[list(tables), 'lasso'].mean():.0f}",
        }
        for name, tables in groups.items()
    ]
