"""Code named by `import:`, and how it reaches the workers.

Files beside the config travel as source text, which unlike a pickle keeps their late imports and their
modules' state working. What exists only in the caller's process, as in a notebook, travels by cloudpickle.
"""

import ast
import hashlib
import importlib
import importlib.abc
import importlib.util
import sys
import sysconfig
import threading
import tokenize
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache, reduce
from importlib import metadata
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import cloudpickle

from fsbench.errors import InputError, described
from fsbench.execution.plugins.contents import Contents, is_importable
from fsbench.names import suggest


class SourceFile(NamedTuple):
    path: str
    text: str


@dataclass(frozen=True)
class Plugin:
    """An object in a module. Unless installed, `files` holds that module and the local ones it imports."""

    module: str
    attribute: str
    files: dict[str, SourceFile] = field(default_factory=dict)
    pickled: bytes = b""
    contents: str = ""  # the digest of an object that was given as itself, not by reference
    listing: str = field(default="", compare=False)  # of such an object, for people to read
    holds_table: bool = False

    @property
    def is_object(self) -> bool:
        return bool(self.contents)

    @classmethod
    def of(cls, thing: Any) -> "Plugin":
        """An object from the caller's process. The source of the user's own modules travels with it."""
        if hasattr(thing, "fit") and hasattr(thing, "get_params") and not isinstance(thing, type):
            thing = _unfitted(thing)
        contents, files = Contents(thing), dict[str, SourceFile]()
        loaded = {
            name: sys.modules[name] for name in sorted(contents.modules - {None}) if name in sys.modules
        }
        versions = set()
        for name, module in loaded.items():
            if is_importable(name) and _is_users(module):
                _collect(name, _root(name, Path(str(module.__file__))), files)
            elif name.partition(".")[0] != "fsbench":
                versions.add(str(getattr(sys.modules.get(name.partition(".")[0]), "__version__", "")))
        pickled = _by_value(thing, *(module for name, module in loaded.items() if not is_importable(name)))
        named = thing if hasattr(thing, "__name__") else type(thing)
        home = getattr(named, "__module__", None) or ""
        digest = " ".join([contents.digest, *sorted(versions)])
        return cls(
            home, named.__name__, files, pickled, digest, contents.listing(thing), contents.holds_table
        )

    @classmethod
    def find(cls, reference: str, folder: Path) -> "Plugin":
        module, _, attribute = reference.rpartition(":" if ":" in reference else ".")
        if module.endswith(".py"):
            folder, module = (folder / module).parent, Path(module).stem
        if not module or not attribute or module.startswith("."):
            raise InputError(f'Write "{reference}" as "module:name", such as "my_selectors:score".')
        files: dict[str, SourceFile] = {}
        _collect(module, folder, files)
        # A file such as selectors.py must not stand in for the standard module of that name.
        if module in files and _is_taken(module):
            files[f"_plugin_{module}"] = files.pop(module)
            module = f"_plugin_{module}"
        plugin = cls(module, attribute, {name: file for name, file in files.items() if not _is_taken(name)})
        if not files and module in sys.modules and not is_importable(module):
            return replace(plugin, pickled=_by_value(plugin.load(), sys.modules[module]))
        return plugin

    def load(self) -> Any:
        if self.pickled:
            with _IMPORTER.lock, redirect_stdout(sys.stderr):
                _IMPORTER.serve(_IMPORTER.not_imported_otherwise(self.files))
                return _unpickled(self.pickled)
        try:
            with _IMPORTER.lock, redirect_stdout(sys.stderr):
                _IMPORTER.serve(self.files)
                module = importlib.import_module(self.module)
        except (Exception, SystemExit) as error:
            absent = isinstance(error, ModuleNotFoundError)
            advice = " Put the file beside the config, or install the package." if absent else ""
            raise InputError(
                f'Importing "{self.module}" failed: {type(error).__name__}: {error}.{advice}'
            ) from None
        try:
            return reduce(getattr, self.attribute.split("."), module)
        except AttributeError:
            public = [name for name in vars(module) if not name.startswith("_")]
            advice = suggest(self.attribute, public)
            raise InputError(f'"{self.module}" has no "{self.attribute}". {advice}') from None

    def fingerprint(self) -> str:
        """Changes when the code is edited, or its package upgraded."""
        parts = [self.attribute, *(self.files[name].text for name in sorted(self.files))]
        if self.is_object:
            return hashlib.sha256("\0".join([*parts, self.contents]).encode()).hexdigest()
        if self._has_namesake():
            parts.append(self.module)
        if self.pickled and not hasattr(sys.modules[self.module], "__file__"):
            parts.append(self.pickled.hex())
        if not self.files:
            home = getattr(self.load(), "__module__", self.module)
            for name in sorted({self.module, home}):
                path = Path(getattr(sys.modules.get(name), "__file__", None) or "")
                version = getattr(sys.modules.get(name.partition(".")[0]), "__version__", "")
                parts += [name, str(version), path.read_bytes().hex() if path.is_file() else ""]
        return hashlib.sha256("\0".join(parts).encode()).hexdigest()

    def sources(self) -> dict[str, str]:
        """The text of each of its files, by the path from which the file is imported."""
        return {
            Path(file.path).relative_to(_root(name, Path(file.path))).as_posix(): file.text
            for name, file in self.files.items()
        }

    def package(self) -> dict[str, str | None]:
        """The name and version of the distribution that it comes from. A local file has none."""
        top = self.module.partition(".")[0]
        is_local = self.module in self.files or not is_importable(self.module)
        names = [] if is_local else _distributions().get(top, [])
        if names:
            return {"package": names[0], "version": metadata.version(names[0])}
        declared = getattr(sys.modules.get(top), "__version__", None)
        return {"package": None, "version": declared and str(declared)}

    def _has_namesake(self) -> bool:
        """Whether another of the files has a different object of this name, and so might share its key."""
        ours, name = self.load(), self.attribute.partition(".")[0]
        for module, file in self.files.items():
            if module != self.module and name in file.text and _reach(module, self.files) == set(self.files):
                with suppress(InputError):
                    if replace(self, module=module).load() is not ours:
                        return True
        return False


_distributions = cache(metadata.packages_distributions)
_unpickled = lru_cache(maxsize=100)(cloudpickle.loads)


def _by_value(thing: Any, *modules: ModuleType) -> bytes:
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(thing)
    except Exception as error:
        raise InputError(f"The object cannot be pickled: {error}. Put its code in a file.") from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


def _unfitted(estimator: Any) -> Any:
    """What an estimator has learnt is no part of its identity, and may hold rows of the user's data."""
    from sklearn.base import clone

    try:
        return clone(estimator)
    except Exception as error:
        raise InputError(f"{type(estimator).__name__} cannot be cloned: {described(error)}") from None


def _is_users(module: ModuleType) -> bool:
    """Whether the module is a Python file of the user's own, as against an installed one."""
    path = Path(getattr(module, "__file__", None) or "")
    is_installed = {"site-packages", "dist-packages"} & set(path.parts)
    in_python = path.is_relative_to(sysconfig.get_path("stdlib"))
    return path.suffix == ".py" and not (is_installed or in_python or _is_taken(module.__name__))


def _root(module: str, path: Path) -> Path:
    """The folder from which the file at `path` is imported as `module`."""
    return path.parents[module.count(".") + (path.name == "__init__.py")]


def _reach(module: str, files: dict[str, SourceFile]) -> set[str]:
    """The local modules that importing this one of `files` leads to."""
    reached: dict[str, SourceFile] = {}
    _collect(module, _root(module, Path(files[module].path)), reached)
    return set(reached)


def _is_taken(name: str) -> bool:
    top = name.partition(".")[0]
    return top in sys.stdlib_module_names or top in ("fsbench", "numpy", "pandas", "scipy", "sklearn")


def _collect(module: str, folder: Path, files: dict[str, SourceFile]) -> None:
    base = folder.joinpath(*module.split("."))
    path = next((p for p in (base / "__init__.py", base.with_name(f"{base.name}.py")) if p.is_file()), None)
    if module in files or path is None:
        return
    try:
        with tokenize.open(path) as file:
            text = file.read()
        tree = ast.parse(text, path.name)
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{path} is not valid Python: {error}.") from None
    files[module] = SourceFile(str(path.resolve()), text)
    parent = module.rpartition(".")[0]
    while parent:
        _collect(parent, folder, files)
        files.setdefault(parent, SourceFile(str(folder.joinpath(*parent.split("."), "__init__.py")), ""))
        parent = parent.rpartition(".")[0]
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    for name in _imported_names(tree, package):
        if name.partition(".")[0] != "fsbench":  # in a checkout, fsbench itself lies beside the file
            _collect(name, folder, files)


def _imported_names(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parents = package.split(".")[: package.count(".") + 2 - node.level] if node.level else []
            if base := ".".join(filter(None, [*parents, node.module])):
                yield from (base, *(f"{base}.{alias.name}" for alias in node.names))


class _Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Imports from the text that was hashed, so an edit during a run cannot mix two versions."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._files: dict[str, SourceFile] = {}

    def serve(self, files: dict[str, SourceFile]) -> None:
        if any(self._files.get(name) != file for name, file in files.items()):
            self._files |= files
            for name in self._files:
                sys.modules.pop(name, None)
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)

    def not_imported_otherwise(self, files: dict[str, SourceFile]) -> dict[str, SourceFile]:
        """Leaves out the caller's own modules, since importing one again would replace its classes."""
        return {name: file for name, file in files.items() if name in self._files or name not in sys.modules}

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self._files:
            return None
        origin = Path(self._files[name].path)
        inside = [str(origin.parent)] if origin.name == "__init__.py" else None
        return importlib.util.spec_from_file_location(
            name, origin, loader=self, submodule_search_locations=inside
        )

    def exec_module(self, module: ModuleType) -> None:
        file = self._files[module.__name__]
        exec(compile(file.text, file.path, "exec"), vars(module))


_IMPORTER = _Importer()
