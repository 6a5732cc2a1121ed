import numpy as np
import pandas as pd
import pytest

from fsbench.data.formats.in_memory import read_in_memory
from fsbench.data.spec import DataSpec

RNG = np.random.default_rng(0)
ILL, NOISE, PRICE = np.arange(300) % 3 == 0, RNG.normal(size=300), RNG.lognormal(size=300)


def notices(columns, y):
    found = read_in_memory(pd.DataFrame(columns), DataSpec("t"), y).dataset.notices
    return [notice for notice in found if notice.kind not in ("note", "choice")]


@pytest.mark.parametrize(
    ("column", "y", "evidence"),
    [
        (np.where(ILL, "yes", "no"), ILL, "gives the class in 300 of 300 rows"),
        (ILL + NOISE / 20, ILL, "in order of class"),
        (NOISE, NOISE > 0.3, "in order of class"),
        (np.where(ILL, NOISE, 0), ILL, "gives the class"),
        (np.where(ILL ^ (NOISE > 2), NOISE, np.nan), ILL, "missing in"),
        (np.where(ILL & (NOISE > 0), NOISE, np.nan), ILL, "100% of the others"),
        (np.log(PRICE) + NOISE / 100, PRICE, "rank correlation"),
        (np.where(PRICE > 1, NOISE, np.nan), PRICE, "missing where the target is lowest"),
        (pd.qcut(PRICE, 4, list("badc")), PRICE, "one band"),
    ],
)
def test_leaks_come_with_their_evidence(column, y, evidence):
    (notice,) = notices({"x": column, "other": NOISE[::-1]}, y)
    assert (notice.kind, notice.columns) == ("leak", ("x",)) and evidence in notice.text


def test_strong_measurements_and_chance_gaps_are_no_leaks():
    marker = (6 * ILL + NOISE)[:60]
    assert marker[ILL[:60]].min() > marker[~ILL[:60]].max()
    assert notices({"marker": marker, "skewed": np.exp(marker)}, ILL[:60]) == []
    assert notices({"size": np.log(PRICE) + NOISE / 3, "gaps": np.where(ILL, NOISE, np.nan)}, PRICE) == []


def test_every_suspect_is_named():
    found = notices({f"copy{j}": ILL * (j + 1.0) for j in range(8)}, ILL)
    assert all(f'"copy{j}"' in found[0].text for j in range(8)) and len(found[0].columns) == 8


def test_rows_that_coincide_are_no_copies_and_a_counter_hides_none():
    assert notices(np.random.default_rng(0).integers(3, size=(300, 5)), ILL) == []
    rows = np.r_[:300, :30]
    found = notices(
        {"row": np.arange(330), "a": NOISE[rows], "b": PRICE[rows], "c": NOISE[::-1][rows]}, ILL[rows]
    )
    assert [notice.kind for notice in found] == ["id", "copies"] and "30 of the 330" in found[1].text
