import csv
import json
from dataclasses import replace

import pyarrow.parquet
import pytest

from spacy_phq9 import Phq9Error, score_posts, score_users
from spacy_phq9.corpus.writers import check_output, write_results
from spacy_phq9.users.posts import Post

POSTS = [
    Post("", "=cmd()", id="1", kept={"arm": None}),
    Post("I can't sleep, café\u2028.", "'zoë", id="2", kept={"arm": "-b"}),
]


@pytest.mark.parametrize("score", [score_posts, score_users])
def test_json_lines_and_parquet_are_exact(rules, tmp_path, score):
    results = list(score(POSTS, rules))
    rows = [result.to_dict() for result in results]
    write_results(results, tmp_path / "a.jsonl")
    write_results(results, tmp_path / "a.parquet")
    lines = (tmp_path / "a.jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line) for line in lines] == rows
    assert pyarrow.parquet.read_table(tmp_path / "a.parquet").to_pylist() == rows


def test_a_csv_is_flat_and_holds_no_formula(rules, tmp_path):
    write_results(score_users(POSTS, rules), tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        first, second = csv.DictReader(file)
    assert (first["user"], first["score"], first["arm"]) == ("'=cmd()", "", "")
    assert (second["user"], second["sleep"], second["arm"]) == ("''zoë", "1", "'-b")
    assert json.loads(second["evidence"])[0]["id"] == "2"


@pytest.mark.parametrize("formula", ["=cmd()", "\u00a0+cmd()", "\uff1dcmd()", "\t1", " @a"])
def test_a_formula_is_escaped_in_any_cell_of_a_csv_only(rules, tmp_path, formula):
    (row,) = score_posts([{"text": ""}], rules)
    row = replace(row, id=formula, user=formula, kept={formula: formula, "kept": formula})
    for name in ("a.csv", "a.parquet"):
        write_results([row], tmp_path / name)
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        (cells,) = csv.DictReader(file)
    assert {cells[name] for name in ("id", "user", "kept", f"'{formula}")} == {f"'{formula}"}
    assert pyarrow.parquet.read_table(tmp_path / "a.parquet").to_pylist() == [row.to_dict()]


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.parquet"])
def test_an_interrupted_write_leaves_the_old_file(rules, tmp_path, name):
    def interrupted():
        yield from score_posts(POSTS, rules)
        raise KeyboardInterrupt

    (tmp_path / name).write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_results(interrupted(), tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("in.csv", "replace an input"),
        ("link.csv", "replace an input"),
        ("out.xlsx", "Unknown output format"),
        ("missing/out.csv", "no folder"),
        (".", "not a plain file"),
    ],
)
def test_bad_output_paths(tmp_path, name, message):
    (tmp_path / "in.csv").touch()
    (tmp_path / "link.csv").hardlink_to(tmp_path / "in.csv")
    with pytest.raises(Phq9Error, match=message):
        check_output(tmp_path / name, [tmp_path / "in.csv"])
