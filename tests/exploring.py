"""What the explorer's tests share: a quick run, and reading the widget as a person would."""

import html
import re

import ipywidgets as widgets

import caresnb


def run(table, model, **options):
    """A scored table, by rules alone, which need no weights."""
    return caresnb.score(caresnb.ask(table, model, progress=False, **options), judge="rules")


def question_file(folder, keys):
    """A file with a question for each key, which an audit can name as its data."""
    lines = [f"{n},Question {n}?,apple,banana,{key}" for n, key in enumerate(keys)]
    (path := folder / "quiz.csv").write_text("\n".join(["item_id,question,A,B,answer", *lines]))
    return str(path)


def shown(explorer):
    return explorer.selection.item_id.tolist()


def parts(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from parts(child)


def markup(widget):
    return "\n".join(each.value for each in parts(widget) if isinstance(each, widgets.HTML))


def text(widget):
    """All that the widget's HTML says, on any tab."""
    bare = re.sub("<style>.*?</style>|<[^>]*>", "", markup(widget).replace("<br>", "; "))
    return html.unescape(bare)


def find(widget, label):
    """The first input with this description, tooltip or start of a placeholder."""
    return next(
        each
        for each in parts(widget)
        if label in (getattr(each, "description", None), getattr(each, "tooltip", None))
        or getattr(each, "placeholder", "").startswith(label)
    )


def open_tab(explorer, title):
    tabs = next(each for each in parts(explorer) if isinstance(each, widgets.Tab))
    tabs.selected_index = tabs.titles.index(title)
    return tabs.children[tabs.selected_index]


def tag(explorer, name):
    find(explorer, "Add a tag").value = name


def rate(explorer, metric, **labels):
    lines = explorer.rates
    for column, value in ({"metric": metric} | labels).items():
        lines = lines[lines[column] == value]
    (line,) = lines.itertuples()
    return line
