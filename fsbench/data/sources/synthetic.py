"""Generated tables whose useful columns are known, named like `xor?rows=500&features=50`."""

from collections.abc import Callable
from urllib.parse import parse_qsl

import numpy as np

from fsbench.core.dataset import CLASSIFICATION, REGRESSION
from fsbench.data.limits import check_shape
from fsbench.data.parsing.raw_table import RawTable
from fsbench.errors import InputError
from fsbench.names import match_name, suggest

# Named columns, the target (for survival, the events above the times), and each true feature with its copies.
Made = tuple[dict[str, np.ndarray], np.ndarray, list[list[str]]]
_DIGITS = (
    "1110111",
    "0010010",
    "1011101",
    "1011011",
    "0111010",
    "1101011",
    "1101111",
    "1010010",
    "1111111",
    "1111011",
)


def _parity(rng: np.random.Generator, rows: int, bits: int) -> Made:
    columns = {f"bit{j + 1}": rng.integers(2, size=rows) for j in range(bits)}
    return columns, np.sum(list(columns.values()), axis=0) % 2, [[name] for name in columns]


def _corral(rng: np.random.Generator, rows: int) -> Made:
    """(A0 and A1) or (B0 and B1), and a decoy that agrees with it three times in four (John et al. 1994)."""
    columns = {name: rng.integers(2, size=rows) for name in ("A0", "A1", "B0", "B1")}
    y = columns["A0"] & columns["A1"] | columns["B0"] & columns["B1"]
    return columns | {"correlated": y ^ (rng.random(rows) < 0.25)}, y, [[name] for name in columns]


def _led(rng: np.random.Generator, rows: int, flips: int) -> Made:
    """A digit's seven segments, each wrong in `flips` percent of the rows (Breiman et al. 1984)."""
    y = rng.permutation(rows) % 10
    lit = np.array([list(map(int, digit)) for digit in _DIGITS])[y] ^ (rng.random((rows, 7)) < flips / 100)
    columns = {f"segment{j + 1}": lit[:, j] for j in range(7)}
    return columns, y, [[name] for name in columns]


def _madelon(rng: np.random.Generator, rows: int, informative: int, copies: int) -> Made:
    """Clusters on a hypercube's corners, labelled at random, with noisy copies (after Guyon 2003)."""
    if informative > 12:
        raise InputError("`informative` can be 12 at most.")
    corners = rng.integers(2**informative, size=rows)
    labels = np.zeros((2,) * informative, int)
    while any(
        (labels == np.flip(labels, axis)).all() for axis in range(informative)
    ):  # each axis must matter
        labels = (rng.permutation(2**informative) % 2).reshape(labels.shape)
    y = labels.ravel()[corners]
    columns: dict[str, np.ndarray] = {}
    relevant = []
    for j in range(informative):
        axis = 2.0 * (corners >> j & 1) + rng.normal(0, 0.5, rows)
        twins = {f"axis{j + 1}_copy{c + 1}": axis + rng.normal(0, 0.1, rows) for c in range(copies)}
        columns |= {f"axis{j + 1}": axis} | twins
        relevant.append([f"axis{j + 1}", *twins])
    return columns, y, relevant


def _noise(rng: np.random.Generator, rows: int, classes: int) -> Made:
    return {}, rng.permutation(rows) % classes, []


def _friedman(rng: np.random.Generator, rows: int) -> Made:
    """Five uniform columns, of which two interact and one has no linear effect (Friedman 1991)."""
    a, b, c, d, e = values = rng.random((5, rows))
    y = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e + rng.normal(size=rows)
    columns = {f"signal{j + 1}": column for j, column in enumerate(values)}
    return columns, y, [[name] for name in columns]


def _linear(rng: np.random.Generator, rows: int, informative: int, explained: int) -> Made:
    """A sum of normal columns with alternating signs makes up `explained` percent of the variance."""
    if explained > 100:
        raise InputError("`explained` is a percentage, so it can be 100 at most.")
    values = rng.normal(size=(informative, rows))
    signal = (values[::2].sum(axis=0) - values[1::2].sum(axis=0)) / np.sqrt(informative)
    y = np.sqrt(explained / 100) * signal + np.sqrt(1 - explained / 100) * rng.normal(size=rows)
    columns = {f"signal{j + 1}": column for j, column in enumerate(values)}
    return columns, y, [[name] for name in columns]


def _survival(rng: np.random.Generator, rows: int, informative: int, censored: int) -> Made:
    """Proportional hazards with a Weibull baseline, and censoring times that depend on no column.

    The log hazard is a sum of normal columns with alternating signs, scaled to a standard deviation of 1.5.
    """
    if censored > 99:
        raise InputError("`censored` is a percentage of the rows, so it can be 99 at most.")
    values = rng.normal(size=(informative, rows))
    log_hazard = 1.5 * (values[::2].sum(axis=0) - values[1::2].sum(axis=0)) / np.sqrt(max(informative, 1))
    time = 100 * (rng.exponential(size=rows) / np.exp(log_hazard)) ** (1 / 1.5)
    follow_up = rng.exponential(size=rows)
    follow_up *= np.quantile(time / follow_up, 1 - censored / 100) if censored else np.inf
    columns = {f"signal{j + 1}": column for j, column in enumerate(values)}
    return columns, np.array([time <= follow_up, np.minimum(time, follow_up)]), [[name] for name in columns]


def _numeric_noise(rng: np.random.Generator, rows: int) -> Made:
    return {}, rng.normal(size=rows), []


GENERATORS: dict[str, tuple[Callable[..., Made], dict[str, int]]] = {
    "xor": (_parity, {"rows": 400, "features": 20, "bits": 2}),
    "parity": (_parity, {"rows": 600, "features": 12, "bits": 3}),
    "corral": (_corral, {"rows": 320, "features": 6}),
    "led": (_led, {"rows": 1000, "features": 24, "flips": 10}),
    "madelon": (_madelon, {"rows": 1000, "features": 100, "informative": 5, "copies": 3}),
    "noise": (_noise, {"rows": 200, "features": 50, "classes": 2}),
    "friedman1": (_friedman, {"rows": 500, "features": 20}),
    "linear": (_linear, {"rows": 300, "features": 100, "informative": 5, "explained": 80}),
    "noise-quantity": (_numeric_noise, {"rows": 200, "features": 50}),
    "survival": (_survival, {"rows": 500, "features": 30, "informative": 5, "censored": 40}),
}
_OF_BITS = ("xor", "parity", "corral", "led")


def parse_synthetic(key: str) -> tuple[str, dict[str, int]]:
    typed, _, query = key.partition("?")
    if (name := match_name(typed, GENERATORS)) is None:
        raise InputError(f'There is no synthetic table "{typed}". {suggest(typed, GENERATORS)}')
    sizes = read_sizes(name, query, GENERATORS[name][1] | {"seed": 0})
    needed = sizes.get("bits", 0) + sizes.get("informative", 0) * (sizes.get("copies", 0) + 1)
    check_shape(sizes["rows"], max(sizes["features"], needed))
    return name, sizes


def read_sizes(name: str, query: str, defaults: dict[str, int]) -> dict[str, int]:
    """The defaults, updated by a query such as `rows=500&seed=1`."""
    sizes = dict(defaults)
    for word, value in parse_qsl(query.replace(",", "&"), keep_blank_values=True):
        if (size := match_name(word, sizes)) is None:
            raise InputError(f'"{name}" has no parameter "{word}". {suggest(word, sizes)}')
        may_be_zero = size in ("seed", "flips", "copies", "censored") or (name, size) == (
            "survival",
            "informative",
        )
        if not value.isdecimal() or len(value) > 15 or (int(value) < 1 and not may_be_zero):
            raise InputError(f'`{size}` takes a whole number, not "{value}".')
        sizes[size] = int(value)
    return sizes


def synthetic_table(key: str) -> RawTable:
    name, sizes = parse_synthetic(key)
    rng, width = np.random.default_rng(sizes.pop("seed")), sizes.pop("features")
    columns, y, relevant = GENERATORS[name][0](rng, **sizes)
    if width < len(columns):
        raise InputError(f"`features` must be {len(columns)} or more here.")
    binary, shape = name in _OF_BITS, (width + y.ndim, y.shape[-1])
    if binary:
        values = rng.integers(2, size=shape).astype(float)
    else:
        values = rng.random(shape) if name == "friedman1" else rng.normal(size=shape)
    task, targets = (REGRESSION, ["y"]) if y.dtype == float else (CLASSIFICATION, ["class"])
    if y.ndim == 2:
        targets = ["event", "time"]
    names = [*(f"noise{j + 1}" for j in range(width)), *targets]
    for j, (column, cells) in zip(rng.permutation(width), columns.items(), strict=False):
        names[j], values[j] = column, cells
    values[width:] = y
    levels: dict[int, tuple[str, ...]] = dict.fromkeys(range(width if binary else 0), ("0", "1"))
    table = RawTable(names, values, levels, set(levels), task=task, targets=targets[-1:])
    table.relevant = tuple(map(tuple, relevant))
    if y.ndim == 2:
        table.roles["event"] = "event"
    return table
