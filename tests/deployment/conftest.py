import numpy as np
import pandas as pd
import pytest

import fsbench

KEPT = ["income", "town"]


def loans(rows=600, seed=0, driver="income", kind="classes"):
    """The outcome depends on `driver` and on the town. `secret` gives it away, and is always dropped."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(50, 10, (rows, 3)).round(3), columns=["age", "income", "debt"])
    frame.insert(0, "id", [f"customer-{seed}-{row}" for row in range(rows)])
    frame["town"] = rng.choice(["north", "south", "east"], rows)
    risk = 0.2 * (frame[driver] - 50) + 1.5 * (frame["town"] == "north") + rng.logistic(size=rows)
    frame["secret"] = risk
    if kind == "survival":
        return frame.assign(seen=rng.random(rows) < 0.7, outcome=np.exp(-risk / 3).round(4))
    return frame.assign(outcome=risk.round(3) if kind == "numbers" else np.where(risk > 1, "bad", "good"))


def select_kept(frame, out, **options):
    """A quick run of `select` that keeps the columns in KEPT."""
    defaults = {"method": "fixed", "param": {"features": KEPT}, "model": "linear", "drop": ["id", "secret"]}
    advice = fsbench.select(frame, "outcome", **defaults | {"jobs": 1, "cv": 3} | options)
    out.write_text(advice.to_json(), encoding="utf-8")
    return out


@pytest.fixture(scope="session")
def selection(tmp_path_factory):
    return select_kept(loans(), tmp_path_factory.mktemp("selection") / "selection.json", missing="-999")
