import json
import random
import tempfile
from pathlib import Path

import pytest

from spacy_phq9 import score_users
from spacy_phq9.corpus.source import Source
from spacy_phq9.users import grouping
from spacy_phq9.users.posts import Post
from spacy_phq9.users.workers import make_chunks


@pytest.mark.parametrize("batch_bytes", [1, 200, 10**9])
def test_groups_keep_the_order_of_the_input(folder, monkeypatch, batch_bytes):
    monkeypatch.setattr(grouping, "_BATCH_BYTES", batch_bytes)
    rng = random.Random(0)
    items = [(rng.choice(["7", "007", "é", "É", "NULL", "a\0b", "a", ""]), i) for i in range(300)]
    expected = {}
    for key, item in items:
        expected.setdefault(key, []).append(item)
    (scratch := folder / "it's [1]").mkdir()
    assert list(grouping.group_items(items, scratch)) == list(expected.values())
    assert any(scratch.iterdir()) == (batch_bytes < 10**9)


def test_out_of_core_rows_equal_those_in_memory(phq9, rules, monkeypatch):
    users = score_users(Source(["a.jsonl", "b.jsonl"]).read(by_user=True), rules)
    monkeypatch.setattr(grouping, "_BATCH_BYTES", 10_000)
    phq9("score -o users.jsonl --timeline weeks.jsonl")
    windows = [window for user in users for window in user.timeline]
    for name, rows in (("users.jsonl", users), ("weeks.jsonl", windows)):
        lines = Path(name).read_text().splitlines()
        assert list(map(json.loads, lines)) == [row.to_dict() for row in rows] != []


def test_score_users_spills_a_long_input_and_cleans_up(rules, folder, monkeypatch):
    posts = list(Source(["a.jsonl", "b.jsonl"]).read(by_user=True))
    users = score_users(posts, rules)
    monkeypatch.setattr(grouping, "_BATCH_BYTES", 2_000)
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    spilt = []

    def stream():
        yield from posts
        spilt.extend(folder.glob("phq9-*/items.pickle"))

    assert score_users(stream(), rules) == users
    assert spilt and not any(folder.glob("phq9-*"))


def test_chunks_start_small_and_grow_to_a_bound():
    sizes = [len(chunk) for chunk in make_chunks([Post("a" * 100_000)] * 2_000)]
    assert (sizes[0], max(sizes), sum(sizes)) == (10, 40, 2_000)
