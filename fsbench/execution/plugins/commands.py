"""The files of a `command:` selector. They are read once, and travel with its tasks."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fsbench.errors import InputError
from fsbench.execution.plugins.nested_imports import inside

MAX_BYTES = 50_000_000
SCRIPT_ENDINGS = (".r", ".py", ".m", ".jl", ".sh", ".jar", ".js", ".pl", ".rb")


@dataclass(frozen=True)
class Program:
    """A command line, and the files that it needs in its working directory."""

    command: tuple[str, ...]
    files: dict[str, bytes]  # by path from the working directory
    sources: tuple[Path, ...]  # where the files were read
    places: dict[str, str]  # for each path as it was typed, its place in the working directory
    installed_checksum: str = ""  # of a program that runs where it is

    @classmethod
    def find(cls, command: Sequence[str], depends: Sequence[str], folder: Path) -> "Program":
        """Arguments that name files are dependencies too. A file outside `folder` keeps its name alone."""
        with inside("command"):
            program, runs_in_place = _program(command[0], folder)
            arguments = command[1:] if runs_in_place else command
            typed = [word for word in arguments if _is_file_argument(word, folder)]
        with inside("depends"):
            for word in depends:
                if not os.path.exists(_path(word, folder)):
                    raise InputError(f"There is no file {_path(word, folder)}.")
        places = {word: _place(_path(word, folder), folder) for word in (*typed, *depends)}
        sources: dict[str, Path] = {}
        for word, place in places.items():
            for name, path in _files_at(_path(word, folder), place):
                if not sources.setdefault(name, path).samefile(path):
                    raise InputError(
                        f"{sources[name]} and {path} would both be copied to {name}. Rename one."
                    )
        if sum(path.stat().st_size for path in sources.values()) > MAX_BYTES:
            raise InputError(
                f"The command's files travel with every task, and may have {MAX_BYTES:,} bytes in all. "
                "Install a larger program, and name it as the command."
            )
        files = {name: sources[name].read_bytes() for name in sorted(sources)}
        words = (places.get(word, word) for word in (program, *command[1:]))
        checksum = _digest(Path(program).read_bytes()) if runs_in_place and os.path.isabs(program) else ""
        if checksum:
            places[command[0]] = program
        return cls(tuple(words), files, tuple(sources.values()), places, checksum)

    def fingerprint(self) -> str:
        parts = [self.installed_checksum, *(f"{name} {_digest(body)}" for name, body in self.files.items())]
        return _digest("\0".join(parts).encode())


def _program(word: str, folder: Path) -> tuple[str, bool]:
    """The program to start, and whether it runs where it is installed instead of being copied."""
    path = _path(word, folder)
    if Path(word).name == word and shutil.which(word):
        return word, True
    if not os.path.isfile(path):
        raise InputError(f'There is no program "{word}", on the PATH or beside the config.')
    # An interpreter finds its libraries from its own place, as the link in a virtual environment does.
    if os.path.isabs(word) or path.is_symlink() or not _is_within(path, folder):
        return os.path.abspath(path), True
    return word, False


def _is_file_argument(word: str, folder: Path) -> bool:
    if os.path.isfile(_path(word, folder)):
        return True
    if word.lower().endswith(SCRIPT_ENDINGS) and " " not in word and not word.startswith("-"):
        raise InputError(f"There is no file {_path(word, folder)}.")
    return False


def _path(word: str, folder: Path) -> Path:
    return folder / os.path.expanduser(word)


def _is_within(path: Path, folder: Path) -> bool:
    return Path(os.path.abspath(path)).is_relative_to(os.path.abspath(folder))


def _place(path: Path, folder: Path) -> str:
    return Path(os.path.relpath(path, folder)).as_posix() if _is_within(path, folder) else path.resolve().name


def _files_at(path: Path, place: str) -> Iterator[tuple[str, Path]]:
    """The file, or the folder's files without hidden ones and Python's caches."""
    if place == ".":
        raise InputError("The config's whole folder cannot be a dependency. List the files, or a subfolder.")
    if path.is_file():
        yield place, path
    for inner in sorted(path.rglob("*")) if path.is_dir() else []:
        parts = inner.relative_to(path).parts
        if inner.is_file() and not any(part.startswith(".") or part == "__pycache__" for part in parts):
            yield "/".join([place, *parts]), inner


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
