import json
import re
from pathlib import Path

import pytest
import srsly
from pyarrow.parquet import read_table
from typer.testing import CliRunner

from spacy_phq9 import Phq9Error, score_posts, score_users
from spacy_phq9.cli import app
from spacy_phq9.cli.privacy import PrivacyOptions
from spacy_phq9.koti.results import make_note_result
from spacy_phq9.users.columns import Columns
from spacy_phq9.users.posts import Post
from spacy_phq9.users.privacy import Privacy

KEY = b"0123456789abcdef"
POSTS = [
    {"user": "heron", "id": f"heron-{i}", "time": "2024-03-01", "text": text}
    for i, text in enumerate(["Zebras: I CAN'T SLEEP.", "Zebras aside, I'm NOT SUICIDAL."])
]
# The posts' words are in capitals. The last two are those words in the ids of our patterns.
QUOTATION = re.compile("Zebra|SLEEP|NOT|SUICIDAL|cannot_sleep|suicidal")


def dump(rows):
    return json.dumps([row.to_dict(flat=flat) for row in rows for flat in (False, True)])


def score_all(rules, **settings):
    users = score_users(POSTS, rules, excerpts=True, **settings)
    return [*score_posts(POSTS, rules, **settings), *users, *users[0].timeline]


def test_ids_are_hashed_alike_wherever_they_occur(rules):
    with pytest.warns(UserWarning, match="quotations can still identify"):
        first, second, user, window = rows = score_all(rules, key=KEY)
    assert "heron" not in dump(rows) and QUOTATION.search(dump(rows))
    assert first.user == user.user == window.user
    assert user.top_posts[0].id == first.id != second.id == user.self_harm_evidence[0].id


def test_no_text_leaves_no_quotation_and_changes_no_figure(rules):
    plain, bare = score_all(rules), score_all(rules, no_text=True)
    assert not QUOTATION.search(dump(bare))
    assert (bare[2].score, bare[2].self_harm) == (plain[2].score, "denied")
    assert bare[0].evidence[0].start == plain[0].evidence[0].start
    assert bare[0].evidence[0].source == "pattern"
    row = {"source": "diary", "evidence": [{"symptom": "mood", "source": "heads"}]}
    assert Privacy(no_text=True).apply(row) == row


def test_a_dictionary_is_protected_as_its_row_is(rules):
    privacy = Privacy(key=KEY, no_text=True)
    (user,) = score_users(POSTS, rules)
    assert privacy.apply(user.to_dict()) == privacy.apply(user).to_dict()


def test_a_fresh_key_differs_each_time_and_a_key_file_does_not(tmp_path):
    def hash_user(**options):
        return PrivacyOptions(**options).make_privacy(Columns()).apply({"user": "a"})["user"]

    assert hash_user(pseudonymize=True) != hash_user(pseudonymize=True)
    with pytest.raises(Phq9Error, match="no key here"):
        hash_user(key_file=tmp_path / "key")
    (tmp_path / "key").write_bytes(KEY + b"\n")
    # Pseudonyms must stay the same from one release to the next.
    assert hash_user(key_file=tmp_path / "key") == "u1c7d8ffc1c61e492f25d"


@pytest.mark.parametrize(
    ("option", "columns"),
    [
        ("no_text", Columns(keep=("Body",))),
        ("no_text", Columns(keep=("title",))),
        ("no_text", Columns(text="said", keep=("said",))),
        ("pseudonymize", Columns(keep=("User ID",))),
        ("pseudonymize", Columns(id="ref", keep=("ref",))),
    ],
)
def test_keep_may_not_carry_text_or_ids_through(option, columns):
    with pytest.raises(Phq9Error, match="would carry"):
        PrivacyOptions(**{option: True}).make_privacy(columns)


def test_other_kept_columns_get_a_warning(capsys):
    PrivacyOptions(no_text=True).make_privacy(Columns(keep=("site",)))
    assert "Check them: site" in capsys.readouterr().err


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_no_file_of_a_private_run_holds_a_name_or_a_quotation(tmp_path, monkeypatch, suffix):
    monkeypatch.chdir(tmp_path)
    srsly.write_jsonl("posts.jsonl", POSTS)
    Path("phq.csv").write_text("user,date,total\nheron,2024-03-02,9\nheron2,2024-03-02,9\n")
    Path("out").mkdir()
    flags = "posts.jsonl --model rules --pseudonymize --no-text --user heron"
    for command in [
        f"symptoms {flags} -o out/posts.{suffix}",
        f"score {flags} --assessments phq.csv -o out/users.{suffix} --timeline out/days.{suffix}",
    ]:
        said = CliRunner().invoke(app, command.split(), catch_exceptions=False).output
        assert "heron" not in said
    for path in Path("out").iterdir():
        is_parquet = path.suffix == ".parquet"
        content = str(read_table(path).to_pylist()) if is_parquet else path.read_text()
        assert "heron" not in content and not QUOTATION.search(content)
        assert path.suffix == ".json" or "negated" in content


def test_a_notes_row_is_protected_too():
    mention = {"sentence": [0, 19], "keyword": [12, 19], "cue": [8, 11], "section": [0, 6]}
    findings = {"task": "t", "label": "no", "scores": {"no": 1.0}, "prompts": [[[0, 19], "It is"]]}
    findings |= {"keyword_found": True, "trained": False}
    findings["evidence"] = [mention | {"context": "denied", "label": None}]
    note = make_note_result(Post("Zebras: NOT SLEEPY.", id="heron"), findings, prompts=True)
    bare = dump([Privacy(key=KEY, no_text=True).apply(note)])
    assert "heron" not in bare and not QUOTATION.search(bare) and "denied" in bare
