import random
from collections import Counter, defaultdict

import pytest
import srsly
from typer.testing import CliRunner

from spacy_phq9 import Phq9Error
from spacy_phq9.cli import app
from spacy_phq9.cohorts.matching import Profile, match_controls
from spacy_phq9.corpus.writers import replace_when_done


def make_user(name, count, subreddit="cooking", extra=None, where="chat"):
    """The texts name their writer, so that a test can see through the pseudonyms."""
    posts = [(f"{name} wrote post {i}.", subreddit) for i in range(count)]
    posts += [(f"{name} adds this. {extra}", where)] if extra else []
    return [
        {"id": f"{name}-{i}", "author": name, "subreddit": s, "created_utc": 10**9 + i, "body": t}
        for i, (t, s) in enumerate(posts)
    ]


@pytest.fixture
def dump():
    rows = [row for i in range(40) for row in make_user(f"plain{i}", 4)]
    for i in range(10):
        rows += make_user(f"case{i}", 4, extra="I was diagnosed with depression in May.")
        rows += make_user(f"asker{i}", 4, extra="What is your best trick?", where="AskReddit")
    rows += make_user("case0", 0, extra="The sertraline is helping.")[:1]
    rows[-1]["id"] = "other"
    rows += make_user("sibling", 4, extra="My sister was diagnosed with depression.")
    rows += make_user("member", 4, extra="A grey day.", where="Depression")
    rows += make_user("brief", 0, extra="I have been diagnosed with depression.")
    return rows + make_user("AutoModerator", 4, extra="Read the rules.", where="depression")


def run(tmp_path, rows, *flags):
    srsly.write_jsonl(tmp_path / "dump.jsonl", rows)
    arguments = ["cohort", str(tmp_path / "dump.jsonl"), "-o", str(tmp_path / "out.jsonl"), *flags]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return list(srsly.read_jsonl(tmp_path / "out.jsonl")), result.stderr


def get_members(rows):
    return {row["text"].split()[0]: (row["label"], row["split"]) for row in rows}


def test_by_diagnosis(tmp_path, dump):
    rows, notes = run(tmp_path, dump)
    members = get_members(rows)
    cases = {name for name, (label, _) in members.items() if label == "depression"}
    assert cases == {f"case{i}" for i in range(10)}
    assert members.keys().isdisjoint(["sibling", "member", "brief"])
    assert Counter(members.values()) == {
        (label, split): size * count
        for label, size in [("depression", 1), ("control", 3)]
        for split, count in [("train", 6), ("dev", 2), ("test", 2)]
    }
    assert not any("diagnosed" in row["text"] or "sertraline" in row["text"] for row in rows)
    assert "Left out 1 cases" in notes and "--no-text" not in notes
    record = srsly.read_json(tmp_path / "out.jsonl.run.json")
    assert record["counts"]["cases"] == {"train": 6, "dev": 2, "test": 2}
    assert (record["settings"]["by"], record["input"]["paths"]) == ("diagnosis", None)


def test_no_user_is_named_or_in_two_splits(tmp_path, dump):
    rows, _ = run(tmp_path, dump)
    seen = defaultdict(set)
    for row in rows:
        name = row["text"].split()[0]
        assert name not in row["user"] and name not in row["id"]
        seen[row["user"]].add((name, row["label"], row["split"]))
    assert [len(values) for values in seen.values()] == [1] * 40


def test_keep_topic_removes_only_the_labelling_posts(tmp_path, dump):
    texts = " ".join(row["text"] for row in run(tmp_path, dump, "--keep-topic")[0])
    assert "sertraline" in texts and "diagnosed" not in texts


def test_by_community(tmp_path, dump):
    rows, _ = run(tmp_path, dump, "--by", "community", "--control-community", "r/askreddit")
    labels = Counter((name[:5], label) for name, (label, _) in get_members(rows).items())
    assert labels == {("membe", "depression"): 1, ("asker", "control"): 3}
    assert not any("adds this" in row["text"] for row in rows)


def test_the_seed_decides_and_the_order_of_rows_does_not(tmp_path, dump):
    members = get_members(run(tmp_path, dump)[0])
    random.Random(0).shuffle(dump)
    assert get_members(run(tmp_path, dump)[0]) == members
    assert get_members(run(tmp_path, dump, "--seed", "1")[0]) != members


def test_pseudonyms_repeat_only_under_a_key_file(tmp_path, dump):
    (tmp_path / "key").write_text("0123456789abcdef" * 4)
    keyed = ["--key-file", str(tmp_path / "key")]
    users = [run(tmp_path, dump, *flags)[0][0]["user"] for flags in (keyed, keyed, [], [])]
    assert users[0] == users[1] and len(set(users)) == 3


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--min-posts", "9"], "lower --min-posts"),
        (["--community", "knitting"], "Nobody posted in knitting"),
        (["--control-community", "knitting"], "No control fits"),
        (["--shares", "0.5", "0.2", "0.2"], "add up to 1"),
        (["--by", "diagnosis", "--community", "chat"], "use --subreddit"),
        (["--keep", "author"], "would carry ids"),
        (["--keep", "label"], "has its own 'label'"),
    ],
)
def test_a_cohort_that_cannot_be_built_says_why(tmp_path, dump, flags, message):
    with pytest.raises(Phq9Error, match=message):
        run(tmp_path, dump, *flags)
    assert not (tmp_path / "out.jsonl").exists()


def test_what_a_killed_run_wrote_is_removed(tmp_path, dump):
    killed = replace_when_done(tmp_path / "out.jsonl")
    assert killed.__enter__().exists()
    run(tmp_path, dump)
    assert {p.name for p in tmp_path.iterdir()} == {"dump.jsonl", "out.jsonl", "out.jsonl.run.json"}


def test_controls_post_as_much_and_in_the_same_places():
    cases = [Profile("cook", {"cooking": 10}), Profile("gamer", {"games": 9, "cooking": 1})]
    candidates = [
        Profile("few", {"cooking": 4}),
        Profile("many", {"games": 21}),
        Profile("player", {"games": 12}),
        Profile("baker", {"cooking": 8}),
        Profile("driver", {"cars": 10}),
    ]
    assert match_controls(cases, candidates, 2) == {
        "cook": ["baker", "driver"],
        "gamer": ["player"],
    }
