"""`python -m benchmarks.front_summary FOLDER` condenses the report of configs/evolutionary.yaml.

The table goes to results/published/fronts.csv.
"""

import sys
from pathlib import Path

import pandas as pd

from fsbench.stats.significance import wilcoxon

_OUT = Path(__file__).parents[1] / "results" / "published" / "fronts.csv"


def summary(report: Path) -> pd.DataFrame:
    runs = pd.read_csv(report / "folds.csv")
    means, spreads = (
        runs.pivot_table("hypervolume", "dataset", "selector", aggfunc=how, dropna=False, sort=False)
        for how in ("mean", "std")
    )
    training = pd.read_csv(report / "tables" / "train_hypervolume.csv").groupby("selector")["mean"].mean()
    table = means.map("{:.3f}".format) + " ± " + spreads.map("{:.3f}".format)
    table.loc["Mean"] = means.mean().map("{:.3f}".format)
    table.loc["Mean rank"] = means.rank(axis=1, ascending=False).mean().map("{:.2f}".format)
    table.loc["Wilcoxon's p against `pareto`"] = {
        rival: f"{wilcoxon((means['pareto'] - means[rival]).to_numpy()).p:.2f}"
        for rival in means.columns.drop("pareto")
    }
    table.loc["Mean on training rows"] = training.map("{:.3f}".format)
    table.loc["Accuracy of the selected subset"] = (
        runs.groupby("selector")["accuracy"].mean().map("{:.3f}".format)
    )
    return table


if __name__ == "__main__":
    summary(Path(sys.argv[1])).to_csv(_OUT, index_label="Dataset")
