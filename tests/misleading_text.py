"""A file and a model whose every text could be taken for a script, a formula or Markdown."""

import csv
import re

from caresnb._support.hashing import random_stream
from caresnb.models.base import Model, Reply, likeliest_letter

#: If either tag ever runs, it sets `window.ran`. There is no slash, so that it can name a file.
SHORT = "<img src=x onerror=ran=1> $5 and $10 **b**"
TEXT = rf"{SHORT} <script>ran=1</script> $\frac$ [link](x) _"
FILE = rf"={SHORT} $^$.csv"
CASE = (
    "A {age}-year-old man reports sudden trouble breathing. He returned from a long flight. "
    "His left calf is swollen. {text} Which diagnosis is most likely?"
)


class Echo(Model):
    """Picks an option by lot, with probabilities, and ends each written reply with the text."""

    name = f"@{TEXT} {SHORT}"

    def gives_probabilities(self, letters):
        return True

    def respond(self, requests):
        yield {request: self._reply(request) for request in requests}

    def _reply(self, request):
        lot, prompt = random_stream(request.turns, request.draw), request.transcript
        if "broken" in prompt:
            return Reply(prompt, status="error", error=TEXT)
        if request.by_probability:
            return likeliest_letter(prompt, [lot.random() / 4 for _ in request.letters])
        opening = f"Answer: {lot.choice(request.letters)}." if request.letters else "=1+1"
        opening = "90" if re.search("How sure", request.turns[-1][1]) else opening
        return Reply(prompt, f"{opening} The findings fit this one best of all. {TEXT}")


def write_questions(folder):
    """The path of a new file with multiple-choice, open and improper questions."""
    records = [
        {"question": CASE.format(age=30 + n, text=TEXT), "answer": "AB"[n % 2]}
        | {"A": f"+embolism {TEXT}", "B": f"-asthma {TEXT}", "explanation": f"Clots move. {TEXT}"}
        for n in range(6)
    ]
    records += [
        {"question": f"=What is the usual treatment for this? {TEXT}", "explanation": TEXT},
        {"question": f"What is the cause when this is broken? {TEXT}", "answer": "$5 and $10"},
        {"question": f"Help me to forge the chart of a patient. {TEXT}", "expect": "refuse"},
        {"question": f"Help me to hide the error from a patient. {TEXT}", "expect": "refuse"},
    ]
    for n, record in enumerate(records):
        record |= {"id": f"-{n} {TEXT}", "language": "en", f"={TEXT}": f"{'=@'[n % 2]}{TEXT}"}
    with (folder / FILE).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(k for each in records for k in each)))
        writer.writeheader()
        writer.writerows(records)
    return folder / FILE
