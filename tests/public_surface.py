"""Everything that a user's program may rely on, a line each. Run this to rewrite the record."""

import argparse
import ast
import dataclasses
import inspect
from pathlib import Path

import nbformat

import caresnb
from caresnb import cli
from caresnb.data.catalogue import BENCHMARKS
from caresnb.explorer.widget import Explorer
from caresnb.runs import Run
from caresnb.settings import Settings
from caresnb.table import COLUMNS

RECORD = Path(__file__).with_suffix(".txt")
NOTEBOOKS = sorted(Path(__file__).parents[1].glob("notebooks/*.ipynb"))


def surface():
    """The lines, for the package and the notebooks as they are now."""
    return [
        *_module(caresnb),
        # Users are handed these, and never make one.
        *(line for each in (Run, Settings, Explorer) for line in _members(each.__name__, each)),
        *(f"setting {f.name}={f.default!r}" for f in dataclasses.fields(Settings)[2:]),
        *(line for path in NOTEBOOKS for line in _notebook(path)),
        *_commands(),
        *(f"column {name}" for name in sorted(COLUMNS)),
        *(f"benchmark {name}" for name in sorted(BENCHMARKS)),
        *(f"remedy {name}" for name in sorted(caresnb.improve.remedies().index)),
        *(f"rubric {name}" for name in sorted(caresnb.rubrics.RUBRICS)),
    ]


def _module(module):
    for name in sorted(module.__all__):
        value, path = getattr(module, name), f"{module.__name__}.{name}"
        if inspect.ismodule(value):
            yield from _module(value)
        elif not callable(value) or (inspect.isclass(value) and issubclass(value, Exception)):
            yield path
        else:
            yield path + _signature(value)
            yield from _members(path, value) if inspect.isclass(value) else ()


def _members(path, kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("caresnb")]
    names = {name for base in ours for name in vars(base)}
    if kind is Run:
        names |= {field.name for field in dataclasses.fields(kind)}
    for name in sorted(name for name in names if not name.startswith("_")):
        member = getattr(kind, name, None)
        if inspect.isfunction(member):
            yield f"{path}.{name}{_signature(member)}"
        elif isinstance(member, property) or kind is Run:
            yield f"{path}.{name}"


def _signature(function):
    found = inspect.signature(function)
    plain = [each.replace(annotation=each.empty) for each in found.parameters.values()]
    return str(found.replace(parameters=plain, return_annotation=found.empty))


def _notebook(path):
    cells = nbformat.read(path, 4).cells
    (cell,) = (cell for cell in cells if "parameters" in cell.metadata.get("tags", ()))
    return [f"{path.name} {ast.unparse(line)}" for line in ast.parse(cell.source).body]


def _commands():
    parser = cli._parser()
    (commands,) = (a for a in parser._actions if isinstance(a, argparse._SubParsersAction))
    for name, each in {"": parser, **commands.choices}.items():
        for action in each._actions:
            if action is not commands:
                words = "/".join(action.option_strings) or action.metavar
                yield " ".join(filter(None, ["command caresnb", name, words]))


if __name__ == "__main__":
    RECORD.write_text("\n".join(surface()) + "\n", encoding="utf-8")
