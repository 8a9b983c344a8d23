import json

import numpy
import pytest
import srsly
from typer.testing import CliRunner

import spacy_phq9
from spacy_phq9 import SYMPTOMS, Phq9Error
from spacy_phq9.cli import app
from spacy_phq9.corpus.labels import LabelledText
from spacy_phq9.training.calibration import MISS_COSTS, fit_weights
from spacy_phq9.training.examples import make_examples
from spacy_phq9.training.finetuning import fine_tune
from spacy_phq9.training.gate import Lesson, ask_heads, fit_thresholds

DAYS = ["Monday", "Tuesday", "Friday", "Sunday"]
# A community's own phrase for fatigue, in whole posts that label no other symptom.
ROWS = [
    {
        "text": f"We met on {day}. " * (12 if day == "Sunday" else 1) + sentence,
        "labels": {"fatigue": label},
    }
    for day in DAYS
    for sentence, label in [("My zorbles have turned green.", 1), ("The soup was lovely.", 0)]
]


def labelled(text, **labels):
    return LabelledText(text, dict.fromkeys(SYMPTOMS) | labels)


def test_training_on_whole_posts_with_missing_labels(nlp, tmp_path):
    srsly.write_jsonl(tmp_path / "labels.jsonl", ROWS)
    output = tmp_path / "mine"
    command = ["train", str(tmp_path / "labels.jsonl"), "-o", str(output), "--epochs", "25"]
    assert CliRunner().invoke(app, command, catch_exceptions=False).exit_code == 0
    mine = spacy_phq9.load(output)
    text = "It rained on Saturday. My zorbles have turned green."
    assert nlp(text)._.symptoms["fatigue"] < 0.5
    doc = mine(text)
    assert [(s.label_, s.text) for s in doc.spans["symptoms"]] == [
        ("fatigue", "My zorbles have turned green.")
    ]
    assert mine("I can't sleep at night.")._.symptoms["sleep"] >= 0.5
    assert "phq9_gate" not in mine.pipe_names
    assert "zorbles" not in json.loads((output / "vocab" / "strings.json").read_bytes())
    with pytest.raises(Phq9Error, match="exists"):
        CliRunner().invoke(app, command, catch_exceptions=False)


def test_a_missing_label_teaches_nothing(nlp):
    examples = make_examples(nlp, [labelled("text", sleep=True, mood=False)])
    _, gradient = nlp.get_pipe("phq9_heads").get_loss(examples, numpy.zeros((1, 9), "f"))
    assert gradient.tolist() == [[0, 0.5, -0.5, 0, 0, 0, 0, 0, 0]]


def test_what_cannot_be_trained_is_refused(nlp, rules):
    with pytest.raises(Phq9Error, match="no phq9_heads"):
        fine_tune(rules, [labelled("text", sleep=True)])
    with pytest.raises(Phq9Error, match="No text has a label"):
        fine_tune(nlp, [labelled("text")])


def test_calibration_recovers_known_weights():
    rng = numpy.random.default_rng(0)
    features = numpy.ones((20_000, 9, 4))
    features[..., 0] = rng.normal(0, 3, (20_000, 9))
    features[..., 1:3] = rng.random((20_000, 9, 2)) < 0.2
    truth = numpy.array([[0.5, 2, -1, bias] for bias in numpy.linspace(-2, 0, 9)])
    labels = ((features * truth).sum(axis=2) > rng.logistic(size=(20_000, 9))).astype("f")
    labels[::7] = numpy.nan
    truth[:, 3] += numpy.log(list(MISS_COSTS.values()))
    assert fit_weights(features, labels) == pytest.approx(truth, abs=0.1)


def test_the_gate_learns_from_every_sentence_under_its_own_subject(nlp):
    text = "The soup was lovely. She cannot sleep."
    lesson = ask_heads(nlp, [(text, None), ("", None), (text, "patient")])
    assert lesson.matched.tolist() == [False, True, False, True]
    assert (lesson.logits[:, SYMPTOMS.index("sleep")] >= 0).tolist() == [False, False, False, True]


def make_lesson(count):
    """Sentences that all show self-harm, and the gate's ever higher guesses for them."""
    logits = numpy.full((count, 9), -20.0)
    guesses = logits.copy()
    logits[:, -1], guesses[:, -1] = 3, numpy.linspace(-10, 0, count)
    return guesses, Lesson([("word",)] * count, logits, numpy.zeros(count, bool))


def test_the_gate_s_thresholds_bound_its_loss():
    guesses, lesson = make_lesson(1000)
    thresholds = fit_thresholds(guesses, lesson)
    assert (guesses < thresholds["writer"]).all(axis=1).sum() == 8
    assert (guesses < thresholds["patient"]).all(axis=1).sum() == 0


def test_a_gate_that_cannot_be_checked_skips_nothing():
    with pytest.warns(UserWarning, match="skip nothing"):
        thresholds = fit_thresholds(*make_lesson(10))
    assert thresholds["writer"] == [-numpy.inf] * 9
