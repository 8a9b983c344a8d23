import csv
import io
import json
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from typer.testing import CliRunner

from spacy_phq9 import score_posts, score_users
from spacy_phq9.cli import app
from spacy_phq9.cli.terminal import print_results


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.csv").write_text(
        "who,said,label,split\na,I can't sleep.,1,test\nb,Fine.,0,test\nc,I hate myself.,0,train\n"
    )


def run(command):
    result = CliRunner().invoke(app, [*command.split(), "--model", "rules"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_the_example():
    users = {row["user"]: row for row in map(json.loads, run("score --example").splitlines())}
    assert users["heron"]["score"] > 0.5 > users["plover"]["score"] > users["marten"]["score"] == 0
    states = "shown none denied past none none conditional none".split()
    assert [row["self_harm"] for row in users.values()] == states
    assert users["wren"]["status"] == "little_text"


def test_symptoms_to_a_file():
    assert run("symptoms in.csv --text-column said --keep label -o out.csv") == ""
    rows = csv.DictReader(Path("out.csv").read_text().splitlines())
    assert [(row["id"], row["sleep"], row["label"]) for row in rows] == [
        ("0", "1.0", "1"),
        ("1", "0.0", "0"),
        ("2", "0.0", "0"),
    ]


def test_evaluate_goes_by_what_the_file_holds():
    def evaluate(arguments):
        return run(f"evaluate {arguments} -o m.json"), json.loads(Path("m.json").read_text())

    table, users = evaluate("in.csv --text-column said --user-column who --split test")
    assert (users["kind"], users["users"], users["auc"]["value"]) == ("users", 2, 1)
    assert "1.000 (1.000-1.000)" in table
    assert json.loads(Path("m.json.run.json").read_text())["command"] == "evaluate"
    Path("a.csv").write_text("text,sleep\nI can't sleep.,1\nFine.,1\n")
    _, texts = evaluate("a.csv --min-positives 1")
    assert texts["macro_f1"]["value"] == pytest.approx(2 / 3)
    assert not Path("m.json.run.json").exists()
    Path("b.csv").write_text("text\nI can't sleep.\nFine.\n")
    table, shares = evaluate("b.csv")
    assert shares["any_symptom"] == 0.5 and "50.00%" in table


@pytest.mark.parametrize(("flag", "right"), [("", 1), ("--subject writer", 2 / 3)])
def test_evaluate_reads_each_row_for_its_subject_and_gives_a_pipe_json(flag, right):
    Path("a.csv").write_text(
        "text,sleep,subject\nShe can't sleep.,0,writer\n"
        "She can't sleep.,1,patient\nI can't sleep.,1,Re: last night\n"
    )
    (line,) = run(f"evaluate a.csv {flag}").splitlines()
    assert json.loads(line)["wholly_right"]["value"] == pytest.approx(right)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("score", "--example"),
        ("score none.csv", "none.csv: There is no such file"),
        ("score in.csv --text-column said", "in.csv, line 2: There is no user column"),
        ("symptoms in.csv --text-column said -o in.csv", "would replace an input"),
        ("score --example --keep score", "its own 'score'"),
        ("evaluate in.csv -o out.csv", ".json"),
        ("train in.csv --text-column said --split dev -o new", "No row has 'dev'"),
        ("download in.csv", "in.csv: This is a file"),
        ("--help", None),
        ("notes train -h", None),
    ],
)
def test_mistakes_get_one_line_before_spacy_is_imported(command, message):
    script = "import sys; sys.modules['spacy'] = None; from spacy_phq9.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script, *command.split()], capture_output=True, text=True
    )
    if message is None:
        assert (done.returncode, done.stderr) == (0, "")
    else:
        (line,) = done.stderr.splitlines()
        assert (done.returncode, done.stdout) == (1, "") and message in line


def test_the_version():
    assert CliRunner().invoke(app, ["--version"]).stdout == f"en_phq9 {version('en_phq9')}\n"


@pytest.mark.parametrize("text", ["I can't sleep", "I can't sleep. Or eat.", "So tired. " * 40])
def test_a_text_in_place_of_a_file_is_not_quoted_back(text):
    error = CliRunner().invoke(app, ["symptoms", text]).exception
    assert str(error) == "There is no such file. Check the path, or give a text with --text."


def test_a_folder_may_have_spaces_in_its_name():
    Path("my diary").mkdir()
    Path("my diary/1.txt").write_text("I can't sleep.")
    row = CliRunner().invoke(app, ["symptoms", "my diary", "--model", "rules"]).stdout
    assert json.loads(row)["symptoms"]["sleep"] == 1


def test_training_with_no_labels_names_both_kinds():
    Path("a.csv").write_text("user,text\na,Fine.\n")
    error = str(CliRunner().invoke(app, ["train", "a.csv", "-o", "deep/new"]).exception)
    assert "--label-column" in error and "'shown'" in error and not Path("deep").exists()


@pytest.mark.parametrize(("flag", "warns"), [("", True), ("--split train", False)])
def test_training_on_every_split_warns(flag, warns):
    rows = [f"{n},{n % 2},{'test' if n < 4 else 'train'},I hate myself." for n in range(24)]
    Path("a.csv").write_text("\n".join(["user,label,split,text", *rows]))
    command = f"train a.csv --model rules --method pattern_threshold -o new {flag}"
    result = CliRunner().invoke(app, command.split(), catch_exceptions=False)
    assert result.exit_code == 0 and ("test rows too" in result.stderr) == warns


@pytest.mark.parametrize("score", [score_posts, score_users])
def test_a_table_shows_input_as_plain_text(rules, capsys, score):
    print_results(score([{"user": "[/b]:x:\x1b[2J", "text": "I hate myself."}], rules))
    table = capsys.readouterr().out
    assert "[/b]:x: [2J" in table and "self_esteem (1" in table


def test_a_table_shows_assessments_and_no_empty_quotes(rules, capsys):
    posts = [
        {"user": "a", "text": "I hate myself.", "time": "2024-03-01"},
        {"user": "a", "text": "I want to die.", "time": "2024-04-01"},
    ]
    assessments = [{"user": "a", "date": "2024-03-05", "phq9_total": 12}]
    print_results(score_users(posts, rules, assessments=assessments, no_text=True))
    table = capsys.readouterr().out
    assert "2024-03-05" in table and "(12)" in table and "self_esteem" in table
    assert '"' not in table and "shown" in table and "self_harm" in table


def test_a_table_survives_a_legacy_code_page(rules, monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", console)
    print_results(score_posts([{"user": "zoë😴", "text": "I can't sleep."}], rules))
    assert "zoë?" in console.buffer.getvalue().decode("cp1252")


def test_one_text_is_drawn_on_a_terminal_and_is_a_row_in_a_pipe(capsys, monkeypatch):
    text = "[bold]Hm.[/bold] I can't sleep."
    arguments = ["symptoms", "--model", "rules", "--text", text]
    assert json.loads(CliRunner().invoke(app, arguments).stdout)["symptoms"]["sleep"] == 1
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    app(arguments, standalone_mode=False)
    assert "[bold]Hm.[/bold]" in capsys.readouterr().out
    app([*arguments, "--no-text"], standalone_mode=False)
    drawn = capsys.readouterr().out
    assert "sleep" in drawn and "Hm" not in drawn and "can't" not in drawn
