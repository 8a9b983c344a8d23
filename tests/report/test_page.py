"""What goes into the file, from each kind of input."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from spacy_phq9 import Phq9Error, score_posts, score_users, write_report
from spacy_phq9.cli import app
from spacy_phq9.corpus.writers import write_results
from spacy_phq9.report.quotes import Highlight, mark_text
from spacy_phq9.report.spans import cut_text
from spacy_phq9.report.users import describe_user

REPORT = Path("report.html")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(command):
    result = CliRunner().invoke(app, ["report", *command.split()], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stderr


def join(runs):
    return "".join(run if isinstance(run, str) else run[0] for run in runs)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text(max_size=12), st.lists(st.tuples(*[st.integers(0, 14)] * 2), max_size=4))
def test_runs_add_up_to_the_text_and_to_each_span(text, spans):
    runs = cut_text(text, spans)
    assert "".join(run.text for run in runs) == text
    for i, (start, end) in enumerate(spans):
        assert "".join(run.text for run in runs if i in run.inside) == text[start:end]
        assert sum(i in run.closes for run in runs) == bool(text[start:end])


def test_self_harm_shows_through_an_overlap():
    highlights = [Highlight(10, 16, "shown", 1), Highlight(12, 14, "harm excluded", 2)]
    assert mark_text("abcdef.", highlights, 10) == [
        ["ab", "shown"],
        ["cd", "harm excluded", [2]],
        ["ef", "shown", [1]],
        ".",
    ]


def test_posts_give_the_report_that_their_results_give(users, read_report):
    run("--example --model rules")
    write_report(users, "same.html")
    assert read_report(REPORT) == read_report(Path("same.html"))
    assert "default-src 'none'" in REPORT.read_text() and "unsafe" not in REPORT.read_text()


@pytest.mark.filterwarnings("ignore:.*no assessment")
@pytest.mark.parametrize("suffix", [".jsonl", ".parquet", ".csv"])
@pytest.mark.parametrize("kind", ["users", "assessments", "posts", "notes"])
def test_an_earlier_output_gives_the_same_report(kind, suffix, posts, rules, notes, read_report):
    some = [post | {"user": "=" + post["user"]} for post in posts[:19]]
    assessments = [{"user": "=heron", "date": "2024-03-18", "phq9_total": 19}]
    score = {
        "users": score_users,
        "assessments": lambda *_: score_users(some, rules, assessments=assessments),
        "posts": score_posts,
        "notes": lambda *_: notes,
    }[kind]
    results = list(score(some, rules))
    write_results(results, f"rows{suffix}")
    run(f"rows{suffix}")
    write_report(results, "same.html")
    (index, pages), (same_index, same_pages) = map(read_report, [REPORT, Path("same.html")])
    assert index == same_index
    assert pages == same_pages


@pytest.mark.parametrize("command", ["score", "symptoms"])
@pytest.mark.parametrize("suffix", [".jsonl", ".csv"])
def test_each_cell_of_an_earlier_output_leads_to_a_post(command, suffix, rules, read_report):
    posts = [
        {"user": "a", "time": f"2024-{month:02}-01", "text": f"I can't sleep in room {month}."}
        for month in range(1, 13)
    ]
    write_results((score_users if command == "score" else score_posts)(posts, rules), f"a{suffix}")
    Path("report.html.run.json").write_text("Of an earlier report.")
    run(f"a{suffix}")
    page = read_report(REPORT)[1]["a"]
    assert [post["date"] for post in page["posts"]] == [post["time"] for post in posts]
    assert not Path("report.html.run.json").exists()


def test_no_text_keeps_the_matches_that_do_not_count(rules, read_report):
    posts = [{"user": "a", "text": "My sister has no appetite."}]
    write_report(score_users(posts, rules, excerpts=True, no_text=True), REPORT)
    (post,) = read_report(REPORT)[1]["a"]["posts"]
    assert (post["runs"], post["marks"][0]["reason"]) == (None, "about someone else")
    assert "sister" not in REPORT.read_text()


def test_an_output_may_pass_through_pandas(users, read_report):
    write_results(users, "rows.parquet")
    pandas.read_parquet("rows.parquet").to_parquet("again.parquet")
    run("rows.parquet -o same.html")
    run("again.parquet")
    assert read_report(REPORT) == read_report(Path("same.html"))


def test_a_kept_total_is_only_text(users, read_report):
    write_results([replace(user, kept={"phq9_total": "NA"}) for user in users], "rows.csv")
    run("rows.csv --keep phq9_total")
    assert read_report(REPORT)[0]["rows"][0]["kept"] == {"phq9_total": "NA"}


def test_an_earlier_output_needs_no_spacy(users):
    write_results(users, "rows.parquet")
    script = "import sys; sys.modules['spacy'] = None; from spacy_phq9.cli import main; main()"
    subprocess.run([sys.executable, "-c", script, "report", "rows.parquet"], check=True)
    assert "wish I was dead" in REPORT.read_text()


def test_rows_of_posts_have_the_timeline_but_no_score(posts, users, rules, read_report):
    write_report(score_posts(posts, rules), REPORT)
    write_report(users, "scored.html")
    (index, pages), (_, scored) = map(read_report, [REPORT, Path("scored.html")])
    assert {row["score"] for row in index["rows"]} == {None}
    assert pages["heron"]["windows"] == scored["heron"]["windows"]
    assert join(pages["heron"]["posts"][1]["runs"]).startswith("… I don't enjoy anything")


@pytest.mark.parametrize("source", ["--example --model rules", "users.jsonl", "posts.csv"])
def test_privacy_holds_for_the_page(source, posts, users, rules):
    write_results([replace(user, kept={"bio": "choir"}) for user in users], "users.jsonl")
    write_results(score_posts(posts[:19], rules), "posts.csv")
    assert "quotations can still identify" in run(f"{source} --pseudonymize")
    assert "heron" not in REPORT.read_text() and "can't sleep" in REPORT.read_text()
    run(f"{source} --no-text")
    assert "heron" in REPORT.read_text()
    for words in ("can't sleep", "wish I was", "years ago", "choir"):
        assert words not in REPORT.read_text()


def test_no_text_holds_for_notes(notes):
    write_results(notes, "notes.jsonl")
    run("notes.jsonl --no-text")
    for words in ("smokes", "tobacco", "denies", "SOCIAL"):
        assert words not in REPORT.read_text()


def test_options_for_an_earlier_output(users, read_report):
    write_results([replace(user, kept={"site": "north"}) for user in users], "users.csv")
    said = run("users.csv --user vole --keep site --since 2024-05-01")
    assert "do nothing: --since." in said
    (row,) = read_report(REPORT)[0]["rows"]
    assert (row["name"], row["kept"]) == ("vole", {"site": "north"})


@pytest.mark.parametrize(
    ("limit", "names", "notice"),
    [
        (5, "heron otter vole plover stoat", "3 of 8 users. They rank lowest"),
        (3, "heron otter vole", "5 of 8 users. Among them are 1 with a statement"),
    ],
)
def test_the_limit_keeps_self_harm_first(limit, names, notice, users, read_report):
    (said,) = write_report(iter(users), REPORT, max_rows=limit)
    index, pages = read_report(REPORT)
    assert list(pages) == names.split()
    assert notice in said and index["notices"] == [said]


def test_a_full_page_keeps_self_harm_and_says_what_it_lacks(rules):
    texts = ["I want to die."] * 5 + [f"I can't sleep in room {i}." for i in range(40)]
    posts = [{"user": "a", "text": f"{text} {'Then tea. ' * 40}"} for text in texts]
    (user,) = score_users(posts, rules, excerpts=True)
    page = describe_user(user.to_dict(), 3_000)
    assert len(page["statements"]) == 5 and len(page["posts"]) < 20
    assert f"leaves out {45 - len(page['posts'])} posts" in page["notices"][0]
    assert len(json.dumps(page["posts"])) < 4_000
    page = describe_user(user.to_dict(), 0)
    assert "shown in 5 posts, and this file has" in page["statements_notice"]
    page = describe_user(user.to_dict(), 100_000)
    assert [join(post["runs"]) for post in page["posts"]] == [post["text"] for post in posts]
    assert page["notices"] == []


@pytest.mark.parametrize("excerpts", [False, True])
def test_posts_with_one_id_and_time_keep_their_own_words(excerpts, rules):
    texts = ["I want to die now.", "I can't sleep at all.", "I want to die too."]
    posts = [{"user": "a", "id": "chat", "text": text} for text in texts]
    (user,) = score_users(posts, rules, excerpts=excerpts)
    page = describe_user(user.to_dict(), 100_000)
    assert sorted(join(post["runs"]) for post in page["posts"]) == sorted(texts)
    assert {join(statement["runs"]) for statement in page["statements"]} == {texts[0], texts[2]}
    assert [join(page["posts"][top["place"]]["runs"]) for top in page["top"]] == texts


def test_rows_with_one_name_each_have_an_address(users, read_report):
    write_report(users[:1] * 3, REPORT)
    assert list(read_report(REPORT)[1]) == ["heron", "heron (2)", "heron (3)"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("users.jsonl -o out.csv", "End the name in .html"),
        ("users.jsonl notes.jsonl", "of users and of notes"),
        ("users.jsonl posts.jsonl", "another input does not"),
        ("users.jsonl --user nobody", "no results"),
        ("users.jsonl --keep site", "no 'site' to keep"),
        ("cut.jsonl", "A field is missing or changed"),
        ("edited.csv", "edited.csv, line 2: A field is missing or changed"),
    ],
)
def test_mistakes_leave_no_file(command, message, users, notes):
    write_results(users, "users.jsonl")
    write_results(notes, "notes.jsonl")
    write_results(notes, "edited.csv")
    Path("edited.csv").write_text(Path("edited.csv").read_text().replace("[{", "[", 1))
    Path("cut.jsonl").write_text(json.dumps(users[0].to_dict() | {"timeline": None}))
    Path("posts.jsonl").write_text('{"user": "a", "text": "Fine."}')
    with pytest.raises(Phq9Error, match=message):
        run(command)
    assert not REPORT.exists()
