"""A user's own Python file, named as `python:FILE.py:NAME`, with the helper modules beside it."""

import ast
import hashlib
import importlib
import os
import re
import site
import sys
import sysconfig
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from itertools import filterfalse
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from caresnb._support.hashing import digest
from caresnb.errors import CaresnbError
from caresnb.redaction import describe_error

_OURS = __name__.partition(".")[0]


class UserFile:
    """A file that has been run. Call what it defines, its `names`, inside `with file.imports():`.

    Its helpers are the modules in its folder, and in any folder that it adds to `sys.path`. Each
    load has its own copies, which no other code sees. Installed libraries are shared as ever.
    """

    def __init__(self, path: Path) -> None:
        self.path = path = _absolute(path)
        self._name = f"_caresnb_file_{digest(str(path))[:8]}"
        self._entries = [str(path.parent)]
        self._outer_path: list[str] = []
        self._modules: dict[str, ModuleType] = {}
        self._sources: dict[Path, bytes] = {}
        importlib.invalidate_caches()
        self._neighbours = _importable(path.parent)
        self.names = self._run()
        self._read_ahead()
        digests = {
            Path(os.path.relpath(file, path.parent)).as_posix(): hashlib.sha256(text).hexdigest()
            for file, text in self._sources.items()
            if file.anchor == path.anchor
        }
        #: The SHA-256 of the file, and of each helper that it has imported or may import.
        self.digest, self.helpers = digests.pop(path.name), digests

    @contextmanager
    def imports(self) -> Iterator[None]:
        """Within the block, `import` finds this file's helpers, as if it were run as a script."""
        rivals = {name for name in self._neighbours & set(sys.modules) if not is_library(name)}
        hidden = _take(rivals | {name.partition(".")[0] for name in self._modules})
        before, self._outer_path = set(sys.modules), list(sys.path)
        outer_path = self._outer_path
        sys.modules.update(self._modules)
        sys.path[:0] = self._entries
        # After the built-in modules, which no file may stand in for.
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            new = {name.partition(".")[0] for name in set(sys.modules) - before}
            self._modules = _take({top for top in new if self._owns(top, _place(top))})
            self._entries = self._own_entries()
            # A library that was imported from a folder of the file's choosing outlives the block.
            libraries = [entry for entry in self._entries if _holds_libraries(Path(entry))]
            sys.path[:] = outer_path + [entry for entry in libraries if entry not in outer_path]
            sys.modules.update(hidden)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Have a helper compiled from its source. Python calls this for each new import."""
        spec, top = PathFinder.find_spec(name, path), name.partition(".")[0]
        if not (spec and spec.origin and type(spec.loader) is SourceFileLoader):
            return None
        place = _place(top) if path else _home(Path(spec.origin))
        if not self._owns(top, place):
            return None
        spec.loader = _FromSource(name, spec.origin, self._read(_absolute(spec.origin)))
        return spec

    def _own_entries(self) -> list[str]:
        """The file's folder, and those that it has added to `sys.path`."""
        own = [e for e in sys.path if e in self._entries or e not in self._outer_path]
        return list(dict.fromkeys(str(_absolute(e)) for e in (*own, str(self.path.parent))))

    def _owns(self, top: str, place: Path | None) -> bool:
        if top == self._name:
            return True
        if place is None or top == _OURS or _is_installed(place):
            return False
        # The folder may itself be a package, from which the file imports by its full name.
        return place == self.path.parent or str(place.parent) in self._own_entries()

    def _read(self, file: Path) -> bytes:
        if file not in self._sources:
            self._sources[file] = file.read_bytes()
        return self._sources[file]

    def _run(self) -> dict[str, Any]:
        try:
            loader = _FromSource(self._name, str(self.path), self._read(self.path))
            spec = spec_from_file_location(self._name, self.path, loader=loader)
            assert spec is not None
            with self.imports():
                module = sys.modules[self._name] = module_from_spec(spec)
                loader.exec_module(module)
            return vars(module)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [each for each in frames if Path(each.filename) in self._sources]
            where = f", at line {own[-1].lineno} of {Path(own[-1].filename).name}" if own else ""
            cure = "mend it so that it imports"
            if isinstance(error, SystemExit):
                cure = "put what exits or reads arguments under `if __name__ == '__main__':`"
            message = f"{self.path} stopped with {describe_error(error)}{where}: {cure}."
        # Out here, so that no traceback shows the first error, whose words may hold a key.
        raise CaresnbError(message)

    def _read_ahead(self) -> None:
        """Read what a function may import later, so that the digests are of the code that runs."""
        folders = [each for each in map(Path, self._entries) if not _holds_libraries(each)]
        self._neighbours.update(*map(_importable, folders))
        waiting, searched = list(self._sources.values()), {_OURS}
        while waiting:
            names = _imported(waiting.pop(), self._neighbours) - searched
            searched |= names
            places = [folder / name for name in names for folder in folders]
            places += [self.path.parent] if self.path.parent.name in names else []
            for place in filterfalse(_is_installed, places):
                for file in (place.with_name(f"{place.name}.py"), *_package_files(place)):
                    with suppress(OSError):
                        waiting.append(self._read(file))


class _FromSource(SourceFileLoader):
    """Runs the source as it was read. Cached bytecode can miss an edit made in the same second."""

    def __init__(self, name: str, path: str, source: bytes) -> None:
        super().__init__(name, path)
        self._source = source

    def get_code(self, fullname: str) -> CodeType:
        return compile(self._source, self.path, "exec")


def is_library(module: str | None) -> bool:
    """Whether the imported module of this name is part of Python, of caresnb or of a library."""
    top = (module or "").partition(".")[0]
    if top == _OURS:
        return True
    if top == "__main__" or top not in sys.modules:
        return False
    place = _place(top)
    return top in sys.stdlib_module_names if place is None else _is_installed(place)


def _is_installed(place: Path) -> bool:
    return _holds_libraries(place.parent) or place.name in _installed_in(place.parent)


@cache
def _installed_in(folder: Path) -> set[str]:
    """What `pip install --target` has put in a folder that may hold the user's own code too."""
    records = (file.read_text("utf-8", "replace") for file in folder.glob("*.dist-info/RECORD"))
    return {re.split("[/,]", line)[0] for record in records for line in record.splitlines()}


@cache
def _holds_libraries(folder: Path) -> bool:
    standard = Path(sysconfig.get_path("stdlib"))
    usual = [standard, standard / "lib-dynload", *map(Path, site.getsitepackages())]
    return folder in usual or folder.name in ("site-packages", "dist-packages", "DLLs")


def _place(top: str) -> Path | None:
    """The file or folder that an imported top-level module came from."""
    about = getattr(sys.modules.get(top), "__dict__", {})
    if about.get("__file__"):
        return _home(Path(about["__file__"]))
    return next(map(_absolute, about.get("__path__", ())), None)


def _home(file: Path) -> Path:
    return _absolute(file.parent if file.stem == "__init__" else file)


def _absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100


def _take(tops: set[str]) -> dict[str, ModuleType]:
    """Remove these modules, and those inside them, from the ones that Python has imported."""
    tops = tops - {"__main__"}
    inside = tuple(f"{top}." for top in tops)
    names = [name for name in list(sys.modules) if name in tops or name.startswith(inside)]
    return {name: sys.modules.pop(name) for name in names}


def _importable(folder: Path) -> set[str]:
    files = [file.stem for file in folder.glob("*.py")]
    return {*files, *(file.parent.name for file in folder.glob("*/*.py"))}


def _package_files(folder: Path) -> Iterator[Path]:
    for parent, children, files in os.walk(folder):
        children[:] = filter(str.isidentifier, children)
        yield from (Path(parent, file) for file in files if file.endswith(".py"))


def _imported(source: bytes, neighbours: set[str]) -> set[str]:
    """The top-level names that a source imports. Where it works one out, any of the neighbours."""
    names: list[str] = []
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.append(node.module)
            elif isinstance(node, ast.Call) and node.args and _is_import(node.func):
                first = node.args[0]
                names += [str(first.value)] if isinstance(first, ast.Constant) else neighbours
    return {top for name in names if (top := name.partition(".")[0]).isidentifier()}


def _is_import(function: ast.expr) -> bool:
    name = getattr(function, "attr", None) or getattr(function, "id", None)
    return name in ("import_module", "__import__")
