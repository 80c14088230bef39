"""The names that the docs and notebooks show, a line each. Run this to rewrite the record."""

import argparse
import ast
import dataclasses
import inspect
import re
from pathlib import Path

import nbformat

import caresnb
from caresnb import cli
from caresnb.audit import calibrating, equity, explaining, guarding
from caresnb.audit.settings import Settings
from caresnb.data.catalogue import BENCHMARKS
from caresnb.explorer.widget import Explorer
from caresnb.runs import Run
from caresnb.table import COLUMNS

ROOT = Path(__file__).parents[1]
RECORD = Path(__file__).with_suffix(".txt")
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)


def shown(lines, root=ROOT):
    """Those of the lines whose name stands as code in the docs or the notebooks."""
    pages = [root / "README.md", *root.glob("docs/*.md")]
    code = [part for page in pages for part in _CODE.findall(page.read_text("utf-8"))]
    for path in root.glob("notebooks/*.ipynb"):
        for cell in nbformat.read(path, 4).cells:
            code += [cell.source] if cell.cell_type == "code" else _CODE.findall(cell.source)
    words = set(re.findall(r"\w+", " ".join(code)))
    # `caresnb --help`, `caresnb benchmarks` and a table's own heading show the other kinds.
    return [
        line
        for line in lines
        if re.match(r"\w+ ", line) or re.findall(r"\w+", name_of(line))[-1] in words
    ]


def name_of(line):
    """A line less its arguments or its default."""
    return re.split(r"\(| ?=", line)[0]


def still_serves(old, new):
    """Whether every use of the old line still works: at most, it has gained optional arguments."""
    if old == new or old[len(name_of(old)) :][:1] != "(":
        return old == new
    before, after = (_arguments(line[len(name_of(line)) :]) for line in (old, new))
    # A required argument may become optional.
    required = {name for name, _, default in before if default is None}
    after = [(name, kind, None if name in required else default) for name, kind, default in after]
    by_place = [each for each in before if each[1] == "place"]
    return (
        after[: len(by_place)] == by_place
        and set(before) <= set(after)
        and all(default is not None for *_, default in set(after) - set(before))
    )


def _arguments(signature):
    """The name, kind and default of each."""
    signature = re.sub(r"<[^<>']*>", "...", signature or "()")
    found = ast.parse(f"def f{signature}: ...").body[0].args
    placed = [*found.posonlyargs, *found.args]
    defaults = [None] * (len(placed) - len(found.defaults)) + found.defaults + found.kw_defaults
    kinds = ["place"] * len(placed) + ["name"] * len(found.kwonlyargs)
    starred = {"*": found.vararg, "**": found.kwarg}
    return [
        (argument.arg, kind, default and ast.unparse(default))
        for argument, kind, default in zip(placed + found.kwonlyargs, kinds, defaults, strict=True)
    ] + [(stars, "rest", "") for stars, argument in starred.items() if argument]


def surface():
    """The lines, for the package and the notebooks as they are now."""
    return [
        *_module(caresnb),
        *(line for each in (calibrating, equity, explaining, guarding) for line in _steps(each)),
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


def _steps(module):
    """One lesson's own steps, which its notebook imports."""
    yield module.__name__
    for name, value in inspect.getmembers(module, inspect.isfunction):
        if value.__module__ == module.__name__ and not name.startswith("_"):
            yield f"{module.__name__}.{name}{_signature(value)}"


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
    RECORD.write_text("\n".join(shown(surface())) + "\n", encoding="utf-8")
