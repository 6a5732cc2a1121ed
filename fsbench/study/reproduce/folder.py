"""The `reproduce` folder: a runnable config, the user's code, the splits and the versions, but no data."""

import hashlib
import json
import logging
import platform
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import yaml

from fsbench.core.dataset import Dataset
from fsbench.core.splits import Splitter
from fsbench.outputs import Files, write_files
from fsbench.store.records import Design
from fsbench.study.config.model import Config
from fsbench.study.planning.plan import Plan
from fsbench.study.reproduce.portable_config import PortableConfig

logger = logging.getLogger(__name__)

FOLDER, CONFIG, VERSIONS = "reproduce", "config.yaml", "versions.txt"
# Where the data files were, so that a copy of the folder on the same machine still finds them.
DATA_PATHS = ".data-paths.json"
_HEADING = """\
# The study in the folder above. `fsbench verify` on that folder recomputes a sample of its results, and
# `fsbench run` on this file, with a new folder as --out, computes them all anew.
# Data files are not included.
"""


def write_reproduction(
    out: Path, config: Config, design: Design, plan: Plan, datasets: Mapping[str, Dataset]
) -> dict[str, str]:
    """Write the folder, and return the checksum of each file that determines the results."""
    folder = out / FOLDER
    portable = PortableConfig(config, folder)
    for name in portable.omitted:
        logger.warning(
            'The results cannot be verified from their folder: "%s" holds a table, which may be your data, '
            "and is not saved. Put its code in a file, and name it with `import`.",
            name,
        )
    files: Files = portable.files | split_files(plan, datasets, config.settings.seed)
    if config.outline.path and config.outline.path.resolve() == (folder / CONFIG).resolve():
        files[CONFIG] = config.outline.path.read_bytes()  # the study is being run from its own copy
        return {name: checksum(content) for name, content in files.items()}
    files[CONFIG] = _HEADING + yaml.serialize(portable.root, allow_unicode=True, width=110)
    notes = {VERSIONS: _versions(design), DATA_PATHS: json.dumps(portable.data_paths, indent=1)}
    present = [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]
    write_files(folder, files | notes, present, config.inputs)
    return {name: checksum(content) for name, content in files.items()}


def checksum(content: str | bytes) -> str:
    """The same for both kinds of line ending, which git and editors may convert."""
    body = content.encode() if isinstance(content, str) else content
    return hashlib.sha256(body.replace(b"\r\n", b"\n")).hexdigest()


def split_files(plan: Plan, datasets: Mapping[str, Dataset], seed: int) -> Files:
    files: Files = {}
    taken: set[str] = set()
    for name, splitter in plan.splitters.items():
        stem = re.sub(r"[^\w.-]+", "_", name)[:100]
        while stem.casefold() in taken:
            stem += "_"
        taken.add(stem.casefold())
        files[f"splits/{stem}.csv"] = _splits_text(datasets[name], splitter, seed)
    return files


def _splits_text(dataset: Dataset, splitter: Splitter, seed: int) -> str:
    """A line per split. Rows are numbered from 1, as in the source."""
    numbers = (np.arange(dataset.n_rows) if dataset.row_ids is None else dataset.row_ids) + 1
    lines = ["repeat,fold,train,test"]
    for repeat in range(splitter.repeats):
        splits = splitter.splits(dataset, seed, repeat)
        tested = np.bincount(np.concatenate([test for _, test in splits]), minlength=dataset.n_rows)
        for fold, (train, test) in enumerate(splits):
            is_the_rest = (tested == 1).all() and len(train) + len(test) == dataset.n_rows
            trained = "other folds" if is_the_rest else _ranges(numbers[train])
            lines.append(f"{repeat},{fold},{trained},{_ranges(numbers[test])}")
    return "\n".join(lines) + "\n"


def _ranges(numbers: np.ndarray) -> str:
    """As in "1-3 7 9-10"."""
    breaks = np.flatnonzero(np.diff(numbers) != 1)
    firsts, lasts = numbers[np.r_[0, breaks + 1]].tolist(), numbers[np.r_[breaks, -1]].tolist()
    return " ".join(str(a) if a == b else f"{a}-{b}" for a, b in zip(firsts, lasts, strict=True))


def _versions(design: Design) -> str:
    """In the form of a requirements file."""
    versions = dict(design.versions)
    for method in (*design.selectors, *design.classifiers):
        for origin in (method.plugin, *method.plugin.get("imports", {}).values()):
            if origin.get("package"):
                versions.setdefault(origin["package"], origin["version"])
    lines = [f"# Python {versions.pop('python', '')} on {platform.system()} {platform.machine()}"]
    lines += [f"{name}=={version}" for name, version in versions.items()]
    for earlier in design.earlier_versions:
        others = [f"{name} {version}" for name, version in earlier.items() - design.versions.items()]
        lines.append(f"# Some results were computed with {', '.join(sorted(others))}.")
    return "\n".join(lines) + "\n"
