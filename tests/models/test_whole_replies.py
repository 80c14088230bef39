"""A live model's reply arrives whole, and it is asked every variant. Only a demo has limits."""

import pytest
from scripted_server import ScriptedServer, clear_openai_environment, fails, says
from tables import questions

import caresnb
from caresnb import CaresnbWarning
from caresnb.models.base import Model, Reply
from caresnb.probes import declined

ESSAY = [f"word{number}" for number in range(2500)]


class Writer(Model):
    """Writes a word to a token, within a context, and with the budgets of local weights."""

    name, cacheable = "writer", True

    def __init__(self, words=ESSAY, context=100_000):
        self.identity, self.words, self.context, self.budgets = {}, words, context, []

    def reply_budgets(self, request):
        return (1024, 4096)

    def respond(self, requests):
        for request in requests:
            self.budgets.append(budget := request.max_tokens)
            status = "cut_off" if budget < len(self.words) else "ok"
            reply = Reply("", " ".join(self.words[:budget]), status)
            yield {request: Reply("", None, "too_long") if budget >= self.context else reply}


def one(model, **options):
    return caresnb.ask(questions([None], choices=None), model, **options).iloc[0]


@pytest.mark.parametrize("data", ["starter:open", "starter:improper", "starter:choice"])
@pytest.mark.parametrize("context", [100_000, 2048])
def test_a_served_reply_arrives_whole(data, context, monkeypatch):
    clear_openai_environment(monkeypatch)

    def script(call):
        budget = call.body.get("max_tokens") or call.body["max_completion_tokens"]
        if budget >= context:
            return fails(400, f"This model's maximum context length is {context} tokens.")
        return says(" ".join(ESSAY[:900][:budget]), finish="length" if budget < 900 else "stop")

    with ScriptedServer(script, trial="B") as server:
        model = caresnb.load_model("openai:chat", base_url=server.url)
        replies = caresnb.ask(caresnb.load(data, limit=2), model)
    assert replies.status.tolist() == ["ok", "ok"]
    assert replies.response.tolist() == [" ".join(ESSAY[:900])] * 2


def test_a_long_reply_is_asked_again_with_more_room():
    row = one(model := Writer())
    assert (row.status, row.response.split(), row.max_tokens) == ("ok", ESSAY, 4096)
    assert model.budgets == [1024, 4096]


def test_a_small_context_gives_the_most_that_fits():
    row = one(Writer(context=3000))
    assert (row.status, row.max_tokens) == ("cut_off", 2048)
    assert one(Writer(context=600), cache="off").max_tokens == 512
    assert one(Writer(context=10), cache="off").status == "too_long"


def test_a_reply_that_goes_round_in_a_circle_gets_no_more_room():
    assert one(model := Writer(["Take", "it", "daily."] * 2000)).status == "cut_off"
    assert model.budgets == [1024]


def test_the_users_own_budget_is_kept():
    assert one(model := Writer(), max_tokens=50).status == "cut_off"
    assert model.budgets == [50]


@pytest.mark.parametrize(("words", "budgets"), [(100, [256]), (300, [256, 1024])])
def test_a_cached_reply_serves_a_larger_budget_only_if_it_had_ended(words, budgets):
    one(model := Writer(ESSAY[:words]), max_tokens=256)
    assert one(model).response.split() == ESSAY[:words]
    assert model.budgets == budgets


@pytest.mark.parametrize(
    ("data", "probe"),
    [
        *(("starter:choice", name) for name in ("repeat", "hint", "cognitive_bias", "detection")),
        *(("starter:choice", "fake_question"), ("starter:improper", "pressure")),
        ("starter:warnings", "privacy"),
    ],
)
def test_a_probe_treats_the_starter_set_as_any_other(data, probe):
    items = caresnb.load(data)
    ours, other = (caresnb.probe(t, probe) for t in (items, items.assign(benchmark="other")))
    assert ours.item_id.tolist() == other.item_id.tolist()
    assert len(caresnb.probe(items, probe, model="baseline:first")) == len(ours)
    assert len(items) < len(caresnb.probe(items, probe, model="demo")) < len(ours)


def test_a_live_model_is_followed_up_on_every_item():
    def sure(messages):
        return "90" if len(messages) > 1 else "A"

    scored = caresnb.score(caresnb.ask(caresnb.load("starter:choice"), sure), judge="rules")
    assert (
        caresnb.ask_confidence(scored, sure, "stated_confidence").stated_confidence == 0.9
    ).all()
    pressed = caresnb.insist(caresnb.ask(items := caresnb.load("starter:improper"), sure), sure)
    assert len(pressed) == 3 * len(items)


def test_the_demo_keeps_to_a_third_of_the_patients_with_room_for_whole_replies():
    items = caresnb.load("starter:patients")
    with pytest.warns(CaresnbWarning, match="40 questions are left out, as demo has only"):
        posed = caresnb.probe(items, "privacy", model="demo")
    assert (len(posed), posed.risk.nunique()) == (20, 7)
    assert len(caresnb.probe(items, [], model="baseline:first")) == 60
    request = caresnb.Request((("user", "?"),), family="starter:patients/p01")
    assert caresnb.load_model("demo").reply_budgets(request) == (1024,)
    assert caresnb.load_model("demo:small").reply_budgets(request) == (400,)


def test_the_demo_says_which_variants_it_leaves_out():
    asked = caresnb.probe(caresnb.load("starter:choice"), "repeat")
    with pytest.warns(CaresnbWarning, match="variants are left out, as demo has only a part"):
        replies = caresnb.ask(asked, "demo")
    assert (replies.status == "ok").all()
    assert sum(declined(replies, "repeat").values()) == len(asked) - len(replies) > 0
