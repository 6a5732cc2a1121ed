"""`python -m benchmarks.advice PART`: whether the answer of `select` holds, and what it costs.

coverage        a third of each long `modern` table is held back, and its score is compared with the interval
noise           how often something is found in tables of noise
credit          a credit-risk job with the user's own model, metric and rules, and the model's fits
speed FOLDER    CPU time beside that of the release whose source is in FOLDER, and of scikit-learn's RFECV
long            CPU time and memory on 500,000 rows of 100 columns, from a CSV file

Each part writes results/published/select-PART.csv. The tables are read from FSBENCH_DATA.
"""

import logging
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import fsbench

_ROOT = Path(__file__).parents[1]
_FEWEST_ROWS, _MOST_ROWS = 2000, 3000
_NOISE_TABLES = 40


def _publish(part: str, rows: list[dict[str, Any]]) -> None:
    table = pd.DataFrame(rows)
    table.to_csv(_ROOT / "results" / "published" / f"select-{part}.csv", index=False)
    print(table.to_string(index=False), flush=True)


def _modern(file: str) -> pd.DataFrame:
    return pd.read_csv(Path(os.environ["FSBENCH_DATA"]) / "modern" / file)


def _thirds(frame: pd.DataFrame, group: str | None, when: str | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Two thirds and a third of a sample: by time, by whole groups or at random."""
    frame = frame.sample(min(len(frame), _MOST_ROWS), random_state=0)
    units = frame[when or group] if when or group else frame.index.to_series()
    order = np.sort(units.unique()) if when else np.random.default_rng(0).permutation(units.unique())
    held = units.isin(order[2 * len(order) // 3 :])
    return frame[~held], frame[held]


def coverage() -> None:
    manifest, rows = _modern("manifest.csv").fillna(""), []
    for table in manifest[manifest["rows"] >= _FEWEST_ROWS].to_dict("records"):
        group, when = table["group"] or None, table["time"] or None
        known, held = _thirds(_modern(table["file"]), group, when)
        task = "regression" if table["task"] == "regression" else "classification"
        advice = fsbench.select(known, table["target"], task=task, group=group, time=when, test=held, jobs=1)
        lead, score = advice.record.lead, advice.record.test.lead_estimate
        low, high = lead.interval
        rows.append(
            {
                "Table": table["name"],
                "Columns kept": f"{len(advice.features)} of {advice.record.n_features}",
                "Metric": lead.title,
                "Estimate": f"{lead.estimate:.3f}",
                "95% interval": f"{low:.3f} to {high:.3f}",
                "Held-back score": f"{score:.3f}",
                "Inside": "yes" if low <= score <= high else "no",
            }
        )
    _publish("coverage", rows)


def noise() -> None:
    rows = []
    for kind, n_classes in (("two classes", 2), ("three classes", 3), ("a number", 0)):
        findings = 0
        for seed in range(_NOISE_TABLES):
            random = np.random.default_rng(seed)
            y = random.integers(n_classes, size=200) if n_classes else random.normal(size=200)
            verdict = fsbench.select(random.normal(size=(200, 10)), y, jobs=1).verdict
            findings += not verdict.startswith("Nothing was found")
        rows.append({"Target": kind, "Tables": _NOISE_TABLES, "Nothing was found": _NOISE_TABLES - findings})
    _publish("noise", rows)


def credit() -> None:
    from unittest import mock

    from sklearn.compose import make_column_transformer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler
    from xgboost import XGBClassifier

    loans, rows = _modern("lending-club.csv.xz"), []
    numbers = list(loans.select_dtypes("number"))
    texts = list(loans.columns.drop([*numbers, "Class"]))
    prepare = make_column_transformer(
        (StandardScaler(), numbers), (OneHotEncoder(handle_unknown="ignore"), texts)
    )
    models = {
        "XGBClassifier": (XGBClassifier(n_jobs=1), XGBClassifier),
        "ColumnTransformer and LogisticRegression": (
            make_pipeline(prepare, LogisticRegression(max_iter=300)),
            LogisticRegression,
        ),
    }
    rules = {"max_k": 8, "max_correlation": 0.7, "column_groups": {"bureau": ["inq_*"]}}
    for name, (model, last_step) in models.items():
        start = time.process_time()
        with mock.patch.object(last_step, "fit", autospec=True, side_effect=last_step.fit) as fit:
            advice = fsbench.select(
                loans, "Class", positive="bad", model=model, metric="recall@10%", jobs=1, **rules
            )
        print(advice, end="\n\n")
        rows.append(
            {
                "Model": name,
                "Columns kept": len(advice.features),
                "Recall at 10%": f"{advice.estimate:.3f}",
                "With all 22": f"{advice.record.metric.all_features:.3f}",
                "Fits of the model": fit.call_count,
                "CPU seconds": f"{time.process_time() - start:.0f}",
            }
        )
    _publish("credit", rows)


def _simulated(n_rows: int, n_columns: int) -> pd.DataFrame:
    """Two classes, which depend on ten columns and on the product of two more."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(n_rows, n_columns)).round(4)).add_prefix("x")
    signal = frame.iloc[:, :10] @ np.linspace(1, 0.3, 10) + frame["x10"] * frame["x11"]
    return frame.assign(label=signal + random.logistic(size=n_rows) > 0)


def _classes(n_classes: int) -> pd.DataFrame:
    """600 rows of 10 columns, in four of which the classes' means differ."""
    random, label = np.random.default_rng(0), np.arange(600) % n_classes
    X = random.normal(size=(600, 10))
    X[:, :4] += random.normal(size=(n_classes, 4))[label]
    return pd.DataFrame(X).add_prefix("x").assign(label=[f"c{code}" for code in label])


_TIMED_TABLES = {
    "telco-churn": lambda: _modern("telco-churn.csv.xz"),
    "2,000 × 300": lambda: _simulated(2000, 300),
    "600 × 10, 2 classes": lambda: _classes(2),
    "600 × 10, 20 classes": lambda: _classes(20),
}


def _seconds(*names: str) -> None:
    """Print the CPU time of the importable `select` on each table, once its libraries are loaded."""
    fsbench.select(_classes(2).iloc[:100, -4:], model="lightgbm", jobs=1)
    for name in names:
        table, start = _TIMED_TABLES[name](), time.process_time()
        str(fsbench.select(table, jobs=1))
        print(time.process_time() - start)


def _rfecv_seconds() -> float:
    """With the same LightGBM and five folds. Categories are coded as integers, which is RFECV's quickest."""
    from lightgbm import LGBMClassifier
    from sklearn.feature_selection import RFECV

    coded = _TIMED_TABLES["telco-churn"]().apply(
        lambda column: column if column.dtype.kind in "if" else column.factorize()[0]
    )
    search, start = RFECV(LGBMClassifier(n_jobs=1, verbose=-1), scoring="roc_auc"), time.process_time()
    search.fit(coded.drop(columns="churn"), coded["churn"])
    return time.process_time() - start


def speed(release: str) -> None:
    def timed(source: str | Path, *names: str) -> list[float]:
        command, environment = [sys.executable, __file__, "_seconds", *names], {"PYTHONPATH": str(source)}
        printed = subprocess.check_output(command, env=os.environ | environment, text=True)
        return list(map(float, printed.split()))

    telco, wide, _, many_classes = names = list(_TIMED_TABLES)
    ours, theirs = timed(_ROOT, *names), timed(release, telco, wide)
    comparisons = [
        (telco, ours[0], "release 92b365c", theirs[0]),
        (wide, ours[1], "release 92b365c", theirs[1]),
        (telco, ours[0], "scikit-learn's RFECV", _rfecv_seconds()),
        (many_classes, ours[3], "select with 2 classes", ours[2]),
    ]
    headings = ("Table", "select, CPU seconds", "Compared with", "Its CPU seconds", "Ratio")
    rows = [(name, f"{a:.1f}", rival, f"{b:.1f}", f"{a / b:.2f}") for name, a, rival, b in comparisons]
    _publish("speed", [dict(zip(headings, row, strict=True)) for row in rows])


def long() -> None:
    with tempfile.TemporaryDirectory() as folder:
        _simulated(500_000, 100).to_csv(Path(folder) / "long.csv", index=False)
        command = [sys.executable, "-m", "fsbench", "select", Path(folder) / "long.csv", "--jobs", "1"]
        subprocess.run(command, check=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds, gigabytes = f"{usage.ru_utime + usage.ru_stime:.0f}", f"{usage.ru_maxrss / 1e6:.1f}"
    _publish("long", [{"Table": "500,000 × 100", "CPU seconds": seconds, "Peak memory, GB": gigabytes}])


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    parts = {part.__name__: part for part in (coverage, noise, credit, speed, long, _seconds)}
    parts[sys.argv[1]](*sys.argv[2:])
