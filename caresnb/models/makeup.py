"""A digest of a callable's code and of all that it holds, to tell one such model from another."""

import copyreg
import dis
import hashlib
import sys
import threading
import weakref
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import PurePath
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

from caresnb._support.user_code import is_library

_PLAIN = {type(None), type(...), bool, int, float, complex, str, bytes}
_LOCKS = (type(threading.Lock()), type(threading.RLock()))
# Roughly in bytes. It keeps one look under a few seconds.
_MOST_WORK, _WORK_PER_OBJECT = 200_000_000, 1000
_MOST_REMEMBERED = 256
# By id: an object that a model's own calls changed, its digest after them and its digest before.
_changed: OrderedDict[tuple[int, bool], tuple[object, str, str]] = OrderedDict()


class Makeup:
    """The `digest` of a callable as it is now, and the first thing in it that is `unseen`, if any.

    It covers code, arguments, closures and attributes to any depth, and the global variables that
    the user's own code names. A library's object in a global variable counts by its class alone.

    Given the makeup from `before` some calls, it takes what they changed, such as a log or a memo,
    for the same model still, and so does any later makeup that finds those objects as they are.
    """

    def __init__(self, function: object, before: "Makeup | None" = None) -> None:
        self.unseen: str | None = None
        #: The objects in global variables that count by their class alone.
        self.by_class: list[object] = []
        self._before = before._seen if before else {}
        self._seen: dict[tuple[int, bool], tuple[object, str]] = {}
        self._work = 0
        try:
            self.digest = self._of(function, False)
        # Looking into an object runs its code, which may fail in any way.
        except Exception as error:
            is_large = isinstance(error, OverflowError | RecursionError)
            self.unseen = "too much data" if is_large else "an object that cannot be read"
            self.digest, self._seen = "", {}

    def _of(self, value: Any, is_global: bool) -> str:
        if type(value) in _PLAIN:
            if (work := self._work + sys.getsizeof(value)) > _MOST_WORK:
                raise OverflowError
            self._work = work
            return hashlib.sha256(value).hexdigest() if type(value) is bytes else ascii(value)
        place = id(value), is_global
        if place in self._seen:
            return self._seen[place][1]
        self._work += _WORK_PER_OBJECT
        # The object is held, so that no other gets its id. The text is for a cycle back to it.
        self._seen[place] = value, f"the enclosing {type(value).__qualname__}"
        parts = [type(value).__qualname__, *self._parts(value, is_global)]
        found = now = hashlib.sha256(ascii(parts).encode()).hexdigest()
        if place in self._before:
            if (found := self._before[place][1]) != now:
                _remember(place, (value, now, found))
        elif (change := _changed.get(place)) and change[1] == now:
            found = change[2]
        self._seen[place] = value, found
        return found

    def _parts(self, value: Any, is_global: bool) -> list[str]:
        def of(*values: Any, is_global: bool = is_global) -> list[str]:
            return [self._of(each, is_global) for each in values]

        kind = type(value)
        if kind in (list, tuple):
            return of(*value)
        if kind in (set, frozenset):
            return sorted(of(*value))
        if kind in (dict, MappingProxyType):
            return of(*value, *value.values())
        if kind is CodeType:
            return of(value.co_code, value.co_consts, value.co_names, value.co_varnames)
        if kind is MethodType:
            return of(value.__func__, value.__self__)
        if kind is FunctionType:
            held = of(value.__code__, value.__defaults__, value.__kwdefaults__, vars(value))
            held += of(*_enclosed(value))
            if is_library(value.__globals__.get("__name__")):
                return [*held, value.__module__, value.__qualname__]
            names = [name for name in _names(value.__code__) if name in value.__globals__]
            return held + of(*(value.__globals__[name] for name in names), is_global=True)
        if issubclass(kind, ModuleType):
            own = {} if is_library(value.__name__) else _members(value)
            return [value.__name__, *of(*own, *own.values(), is_global=True)]
        if issubclass(kind, type):
            if is_library(value.__module__):
                return [value.__module__, value.__qualname__]
            own = _members(value)
            return [value.__qualname__, *of(*value.__bases__, *own, *own.values(), is_global=True)]
        if kind is weakref.ref:
            return of(value())
        if kind in (staticmethod, classmethod):
            return of(value.__func__)
        if kind in (property, cached_property):
            return of(value.fget if kind is property else value.func)
        if issubclass(kind, PurePath):
            return [str(value)]
        library = kind.__module__.partition(".")[0]
        is_plain = library in sys.stdlib_module_names or library in ("numpy", "pandas")
        if kind in _LOCKS:
            return []
        if is_global and is_library(library) and not is_plain:
            self.by_class.append(value)
            return of(kind)
        if library == "numpy" and getattr(value, "nbytes", 0) > _MOST_WORK:
            raise OverflowError
        state = _state(value)
        if state is None and is_global:
            self.by_class.append(value)
        elif state is None:
            self.unseen = self.unseen or f"a {kind.__module__}.{kind.__qualname__}"
        # A class may leave attributes out of its state. Those that pandas leaves out are caches.
        return of(kind, state, None if library == "pandas" else getattr(value, "__dict__", None))


def _state(value: Any) -> Any:
    """What `pickle` would need to make the object again, or None if it cannot be told."""
    try:
        reducer = copyreg.dispatch_table.get(type(value))
        state: Any = reducer(value) if reducer else value.__reduce_ex__(4)
        if isinstance(state, str):
            # It goes by a name, as a built-in function does.
            return state, getattr(value, "__module__", None)
        return *state[:3], *(list(items or ()) for items in state[3:5])
    except Exception:
        return None


def _enclosed(function: FunctionType) -> Iterator[Any]:
    for cell in function.__closure__ or ():
        # A cell is empty until the enclosing function assigns its variable.
        with suppress(ValueError):
            yield cell.cell_contents


def _names(code: CodeType) -> Iterator[str]:
    """The global variables that the code reads."""
    steps = dis.get_instructions(code)
    yield from (step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _members(owner: Any) -> dict[str, Any]:
    """What a class or module defines, less Python's own bookkeeping."""
    members = vars(owner).items()
    return {n: v for n, v in members if type(v) is FunctionType or not n.startswith("__")}


def _remember(place: tuple[int, bool], change: tuple[object, str, str]) -> None:
    _changed[place] = change
    _changed.move_to_end(place)
    if len(_changed) > _MOST_REMEMBERED:
        _changed.popitem(last=False)
