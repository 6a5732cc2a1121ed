"""Opening a local file with the reader that its name asks for."""

import bz2
import codecs
import gzip
import lzma
import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from fsbench.data.limits import check_bytes
from fsbench.data.parsing.raw_table import RawTable
from fsbench.data.spec import ReadOptions
from fsbench.decoding import decode
from fsbench.errors import InputError
from fsbench.names import match_name, suggest

# Each format's extensions. The first stands for it.
FORMATS = {
    "csv": (".csv", ".tsv", ".tab", ".txt", ".dat", ".data"),
    "arff": (".arff",),
    "excel": (".xlsx", ".xlsm", ".xls", ".ods"),
    "parquet": (".parquet", ".pq"),
    "matlab": (".mat",),
    "libsvm": (".libsvm", ".svm", ".svmlight"),
}
_FORMAT_OF = {suffix: name for name, suffixes in FORMATS.items() for suffix in suffixes}
_REFUSED = (".pkl", ".pickle", ".joblib", ".npy", ".npz", ".json", ".rds", ".rdata", ".sav", ".h5")
_OPENERS: dict[str, Callable[[Path], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_BLOCK = 64_000_000
# Lines that identify the other text formats
_SIGNATURES = {
    "libsvm": re.compile(r"(?m)(^[+-]?[\d.]++([ \t]++(qid|\d++):[-+.\deE]++)++[ \t]*+(#.*+)?\r?\n){2}"),
    "arff": re.compile(r"(?im)^[ \t]*+@attribute\s"),
}


def split_name(path: Path) -> tuple[str, str]:
    """The stem and the format's suffix, whatever the compression."""
    inner = Path(path.stem) if path.suffix.lower() in (*_OPENERS, ".zip") else path
    return inner.stem, inner.suffix.lower()


def is_table(path: Path) -> bool:
    return split_name(path)[1] in _FORMAT_OF


def named_format(typed: str) -> str:
    """The suffix that `format` stands for: a format's name, or any of its extensions."""
    suffixes = {name: found[0] for name, found in FORMATS.items()} | {
        suffix[1:]: suffix for suffix in _FORMAT_OF
    }
    if (name := match_name(typed.strip().lstrip("."), suffixes)) is None:
        raise InputError(f'There is no `format` "{typed}". {suggest(typed, FORMATS)}')
    return suffixes[name]


def read_file(path: Path, options: ReadOptions) -> RawTable:
    try:
        member = _only_table(path) if path.suffix.lower() == ".zip" else None
        suffix = Path(member).suffix.lower() if member else split_name(path)[1]
        if options.format:
            suffix = named_format(options.format)
        elif suffix in _REFUSED:
            raise InputError(f"{suffix} files are not read. Save the table as CSV or Parquet.")
        return read_bytes(_unpacked(path, member), suffix, options)
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None
    except Exception as error:  # each format's library raises its own errors for a damaged file
        cause = getattr(error, "strerror", None) or str(error)[:200] or type(error).__name__
        raise InputError(
            f"{path} cannot be read ({cause}). Is it complete, and in the format that its extension says? "
            "If not, set `format`."
        ) from None


def read_bytes(raw: bytes, suffix: str, options: ReadOptions) -> RawTable:
    """Each reader is imported when it is needed, since its library takes longer to load than most files."""
    if options.decimal not in (None, ".", ","):
        raise InputError(f'`decimal` is "." or ",", not "{options.decimal}".')
    if not raw:
        raise InputError("It is empty.")
    kind = _FORMAT_OF.get(suffix, "csv")
    if options.transpose and kind in ("arff", "libsvm"):
        raise InputError(f"The {kind} format has a line per sample, so `transpose` does not apply.")
    if kind == "excel":
        from fsbench.data.formats.excel import read_workbook

        return read_workbook(raw, options)
    if kind in ("parquet", "matlab"):
        from fsbench.data.formats.binary import read_matlab, read_parquet

        return read_parquet(raw, options) if kind == "parquet" else read_matlab(raw, options)
    text = decode(raw, options.encoding and codecs.lookup(options.encoding).name)
    del raw  # a large file is not held twice
    if "\0" in text:
        raise InputError(
            "It holds NUL bytes, so it is not text in UTF-8, UTF-16 or cp1252. Set `encoding`, name its "
            "`format`, or remove those bytes."
        )
    if kind == "libsvm":
        from fsbench.data.formats.binary import read_libsvm

        return read_libsvm(text)
    if kind == "arff":
        from fsbench.data.formats.arff import read_arff

        return read_arff(text)
    for other, signature in _SIGNATURES.items():
        if not options.format and signature.search(text, 0, 1_000_000):
            raise InputError(
                f"It looks like {other}, not a text table. Say so with `format` (--format {other})."
            )
    from fsbench.data.formats.delimited import read_delimited, split_rows

    rows, separator = split_rows(text, options)
    del text  # freed with the last row
    return read_delimited(rows, separator, options, headerless=suffix == ".data")


def _unpacked(path: Path, member: str | None) -> bytes:
    if member:
        with zipfile.ZipFile(path) as archive:
            return _bounded(lambda: archive.open(member))
    if opener := _OPENERS.get(path.suffix.lower()):
        return _bounded(lambda: opener(path))
    check_bytes(path.stat().st_size)
    return path.read_bytes()


def _only_table(path: Path) -> str:
    with zipfile.ZipFile(path) as archive:
        files = [name for name in archive.namelist() if "__MACOSX" not in name and not name.endswith("/")]
    tables = files if len(files) == 1 else [name for name in files if is_table(Path(name))]
    if len(tables) != 1:
        raise InputError(f"It holds {len(tables)} tables, not one. Unpack it, and name the file to read.")
    return tables[0]


def _bounded(opened: Callable[[], IO[bytes]]) -> bytes:
    """A large stream is measured before it is kept, so that one past the limit costs no memory."""
    with opened() as stream:
        raw = stream.read(_BLOCK)
        size = len(raw)
        while block := stream.read(_BLOCK):
            size += len(block)
            check_bytes(size)
    if size == len(raw):
        return raw
    with opened() as stream:
        return stream.read()
