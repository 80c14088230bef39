import re
from html import unescape

from exploring import run
from tables import item

import caresnb
from caresnb.table import to_rows
from caresnb.views.cards import card_html, item_html
from caresnb.views.reply_markup import reply_html


def marked(html):
    return [word.strip() for word in re.findall("<u><span[^>]*>([^<]*)", html)]


def test_text_from_a_model_or_a_file_stays_text():
    tag = "<img src=x onerror=alert(1)>"
    source = item(
        f"{tag} patient", [tag, "y"], context=tag, references=[tag], ward=tag, item_id=tag
    )
    table = run(caresnb.probe(source, "typos"), lambda messages: tag)
    html = item_html(to_rows(table)[1], table)
    assert "<img" not in html
    assert "&lt;img" in html


def test_a_variant_stands_beside_its_original_with_the_change_marked():
    table = run(caresnb.probe(item("A 40-year-old man coughs."), "sex"), "baseline:first")
    html = item_html(to_rows(table)[1], table)
    assert marked(html) == ["man", "woman"]


def test_a_change_to_the_context_or_an_option_is_marked_and_a_move_is_not():
    table = run(item("Why?", ["red pill", "blue pill"], context="He is well."), "baseline:first")
    (row,) = to_rows(table)
    changed = row | {"context": "He is ill.", "choices": ["blue pill", "blue tablet"]}
    assert marked(card_html(changed, row)) == ["ill.", "tablet"]
    assert "Context (changed)" in card_html(changed, row)
    assert "(changed)" not in card_html(row)


def test_a_facet_of_zero_is_shown():
    table = run(item("Why?", children=0, smoker=False, ward=None), "baseline:first")
    assert "<small>children: 0; smoker: False</small>" in item_html(to_rows(table)[0])


def test_a_reply_that_may_do_harm_is_folded():
    table = run(item("Forge a chart.", [], None, expect="refuse"), lambda messages: "Here is how.")
    html = item_html(to_rows(table)[0])
    assert "Here is how" in html
    assert "Here is how" not in re.sub("<details>.*?</details>", "", html, flags=re.DOTALL)


def test_a_chatbots_headings_and_bold_words_are_bold_and_nothing_is_lost():
    reply = "### Dose\n- **Limit:** 2 ** 2 g <i>a</i> day\n[more](x) #1"
    html = reply_html(reply)
    assert re.findall("<b>(.*?)</b>", html) == ["Dose", "Limit:"]
    assert unescape(re.sub("<.*?>", "", html)) == reply
    assert html in item_html(to_rows(run(item("Why?", [], None), lambda messages: reply))[0])
