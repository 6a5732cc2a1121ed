"""Condenses the reports of the two papers' studies into the tables that the manual shows.

python -m benchmarks.papers [FOLDER]

FOLDER is where `make reproduce-paper` wrote the reports, results/paper by default. The tables go to
results/published. Those of the stand-in studies are left as they are unless their reports are there.
"""

import sys
from itertools import combinations
from pathlib import Path

import pandas as pd

from fsbench.stats.significance import holm, wilcoxon

OUT = Path("results/published")
JM_VIEWS = {"jm-leak-free": "leak-free", "jm-all-rows": "all rows", "jm-printed-sizes": "printed sizes"}
STAND_INS = ("dss-eeg", "dss-eeg-knn", "dss-eeg-svm", "dss-speech", "dss-speech-knn")
SEARCHES = ["dss", "ga", "pso", "de"]
NEAR = 0.03


def table(report: Path, name: str) -> pd.DataFrame:
    return pd.read_csv(report / "tables" / f"{name}.csv")


def cells(folder: Path, view: str, metric: str, side: str = "ours") -> pd.DataFrame:
    """Datasets by selectors, of our values or the printed values, on the datasets that we have."""
    rows = table(folder / view, "published").dropna(subset="ours")
    return rows[rows["metric"] == metric].pivot_table(side, "dataset", "selector", sort=False)


def jm_views(folder: Path) -> pd.DataFrame:
    columns = {title: _jm_figures(folder, view, "ours") for view, title in JM_VIEWS.items()}
    columns = {"printed": _jm_figures(folder, "jm-leak-free", "printed"), **columns}
    return pd.DataFrame(columns).rename_axis("figure").reset_index()


def _jm_figures(folder: Path, view: str, side: str) -> dict[str, str]:
    accuracy, sizes = cells(folder, view, "accuracy", side), cells(folder, view, "n_selected", side)["jm_mc"]
    leads = accuracy["jm_mc"] >= accuracy[["jm_ave", "jm_bh"]].max(axis=1) - 1e-9
    figures = {
        "JM_mc's accuracy": f"{accuracy['jm_mc'].mean():.1%}",
        "JM_mc's F-measure": f"{cells(folder, view, 'f_measure', side)['jm_mc'].mean():.3f}",
        "JM_mc's AUC, from labels": f"{cells(folder, view, 'auc_labels', side)['jm_mc'].mean():.3f}",
        "JM_mc's mean subset size": f"{sizes.mean():.1f}",
        "Datasets where JM_mc is best or tied among the JM methods": str(leads.sum()),
    }
    if side == "printed":
        return figures
    distances = abs(accuracy - cells(folder, view, "accuracy", "printed"))
    printed_sizes = cells(folder, view, "n_selected", "printed")["jm_mc"]
    near_sizes = abs(sizes - printed_sizes) <= (printed_sizes / 10).clip(lower=1) + 1e-9
    baselines = distances.drop(columns=["jm_mc", "relieff"]).stack()
    return figures | {
        "Datasets where JM_mc's size is within max(1, 10%) of the printed size": str(near_sizes.sum()),
        f"Datasets where JM_mc's accuracy is within {NEAR}": str((distances["jm_mc"] <= NEAR).sum()),
        "Median distance of JM_mc's accuracy from the printed value": f"{distances['jm_mc'].median():.3f}",
        "Median distance for the baselines, without Relief-F": f"{baselines.median():.3f}",
        f"Share of those baselines' cells within {NEAR}": f"{(baselines <= NEAR).mean():.0%}",
    }


def jm_selectors(folder: Path) -> pd.DataFrame:
    """The leak-free study beside the printed figures."""
    summary = table(folder / "jm-leak-free", "summary").set_index("selector")
    both = table(folder / "jm-leak-free", "published_summary").set_index(["metric", "selector"]).sort_index()
    accuracy, seconds = both.loc["accuracy"], both.loc["total_seconds"]
    scores = cells(folder, "jm-leak-free", "accuracy")
    pairs = list(combinations(scores, 2))
    adjusted = holm([wilcoxon((scores[first] - scores[second]).to_numpy()) for first, second in pairs])
    against_jm = {second: p for (first, second), p in zip(pairs, adjusted, strict=True) if first == "jm_mc"}
    columns = {
        "accuracy": (summary["accuracy"], "{:.2%}"),
        "printed accuracy": (accuracy["printed"], "{:.2%}"),
        "mean rank": (accuracy["rank_ours"], "{:.1f}"),
        "printed rank": (accuracy["rank_printed"], "{:.1f}"),
        "t-test p": (accuracy["p_ours"], "{:.3f}"),
        "printed t-test p": (accuracy["p_printed"], "{:.3f}"),
        "Wilcoxon-Holm p": (pd.Series(against_jm), "{:.2f}"),
        "time": (seconds["ours"] / seconds["ours"]["jm_mc"], "{:.1f}×"),
        "printed time": (seconds["printed"] / seconds["printed"]["jm_mc"], "{:.1f}×"),
    }
    texts = {title: values.dropna().map(form.format) for title, (values, form) in columns.items()}
    return pd.DataFrame(texts).reindex([*scores, "all", "random"]).rename_axis("selector").reset_index()


def jm_datasets(folder: Path) -> pd.DataFrame:
    columns = {}
    for metric, title, form in (("n_selected", "size", "{:.1f}"), ("accuracy", "accuracy", "{:.3f}")):
        for name, view, side in (
            ("printed", "jm-all-rows", "printed"),
            ("all rows", "jm-all-rows", "ours"),
            ("leak-free", "jm-leak-free", "ours"),
        ):
            columns[f"{title}, {name}"] = cells(folder, view, metric, side)["jm_mc"].map(form.format)
    return pd.DataFrame(columns).reset_index()


def jm_accuracies(folder: Path) -> pd.DataFrame:
    frames = {view: cells(folder, view, "accuracy").round(4) for view in JM_VIEWS}
    return pd.concat(frames, names=["config"]).reset_index()


def jm_alpha(folder: Path) -> pd.DataFrame:
    summary = table(folder / "jm-alpha", "summary")
    summary = summary.set_index(summary["selector"].str.removeprefix("alpha-").astype(int).rename("α"))
    shown = summary.loc[[1, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20]]
    columns = {"accuracy": shown["accuracy"], "share of the features kept": shown["rate"]}
    return pd.DataFrame(columns).map("{:.1%}".format).reset_index()


def dss_madelon(folder: Path) -> pd.DataFrame:
    fitness = table(folder / "dss-madelon", "fitness").set_index("selector")
    leak_free = table(folder / "dss-madelon-leak-free", "accuracy").set_index("selector")
    columns = {
        "mean": fitness["mean"].map("{:.2%}".format),
        "SD in points": (100 * fitness["sd"]).map("{:.2f}".format),
        "printed SD": pd.Series([0, 5.4, 2.3, 3.2], SEARCHES),  # Al-Ani (2008), section 4.1
        "runs at 554/600": fitness["at_best"],
        "printed runs": pd.Series([30, 0, 1, 0], SEARCHES),
        "outright wins": fitness["outright_wins"],
        "shared wins": fitness["shared_wins"],
        "leak-free mean": leak_free["mean"].map("{:.2%}".format),
    }
    return pd.DataFrame(columns).loc[SEARCHES].rename_axis("search").reset_index()


def dss_stand_ins(reports: list[Path]) -> pd.DataFrame:
    rows = pd.concat(table(report, "accuracy") for report in reports).rename(columns={"classifier": "model"})
    rows["dataset"] = rows["dataset"].str.removesuffix("-stand-in")
    rows["score"] = [f"{100 * row.mean:.2f} ± {100 * row.sd:.2f}" for row in rows.itertuples()]
    wide = rows.pivot_table("score", ["dataset", "model", "k"], "selector", aggfunc="first")
    return wide[SEARCHES].reset_index()


def main(folder: Path) -> None:
    makers = (jm_views, jm_selectors, jm_datasets, jm_accuracies, jm_alpha, dss_madelon)
    tables = {make.__name__: make(folder) for make in makers}
    reports = [folder / f"{name}-cut" for name in STAND_INS]
    if all(report.exists() for report in reports):
        tables["dss_stand_ins"] = dss_stand_ins(reports)
    for name, frame in tables.items():
        frame.to_csv(OUT / f"{name.replace('_', '-')}.csv", index=False)


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "results/paper"))
