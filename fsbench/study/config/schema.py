"""A config's keys and plain values, checked before the libraries behind its methods take seconds to load."""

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
from fsbench.study.config.yaml_nodes import Entry, entries_of, read_entries

KEYS = (
    *("name", "seed", "datasets", "selectors", "k", "models", "classifiers", "judge", "cv", "runs", "metric"),
    *(
        "inner_folds",
        "search",
        "selection_sees",
        "categorical_as",
        "reference",
        "published",
        "timeout",
        "report",
    ),
)
_SPEC_KEYS = (key for key in annotations(DataSpec) if key not in ("read", "folder"))
DATASET_KEYS = (*_SPEC_KEYS, "path", "k", "cv", *annotations(ReadOptions))
_SEARCH_KEYS = ("population", "iterations", "evaluations", "size_penalty")
_SCHEMES = ("openml", "openml-suite", "uci", "sklearn", "synthetic")
_TwoOrMore = Annotated[int, Field(ge=2)]


@dataclass(frozen=True)
class _Splitting:
    """The keys of `cv`."""

    folds: _TwoOrMore
    test_fraction: Annotated[float, Field(gt=0, lt=1, description="a fraction such as 0.2")]
    leave_one_group_out: bool
    train_rows: _TwoOrMore
    repeats: Annotated[int, Field(ge=1)]


@dataclass(frozen=True)
class DatasetOutline:
    spec: DataSpec
    cv: dict[str, Any]  # the fields of a Splitter
    given: dict[str, Entry]


@dataclass(frozen=True)
class Outline:
    name: str
    path: Path | None
    folder: Path
    settings: Settings
    metrics: tuple[str, ...]
    datasets: list[DatasetOutline]
    search: dict[str, Entry]
    report: dict[str, Any]
    given: dict[str, Entry]


def read_outline(source: str | Path | Mapping[str, Any]) -> Outline:
    path = None if isinstance(source, Mapping) else Path(source)
    root = entries_of(source) if isinstance(source, Mapping) else read_entries(Path(source))
    folder, name = (path.parent, path.stem) if path else (Path(), "study")
    given = root.fields(KEYS)
    for key, example in (("datasets", "sklearn:wine"), ("selectors", "jm_mc, ig")):
        if key not in given or not given[key].as_list():
            root.fail(f"A config needs `{key}`, such as `{key}: [{example}]`.")
    if (
        "classifiers" in given
        and given.setdefault("models", given["classifiers"]) is not given["classifiers"]
    ):
        given["models"].fail("`models` and `classifiers` mean the same. Keep one.")

    name = _read_name(given["name"]) if "name" in given else name
    metric = given.pop("metric", None)
    settings = Settings(**read_fields(Settings, given))
    cv = _read_cv(given.get("cv"), {"folds": 10, "repeats": 1})
    datasets = [_read_dataset(entry, folder, cv) for entry in given["datasets"].as_list()]
    search = given["search"].fields(_SEARCH_KEYS) if "search" in given else {}
    report = read_fields(
        ReportOptions, given["report"].fields(annotations(ReportOptions)) if "report" in given else {}
    )
    # These two checks load numeric libraries, so they come last.
    metrics = _read_metrics(metric) if metric else ()
    _check_sources(datasets)
    settings = replace(settings, metric=metrics[0]) if metrics else settings
    return Outline(name, path, folder, settings, metrics, datasets, search, report, given)


def _read_name(entry: Entry) -> str:
    name = entry.text()
    if not name.strip(".") or not name.isprintable() or set(name) & set("/\\") or len(name) > 100:
        entry.fail("The name becomes a folder's, so it takes up to 100 characters and no slashes.")
    return name


def _read_cv(entry: Entry | None, inherited: dict[str, Any]) -> dict[str, Any]:
    if entry is None:
        return inherited
    given = (
        read_fields(_Splitting, entry.fields(annotations(_Splitting)))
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
    given = entry.fields(DATASET_KEYS) if entry.is_mapping else {"source": entry}
    if ("source" in given) == ("path" in given):
        entry.fail("A dataset needs either `source` or `path`.")
    given["source"] = given.get("source") or given["path"]
    # A separator may be a space, which no name is.
    options: dict[str, Any] = {"separator": given.pop("separator").typed} if "separator" in given else {}
    with entry.blamed():
        reading = ReadOptions(**read_fields(ReadOptions, given) | options)
        spec = DataSpec(**read_fields(DataSpec, given), read=reading, folder=folder)
    cv = _read_cv(given.get("cv"), cv)
    if cv.get("leave_one_group_out") and not spec.group:
        entry.fail(f'`leave_one_group_out` needs a `group` column for "{spec.name or spec.source}".')
    return DatasetOutline(spec, cv, given)


def _read_metrics(entry: Entry) -> tuple[str, ...]:
    from fsbench.models.metrics import METRICS

    by_task: dict[str, str] = {}
    for item in entry.as_list():
        name = item.choice(METRICS)
        if (first := by_task.setdefault(METRICS[name].task, name)) != name:
            item.fail(
                f'"{first}" and "{name}" serve the same kind of target, and a search optimises one. '
                "Keep one: folds.csv has them all anyway."
            )
    return tuple(by_task.values())


def _check_sources(datasets: list[DatasetOutline]) -> None:
    from fsbench.data.load import check_source

    for dataset in datasets:
        with dataset.given["source"].blamed():
            check_source(dataset.spec)
