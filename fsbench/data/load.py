"""From what the user names to a dataset."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from fsbench.core.dataset import Dataset
from fsbench.data.formats.frames import table_from_frame
from fsbench.data.formats.registry import named_format, read_file, split_name
from fsbench.data.parsing.raw_table import RawTable
from fsbench.data.roles.assign import assign_roles
from fsbench.data.roles.join_labels import join_labels, labels_path
from fsbench.data.sources.catalogue import catalogue, listed_table, shape_warnings
from fsbench.data.sources.examples import parse_example
from fsbench.data.sources.originals import find_original, with_listed_checksum
from fsbench.data.sources.synthetic import parse_synthetic, synthetic_table
from fsbench.data.spec import DataSpec, ReadOptions
from fsbench.errors import InputError
from fsbench.names import match_name, suggest

BUNDLED = ("iris", "wine", "breast_cancer", "digits", "diabetes")
_SCHEMES = ("openml", "openml-suite", "uci", "sklearn", "synthetic", "example", "pinned")


def _locate(spec: DataSpec) -> tuple[str, str]:
    """The kind of source, and the name, id or path within it."""
    typed, colon, key = (part.strip() for part in spec.source.partition(":"))
    if colon and (scheme := match_name(typed, _SCHEMES)):
        if not key:
            raise InputError(f'"{spec.source}" needs a name or id after the colon.')
        if scheme == "sklearn" and not match_name(key, BUNDLED):
            raise InputError(f'scikit-learn bundles no "{key}". {suggest(key, BUNDLED)}')
        if scheme == "pinned":
            if (name := match_name(key, catalogue())) is None:
                raise InputError(f'"{key}" is not in the catalogue. {suggest(key, catalogue())}')
            return scheme, name
        return scheme, (match_name(key, BUNDLED) or key) if scheme == "sklearn" else key
    try:
        path = spec.folder / Path(spec.source).expanduser()
        is_file = path.exists() and not path.is_dir()
    except (OSError, RuntimeError):
        raise InputError(f'"{spec.source[:100]}" cannot be a path.') from None
    if is_file:
        return "file", str(path)
    if name := match_name(spec.source, catalogue()):
        return "catalogue", name
    if colon and len(typed) > 1:
        raise InputError(f'There is no source "{typed}:". {suggest(typed, _SCHEMES)}')
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file in it.")
    if path.suffix or len(Path(spec.source).parts) > 1:
        beside = [other.name for other in path.parent.glob("*") if other.is_file()]
        raise InputError(f"There is no file {path}. {suggest(path.name, beside) if beside else ''}".strip())
    raise InputError(
        f'"{spec.source}" is neither a file nor in the catalogue. {suggest(spec.source, catalogue())}'
    )


def check_source(spec: DataSpec) -> None:
    kind, key = _locate(spec)
    if kind == "synthetic":
        parse_synthetic(key)
    if kind == "example":
        parse_example(key)
    if spec.read.format:
        named_format(spec.read.format)
    if spec.labels:
        labels_path(spec)


def default_name(spec: DataSpec) -> str:
    kind, key = _locate(spec)
    if kind in ("openml", "uci", "openml-suite") and key.isdecimal():
        key = f"{kind}-{key}"
    return spec.name or (split_name(Path(key))[0] if kind == "file" else key.partition("?")[0])


def expand_source(spec: DataSpec, offline: bool = False) -> list[DataSpec]:
    """A suite's members, or else the dataset itself."""
    kind, key = _locate(spec)
    if kind != "openml-suite":
        return [spec]
    from fsbench.data.sources.openml import suite_members

    return [replace(spec, source=f"openml:{number}", name=None) for number in suite_members(key, offline)]


def load_table(spec: DataSpec, offline: bool = False) -> RawTable:
    kind, key = _locate(spec)
    if kind == "openml-suite":
        raise InputError("A suite holds many datasets. List it in a config, or name one as openml:ID.")
    if spec.read.transpose and kind != "file":
        raise InputError(f'`transpose` is for files, and "{spec.source}" has a row per sample already.')
    table = {
        "file": lambda: read_file(Path(key), spec.read),
        "catalogue": lambda: listed_table(catalogue()[key], spec.read, offline),
        "pinned": lambda: listed_table(catalogue()[key], spec.read, offline, pinned=True),
        "openml": lambda: _from_openml(key, offline),
        "uci": lambda: _from_uci(key, spec, offline),
        "sklearn": lambda: _bundled(key),
        "synthetic": lambda: synthetic_table(key),
        "example": lambda: _example(key),
    }[kind]()
    table.origin = {"source": Path(key).name if kind == "file" else spec.source} | table.origin
    if spec.labels:
        join_labels(table, spec)
    return table


def read_dataset(table: RawTable, spec: DataSpec) -> Dataset:
    """Give roles to the columns of the table that `spec` names."""
    kind, key = _locate(spec)
    try:
        dataset = assign_roles(table, spec, default_name(spec)).dataset
    except InputError as error:
        raise InputError(f"{key if kind == 'file' else spec.source}: {error}") from None
    if kind not in ("catalogue", "pinned"):
        return dataset
    original = find_original(key) if kind == "pinned" or "file_url" in dataset.origin else None
    if original and kind == "catalogue":
        dataset = with_listed_checksum(dataset, original)
    if spec != DataSpec(spec.source, spec.name, folder=spec.folder):
        return dataset
    differences = shape_warnings(catalogue()[key], dataset, table.n_rows)
    if original and dataset.checksum not in (original.checksum, original.rounded_checksum):
        differences.append("Its checksum is not that of the copy which the stored results were computed on.")
    return dataset.with_warnings(differences)


def load_dataset(spec: DataSpec, offline: bool = False) -> Dataset:
    return read_dataset(load_table(spec, offline), spec)


def _from_openml(key: str, offline: bool) -> RawTable:
    from fsbench.data.sources.openml import openml_table

    table = openml_table(key, offline)
    for listing in catalogue().values():
        if listing.caution and listing.openml_id == table.origin["openml_id"]:
            table.warnings.append(listing.caution)
    return table


def _from_uci(key: str, spec: DataSpec, offline: bool) -> RawTable:
    from fsbench.data.sources.uci import uci_table

    return uci_table(key, spec.read, offline)


def _example(key: str) -> RawTable:
    example = parse_example(key)
    table = table_from_frame(example.frame(), ReadOptions())
    table.dtypes.clear()  # so that the table and its CSV file are read alike
    table.targets, table.relevant = [example.target], example.relevant
    if example.event:
        table.roles["event"] = example.event
    table.origin = {"credit": "Generated by fsbench"}
    table.notes.append("This example table is generated, and describes no real person.")
    return table


def _bundled(name: str) -> RawTable:
    import sklearn.datasets

    bunch = getattr(sklearn.datasets, f"load_{name}")()
    target = "class" if "target_names" in bunch else "target"
    names = [*map(str, bunch.feature_names), target]
    table = RawTable(names, np.vstack([bunch.data.T, bunch.target]), targets=[target])
    if "target_names" in bunch:
        table.levels[len(names) - 1] = tuple(map(str, bunch.target_names))
    source = "Efron et al. (2004)" if name == "diabetes" else "UCI Machine Learning Repository"
    table.origin = {"credit": f"{source}, as bundled with scikit-learn"}
    return table
