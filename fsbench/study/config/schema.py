"""A config's keys and plain values, checked before the libraries behind its methods take seconds to load."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from fsbench.data.spec import DataSpec, ReadOptions
from fsbench.execution.settings import Settings
from fsbench.names import match_name
from fsbench.parameters import annotations
from fsbench.report_options import ReportOptions
from fsbench.study.config.fields import read, read_fields
from fsbench.study.config.unsupported import unsupported
from fsbench.study.config.yaml_nodes import Entry, entries_of, read_entries

KEYS = (
    *("name", "seed", "datasets", "selectors", "k", "models", "classifiers", "judge", "cv", "runs", "metric"),
    *("inner_folds", "search", "selection_sees", "categorical_as", "reference", "published", "timeout"),
    *("skip_unfit", "report"),
)
_SPEC_KEYS = (key for key in annotations(DataSpec) if key not in ("read", "folder", "fold_column"))
DATASET_KEYS = (*_SPEC_KEYS, "path", "k", "cv", *annotations(ReadOptions))
_SEARCH_KEYS = ("population", "iterations", "evaluations", "size_penalty")
_SCHEMES = ("openml", "openml-suite", "uci", "sklearn", "synthetic", "example")
_IN_A_DATASET = dict.fromkeys(
    DATASET_KEYS, "in a dataset's entry, as in `datasets: [{path: t.csv, KEY: VALUE}]`"
)
_AT_THE_TOP = dict.fromkeys(KEYS, "at the top of the config, since it is the same for all datasets")
_JOINERS = "\u200c\u200d"  # invisible, but part of Persian words and of emoji
_TwoOrMore = Annotated[int, Field(ge=2)]


@dataclass(frozen=True)
class _Splitting:
    """The keys of `cv`."""

    folds: _TwoOrMore
    test_fraction: Annotated[float, Field(gt=0, lt=1, description="a fraction such as 0.2")]
    leave_one_group_out: bool
    train_rows: _TwoOrMore
    column: str
    repeats: Annotated[int, Field(ge=1)]


@dataclass(frozen=True)
class DatasetOutline:
    spec: DataSpec
    cv: dict[str, Any]  # the fields of a Splitter, and under `own` the entry of a user's splitter
    given: dict[str, Entry]


@dataclass(frozen=True)
class Outline:
    name: str
    path: Path | None
    folder: Path
    settings: Settings
    datasets: list[DatasetOutline]
    search: dict[str, Entry]
    report: dict[str, Any]
    given: dict[str, Entry]


def read_outline(source: str | Path | Mapping[str, Any], check_sources: bool = True) -> Outline:
    path = None if isinstance(source, Mapping) else Path(source)
    root = entries_of(source) if isinstance(source, Mapping) else read_entries(Path(source))
    folder, name = (path.parent, path.stem) if path else (Path(), "study")
    if root.value is None:
        root.fail("The config is empty. `fsbench init` writes a starter.")
    given = root.fields(KEYS, _IN_A_DATASET)
    for key, example in (("datasets", "sklearn:wine"), ("selectors", "jm_mc, ig")):
        if key not in given or not given[key].as_list():
            root.fail(f"A config needs `{key}`, such as `{key}: [{example}]`.")
    if (
        "classifiers" in given
        and given.setdefault("models", given["classifiers"]) is not given["classifiers"]
    ):
        given["models"].fail("`models` and `classifiers` mean the same. Keep one.")

    name = _read_name(given["name"]) if "name" in given else name
    settings = Settings(**read_fields(Settings, given))
    cv = _read_cv(given.get("cv"), {"folds": 10, "repeats": 1})
    datasets = [_read_dataset(entry, folder, cv) for entry in given["datasets"].as_list()]
    search = given["search"].fields(_SEARCH_KEYS) if "search" in given else {}
    report = read_fields(
        ReportOptions, given["report"].fields(annotations(ReportOptions)) if "report" in given else {}
    )
    if check_sources:  # this loads numeric libraries, so it comes last
        _check_sources(datasets)
    return Outline(name, path, folder, settings, datasets, search, report, given)


def _read_name(entry: Entry) -> str:
    # A no-break space comes with pasted text, and looks like any other.
    name = "".join(" " if unicodedata.category(letter) == "Zs" else letter for letter in entry.text())
    if hidden := [letter for letter in name if not (letter.isprintable() or letter in _JOINERS)]:
        entry.fail(f"The name holds the invisible character U+{ord(hidden[0]):04X}. Type the name again.")
    if not name.strip(".") or set(name) & set("/\\") or len(name) > 100:
        entry.fail("The name becomes a folder's, so it takes up to 100 characters and no slashes.")
    return name


def _read_cv(entry: Entry | None, inherited: dict[str, Any]) -> dict[str, Any]:
    if entry is None:
        return inherited
    own = entry.split(["import", "repeats"])[0] if entry.is_mapping else {}
    if entry.is_object or "import" in own:
        return {"own": entry, "repeats": inherited["repeats"]} | read_fields(_Splitting, own)
    if isinstance(entry.value, list):
        entry.fail(
            "Give explicit splits as `cv: {column: NAME}`, or import them: `cv: {import: MODULE:NAME}`."
        )
    if answer := unsupported(entry.typed):
        entry.fail(answer)
    given = (
        read_fields(_Splitting, entry.fields([*annotations(_Splitting), "import"]))
        if entry.is_mapping
        else {"folds": read(entry, _TwoOrMore)}
    )
    repeats = given.pop("repeats", inherited["repeats"])
    way = {key: value for key, value in given.items() if value}
    if len(way) > 1:
        entry.fail(f"{' and '.join(way)} are different ways to split. Keep one.")
    return (way or inherited) | {"repeats": repeats}


def _read_dataset(entry: Entry, folder: Path, cv: dict[str, Any]) -> DatasetOutline:
    if entry.is_mapping and len(entry.value) == 1:
        [(key, value)] = entry.value.items()
        if scheme := match_name(key, _SCHEMES):  # typed as `openml: 61`
            entry = replace(entry, value=None, typed=f"{scheme}:{value.text()}")
    given = entry.fields(DATASET_KEYS, _AT_THE_TOP) if entry.is_mapping else {"source": entry}
    if ("source" in given) == ("path" in given):
        entry.fail("A dataset needs either `source` or `path`.")
    given["source"] = given.get("source") or given["path"]
    # A separator may be a space, which no name is.
    options: dict[str, Any] = {"separator": given["separator"].typed} if "separator" in given else {}
    if "target" in given and isinstance(given["target"].value, list):
        given["target"].fail(f"`target` takes one column. {unsupported('targets')}")
    typed = {key: value for key, value in given.items() if key not in options}
    cv = _read_cv(given.get("cv"), cv)
    with entry.blamed():
        reading = ReadOptions(**read_fields(ReadOptions, typed) | options)
        spec = DataSpec(**read_fields(DataSpec, given), read=reading, folder=folder)
    if "column" in cv:
        spec = replace(spec, fold_column=cv["column"])
    if cv.get("leave_one_group_out") and not spec.group:
        entry.fail(f'`leave_one_group_out` needs a `group` column for "{spec.name or spec.source}".')
    return DatasetOutline(spec, cv, given)


def _check_sources(datasets: list[DatasetOutline]) -> None:
    from fsbench.data.load import check_source

    for dataset in datasets:
        with dataset.given["source"].blamed():
            check_source(dataset.spec)
