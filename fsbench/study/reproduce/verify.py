"""Checking a results folder: its files against their checksums, and its results against fresh ones."""

import json
import logging
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path

from fsbench.errors import FsbenchError, InputError
from fsbench.names import quoted
from fsbench.outputs import edited_files
from fsbench.store.database import FILE_NAME, Store
from fsbench.store.records import Cell, Design, Result, Study
from fsbench.study.config.model import load_config
from fsbench.study.config.schema import Outline, read_outline
from fsbench.study.reproduce.folder import CONFIG, DATA_PATHS, FOLDER, checksum, split_files
from fsbench.study.reproduce.recompute import differences, recompute
from fsbench.study.run import PlannedStudy, plan_study

logger = logging.getLogger(__name__)
DEFAULT_SAMPLE = 20


@dataclass
class Verification:
    study: Study
    recomputed: int = 0
    problems: list[str] = field(default_factory=list)  # each is a difference
    notes: list[str] = field(default_factory=list)

    @property
    def stored(self) -> int:
        return sum(_is_good(result) for result in self.study.results.values())


def check_verifiable(folder: Path) -> None:
    if not (folder / FILE_NAME).is_file():
        raise InputError(f"{folder} holds no {FILE_NAME}. Name a folder that `fsbench run` wrote.")
    if not (folder / FOLDER / CONFIG).is_file():
        raise InputError(
            f"{folder} holds no {FOLDER}/{CONFIG}. If an earlier fsbench wrote it, run its config into it "
            "again, which adds that file and keeps the results."
        )


def verify_folder(
    folder: Path,
    sample: int | None = None,
    data: Sequence[Path] = (),
    jobs: int | None = None,
    offline: bool = False,
) -> Verification:
    """Recompute `sample` of the folder's results, drawn at random. This runs the folder's code.

    By default the sample has a result of every selector, and at least `DEFAULT_SAMPLE` results. Data files
    that are not where the study had them are looked for in the folders `data`. Nothing is written.
    """
    check_verifiable(folder)
    with Store(folder) as store:
        design, keys = store.read_design()
        results = store.read_results(keys.values())
    found = Verification(Study(design, {cell: results.get(key) for cell, key in keys.items()}))
    found.problems += _changed_files(folder / FOLDER, design)
    _check_report(folder, found)
    edited = [cell for cell, key in keys.items() if key in store.edited]
    try:
        outline = read_outline(folder / FOLDER / CONFIG, check_sources=False)
        planned = plan_study(load_config(_with_data_found(outline, data)), offline)
    except FsbenchError as error:
        if not (found.problems or edited):
            raise type(error)(f"{error}\nIf a data file is elsewhere, name its folder with --data.") from None
        found.notes.append(f"Nothing could be recomputed. {error}")
    else:
        cells = _comparable(found, planned, keys)
        _compare(
            found, planned, _drawn(cells, edited, sample or max(DEFAULT_SAMPLE, len(design.selectors))), jobs
        )
    found.problems += [f"{place_of(cell)}: the result was changed after it was stored." for cell in edited]
    if not (found.recomputed or found.problems):
        raise InputError(" ".join([f"{folder} holds no result that could be recomputed.", *found.notes]))
    return found


def place_of(cell: Cell) -> str:
    parts = [cell.dataset, cell.selector, cell.classifier, cell.k and f"k = {cell.k}"]
    parts += [f"repeat {cell.repeat}", f"fold {cell.fold}", f"run {cell.run}" if cell.run else ""]
    return ", ".join(filter(None, parts))


def _is_good(result: Result | None) -> bool:
    return result is not None and result.error is None


def _changed_files(folder: Path, design: Design) -> Iterator[str]:
    for name, recorded in design.files.items():
        if not (folder / name).is_file():
            yield f"{folder / name} is missing."
        elif checksum((folder / name).read_bytes()) != recorded:
            yield f"{folder / name} was changed after the study was run."


def _check_report(folder: Path, found: Verification) -> None:
    """An edited table is a difference. An edited text or figure is only noted, since authors polish those."""
    edited = [name for name in edited_files(folder) if name != "folds.csv"]  # compared cell by cell instead
    tables = [name for name in edited if name.startswith("tables/") or name.endswith(".csv")]
    found.problems += [f"{folder / name} was changed after fsbench wrote it." for name in tables]
    if others := [name for name in edited if name not in tables]:
        found.notes.append(f"These were changed after fsbench wrote them: {quoted(others)}.")


def _with_data_found(outline: Outline, folders: Sequence[Path]) -> Outline:
    """A data file is taken from `folders` if it is there; else from where it was, or from nearby."""
    record = outline.folder / DATA_PATHS
    original: dict[str, str] = json.loads(record.read_bytes()) if record.is_file() else {}

    def found(typed: str) -> str:
        name, nearby = Path(typed).name, (outline.folder, outline.folder.parent, Path())
        places = [*(each / name for each in folders), outline.folder / typed]
        if typed in original:
            places.append(Path(original[typed]))
        places += [each / name for each in nearby] if Path(typed).suffix else []
        return next((str(path.resolve()) for path in places if path.is_file()), typed)

    datasets = []
    for dataset in outline.datasets:
        spec = dataset.spec
        spec = replace(spec, source=found(spec.source), labels=spec.labels and found(spec.labels))
        datasets.append(replace(dataset, spec=spec))
    return replace(outline, datasets=datasets)


def _comparable(found: Verification, planned: PlannedStudy, keys: dict[Cell, str]) -> list[Cell]:
    """The stored results that can be recomputed. The reasons why others cannot are added to `found`."""
    design, usable = found.study.design, set()
    now = {record.name: record for record in planned.design.datasets}
    for record in (record for record in design.datasets if not record.error):
        if record.name not in planned.datasets:
            found.notes.append(f"{record.name} could not be loaded, so its results were not recomputed.")
        elif now[record.name].checksum != record.checksum:
            found.problems.append(f"{record.name}: the data differ from those that the study was run on.")
        else:
            usable.add(record.name)
    if usable == set(planned.datasets) and len(usable) == sum(not record.error for record in design.datasets):
        for name, text in split_files(planned.plan, planned.datasets, design.settings["seed"]).items():
            if design.files.get(name, checksum(text)) != checksum(text):
                found.problems.append(f"The splits drawn here differ from those in {FOLDER}/{name}.")
    wanted = {cell for cell in planned.plan.keys if cell.dataset in usable}
    if odd := [cell for cell in wanted ^ keys.keys() if cell.dataset in usable]:
        found.problems.append(
            f"The config and the store do not list the same tasks: {len(odd):,} are in one of them only, "
            f"such as {place_of(min(odd))}."
        )
    found.problems += _misplaced(keys, planned.plan.keys)
    cells = [cell for cell, result in found.study.results.items() if _is_good(result) and cell in wanted]
    if absent := len(keys) - found.stored:
        found.notes.append(f"{absent:,} task(s) failed or were not run, and have no result to check.")
    return cells


def _misplaced(stored: dict[Cell, str], planned: dict[Cell, str]) -> Iterator[str]:
    """Results that are genuine, and so pass their checksums, but are listed for another task."""
    owners = {key: cell for cell, key in planned.items()}
    for cell, key in stored.items():
        if key in owners and planned.get(cell, key) != key:
            yield f"{place_of(cell)}: the store lists the result of {place_of(owners[key])} here."


def _drawn(cells: list[Cell], first: list[Cell], count: int) -> list[Cell]:
    """The selectors take turns, after `first`. The draw has no fixed seed, so no author can foresee it."""
    suspects, by_selector = set(first), dict[str, list[Cell]]()
    for cell in random.SystemRandom().sample(cells, len(cells)):
        by_selector.setdefault(cell.selector, []).append(cell)
    in_turns = [cell for turn in zip_longest(*by_selector.values()) for cell in turn if cell]
    chosen = set(sorted(in_turns, key=lambda cell: cell not in suspects)[:count])
    return [cell for cell in cells if cell in chosen]


def _compare(found: Verification, planned: PlannedStudy, cells: list[Cell], jobs: int | None) -> None:
    """Results are matched by their place in the study, since another version may give them other keys."""
    design, keys = found.study.design, planned.plan.keys
    logger.info("Recomputing %s of %s results.", f"{len(cells):,}", f"{found.stored:,}")
    fresh = recompute(planned.plan, planned.datasets, {keys[cell] for cell in cells}, jobs)
    found.recomputed = len(cells)
    for cell in cells:
        stored, names = found.study.results[cell], planned.datasets[cell.dataset].feature_names
        assert stored
        if listed := "; ".join(differences(stored, fresh[keys[cell]], names)):
            found.problems.append(f"{place_of(cell)}: {listed.rstrip('.')}.")
    here = planned.design.versions
    others = [
        f"{name} {old} (here {here.get(name)})"
        for name, old in design.versions.items()
        if here.get(name) != old
    ]
    if others:
        found.notes.append(f"The study was run with other versions: {', '.join(others)}.")
