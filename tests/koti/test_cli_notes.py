import csv
import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from spacy_phq9 import Phq9Error, classify_notes, load_classifier
from spacy_phq9.cli import app
from spacy_phq9.cli.note_tables import print_metrics, print_notes, print_training
from spacy_phq9.training.koti import evaluate_notes, train_notes

NOTES = [
    {"id": "a", "ward": "3", "text": "HABITS: Denies tobacco. Her father smokes.", "label": "no"},
    {"id": "b", "ward": "4", "text": "The wound is clean.", "label": "unknown"},
    {"id": "c", "ward": "4", "text": "He smokes [bold]daily\x1b[2J.", "label": "current"},
    {"id": "d", "ward": "5", "text": "She quit smoking.", "label": "past"},
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, tiny_bert):
    monkeypatch.chdir(tmp_path)
    Path("in.jsonl").write_text("\n".join(map(json.dumps, NOTES)))
    Path("lm").symlink_to(tiny_bert)


def run(command):
    result = CliRunner().invoke(app, ["notes", *command.split()], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_classify_gives_what_the_library_gives():
    rows = run("classify in.jsonl --task smoking --model lm")
    nlp = load_classifier("smoking", encoder="lm")
    assert rows == [result.to_dict() for result in classify_notes(NOTES, nlp=nlp)]
    assert [e["context"] for e in rows[0]["evidence"]] == ["denied", "relative"]
    assert (rows[1]["label"], rows[1]["keyword_found"]) == ("unknown", False)


def test_an_insertion_shows_in_the_prompt():
    command = "classify in.jsonl --task smoking --encoder lm --show-prompts --insertion"
    (koti,), (standard,) = (run(f"{command} {name}")[0]["prompts"] for name in ("koti", "sti-s"))
    assert koti.index("[MASK]") < koti.index("father")
    assert standard.index("father") < standard.index("[MASK]")


def test_a_private_table_from_a_users_task():
    Path("t.toml").write_text('template = "[MASK]"\nkeywords = ["wound"]\nclasses = ["yes", "no"]')
    run("classify in.jsonl --task t.toml --model lm --keep ward --no-text --pseudonymize -o o.csv")
    rows = list(csv.DictReader(Path("o.csv").read_text().splitlines()))
    assert [row["ward"] for row in rows] == ["3", "4", "4", "5"]
    assert float(rows[0]["score_no"]) == 1 and rows[0]["id"] != "a"
    assert "affirmed" in rows[1]["evidence"] and "wound" not in Path("o.csv").read_text()


def test_a_task_with_no_rule_says_what_a_silent_note_gets():
    task = 'template = "[MASK]"\nkeywords = ["wound"]\nclasses = ["mild", "severe"]'
    Path("t.toml").write_text(task)
    result = CliRunner().invoke(app, "notes classify in.jsonl --task t.toml --model lm")
    assert "silent note is 'severe'" in result.stderr


def test_a_kept_label_stands_beside_the_prediction():
    rows = run("classify in.jsonl --task pvd --model lm --keep label")
    assert [row["given_label"] for row in rows] == [note["label"] for note in NOTES]
    assert {row["label"] for row in rows} == {"unmentioned"}


def test_a_kept_column_may_have_the_name_of_a_symptom():
    Path("in.csv").write_text("text,mood\nAll is well.,calm\n")
    (row,) = run("classify in.csv --task pvd --model lm --keep mood")
    assert row["mood"] == "calm"


def test_evaluate_scores_predictions_against_labels():
    notes = [("He has PVD.", "yes"), ("Cold feet.", "Yes"), ("All is well.", "unmentioned")]
    Path("in.csv").write_text("text,truth\n" + "\n".join(map(",".join, notes)))
    (report,) = run("evaluate in.csv --task pvd --model lm --label-column truth")
    assert (report["notes"], report["precision"], report["recall"]) == (3, 1, 0.5)
    assert report["classes"]["yes"]["predicted"] == {"yes": 1, "unmentioned": 1}
    assert report["classes"]["unmentioned"]["precision"] == 0.5


def test_train_then_classify():
    command = "train --example --task smoking --model lm --epochs 1 --layers 1 -o deep/out"
    (report,) = run(f"{command} --shots 8 --runs 2")
    assert report["examples"] == {"current": 2, "past": 2, "no": 2, "unknown": 2}
    assert (report["held_out"]["runs"], report["held_out"]["notes"]) == (2, 4)
    assert report["recipe"]["layers"] == 1
    assert all(row["trained"] for row in run("classify in.jsonl --model deep/out"))
    with pytest.raises(Phq9Error, match="no task 'pvd'"):
        run("classify in.jsonl --model deep/out --task pvd")
    # Its own folder is replaced, until that holds anything else.
    assert len(run(f"{command} --shots 4 --search 1")[0]["trials"]) == 1
    assert json.loads(Path("deep/out/training.json").read_text())["examples"]["no"] == 1
    Path("deep/out/koti/mine.txt").write_text("keep")
    with pytest.raises(Phq9Error, match="holds more than a trained task"):
        run(command)
    assert [path.name for path in Path("deep").iterdir()] == ["out"]


def test_a_trained_task_owes_nothing_to_its_file():
    task = 'template = "[MASK]"\nkeywords = ["wound"]\n[classes]\n">=1" = "yes"\n"<1" = "no"'
    Path("t.toml").write_text(task)
    Path("in.csv").write_text("text,label\nA wound.,>=1\nNo wound.,<1")
    run("train in.csv --task t.toml --model lm --epochs 1 -o out")
    rows = run("classify in.csv --model out --task t.toml")
    assert list(rows[0]["scores"]) == [">=1", "<1"]
    Path("t.toml").write_text(task.replace("wound", "ulcer"))
    with pytest.raises(Phq9Error, match="another version of the task 't'"):
        run("classify in.csv --model out --task t.toml")
    Path("t.toml").write_text("broken")
    assert run("classify in.csv --model out") == rows
    Path("out/koti/state.msgpack").write_bytes(Path("out/koti/state.msgpack").read_bytes()[:99])
    with pytest.raises(Phq9Error, match="damaged"):
        run("classify in.csv --model out")


def test_a_split_chooses_the_notes():
    rows = "He has PVD.,yes,train\nWell.,unmentioned,train\nPVD.,yes,test"
    Path("in.csv").write_text(f"text,label,split\n{rows}")
    command = "train in.csv --task pvd --model lm --epochs 1 -o out"
    assert "test rows too" in CliRunner().invoke(app, f"notes {command}").stderr
    assert run(f"{command} --split train")[0]["examples"] == {"yes": 1, "unmentioned": 1}
    assert run("evaluate in.csv --model out --split test")[0]["notes"] == 1


def test_a_trained_task_reads_its_own_judgments(n2c2_2008):
    run(f"train {n2c2_2008} --task pvd --model lm --epochs 1 -o out")
    assert run(f"evaluate {n2c2_2008} --model out")[0]["notes"] == 2


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("classify in.jsonl", "Name a --task"),
        ("classify in.jsonl --model gone", "gone: This is no trained task"),
        ("classify in.jsonl --task pvd --model rules", "rules finds symptoms"),
        ("classify --task smoking", "There is no input"),
        ("classify in.jsonl --task smokng", "smokng.*Not found"),
        ("classify in.jsonl --task pvd --insertion kotti", "Unknown insertion 'kotti'"),
        ("classify in.jsonl --task pvd --model lm --encoder lm", "no trained task"),
        ("classify in.jsonl --task pvd -o in.jsonl", "would replace an input"),
        ("classify in.jsonl --task pvd --keep evidence", "its own 'evidence'"),
        ("evaluate in.jsonl --task pvd --label-column truth", "No note has a label"),
        ("evaluate in.jsonl --task pvd --model lm", "Note 1 has the label 'no'"),
        ("classify in.jsonl --task pvd --show-prompts --no-text", "--no-text forbids"),
        ("train in.jsonl --task pvd -o lm", "holds more than a trained task"),
        ("train in.jsonl --task pvd -o in.jsonl", "holds more than a trained task"),
        ("train in.jsonl --task pvd -o .", "current folder"),
        ("train in.jsonl --task pvd --layers some -o out", "Cannot tune 'some'"),
        ("train in.jsonl --task pvd --sampling fair -o out", "Unknown sampling 'fair'"),
        (
            "train --example --task smoking --model lm --shots 4 --epochs 1 --learn-rate 1e9 -o o",
            "diverged",
        ),
        ("classify in.jsonl --task pvd --encoder /gone/lm", "not a folder. Name its place"),
        ("train in.jsonl --task pvd --model lm -o out", "Note 1 has the label 'no'"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(command, message):
    with pytest.raises(Phq9Error, match=message):
        run(command)
    assert {path.name for path in Path().iterdir()} == {"in.jsonl", "lm"}


def test_the_terminals_tables(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "160")
    nlp = load_classifier("smoking", encoder="lm")
    print_notes(classify_notes(NOTES, nlp=nlp, prompts=True))
    print_metrics(evaluate_notes(NOTES, nlp))
    print_training(train_notes(NOTES, nlp, shots=3))
    shown = capsys.readouterr().out
    assert 'relative in HABITS: "Her father smokes."' in shown
    assert all(words in shown for words in ("no keyword", "[bold]daily", "[MASK]", "held-out"))
    assert "as current" in shown and "macro mean" in shown
    assert "\x1b[2J" not in shown
