"""The commands of projects/ablations, in this process, on the patterns' own examples."""

import json
import runpy
import shlex
import sys
from pathlib import Path

import numpy
import pytest
import srsly
from weasel.util import load_project_config

from spacy_phq9 import SYMPTOMS, Phq9Error
from spacy_phq9.pipeline.ruler import read_patterns
from spacy_phq9.text.words import normalize

PROJECT = Path(__file__).parent.parent / "projects" / "ablations"
SMALL = {
    "support": "my posts.jsonl",
    "general": "general.jsonl",
    "positive": "glad.jsonl",
    "tests": "labelled.jsonl@test",
    "cap": 40,
    "runs": 2,
    "epochs": 6,
    "batch_size": 16,
    "l2": "100 0.001",
}
TRAINED = ("sleep", "fatigue")
EXCLUDED = "If I ever lost my appetite, I would see a doctor."


def run_script(patch, name, *arguments):
    patch.setattr(sys, "argv", [name, *arguments])
    try:
        runpy.run_path(str(PROJECT / name), run_name="__main__")
    except SystemExit as stop:
        assert not stop.code


def get_examples(symptom):
    return [pattern["example"] for pattern in read_patterns() if pattern["label"] == symptom]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ablations")
    posts = [text for symptom in TRAINED for text in get_examples(symptom)[:50]]
    tests = [(text, [s]) for s in TRAINED for text in get_examples(s)[45:60]]
    tests += [(f"The shop shuts at {hour}.", []) for hour in range(20)]
    texts = {
        "my posts": [*posts, EXCLUDED],
        "general": [f"I bought a bed in aisle {n}." for n in range(10)],
        "glad": [f"What a fine show, number {n}!" for n in range(20)],
    }
    for name, own in texts.items():
        srsly.write_jsonl(folder / f"{name}.jsonl", ({"text": text} for text in own))
    rows = ({"text": text, "shown": shown, "split": "test"} for text, shown in tests)
    srsly.write_jsonl(folder / "labelled.jsonl", rows)
    config = load_project_config(PROJECT, overrides={f"vars.{k}": v for k, v in SMALL.items()})
    commands = {command["name"]: command for command in config["commands"]}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.syspath_prepend(PROJECT / "scripts")
        for name in config["directories"]:
            Path(name).mkdir()
        for step in config["workflows"]["all"]:
            for dep in commands[step].get("deps", []):
                assert Path(dep).exists() or (PROJECT / dep).exists()
            [line] = commands[step]["script"]
            run_script(patch, *shlex.split(line)[1:])
            assert all(Path(output).exists() for output in commands[step]["outputs"])
        yield folder
    for script in (PROJECT / "scripts").glob("*.py"):
        sys.modules.pop(script.stem, None)


def read_recipe(name):
    return list(srsly.read_jsonl(f"corpus/weak/{name}.jsonl"))


def read_table(name):
    header, _, *rows = (
        [cell.strip(" `*") for cell in line.split("|")[1:-1]]
        for line in Path(f"metrics/{name}.md").read_text("utf-8").splitlines()
    )
    return {row[0]: dict(zip(header, row, strict=True)) for row in rows}


def test_each_recipe_lacks_only_its_own_part(project):
    whole = read_recipe("whole-recipe")
    others = [row for row in whole if row["heuristic"] != "pronoun"]
    assert read_recipe("negatives-pronoun") == others != whole
    assert not any(row["heuristic"] == "pattern" for row in read_recipe("source-support"))
    for name, expected in (("filter-conditional", True), ("filter-past", False)):
        assert any(r["text"] == EXCLUDED and r["patterns"] for r in read_recipe(name)) == expected


def test_training_tuning_and_test_texts_are_apart(project):
    splits = {}
    for path in [*Path("corpus/weak").iterdir(), "corpus/tests.jsonl"]:
        for row in srsly.read_jsonl(path):
            splits.setdefault(normalize(row["text"]), set()).add(row["split"])
    assert set(map(tuple, splits.values())) == {("train",), ("tune",), ("labelled (test)",)}


def test_the_halves_share_no_pattern_and_no_text(project):
    from fit import halve

    halves = halve(read_recipe("whole-recipe"), "sleep")
    patterns = [{p for row in half for p in row["patterns"]} for half in halves]
    texts = [{row["text"] for row in half} for half in halves]
    assert all(patterns) and set.isdisjoint(*patterns) and set.isdisjoint(*texts)


def test_the_tables(project):
    symptoms = read_table("symptoms")
    assert list(symptoms) == list(read_table("halves")) == [*SYMPTOMS, "macro"]
    assert symptoms["sleep"]["L2"] == "0.001"
    assert float(symptoms["sleep"]["labelled (test): F1"].split()[0]) > 0.5  # Always yes: 0.46.
    assert symptoms["mood"]["labelled (test): F1"] == ""
    change = read_table("ablations")["source `support"]["labelled (test): F1"]
    macro = float(symptoms["macro"]["labelled (test): F1"].split()[0])
    assert float(change.split()[0].replace("−", "-")) == pytest.approx(-100 * macro, abs=0.6)


def test_f1_leaves_out_what_is_not_labelled(project):
    from recipes import get_f1

    logits, labels = numpy.array([1, 1, -1, 1]), numpy.array([1, 0, 1, numpy.nan])
    assert get_f1(logits, labels) == 0.5
    assert get_f1(logits, labels, numpy.array([[2], [1], [0], [1]])).tolist() == [0.8]


def test_a_test_set_with_too_few_positives_is_refused(project, monkeypatch):
    Path("few.jsonl").write_text(json.dumps({"text": "No sleep.", "shown": ["sleep"]}))
    with pytest.raises(Phq9Error, match="10 positives"):
        run_script(monkeypatch, "scripts/gather_tests.py", "few.jsonl")
