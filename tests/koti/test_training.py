"""Prompt-based fine-tuning, and the project that compares its settings."""

import runpy
import sys
from collections import Counter
from random import Random

import pytest
import spacy
import srsly
import torch

from spacy_phq9 import Phq9Error, classify_notes, load_classifier, train_notes
from spacy_phq9.koti.settings import Recipe
from spacy_phq9.koti.task import load_task
from spacy_phq9.training.koti.examples import Example, draw
from spacy_phq9.training.koti.metrics import Scores, score_labels, summarize

# No rule gives these classes, so only the model can learn them.
TASK = {"name": "grade", "template": "asthma: [MASK]", "keywords": ["asthma"]}
TASK["classes"] = {"mild": "mild", "severe": "severe"}
NOTES = [
    {"text": f"{who} has {grade} asthma{rest}.", "label": grade}
    for who in ("She", "He", "The patient")
    for rest in ("", " a day")
    for grade in ("mild", "severe")
]


def get_scores(nlp, task=None):
    return [result.scores for result in classify_notes(NOTES, task, nlp=nlp)]


def make_examples(labels):
    return [Example(None, label) for label in labels]


@pytest.mark.parametrize(
    ("insertion", "name"),
    [("windows", "tiny_roberta"), ("koti", "tiny_megatron"), ("chunks", "tiny_bert")],
)
def test_the_model_learns_what_no_rule_knows(request, insertion, name):
    nlp = load_classifier(TASK, encoder=request.getfixturevalue(name), insertion=insertion)
    # Random weights do not generalise, so each note that is held out has a twin that trains.
    recipe = Recipe(learn_rate=5e-3, epochs=60, batch_size=22)
    training = train_notes(NOTES * 2, nlp, shots=22, recipe=recipe)
    assert training.examples == {"mild": 11, "severe": 11}
    assert (training.held_out.f1.mean, training.held_out.notes) == (1, 2)
    results = classify_notes(NOTES, nlp=nlp)
    assert [(r.label, r.trained) for r in results] == [(note["label"], True) for note in NOTES]


@pytest.mark.parametrize("layers", [1, "all"])
def test_training_changes_no_other_task_and_starts_afresh(tiny_bert, layers):
    nlp = spacy.blank("en")
    for name in ("one", "two"):
        config = {"task": TASK | {"name": name}, "encoder": str(tiny_bert)}
        nlp.add_pipe("koti", name=name, config=config)
    before, seen = get_scores(nlp, "two"), []
    for seed in (0, 1, 0):
        train_notes(NOTES, nlp, task="one", recipe=Recipe(layers=layers, epochs=1), seed=seed)
        seen.append(get_scores(nlp, "one"))
    assert before == get_scores(nlp, "two") != seen[0] == seen[2] != seen[1]
    tuned = nlp.get_pipe("one").learned.weights
    assert any("embeddings" in name for name in tuned) == (layers == "all")
    assert any(".layer.0." in name for name in tuned) == (layers == "all")


def test_notes_with_no_keyword_teach_their_own_class(tiny_bert):
    nlp = load_classifier(TASK, encoder=tiny_bert)
    assert nlp("Well.")._.koti["grade"]["label"] == "severe"
    train_notes([*NOTES, *[{"text": "Fine.", "label": "Mild"}] * 9], nlp, recipe=Recipe(layers=0))
    assert nlp("Well.")._.koti["grade"]["label"] == "mild"


def test_a_few_examples_do_not_erase_a_class_that_they_lack(tiny_bert):
    nlp = load_classifier("smoking", encoder=tiny_bert)
    train_notes([{"text": "She smokes.", "label": "current"}], nlp, recipe=Recipe(epochs=1))
    model, reading = nlp.get_pipe("koti").note_model, nlp.get_pipe("koti").prepare("Ex-smoker.")
    assert model.conclude(reading, torch.tensor([[0.0, -30, -30, -30]]))["label"] == "past"


def test_sampling():
    examples = make_examples("a" * 90 + "b" * 8 + "cc")

    def count(shots, sampling):
        drawn = draw(examples, shots, sampling, Random(0))
        assert len(set(drawn)) == shots
        return Counter(example.label for example in drawn)

    assert count(6, "balanced") == {"a": 2, "b": 2, "c": 2}
    assert count(12, "balanced") == {"a": 5, "b": 5, "c": 2}
    assert count(12, "random")["a"] > 8


def test_search_stays_in_the_papers_space_and_keeps_the_best(tiny_bert):
    nlp = load_classifier(TASK, encoder=tiny_bert)
    training = train_notes(NOTES, nlp, shots=2, search=3, runs=2, recipe=Recipe(layers=1))
    recipes = [trial.recipe for trial in training.trials]
    assert len(set(recipes)) == 3
    for recipe in recipes:
        assert 1e-7 <= recipe.learn_rate <= 1e-4 and recipe.batch_size in (1, 2, 4)
        assert recipe.epochs in range(1, 11) and recipe.layers == 1
    assert training.recipe == max(training.trials, key=lambda trial: trial.f1).recipe
    # Five notes chose the recipe, so they do not measure it.
    assert training.held_out.runs == 2 and 5 <= training.held_out.notes <= 7
    assert training.to_dict()["held_out"]["f1"]["error"] is not None


def test_metrics():
    truth = make_examples(["yes", "yes", "unmentioned", "unmentioned"])
    predicted = ["yes", "unmentioned", "unmentioned", "unmentioned"]
    assert score_labels(load_task("pvd"), truth, predicted) == pytest.approx((1, 0.5, 2 / 3))
    truth = make_examples(["no", "past"])
    assert score_labels(load_task("smoking"), truth, ["no", "no"]).f1 == pytest.approx(1 / 3)
    assert str(summarize([Scores(0, 0, 0.6), Scores(0, 0, 0.8)], 9).f1) == "0.70 ± 0.10"


@pytest.mark.parametrize(
    ("notes", "settings", "message"),
    [
        ([], {}, "no notes"),
        ([{"text": "Asthma.", "label": "bad"}], {}, "Note 1 has the label 'bad'.*mild, severe"),
        ([{"text": "Asthma.", "label": "Jo Bloggs has had asthma"}], {}, "has no label that"),
        ([{"text": "Asthma."}], {}, "has no label that"),
        ([{"text": "Well.", "label": "mild"}], {}, "No note holds a keyword"),
        (NOTES, {"shots": 13}, "Cannot draw 13 examples from 12"),
        (NOTES, {"sampling": "even"}, "Unknown sampling 'even'"),
        (NOTES, {"runs": 2}, "fewer shots"),
        (NOTES, {"runs": 0}, "one run or more"),
        (NOTES[:2], {"search": 1}, "four notes"),
        (NOTES, {"recipe": Recipe(learn_rate=1e30)}, "diverged"),
    ],
)
def test_mistakes_are_named(tiny_bert, notes, settings, message):
    with pytest.raises(Phq9Error, match=message):
        train_notes(notes, load_classifier(TASK, encoder=tiny_bert), **settings)


@pytest.fixture
def run(root, monkeypatch):
    def run(script, *args):
        monkeypatch.setattr(sys, "argv", [script, *map(str, args)])
        runpy.run_path(str(root / "projects/koti/scripts" / script), run_name="__main__")

    return run


def test_the_project_reports_the_notes_that_it_was_last_given(run, tiny_bert, n2c2_2008, tmp_path):
    other, runs = tmp_path / "other.csv", tmp_path / "runs.jsonl"
    other.write_text("text,label\nHe has PVD.,unmentioned\nAll is well.,yes")
    grid = ["--tasks", "pvd", "--encoders", tiny_bert, "--insertions", "windows", "--shots", 0]
    for notes, f1 in [(n2c2_2008, "1.00"), (other, "0.00"), (n2c2_2008, "1.00")]:
        run("compare.py", notes, runs, *grid)
        run("report.py", runs, tmp_path)
        table = (tmp_path / "table.md").read_text()
        assert f"rules alone | 0 |  | 1 | {f1} | {f1} | {f1} |" in table


def test_the_project_compares_resumes_and_reports(root, run, tiny_bert, tmp_path):
    notes, runs = tmp_path / "smoking.jsonl", tmp_path / "runs.jsonl"
    written = list(srsly.read_jsonl(root / "projects/koti/written/smoking.jsonl"))
    srsly.write_jsonl(notes, written[::9])
    grid = ["--tasks", "smoking", "--encoders", tiny_bert, "--insertions", "windows koti"]
    grid += ["--shots", "0 1c", "--samplings", "balanced", "--epochs", 1]
    run("compare.py", tmp_path, runs, *grid)
    # A score that no run gives shows that a stored one is not measured again.
    srsly.write_jsonl(runs, [row | {"f1": 7} for row in list(srsly.read_jsonl(runs))])
    run("compare.py", tmp_path, runs, *grid, "--runs", 2)
    assert {row["cell"]["run"] for row in srsly.read_jsonl(runs) if row["f1"] != 7} == {1}
    run("report.py", runs, tmp_path)
    lines = (tmp_path / "table.md").read_text().splitlines()
    [line] = [line for line in lines if "| koti" in line and "| 4 | balanced | 2 |" in line]
    assert line.count("±") == 3
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")
