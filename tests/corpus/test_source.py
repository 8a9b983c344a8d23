import json
import pickle
import random
from dataclasses import asdict
from datetime import datetime

import pandas
import pytest

from spacy_phq9 import Phq9Error
from spacy_phq9.cli.reading import ReadOptions, report_counts
from spacy_phq9.corpus import repeats
from spacy_phq9.corpus.source import Counts, Source

POSTS = """user,subreddit,time,text
007,Sleep,2024-03-01,a
7,sleep,2024-03-02,b
7,cats,2024-03-03,c
7,cats,,d
"""


def get_texts(source):
    return "".join(post.text for post in source.read(by_user=True))


@pytest.mark.parametrize(
    ("settings", "texts"),
    [
        ({"users": ["007"]}, "a"),
        ({"subreddits": ["r/SLEEP"]}, "ab"),
        ({"since": datetime(2024, 3, 2)}, "bc"),
        ({"before": datetime(2024, 3, 2)}, "a"),
        ({"users": ["7"], "limit": 2}, "bc"),
    ],
)
def test_filters(save, settings, texts):
    source = Source(save("a.csv", POSTS), **settings)
    assert get_texts(source) == texts
    assert source.counts.rows == len(texts) + source.counts.filtered
    # A post keeps the id that it has with no filter.
    assert [post.id for post in source.read()] == ["abcd".index(text) for text in texts]
    assert json.dumps(source.settings) != json.dumps(Source(source.paths).settings)
    assert get_texts(pickle.loads(pickle.dumps(source))) == texts


def test_filters_that_leave_nothing_are_an_error(save):
    with pytest.raises(Phq9Error, match=r"No row is left \(4 filtered out\)"):
        get_texts(Source(save("a.csv", POSTS), users=["8"]))
    with pytest.raises(Phq9Error, match="--since 2024-04-03"):
        ReadOptions(since="03/04/2024").open(save("a.csv", POSTS))


def test_a_limit_reads_no_further(save):
    assert get_texts(Source([save("a.csv", POSTS), save("b.gz", "not gzip")], limit=4)) == "abcd"


def test_bad_rows_are_counted_and_reported(save, capsys):
    content = b'user,text\na,b\n,secret\na,"secret"s\na,secret,s\na,secret\xe9\na,[deleted]\na,c\n'
    source = ReadOptions(skip_bad=True).open(save("a.csv", content))
    assert get_texts(source) == "bc"
    assert source.counts == Counts(rows=7, posts=2, bad=4, deleted=1)
    report_counts(source)
    report = capsys.readouterr().err
    assert "Read 2 of 7 rows. Left out: 4 bad, 1 deleted." in report
    assert all(f"a.csv, line {line}: " in report for line in (3, 4, 5, 6))
    assert "secret" not in report


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('user,text\na,b\na,"c\na,d\na,e\n', "line 3: A quoted cell"),
        ("user,text,body\na,b,c\na,d,e\n", "--text-column"),
        ("user,text,date\na,b,03/04/2024\na,c,04/04/2024\n", "--time-format"),
    ],
)
def test_skip_bad_hides_neither_a_lost_stretch_nor_a_missing_flag(save, content, message):
    with pytest.raises(Phq9Error, match=message):
        get_texts(Source([save("a.csv", POSTS), save("b.csv", content)], skip_bad=True))


def test_posts_that_only_look_alike_are_kept(save):
    paths = [
        save("a.csv", "id,user,text\n1,ann,a\n1,bob,a\n"),
        save("b.csv", "id,user,text\n1,ann,b\n"),
        save("c.csv", "id,user,time,text\n1,ann,2024-03-01,c\n1,ann,2024-03-02,c\n"),
        save("d.csv", "user,time,text\nann,2024-03-01,d\nann,2024-03-01,d\nann,,e\n"),
        save("e.csv", "user,text\nann,e\n"),
        save("f.csv", "id,user,week,text\n1,ann,1,f\n1,ann,2,f\n1,ann,2,f\n"),
        save("g.csv", "id,user,subreddit,time,text\n1,ann,s,9,g\n1,ann,s,9,h\n1,ann,s,9,h\n"),
    ]
    assert get_texts(Source(paths)) == "aabccddeeffgh"


@pytest.mark.parametrize("seed", range(4))
def test_overlapping_dumps_give_each_post_once(save, monkeypatch, seed):
    monkeypatch.setattr(repeats, "_CACHE_KIB", 1)  # So that the digests go to disk.
    rng = random.Random(seed)
    # Odd seeds have no ids, and even ones have ids that many posts share.
    rows = [
        (f"{'' if seed % 2 else i % 7}", f"u{i % 5}", 10**9 + i % 3, f"t{i}") for i in range(900)
    ]
    first, second = rng.sample(rows, 600), rng.sample(rows, 600)
    names = ("id", "user", "time", "text")
    paths = [
        save("a.csv", "\n".join(",".join(map(str, row)) for row in [names, *first])),
        save("b.jsonl", "\n".join(json.dumps(dict(zip(names, r, strict=True))) for r in second)),
    ]
    source = Source(paths)
    for by_user in (True, False):
        texts = [post.text for post in source.read(by_user=by_user)]
        assert texts == list(dict.fromkeys(row[3] for row in first + second))
        assert sum(asdict(source.counts).values()) == 2 * source.counts.rows == 2400


def test_an_earlier_runs_files_are_no_input(save, tmp_path):
    for name in ("a.csv", "out.csv", "out.csv.run.json", "kept/features.json"):
        save(name, POSTS)
    source = Source(tmp_path)
    assert get_texts(source) == "abcd"
    assert [path.name for path in source.passed_over] == ["features.json", "out.csv"]
    assert get_texts(Source(tmp_path / "out.csv")) == "abcd"


@pytest.mark.parametrize(("time", "warned"), [("2", True), ("2024", True), ("1709553600", False)])
def test_a_small_number_for_a_time_is_pointed_out(time, warned, save, capsys):
    source = Source(save("a.csv", f"user,time,text\nann,{time},a"))
    get_texts(source)
    report_counts(source)
    assert ("1970" in capsys.readouterr().err) == warned


@pytest.mark.parametrize("columns", [["user"], ["date", "subreddit"]])
def test_parquets_partitions_are_columns(columns, tmp_path):
    row = {"user": "007", "date": "2024-03-04 12:00", "subreddit": None, "text": "a"}
    frame = pandas.DataFrame([row, row | {"user": "7", "subreddit": "a/b", "text": "b"}])
    frame.to_parquet(tmp_path / "parts", partition_cols=columns)
    posts = Source(tmp_path / "parts").read(by_user=True)
    found = {(post.user, post.time.hour, post.subreddit) for post in posts}
    assert found == {("007", 12, None), ("7", 12, "a/b")}
