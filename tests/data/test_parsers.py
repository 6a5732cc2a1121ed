"""Seeded properties of every parser: what is written reads back equal, and any text is read or refused."""

import contextlib
import csv
import datetime
import io
import random

import numpy as np
import openpyxl
import pandas as pd
import pytest

from fsbench.data.formats.in_memory import read_in_memory
from fsbench.data.formats.published_scores import read_scores
from fsbench.data.formats.registry import read_bytes
from fsbench.data.parsing.dates import date_order
from fsbench.data.sources.synthetic import parse_synthetic
from fsbench.data.spec import DataSpec, Decoys, ReadOptions
from fsbench.errors import InputError

AWKWARD = [*"ab ,;|%{}'\"\\?@=é語\t", "\n"]


def word(rng):
    return "w" + "".join(rng.choices(AWKWARD, k=rng.randrange(4))) + rng.choice("xyz")


def random_table(rng):
    """Names, and for each a column of numbers or of words, with None for a gap."""
    n, columns = rng.randrange(8, 20), {}
    for j in range(rng.randrange(2, 6)):
        levels = [word(rng) for _ in range(3)]
        numbers = [0.0, *(float(f"{rng.gauss(0, 1):.4f}e{rng.randrange(-7, 8)}") for _ in range(n))]
        pool = levels if j == 1 or (j and rng.random() < 0.3) else numbers
        columns[f"{word(rng)}{j}"] = [
            None if j and i and rng.random() < 0.1 else rng.choice(pool) for i in range(n)
        ]
    return columns


def cells_of(table):
    return {
        name: table.text(j) if j in table.levels else [None if np.isnan(v) else v for v in table.values[j]]
        for j, name in enumerate(table.names)
    }


def as_text(rng, columns, transpose=False):
    separator, decimal = rng.choice([",.", ";,", ";.", "\t.", "\t,", "|."])
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    if transpose:
        rows = zip(*([f"s{i}", *row] for i, row in enumerate(rows)), strict=True)
    writer = csv.writer(
        buffer := io.StringIO(), delimiter=separator, lineterminator=rng.choice(["\n", "\r\n"])
    )
    writer.writerows(
        [repr(c).replace(".", decimal) if isinstance(c, float) else c for c in row] for row in rows
    )
    raw = buffer.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
    return raw, ".csv", ReadOptions(separator=separator, decimal=decimal, transpose=transpose)


def as_arff(rng, columns):
    def spelt(cell):
        if not isinstance(cell, str):
            return "?" if cell is None else repr(cell)
        quote = rng.choice("'\"")
        return quote + cell.replace("\\", "\\\\").replace(quote, "\\" + quote).replace("\n", "\\n") + quote

    lines, firsts, gap = ["@relation r"], [], rng.choice([",", ", ", " ", "\t"])
    for name, cells in columns.items():
        levels = list(dict.fromkeys(cell for cell in cells if isinstance(cell, str)))
        kind = "{" + gap.join(map(spelt, levels)) + "}" if levels else "real"
        lines.append(f"@attribute {spelt(name)} {kind}")
        firsts.append(levels[0] if levels else 0.0)
    lines.append("@data")
    for row in zip(*columns.values(), strict=True):
        pairs = [f"{j} {spelt(cell)}" for j, cell in enumerate(row) if cell != firsts[j]]
        lines.append(rng.choice([gap.join(map(spelt, row)), "{" + ",".join(pairs) + "}"]))
    return (
        "".join(line + rng.choice(["\n", " % it's {so}\n"]) for line in lines).encode(),
        ".arff",
        ReadOptions(),
    )


def as_workbook(rng, columns):
    book = openpyxl.Workbook()
    for row in [*[[]] * rng.randrange(3), list(columns), *zip(*columns.values(), strict=True)]:
        book.active.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue(), ".xlsx", ReadOptions()


WRITERS = {
    "text": (as_text, 60),
    "transposed": (lambda rng, columns: as_text(rng, columns, transpose=True), 30),
    "arff": (as_arff, 150),
    "workbook": (as_workbook, 10),
    "parquet": (lambda _, columns: (pd.DataFrame(columns).to_parquet(), ".parquet", ReadOptions()), 15),
}


@pytest.mark.parametrize("form", WRITERS)
def test_a_written_table_reads_back_equal(form):
    write, trials = WRITERS[form]
    for seed in range(trials):
        columns = random_table(rng := random.Random(seed))
        found = cells_of(read_bytes(*write(rng, columns)))
        assert list(found.items()) == list(columns.items()), seed


def test_written_libsvm_reads_back_equal():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(9, 5)) * np.vstack([np.ones(5), rng.random((8, 5)) < 0.4])
        rows = (" ".join(f"{j + seed % 2}:{v!r}" for j, v in enumerate(row) if v) for row in X.tolist())
        table = read_bytes(
            "\n".join(f"{i} {row}" for i, row in enumerate(rows)).encode(), ".svm", ReadOptions()
        )
        assert list(cells_of(table).values()) == [*X.T.tolist(), list(range(9))]


def test_written_dates_read_back_in_order_or_are_called_ambiguous():
    spellings, read = (
        ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%y %H:%M", "%y/%m/%d", "%d %B %Y", "%Y.%m.%d"],
        0,
    )
    for seed in range(70):
        rng = random.Random(seed)
        start = datetime.datetime(rng.randrange(1990, 2030), 1, 1)
        days = rng.sample(range(400), rng.randrange(8, 30))
        try:
            ranks, _ = date_order(
                [(start + datetime.timedelta(day)).strftime(spellings[seed % 7]) for day in days]
            )
        except InputError as error:
            assert "ambiguous" in str(error)
        else:
            assert ranks.tolist() == [sorted(days).index(day) + 1 for day in days], seed
            read += 1
    assert read > 55


def scraps(pieces, count, most=8):
    rng = random.Random(0)
    return ["".join(rng.choices(pieces, k=rng.randrange(1, most))) for _ in range(count)]


def test_any_text_is_a_time_a_weight_and_a_target_or_is_refused():
    pieces = [
        *[
            "0",
            "1",
            "13",
            "31",
            "2024",
            "99999",
            "/",
            "-",
            ".",
            ":",
            "T",
            "Z",
            "Q",
            "W",
            "e",
            "Jan",
            "pm",
            "+02:00",
            ",",
            "%",
            "$",
            "inf",
            "²",
        ],
        " ",
    ]
    cells, read = scraps(pieces, 180, most=6), 0
    for i, role in enumerate(["time", "weight", "target"] * 20):
        frame = pd.DataFrame({"x": [0.5, 2, 1], "c": [cells[i], cells[i + 60], "1"], "y": list("pqp")})
        with contextlib.suppress(InputError):
            read += read_in_memory(frame, DataSpec("t", **{role: "c"})).dataset.n_rows > 1
    assert 10 < read < 60
    for text in cells:
        with contextlib.suppress(InputError):
            assert len(date_order([text, "1/2/2024"])[0]) == 2


def test_any_text_is_an_amount_and_a_synthetic_table_or_is_refused():
    for text in scraps([*["0", "5", "99999999999", ".", ",", "%", "-", "e", "²", "٣"], " "], 500):
        with contextlib.suppress(InputError):
            assert Decoys(noise=text).counts(10)["noise"] >= 0
    for text in scraps(
        ["rows=", "seed=", "bits=", "5", "0", "-", "&", ",", "=", "?", "%ff", "²", "99999999999"], 500
    ):
        with contextlib.suppress(InputError):
            assert min(parse_synthetic(f"xor?{text}")[1].values()) >= 0


def test_any_text_is_labels_scores_and_a_transposed_table_or_is_refused(load, tmp_path):
    for text in scraps(
        ["s1", "s2", "s3", "1", "2.5", "p", ",", ",", "\n", "\ns1,", "\ns2,", '"', "?"], 100, most=12
    ):
        (tmp_path / "l.csv").write_text(f"dataset,method,auc\ns3,q,1\ns2,p,2\n{text}")
        with contextlib.suppress(InputError):
            assert load("g,s1,s2,s3\na,1,2,3\nb,4,6,5\n", read={"transpose": True}, labels="l.csv").n_rows > 1
        with contextlib.suppress(InputError):
            assert len(read_scores(tmp_path / "l.csv")) > 1
        with contextlib.suppress(InputError):
            read_bytes(f"g,s1,s2\n{text}".encode(), ".csv", ReadOptions(transpose=True))
