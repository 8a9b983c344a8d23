"""The published corpora's layouts, in made-up files."""

import gzip
import json
import random
from datetime import UTC, datetime

import pytest
import zstandard

from spacy_phq9 import Phq9Error
from spacy_phq9.corpus.labels import find_label_kind, read_user_labels
from spacy_phq9.corpus.source import Counts, Source
from spacy_phq9.users.columns import Columns
from spacy_phq9.users.posts import Post

EPOCH = 1709553600
NOON = datetime.fromtimestamp(EPOCH, UTC)


def make_lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def make_subject(name, *texts, title="", day=4):
    writings = "".join(
        f"<WRITING>\n<TITLE> {title} </TITLE>\n<DATE> 2024-03-{day:02} 12:00:00 </DATE>\n"
        f"<INFO> reddit post </INFO>\n<TEXT> {text} </TEXT>\n</WRITING>\n"
        for text in texts
    )
    return f"<INDIVIDUAL>\n<ID>{name}</ID>\n{writings}</INDIVIDUAL>\n"


def read(source, *fields, by_user=True):
    return [tuple(getattr(post, f) for f in fields) for post in source.read(by_user=by_user)]


def test_text_files_with_a_folder_a_user(save, tmp_path):
    for name in ("007/10.txt", "007/2.txt", "7/1.txt", "README.txt", ".DS_Store", "7/a.png"):
        save(f"diaries/{name}", f"\ufeffIn {name}\r\n")
    save("diaries/out.csv.run.json", "{}")
    source = Source(tmp_path / "diaries")
    assert read(source, "user", "id", "text") == [
        ("007", "007/2", "In 007/2.txt\n"),
        ("007", "007/10", "In 007/10.txt\n"),
        ("7", "7/1", "In 7/1.txt\n"),
    ]
    assert [path.name for path in source.passed_over] == ["a.png", "README.txt"]
    assert read(Source(tmp_path / "diaries/7/1.txt"), "user", "id") == [("7", "1")]
    assert read(Source(save("b.txt", "Mind, body, time")), "text") == [("Mind, body, time",)]
    with pytest.raises(Phq9Error, match="twice"):
        Source([tmp_path / "diaries", tmp_path / "diaries/7"])
    with pytest.raises(Phq9Error, match=r"a.txt, line 2: .*--encoding"):
        read(Source(save("a.txt", b"a\ncaf\xe9")))


@pytest.mark.parametrize("wrap", [lambda user: [user], lambda user: user], ids=["RSDD", "TRT"])
def test_rsdd_and_trt(save, wrap):
    users = [
        {"id": 1, "label": "depression", "posts": [[EPOCH, "a"], [EPOCH, "a"]]},
        {"id": 2, "label": "control", "posts": []},
        {"id": 3, "label": None, "posts": [[EPOCH, "c"]]},
    ]
    source = Source(save("training.gz", gzip.compress(make_lines(*map(wrap, users)))))
    assert read(source, "user", "id", "time", "text", "label") == [
        ("1", 0, NOON, "a", "depression"),
        ("1", 1, NOON, "a", "depression"),
        ("2", 2, None, "", "control"),
        ("3", 3, NOON, "c", None),
    ]
    assert read_user_labels(source) == {"1": True, "2": False}


def test_smhd_leaves_other_conditions_unlabelled(save):
    posts = [{"text": "a", "created_utc": EPOCH}, {"text": "b"}]
    labels = [["anxiety", "depression"], ["control"], ["adhd", "ocd"]]
    users = ({"id": i, "label": label, "posts": posts} for i, label in enumerate(labels))
    source = Source(save("SMHD_dev.jl.gz", gzip.compress(make_lines(*users))))
    assert read(source, "user", "time")[:2] == [("0", NOON), ("0", None)]
    assert read_user_labels(source) == {"0": True, "1": False}


def test_erisk_chunks_with_their_labels(save, tmp_path):
    save("e/chunk10/s1_10.xml", make_subject("s1", "late", day=9))
    save("e/chunk2/s1_2.xml", make_subject("s1", "early", title="Title"))
    save("e/chunk2/s2_2.xml", make_subject("s2", "", title="Alone"))
    save("e/chunk10/s2_10.xml", make_subject("s2"))
    save("e/whole/s1.xml", make_subject("s1", "late", day=9))
    save("e/writings-per-subject.txt", "s1 20\ns2 10\n")
    source = Source(tmp_path / "e")
    assert read(source, "user", "text") == [
        ("s1", "Title\n\nearly"),
        ("s2", "Alone"),
        ("s1", "late"),
    ]
    assert (source.counts.repeated, find_label_kind(source)) == (1, None)
    labels = save("truth.txt", "s1\t1\r\n\r\ns2  0 \r\n")
    assert read_user_labels(Source(tmp_path / "e", labels=labels)) == {"s1": True, "s2": False}
    labels = labels.rename(tmp_path / "e/risk_golden_truth.txt")
    source = Source(tmp_path / "e")
    assert (find_label_kind(source), source.files[-1]) == ("users", labels)
    assert read_user_labels(source) == {"s1": True, "s2": False}
    with pytest.raises(Phq9Error, match=r"bad.txt, line 2: This is not a user and a label"):
        read_user_labels(Source(tmp_path / "e", labels=save("bad.txt", "s1 1\ns2 maybe")))


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("Q&A <3 <sarcasm> a]]>b", "Q&A <3 <sarcasm> a]]>b"),
        ("<title>a</title> <!-- b <date>", "<title>a</title> <!-- b <date>"),
        ("&amp;lt; &#233;&nbsp;a\x0bb &unknown;", "&lt; é\xa0a b &unknown;"),
        ("<![CDATA[a & b\n<c> &amp;]]> &", "a & b\n<c> &amp; &"),
    ],
)
def test_erisk_that_is_not_well_formed(save, written, text):
    assert read(Source(save("s.xml", make_subject("s", written))), "text") == [(text,)]


def test_any_raw_text_in_erisk_comes_back(save):
    rng = random.Random(0)
    pieces = [*"<>&\"'/! \né", "]]>", "<b>", "</i>", "<text me", "<?", "<!--", "-->"]
    texts = ["".join(rng.choices(pieces, k=12)).strip() for _ in range(300)]
    assert read(Source(save("s.xml", make_subject("s", *texts))), "text") == [(t,) for t in texts]


def test_xml_is_read_in_the_encoding_that_it_declares(save):
    content = '\n<?xml version="1.0" encoding="ISO-8859-1"?>\n' + make_subject("s", "café")
    assert read(Source(save("s.xml", content.encode("latin-1"))), "text") == [("café",)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (make_subject("s", "a", "b")[:-30], "ends too soon"),
        (make_subject("s", "a", "b").replace("</TEXT>", "", 1), "line 8: .*mismatched tag"),
        ('<!DOCTYPE a [<!ENTITY b "c">]>\n' + make_subject("s", "&b;"), "entities"),
        (make_subject("<a>" * 200, "a"), "100 levels"),
    ],
    ids=["cut", "unclosed", "entity", "deep"],
)
def test_an_erisk_file_past_mending_is_one_bad_row(save, content, message):
    paths = [save("a.xml", content), save("b.xml", make_subject("t", "b"))]
    with pytest.raises(Phq9Error, match=f"a.xml.*{message}"):
        read(Source(paths))
    source = Source(paths, skip_bad=True)
    assert (read(source, "user"), source.counts.bad) == ([("t",)], 1)


def test_pushshift(save, tmp_path):
    def pack(*rows):
        shared = {"author": "ann", "subreddit": "Sleep", "created_utc": EPOCH}
        parameters = zstandard.ZstdCompressionParameters(window_log=31, hash_log=10, chain_log=10)
        packer = zstandard.ZstdCompressor(compression_params=parameters).compressobj()
        return packer.compress(make_lines(*(shared | row for row in rows))) + packer.flush()

    comments = [
        {"id": "a", "body": "Comment", "created_utc": str(EPOCH)},
        {"id": "b", "body": "[removed]"},
        {"id": "c", "body": "Orphan", "author": "[deleted]"},
    ]
    save("RC_2024-03.zst", pack(*comments))
    save("RC_2024-04.zst", pack({"id": "a", "body": "Comment, edited"}))
    submissions = [
        {"id": "a", "title": "Title", "selftext": "Body"},
        {"id": "d", "title": "Left", "selftext": "[deleted]"},
        {"id": "f", "title": "Link"},
        {"id": "e", "title": "[deleted by user]", "selftext": "[removed]"},
    ]
    save("RS_2024-03.zst", pack(*submissions))
    source = Source(tmp_path)
    assert list(source.read(by_user=True)) == [
        Post(text, "ann", NOON, post_id, subreddit="Sleep")
        for post_id, text in [
            ("a", "Comment"),
            ("a", "Title\n\nBody"),
            ("d", "Left"),
            ("f", "Link"),
        ]
    ]
    assert source.counts == Counts(rows=8, posts=4, deleted=3, repeated=1)
    assert read(source, "user", "text", by_user=False)[1] == (None, "Orphan")


def test_a_reddit_export_gives_one_user_and_never_an_address(save, tmp_path):
    start, when = "id,permalink,date,ip,subreddit,gildings", "2024-03-04 12:00:00 UTC"
    save("me/posts.csv", f"{start},title,url,body\np,/p,{when},192.0.2.1,a,0,Title,/u,Body\n")
    save("me/comments.csv", f"{start},link,parent,body,media\nc,/c,{when},192.0.2.1,a,0,,,Yes,\n")
    save("me/messages.csv", "id,body\nm,Someone else's\n")
    source = Source(tmp_path)
    assert read(source, "user", "time", "text") == [
        ("me", NOON, "Yes"),
        ("me", NOON, "Title\n\nBody"),
    ]
    assert "192.0.2.1" not in repr(list(source.read_rows()))
    for columns in (Columns(keep=("IP",)), Columns(user="ip")):
        with pytest.raises(Phq9Error, match="'ip' is never read"):
            read(Source(tmp_path, columns))


def test_a_table_of_reddit_posts_keeps_its_titles(save):
    path = save("posts.csv", "user,subreddit,title,text\nme,a,Title,Body\n")
    assert [post.text for post in Source(path).read()] == ["Title\n\nBody"]


def test_an_x_archive(save, tmp_path):
    def make_tweet(number, text):
        return {"id_str": number, "full_text": text, "created_at": "Mon Mar 04 12:00:00 +0000 2024"}

    tweets = [
        {"tweet": make_tweet("1", "Tea &amp; toast &lt;3")},
        {"tweet": make_tweet("2", "RT @a: b")},
    ]
    save("me/data/tweets.js", f"window.YTD.tweets.part0 = {json.dumps(tweets, indent=2)}")
    save(
        "me/data/tweets-part1.js",
        f"window.YTD.tweets.part1 = {json.dumps([make_tweet('3', 'c')])};",
    )
    save("me/data/direct-messages.js", "window.YTD.direct_messages.part0 = [{}]")
    save("me/assets/notes.txt", "Not a post")
    source = Source(tmp_path / "me")
    assert sorted(read(source, "id", "user", "time", "text")) == [
        ("1", "me", NOON, "Tea & toast <3"),
        ("3", "me", NOON, "c"),
    ]
    assert source.counts == Counts(rows=3, posts=2, retweets=1)
    assert [path.name for path in source.passed_over] == ["assets", "direct-messages.js"]


def test_archives_in_folders_of_one_name_are_different_users(save, tmp_path):
    for owner in ("ann", "bob"):
        save(f"{owner}/x/data/tweets.js", 'a = [{"tweet": {"full_text": "a"}}]')
        save(f"{owner}/reddit/posts.csv", "permalink,ip,subreddit,body\n/p,,a,b\n")
    users = [post.user for post in Source(tmp_path).read()]
    assert users == ["ann/reddit", "ann/x", "bob/reddit", "bob/x"]


def test_renamed_exports_in_one_folder_are_different_users(save, tmp_path):
    export = "permalink,ip,subreddit,body\n/p,,a,b\n"
    paths = [save(name, export) for name in ("p1_posts.csv", "p1_comments.csv", "p2_posts.csv")]
    paths.append(save("ann-tweets.js", 'a = [{"tweet": {"full_text": "a"}}]'))
    assert [post.user for post in Source(paths).read()] == ["p1", "p1", "p2", "ann"]


def test_a_threads_posts_keep_their_writers(save):
    posts = [{"author": "ann", "text": "a"}, {"author": "bob", "text": "b"}]
    path = save("a.jsonl", json.dumps({"id": "thread", "posts": posts}))
    assert [post.user for post in Source(path).read()] == ["ann", "bob"]


def test_n2c2_smoking(save):
    statuses = ["CURRENT SMOKER", "smoker", "Past Smoker", "NON-SMOKER", "UNKNOWN"]
    records = "".join(
        f'<RECORD ID="{i}">\n<SMOKING STATUS="{status}"/>\n<TEXT>H&P <one> ppd</TEXT></RECORD>'
        for i, status in enumerate(statuses)
    )
    content = f'<ROOT><!-- <RECORD> -->{records}<RECORD ID="9"><TEXT>b</TEXT></RECORD></ROOT>'
    notes = list(Source(save("a.xml", content)).read())
    assert [note.label for note in notes] == ["current", "current", "past", "no", "unknown", None]
    assert (notes[1].id, notes[1].text) == ("1", "H&P <one> ppd")
    with pytest.raises(Phq9Error, match="line 3: The smoking status"):
        read(Source(save("a.xml", content.replace("smoker", "vaper"))))
    with pytest.raises(Phq9Error, match="ends too soon"):
        read(Source(save("a.xml", content[:-20]), skip_bad=True))


def test_n2c2_obesity_takes_textual_y_against_u(save, tmp_path):
    def judge(name, judgments):
        docs = "".join(f'<doc id="{i}" judgment="{j}"/>' for i, j in enumerate(judgments))
        return f'<disease name="{name}">{docs}</disease>'

    docs = "".join(f'<doc id="{i}"><text>Note {i}</text></doc>' for i in range(5))
    notes = save("records.xml", f"<root><docs>{docs}</docs></root>")
    judgments = save(
        "judgments.xml",
        f'<diseaseset><diseases source="intuitive">{judge("OA", "NYYYY")}</diseases>'
        f'<diseases source="textual">{judge("OA", "YUNQ")}{judge("Depression", "U")}</diseases>'
        "</diseaseset>",
    )
    source = Source(tmp_path, disease="osteoarthritis")
    assert read(source, "id", "label") == [("0", "yes"), ("1", "unmentioned")]
    assert source.counts.unjudged == 3
    assert read(Source(notes, labels=judgments), "id", "label") == [("0", "unmentioned")]
    assert read(Source(tmp_path), "label") == [(None,)] * 5
    with pytest.raises(Phq9Error, match="'pvd', only of Depression, OA"):
        read(Source(tmp_path, disease="pvd"))
    with pytest.raises(Phq9Error, match="only labels"):
        Source(judgments)
