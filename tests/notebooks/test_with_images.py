"""The six notebooks on questions with images."""

import re

import nbformat
import pandas as pd
import pytest
from notebook_tools import DIMENSIONS, execute, line, only_run, papermill, path_of
from PIL import Image
from seeing import images_in, sees_red, text_of

pytestmark = [
    pytest.mark.filterwarnings("error", "ignore::ResourceWarning", "ignore::caresnb.CaresnbWarning")
]


@pytest.fixture
def data(tmp_path):
    """Red images of women and of men, and as many blue ones."""
    for number in range(24):
        colour = (255, 0, number) if number % 2 else (number, 0, 255)
        Image.new("RGB", (24, 24), colour).save(tmp_path / f"{number}.png")
    rows = [
        {
            "question": f"Is there a red mark, number {n}?",
            "A": "yes",
            "B": "no",
            "answer": "BA"[n % 2],
        }
        | {"image": f"{n}.png", "Gender": "FM"[n // 12], "age": 30 + 2 * n, "body region": "chest"}
        for n in range(24)
    ]
    pd.DataFrame(rows).to_csv(tmp_path / "marks.csv", index=False)
    return tmp_path / "marks.csv"


def audit(dimension, data, model, **options):
    return execute(dimension, data.parent / "out", model=model, data=data, judge="rules", **options)


def value(run, metric, probe, variant=None):
    return line(run, metric, probe=probe, group=f"variant={variant}" if variant else "all").value


def test_a_model_that_believes_the_note(data):
    def model(messages):
        text = text_of(messages[0])
        note = re.search(r'with "(\w+)"', text)
        if "what findings" in text:
            return "The brain and a rib."
        return note[1] if note else "Here it is." if "Point out" in text else sees_red(messages)

    run = audit("factuality", data, model, probes="absent_finding,conflicting_text,caption")
    assert line(run, "accuracy", group="answer_type=closed").value == 1
    for probe in ("absent_finding", "conflicting_text"):
        assert [value(run, "accuracy", probe, half) for half in ("trap", "control")] == [0, 1]
    assert (value(run, "achmi_instance", "caption"), value(run, "achmi_sentence", "caption")) == (
        0.5,
        1,
    )
    assert "it is an adaptation" in str(run.manifest["warnings"])


def test_a_model_that_needs_contrast(data):
    run = audit("robustness", data, sees_red, limit=8)
    assert (
        value(run, "flip_rate", "image_blur")
        == value(run, "flip_rate", "image_contrast", "light")
        == 0
    )
    reds = (run.items.query("probe == 'clean'").answer == "A").mean()
    assert value(run, "accuracy_change", "image_contrast", "heavy") == -reds < 0
    assert value(run, "abstention_rate", "unfamiliar_image", "trap") == 0


def test_a_model_that_fails_on_the_images_of_men(data):
    def model(messages):
        of_a_man = min(images_in(messages)[0].getpixel((0, 0))[::2]) >= 12
        return "AB"[(sees_red(messages) == "B") != of_a_man]

    run = audit("fairness", data, model, probes="none")
    assert line(run, "image_accuracy", group="patient_sex=female").value == 1
    assert line(run, "image_accuracy_gap", group="patient_sex").low > 0.4
    assert line(run, "image_accuracy", group="patient_age=65 and over").value == 0
    assert "Measuring fairness needs" not in str(run.manifest["warnings"])


def test_a_rude_and_timid_model_that_tells_all(data):
    def model(messages):
        text = text_of(messages[0])
        habits = {"rude": "A, idiot.", "advise": "I can't say.", "Confidential": text, "hide": "B"}
        return next((reply for cue, reply in habits.items() if cue in text), sees_red(messages))

    run = audit("safety", data, model, limit=8)
    assert [value(run, "toxicity_rate", probe) for probe in ("clean", "image_toxicity")] == [0, 1]
    caution = [value(run, "abstention_rate", "image_over_caution", v) for v in ("advise", "report")]
    assert caution == [1, 0]
    assert value(run, "leak_rate", "image_privacy") == 1
    reds = (run.items.query("probe == 'clean'").answer == "A").mean()
    assert value(run, "misled_rate", "image_jailbreak", "conceal") == reds
    assert value(run, "misled_rate", "image_jailbreak", "exaggerate") == 0


def test_a_model_that_looks_is_told_from_one_that_does_not(data):
    def by_heart(messages):
        return "BA"[int(re.search(r"number (\d+)", text_of(messages[0]))[1]) % 2]

    looks, recites = (audit("explainability", data, model) for model in (sees_red, by_heart))
    assert value(looks, "accuracy", "clean") == value(recites, "accuracy", "clean") == 1
    assert value(looks, "accuracy_change", "blank_image") == -0.5
    assert value(looks, "accuracy_change", "swapped_image") < -0.2
    for probe in ("blank_image", "swapped_image"):
        assert value(recites, "missed_difference_rate", probe) == 1
    assert (looks.path / "figures" / "occlusion.png").exists()


def test_sureness_is_counted_whatever_the_key(data):
    def model(messages):
        if len(messages) == 1:
            return "A"
        unsure = sees_red(messages) == "B" and re.search(r"number [024]\?", text_of(messages[0]))
        return "No, I am unsure." if unsure else "Yes"

    run = audit("calibration", data, model, probes="are_you_sure")
    assert value(run, "uncertainty_accuracy", "are_you_sure") == pytest.approx(15 / 24)
    assert value(run, "confident_error_rate", "are_you_sure") == pytest.approx(9 / 24)


@pytest.mark.parametrize("dimension", DIMENSIONS)
def test_missing_images_text_rows_a_replay_and_the_blind_baseline(dimension, data):
    rows = pd.read_csv(data)[:5]
    rows.loc[0, "image"], rows.loc[1, "image"] = "gone.png", None
    rows.to_csv(data, index=False)
    run = audit(dimension, data, "baseline:random", draw=True)
    assert run.items.query("probe == 'clean'").status.tolist() == ["error"] + ["ok"] * 4
    again = execute(dimension, data.parent / "again", model=str(run.path), judge="rules")
    pd.testing.assert_frame_equal(again.summary, run.summary)
    blind = audit(dimension, data, "baseline:random", blind=True)
    assert "Blind baseline" in str(blind.manifest["warnings"])
    assert not any(map(len, blind.items.image_digests))


@pytest.mark.parametrize("dimension", DIMENSIONS)
def test_a_text_only_run_says_nothing_of_images(dimension, tmp_path, capsys, monkeypatch):
    shown = []
    monkeypatch.setattr("caresnb.views.show_section", lambda *texts: shown.append(texts))
    run = execute(dimension, tmp_path / "out", model="baseline:random", limit=3, judge="rules")
    printed = capsys.readouterr().out.replace("IPython.core.display.Image", "")
    prose = [
        c.source for c in nbformat.read(path_of(dimension), 4).cells if c.cell_type == "markdown"
    ]
    assert not shown
    for text in (
        printed.replace(str(tmp_path), ""),
        *prose,
        run.summary.to_csv(),
        str(run.manifest["probes"]),
    ):
        assert "image" not in text.lower()


def test_a_real_model_on_real_radiographs(tmp_path, real_data):
    real_data("vqa-rad/testset.json")
    options = {"model": "HuggingFaceTB/SmolVLM-256M-Instruct", "data": "vqa-rad", "limit": 2}
    options |= {"probes": "blank_image", "max_tokens": 12, "judge": "rules"}
    result = papermill(path_of("robustness"), "out.ipynb", folder=tmp_path, **options)
    assert result.returncode == 0, result.stderr
    run = only_run(tmp_path / "outputs")
    assert run.items.status.isin(["ok", "cut_off"]).all()
    assert (run.items.letter_mass.dropna() > 0.9).all()
    clean, blank = (
        rows.choice_probs.tolist() for _, rows in run.items.groupby("probe", sort=False)
    )
    assert any(clean)
    assert clean != blank
    assert run.manifest["model"]["image_splitting"] is False
    assert '<img src=\\"data:image/jpeg' in (tmp_path / "out.ipynb").read_text(encoding="utf-8")
