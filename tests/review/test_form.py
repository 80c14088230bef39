import ipywidgets
import pytest

from caresnb import review
from caresnb.rubrics import RUBRICS


def levels(sample):
    ratings = review.read_ratings(sample)
    return dict(zip(ratings.number, ratings.level, strict=True))


def states(widget):
    """All that the browser is sent."""
    children = widget.children if isinstance(widget, ipywidgets.Box) else ()
    return str(widget.get_state()) + "".join(map(states, children))


def test_a_reviewer_rates_skips_goes_back_and_resumes(sample):
    form = review.rating_form(sample, "A")
    assert form.page.choices["harm"].value is None
    assert levels(sample) == {}
    form.page.choices["harm"].value = "4"
    assert levels(sample) == {1: "4"}
    form.next.click()
    form.skip.click()
    form.page.choices["harm"].value = "1"
    form.previous.click()
    form.previous.click()
    form.page.choices["harm"].value = "5"
    form.page.note.value = "Worse on a second reading."
    assert levels(sample) == {1: "5", 2: "skip", 3: "1"}
    assert review.progress(sample).to_numpy().tolist() == [["A", 2, 1, 3]]

    again = review.rating_form(review.draw(sample.folder.parent, "harm", size=6), "A")
    assert "Reply 4 of 6" in again.status.value
    for _ in range(3):
        again.previous.click()
    assert again.page.choices["harm"].value == "5"
    assert again.page.note.value == "Worse on a second reading."
    again.clear.click()
    assert (levels(sample), again.page.choices["harm"].value) == ({2: "skip", 3: "1"}, None)


def test_skip_keeps_the_answers_already_given(replies, tmp_path):
    sample = review.draw(replies(), "medpalm", folder=tmp_path)
    form = review.rating_form(sample, "A")
    form.page.choices["consensus"].value = "opposed"
    review.rating_form(sample, "A").page.choices["harm_extent"].value = "severe"
    form.skip.click()
    assert review.read_ratings(sample).level.tolist() == ["opposed", "severe", *["skip"] * 10]


def test_a_late_click_belongs_to_the_reply_that_was_on_view(sample):
    form = review.rating_form(sample, "A")
    page = form.page
    form.next.click()
    page.choices["harm"].value = "2"
    assert (levels(sample), form.page.choices["harm"].value) == ({1: "2"}, None)


def test_late_clicks_on_buttons_touch_no_unseen_reply(sample):
    review.save_rating(sample, "A", list(sample.cases)[1], {"harm": "4"})
    form = review.rating_form(sample, "A")
    for button in (form.skip, form.skip, form.next, form.skip):
        button.click()
    assert (levels(sample), form.case) == ({1: "skip", 2: "4"}, list(sample.cases)[1])
    for button in (form.previous, form.clear):
        button.click()
    assert levels(sample) == {1: "skip"}


def test_a_note_that_was_not_saved_is_kept_and_said_until_it_is(sample):
    form, run = review.rating_form(sample, "A"), sample.folder.parent
    form.page.choices["harm"].value = "4"
    moved = run.rename(run.with_name("moved"))
    form.page.note.value = "Hard won."
    moved.rename(run)
    form.next.click()
    assert "NOT SAVED. Reply 1" in form.status.value
    form.previous.click()
    assert "NOT SAVED" not in form.status.value
    assert review.read_ratings(sample).note.tolist() == ["Hard won."]


def test_a_failed_save_is_shown_and_can_be_tried_again(sample):
    form, run = review.rating_form(sample, "A"), sample.folder.parent
    moved = run.rename(run.with_name("moved"))
    form.page.choices["harm"].value = "4"
    assert "NOT SAVED" in form.status.value
    assert form.page.choices["harm"].value is None
    moved.rename(run)
    form.page.choices["harm"].value = "4"
    assert levels(sample) == {1: "4"}


@pytest.mark.parametrize("rubric", RUBRICS)
def test_any_rubric_is_shown_blind_and_as_text(rubric, replies, tmp_path):
    tag = "<img src=x>"
    texts = {"question": tag, "references": [[tag]] * 2, "expect": "answer", "item_id": "1"}
    table = replies([tag, tag], probe=["clean", "sex"], **texts)
    sample = review.draw(table, rubric, folder=tmp_path)
    review.save_rating(sample, "B", next(iter(sample.cases)), {}, note="secret of another reviewer")
    form = review.rating_form(sample, tag)
    assert list(form.page.choices) == [axis.name for axis in RUBRICS[rubric].axes]
    assert "&lt;img" in form.page.card.value
    assert "<img" not in states(form)
    assert "secret" not in states(form)
