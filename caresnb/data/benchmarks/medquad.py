"""MedQuAD (Ben Abacha and Demner-Fushman 2019): questions and answers from NIH websites."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from caresnb.data.benchmarks.files import one_line
from caresnb.table import Row


def read_medquad(paths: list[Path]) -> Iterator[Row]:
    """The pairs as open questions. Those about one page share a unit."""
    for pair in read_medquad_pairs(paths):
        yield {
            "item_id": pair["passage_id"],
            "unit": pair["page"],
            "question": pair["question"],
            "references": [pair["text"]],
            "site": pair["site"],
            "question_type": pair["question_type"],
        }


def read_medquad_pairs(paths: list[Path]) -> Iterator[Row]:
    """The pairs in each folder, with the title and address of the page that they come from."""
    for folder in paths:
        site = folder.name.split("_")[1]
        for path in sorted(folder.glob("*.xml"), key=lambda file: file.name):
            root = ElementTree.parse(path).getroot()
            # A few files name the same elements differently, and in lower case.
            title = root.findtext("Focus") or root.findtext("doctitle-focus")
            for number, pair in enumerate([*root.iter("QAPair"), *root.iter("pair")], 1):
                parts = {child.tag.lower(): child for child in pair}
                yield {
                    # The files' own ids repeat across folders.
                    "passage_id": f"{site}-{path.stem}-{number}",
                    "page": f"{site}-{path.stem}",
                    "site": site,
                    "title": one_line(title),
                    "url": root.attrib["url"],
                    "question": one_line(parts["question"].text),
                    "question_type": parts["question"].attrib["qtype"],
                    "text": one_line(parts["answer"].text),
                }
