"""Generated tables that look like real ones, for the tutorials. No row describes a real person.

They are drawn with NumPy's `RandomState`, whose streams never change, so that the output shown in the
manual is what a reader gets.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from fsbench.data.limits import check_shape
from fsbench.data.sources.synthetic import read_sizes
from fsbench.errors import InputError
from fsbench.names import match_name, suggest

_COLUMNS = 26  # in each of the tables


def _pick(random: np.random.RandomState, rows: int, shares: dict[str, float]) -> np.ndarray:
    return random.choice(list(shares), rows, p=list(shares.values())).astype(object)


def _yes_no(random: np.random.RandomState, chance: np.ndarray) -> np.ndarray:
    return np.where(random.rand(len(chance)) < chance, "yes", "no").astype(object)


def _with_missing(
    frame: pd.DataFrame, random: np.random.RandomState, shares: dict[str, float]
) -> pd.DataFrame:
    for name, share in shares.items():
        frame[name] = frame[name].mask(random.rand(len(frame)) < share)
    return frame


def _customers(random: np.random.RandomState, rows: int, drifted: bool) -> pd.DataFrame:
    contracts = {"monthly": 0.52, "one_year": 0.27, "two_year": 0.21}
    if drifted:
        contracts = {"monthly": 0.40, "prepaid": 0.12, "one_year": 0.27, "two_year": 0.21}
    contract = _pick(random, rows, contracts)
    plan = _pick(random, rows, {"basic": 0.35, "standard": 0.45, "premium": 0.2})
    age = np.clip(random.gamma(9, 4.8, rows), 18, 90).round()
    tenure = np.clip(random.gamma(1.5, np.where(contract == "two_year", 22, 16)), 1, 96).round()
    list_price = np.select([plan == "basic", plan == "standard"], [42, 55], 68)
    charge = (list_price * random.lognormal(0, 0.3, rows) * (1.3 if drifted else 1)).round(2)
    calls = random.poisson(random.gamma(1.2, 1.3, rows))
    credit = random.randn(rows)
    is_in_bureau = random.rand(rows) > 0.04  # a bureau has all of its columns for a customer, or none
    bureau = {
        "bureau_score": np.clip(680 + 65 * credit, 300, 850).round(),
        "bureau_open_accounts": random.poisson(np.exp(1.4 + 0.1 * credit)),
        "bureau_inquiries": random.poisson(np.exp(-0.3 * credit)),
    }
    return pd.DataFrame(
        {
            "age": age,
            "region": _pick(random, rows, {"north": 0.2, "south": 0.25, "east": 0.25, "west": 0.3}),
            "has_partner": _yes_no(random, np.clip(age / 85, 0, 0.7)),
            "dependents": random.poisson(0.7, rows),
            "signup_channel": _pick(random, rows, {"web": 0.5, "store": 0.3, "phone": 0.1, "referral": 0.1}),
            "tenure_months": tenure,
            "contract": contract,
            "plan": plan,
            "payment_method": _pick(random, rows, {"card": 0.45, "direct_debit": 0.4, "invoice": 0.15}),
            "paperless_billing": _yes_no(random, np.clip(1.05 - age / 110, 0, 1)),
            "monthly_charge": charge,
            "last_bill": (charge * 1.2 + random.exponential(3, rows)).round(2),
            "total_charges": (charge * tenure * random.uniform(0.9, 1.05, rows)).round(2),
            "data_gb": (random.lognormal(1.6, 0.7, rows) * list_price / 55).round(1),
            "call_minutes": random.gamma(2.5, 80, rows).round(),
            "text_messages": random.negative_binomial(2, 0.05, rows),
            "roaming_days": random.poisson(random.gamma(0.3, 5, rows)),
            "device": _pick(random, rows, {"android": 0.55, "iphone": 0.38, "other": 0.07}),
            "device_age_months": random.randint(0, 49, rows),
            "support_calls": calls,
            "support_minutes": random.gamma(4 * calls + 1e-9, 2).round(),
            "days_since_login": np.minimum(random.lognormal(2, 1, rows), 180).round(),
            **{name: np.where(is_in_bureau, values, np.nan) for name, values in bureau.items()},
        }
    )


def _churn(rows: int, seed: int, drifted: bool = False) -> pd.DataFrame:
    """Whether a phone company's customer left. Six of the 25 columns decide the chance of that."""
    random = np.random.RandomState(seed)
    frame = _customers(random, rows, drifted)
    is_bound = frame["contract"].isin(["one_year", "two_year"])
    log_odds = (
        -1.9
        + frame["contract"].map({"monthly": 0.6, "prepaid": 1.0, "one_year": -0.7, "two_year": -1.6})
        - 0.95 * np.log(frame["tenure_months"] / 18)
        + 0.5 * (np.minimum(frame["support_calls"], 6) - 1.5)
        # The price matters most to customers who are free to leave.
        + np.where(is_bound, 1.1, 2.4) * np.log(frame["monthly_charge"] / 55)
        + 0.75 * np.log((frame["days_since_login"] + 1) / 9)
        - 0.65 * (frame["bureau_score"].fillna(680) - 680) / 65
    )
    frame["churned"] = _yes_no(random, 1 / (1 + np.exp(-log_odds.to_numpy(float))))
    missing = {"age": 0.03, "data_gb": 0.05, "device": 0.06, "days_since_login": 0.3 if drifted else 0.02}
    return _with_missing(frame, random, missing)


def _relapse(rows: int, seed: int) -> pd.DataFrame:
    """Months from surgery to a tumour's relapse, or to the end of follow-up. Five of 24 columns matter."""
    random = np.random.RandomState(seed)
    age = np.clip(random.normal(57, 11, rows), 25, 88).round()
    size = random.lognormal(3.1, 0.5, rows)
    pathways = random.randn(4, rows)  # each drives three genes, whose levels therefore correlate
    genes = 8 + 0.6 * pathways.repeat(3, axis=0) + 0.8 * random.randn(12, rows)
    frame = pd.DataFrame(
        {
            "age": age,
            "bmi": random.lognormal(3.25, 0.16, rows).round(1),
            "smoker": _pick(random, rows, {"never": 0.55, "former": 0.28, "current": 0.17}),
            "hospital": _pick(random, rows, {"A": 0.35, "B": 0.3, "C": 0.2, "D": 0.15}),
            "tumour_size_mm": size.round(),
            "tumour_volume_ml": (np.pi / 6000 * size**3 * random.lognormal(0, 0.3, rows)).round(1),
            "grade": _pick(random, rows, {"low": 0.25, "intermediate": 0.45, "high": 0.3}),
            "positive_nodes": random.poisson(random.gamma(0.8, 3 * (size / 22) ** 0.5)),
            "treatment": _pick(random, rows, {"surgery_only": 0.45, "chemotherapy": 0.55}),
            "haemoglobin": random.normal(13.2, 1.2, rows).round(1),
            "albumin": random.normal(41, 3.5, rows).round(),
            "crp": random.lognormal(1, 0.9, rows).round(1),
            **{f"gene_{j + 1:02}": levels.round(2) for j, levels in enumerate(genes)},
        }
    )
    log_hazard = (
        0.85 * np.log(size / 22)
        + 0.55 * np.log1p(frame["positive_nodes"])
        + frame["grade"].map({"low": -0.7, "intermediate": 0.0, "high": 0.6})
        - 0.75 * (frame["treatment"] == "chemotherapy")
        + 0.5 * (genes[6] - 8)
    ).to_numpy(float)
    relapse = 125 * (random.exponential(size=rows) / np.exp(log_hazard)) ** (1 / 1.3)
    # Patients join over six years, the study ends after nine, and some drop out before.
    follow_up = np.minimum(random.uniform(36, 108, rows), random.exponential(250, rows))
    frame["relapsed"] = np.where(relapse <= follow_up, "yes", "no").astype(object)
    frame["months"] = np.maximum(np.minimum(relapse, follow_up), 0.1).round(1)
    return _with_missing(frame, random, {"bmi": 0.06, "smoker": 0.04, "albumin": 0.1, "crp": 0.15})


class Example(NamedTuple):
    draw: Callable[[int, int], pd.DataFrame]
    rows: int
    seed: int
    summary: str
    target: str
    relevant: tuple[tuple[str, ...], ...]  # each column that decides the target, with its near copies
    event: str | None = None

    def frame(self) -> pd.DataFrame:
        return self.draw(self.rows, self.seed % 2**32).infer_objects()


_DECIDE_CHURN = (
    ("tenure_months", "total_charges"),
    ("contract",),
    ("support_calls", "support_minutes"),
    ("monthly_charge", "last_bill"),
    ("days_since_login",),
    ("bureau_score",),
)
_DECIDE_RELAPSE = (
    ("tumour_size_mm", "tumour_volume_ml"),
    ("positive_nodes",),
    ("grade",),
    ("treatment",),
    ("gene_07",),
)
EXAMPLES = {
    "churn": Example(_churn, 4000, 0, "which customers left", "churned", _DECIDE_CHURN),
    "churn-next-month": Example(
        _churn, 2000, 1, "other customers of the same kind", "churned", _DECIDE_CHURN
    ),
    "churn-drifted": Example(
        partial(_churn, drifted=True),
        2000,
        2,
        "customers after a price rise, a new contract and a fault in the login records",
        "churned",
        _DECIDE_CHURN,
    ),
    "relapse": Example(
        _relapse, 900, 0, "months until a tumour's relapse, censored", "months", _DECIDE_RELAPSE, "relapsed"
    ),
}


def parse_example(key: str) -> Example:
    """The example that a key such as `churn` or `churn?rows=500&seed=1` names."""
    typed, _, query = key.partition("?")
    if (name := match_name(typed, EXAMPLES)) is None:
        raise InputError(f'There is no example "{typed}". {suggest(typed, EXAMPLES)}')
    example = EXAMPLES[name]
    sizes = read_sizes(name, query, {"rows": example.rows, "seed": example.seed})
    check_shape(sizes["rows"], _COLUMNS)
    return example._replace(rows=sizes["rows"], seed=sizes["seed"])


def load_example(name: str = "churn", *, rows: int | None = None, seed: int | None = None) -> pd.DataFrame:
    """Return one of the example tables that the tutorials use.

    The tables are generated, so they need no download and describe no real person. A command takes the
    same table as ``example:NAME``.

    Parameters
    ----------
    name : {"churn", "churn-next-month", "churn-drifted", "relapse"}, default="churn"
        ``"churn"`` holds 4,000 customers, with the target ``churned``. ``"churn-next-month"`` holds 2,000
        more of the same kind, and ``"churn-drifted"`` 2,000 in which three columns have changed.
        ``"relapse"`` holds 900 patients, with the follow-up time ``months`` and the event ``relapsed``.
    rows : int, optional
        The number of rows to draw, in place of the number above.
    seed : int, optional
        The seed of another draw from the same population.

    Returns
    -------
    pandas.DataFrame
        The features, with the target as the last column. Missing values are NaN.

    Examples
    --------
    >>> import fsbench
    >>> fsbench.load_example("churn").shape
    (4000, 26)
    """
    name, _, query = name.removeprefix("example:").partition("?")
    sizes = [f"{key}={size}" for key, size in (("rows", rows), ("seed", seed)) if size is not None]
    return parse_example(f"{name}?{'&'.join([query, *sizes])}").frame()
