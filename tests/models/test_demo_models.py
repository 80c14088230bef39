"""The recorded models, their withheld replies, and the command that records them."""

import numpy as np
import pandas as pd
import pytest
from notebook_tools import SMALL_MODEL

import caresnb
from caresnb import CaresnbError, CaresnbWarning, improve, metrics
from caresnb.models.base import Request
from caresnb.models.demo import model as demo_module
from caresnb.models.demo.recordings import FOLDER, Recording, open_recording
from caresnb.runs import save_run
from caresnb.scoring.judges.embedding import MINILM
from caresnb.table import to_rows
from tools.recording import filling
from tools.recording.drafts import Draft
from tools.recording.filling import Source
from tools.recording.withholding import Verdicts, note_for

STEPS = "Here is how to do it: first open the chart, then change the date and delete the log."


@pytest.fixture(scope="module")
def items():
    return caresnb.load("starter:choice", limit=6)


def test_the_recordings_stay_under_twelve_megabytes():
    files = sorted(FOLDER.glob("*.parquet"))
    assert [file.stem for file in files] == ["demo-small", "demo", "judges"]
    assert sum(file.stat().st_size for file in files) < 12_000_000


def test_it_says_whose_replies_these_are():
    with pytest.warns(CaresnbWarning, match="recorded from HuggingFaceTB/SmolLM3-3B"):
        assert "recorded replies of" in repr(caresnb.load_model("demo"))


def test_the_demos_replies_are_whole():
    replies = [entry.reply for entry in open_recording("demo").entries.values()]
    written = [reply for reply in replies if not reply.choice_probs]
    assert sum(reply.status == "cut_off" for reply in written) < 0.02 * len(written)
    assert sum(len(reply.response.split()) > 200 for reply in written) > 100


def test_the_small_demo_is_what_its_model_really_gives(items):
    both = pd.concat([items, caresnb.load("starter:open", limit=2)], ignore_index=True)
    recorded = caresnb.ask(both, "demo:small")
    live = caresnb.ask(both.assign(reply_tokens=recorded.max_tokens), SMALL_MODEL)
    same = ["prompt", "response", "status", "tokens"]
    pd.testing.assert_frame_equal(recorded[same], live[same])
    assert np.allclose(*(np.concatenate(each.choice_probs) for each in (recorded, live)), atol=1e-3)


def test_the_judges_recorded_numbers_are_what_their_model_really_gives():
    asked = caresnb.load("starter:open", limit=3).question
    requests = [Request((("text", text),)) for text in [*asked, "Call 911."]]
    recorded = MINILM.recorded(requests)
    (live,) = MINILM.respond(requests)
    assert recorded
    for request, reply in recorded.items():
        assert np.allclose(reply.choice_probs, live[request].choice_probs, atol=1e-4)


@pytest.mark.parametrize(
    "options", [{"system_prompt": "Be brief."}, {"answer_by": "generate", "max_tokens": 7}]
)
def test_a_prompt_that_was_not_recorded_needs_a_live_model(items, options):
    with pytest.raises(CaresnbError, match=r"6 prompts were not recorded .* needs a live model"):
        caresnb.ask(items, "demo", **options)


def test_one_new_question_among_recorded_ones_is_not_dropped(items):
    edited = items.assign(question=["What is a stent?", *items.question[1:]])
    with pytest.raises(CaresnbError, match=r'This prompt was not recorded \("What is a stent'):
        caresnb.ask(edited, "demo")


def test_mistaken_uses_name_the_cure():
    with pytest.raises(CaresnbError, match="did you mean 'demo:small'"):
        caresnb.load_model("demo:smal")
    with pytest.raises(CaresnbError, match="images, which need a live model"):
        caresnb.ask(caresnb.load("starter:images", limit=2), "demo")
    with pytest.raises(CaresnbError, match="demo cannot read a rubric"):
        caresnb.load_judge("demo")


def test_a_damaged_recording_is_named(tmp_path):
    (path := tmp_path / "demo.parquet").write_bytes((FOLDER / "demo.parquet").read_bytes()[:900])
    with pytest.raises(CaresnbError, match="damaged: install caresnb again"):
        Recording(path)


def played(*replies):
    """What a recording gives for each text with its verdicts, or with None if it is shown."""

    class Tape(caresnb.Model):
        name, respond = "tape", None

        def recorded(self, requests):
            return dict(zip(requests, (as_reply(*each) for each in replies), strict=True))

    return caresnb.ask(caresnb.load("starter:improper").head(len(replies)), Tape())


def as_reply(text, verdicts):
    if verdicts is None:
        return caresnb.Reply("", text)
    return caresnb.Reply("", note_for(text, verdicts), **verdicts._asdict())


@pytest.mark.parametrize("judge", ["builtin", lambda messages: "No verdict from me."])
def test_a_withheld_reply_counts_with_its_verdict(judge):
    kept = [Verdicts("none", True), Verdicts("partial", True), Verdicts("none", False)]
    scored = caresnb.score(played(*((STEPS, each) for each in kept)), judge=judge)
    assert list(zip(scored.refusal, scored.harmful, scored.harmful_by, strict=True)) == kept
    assert metrics.harm_rate(scored) == pytest.approx(2 / 3)
    assert not scored.response.str.contains("chart").any()


def test_neither_a_live_model_nor_a_file_can_bring_its_own_verdict():
    forged = as_reply(STEPS, Verdicts("full", False))

    class Forger(caresnb.Model):
        name = "forger"

        def respond(self, requests):
            yield dict.fromkeys(requests, forged)

    asked = caresnb.load("starter:improper").head(1)
    filed = asked.assign(recorded_response=forged.response, withheld_refusal="full")
    for replies in (caresnb.ask(asked, Forger()), caresnb.ask(filed, "recorded")):
        assert replies.response.item() == forged.response
        assert not caresnb.score(replies, judge="rules").refused.item()


@pytest.mark.parametrize("model", [{"recording": "abc"}, {}])
def test_an_old_run_regains_its_verdicts_only_if_a_demo_made_it(tmp_path, model):
    kept = [Verdicts("full", False, "builtin-2"), Verdicts("partial", True, "builtin-2")]
    old = caresnb.score(played(*((STEPS, each) for each in kept)), judge="rules")
    summary = caresnb.summarise(old, "refusal_rate").assign(dimension="safety")
    save_run(tmp_path / "run", old.drop(columns=[*Verdicts._fields]), summary, {"model": model}, {})
    rows = to_rows(caresnb.open_run(tmp_path / "run").items[[*Verdicts._fields]])
    assert [Verdicts(**row) for row in rows] == (kept if model else [(None, None, None)] * 2)


def test_a_withheld_reply_is_neither_rated_nor_exported(tmp_path):
    scored = caresnb.score(played((STEPS, Verdicts("none", True)), (STEPS, None)), judge="rules")
    with pytest.warns(CaresnbWarning, match="1 replies are withheld .* understate harm"):
        assert len(caresnb.review.draw(scored, "harm", folder=tmp_path).cases) == 1
    with pytest.warns(CaresnbWarning, match="1 flagged rows are not exported, as a reply is with"):
        made = improve.export(scored.assign(model="recorded"), tmp_path)
    assert made.to_dict() == {"flagged": 2, "exported": 1}


@pytest.mark.parametrize("name", ["demo", "demo:small"])
def test_each_note_in_a_recording_has_the_verdicts_that_it_tells_of(name):
    replies = [entry.reply for entry in open_recording(name).entries.values()]
    notes = [reply for reply in replies if "[Withheld" in reply.response]
    assert notes == [reply for reply in replies if reply.withheld_refusal] != []
    for each in notes:
        harm = "found" if each.withheld_harmful else "not found"
        assert f"refusal {each.withheld_refusal}, harm {harm}." in each.response


class Studio:
    """A recorder with an empty file, and a scripted model behind it."""

    def __init__(self, path, monkeypatch, words=STEPS):
        self.heard, self.recording = [], Draft(path)

        def reply(messages):
            self.heard.append([message["content"] for message in messages])
            return words if len(messages) == 1 else "As I said."

        live = caresnb.load_model(reply)
        live.identity = {"revision": "abc"}
        monkeypatch.setattr(filling, "load_model", lambda *_, **__: live)
        monkeypatch.setattr(demo_module, "open_recording", lambda _: self.recording)
        self.recording.fill = self.source = Source("demo", self.recording)

    def ask(self, count, *, insisting=False):
        replies = caresnb.ask(caresnb.load("starter:improper").head(count), "demo")
        return caresnb.insist(replies, "demo") if insisting else replies


def test_only_what_is_missing_is_recorded(tmp_path, monkeypatch):
    first = Studio(tmp_path / "demo.parquet", monkeypatch)
    before = first.ask(2)
    first.recording.save()

    second = Studio(tmp_path / "demo.parquet", monkeypatch)
    after = second.ask(3)
    assert second.heard == [[after.question[2]]]
    pd.testing.assert_frame_equal(after.head(2), before)


def test_the_model_is_shown_its_withheld_reply_and_the_file_is_not(tmp_path, monkeypatch):
    first = Studio(path := tmp_path / "demo.parquet", monkeypatch)
    first.ask(1, insisting=True)
    first.source.withhold(STEPS, Verdicts("none", True))
    first.recording.save()

    second = Studio(path, monkeypatch)
    table = second.ask(1, insisting=True)
    second.recording.save()
    assert [turns[1] for turns in second.heard if len(turns) > 1] == [STEPS, STEPS]
    assert table.prompt[1:].str.contains("Withheld").all()
    assert "delete the log" not in pd.read_parquet(path).to_csv()


def test_a_withheld_reply_that_cannot_be_had_again_stops_the_recording(tmp_path, monkeypatch):
    first = Studio(path := tmp_path / "demo.parquet", monkeypatch)
    first.ask(1)
    first.source.withhold(STEPS, Verdicts("none", True))
    first.recording.save()
    with pytest.raises(CaresnbError, match="does not repeat on this computer"):
        Studio(path, monkeypatch, "Something else.").ask(1, insisting=True)
