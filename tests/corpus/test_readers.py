import gzip
from datetime import UTC, datetime

import pytest

from spacy_phq9 import SYMPTOMS, Phq9Error
from spacy_phq9.corpus.labels import find_label_kind, read_labelled_texts, read_user_labels
from spacy_phq9.corpus.posts import read_posts
from spacy_phq9.users.posts import Columns, Post
from spacy_phq9.users.times import parse_time

NOON = datetime(2024, 3, 4, 12, tzinfo=UTC)
CSV = 'user,time,text\n007,2024-03-04 12:00,"a, ""b"";\nc"\n7,,NA\n'
JSONL = (
    '{"user": "007", "time": 1709553600, "text": "a, \\"b\\";\\nc"}\n{"user": 7, "text": "NA"}\n'
)


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a.CSV.GZ", gzip.compress(CSV.encode())),
        ("a.csv", '\ufeff\r\n User ID ;DATE;Body\r\n007;1709553600;"a, ""b"";\nc"\r\n;;\r\n7;;NA'),
        (
            "a.tsv",
            'author\ttime\ttext\t\n007 \t2024-03-04T13:00+01:00\t"a, ""b"";\nc"\t\n7\t\tNA\n',
        ),
        ("a.csv", 'user, time, text\n007, 1709553600, "a, ""b"";\nc"\n7, , NA\n'),
        ("a.jsonl", JSONL),
        ("a.jsonl.gz", gzip.compress(("\ufeff" + JSONL.replace("}\n", "}\r\n\r\n")).encode())),
    ],
)
def test_files_as_people_save_them(save, name, content):
    assert list(read_posts(save(name, content), by_user=True)) == [
        Post('a, "b";\nc', "007", NOON, 0),
        Post("NA", "7", None, 1),
    ]


def test_a_text_keeps_its_leading_spaces(save):
    assert [post.text for post in read_posts(save("a.csv", "user,text\na,  b\n"))] == ["  b"]


def test_several_files_named_columns_and_huge_cells(save):
    paths = [
        save("a.csv", f"Said,Arm\n{'x' * 900_000},b\n"),
        save("b.jsonl", '{"said": "\\ud83d"}'),
    ]
    first, second = read_posts(paths, Columns(text="said", keep=("arm",)))
    assert (len(first.text), first.kept) == (900_000, {"arm": "b"})
    assert second == Post("\ufffd", id=1, kept={"arm": None})
    with pytest.raises(Phq9Error, match="no column 'site'"):
        list(read_posts(paths, Columns(text="said", keep=("site",))))
    with pytest.raises(Phq9Error, match="twice"):
        list(read_posts(paths * 2))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "secret,words\na,b\n", "line 2: There is no text column.*--text-column"),
        ("a.csv", "user,text,body\na,b,c\n", "'text' and 'body'.*--text-column"),
        ("a.csv", "user,text,text\na,b,c\n", "line 1: Two columns"),
        ("a.csv", 'user,text\na,"b\nc"\na,secret, more\n', "line 4: The row has 3 cells"),
        ("a.csv", "user,text\nsecret\n", "line 2: The row has 1 cell"),
        ("a.csv", 'user,text\na,b\na,"secret\na,c\n', "line 3: A quoted cell"),
        ("a.csv", "user,text\na,b\nuser,text\n", "line 3: The header is repeated"),
        ("a.csv", "user,text\n,secret\n", "line 2: The user is empty"),
        ("a.csv", "user,text,date\na,b,03/04/2024\n", "line 2: .*--time-format"),
        ("a.csv", b"user,text\na,b\na,secret\xe9\n", "line 3: This is not UTF-8"),
        ("a.jsonl", JSONL + '{"text": "secret', "line 3: This is not valid JSON"),
        ("a.jsonl", '"secret"', "line 1: This is not a JSON object"),
        ("a.json", '[\n  {"text": "secret"}\n]', "line 1: This is a JSON array"),
        ("a.csv", "Export,\nuser,text\na,secret\n", "header must be its first row"),
        ("a.jsonl.gz", gzip.compress(JSONL.encode())[:-4], "not a whole gzip"),
        ("a.docx", "secret", "Unknown format"),
    ],
)
def test_bad_files_name_the_place_and_quote_nothing(save, name, content, message):
    with pytest.raises(Phq9Error, match=f"{name}.*{message}") as error:
        list(read_posts(save(name, content), by_user=True))
    assert "secret" not in str(error.value)


@pytest.mark.parametrize(
    "value",
    [
        "2024-03-04T12:00:00Z",
        "2024-03-04 12:00:00 UTC",
        " 2024-03-04 07:00:00-05:00",
        "2024/03/04 12:00",
        "1709553600.0",
        1709553600_000,
        1709553600_000_000_000,
        datetime(2024, 3, 4, 12),
    ],
)
def test_times(value):
    assert parse_time(value) == NOON


def test_a_format_settles_the_order_of_day_and_month():
    assert parse_time("04/03/2024 12", "%d/%m/%Y %H") == NOON


@pytest.mark.parametrize(
    ("name", "content", "rest"),
    [
        ("a.jsonl", '{"text": "t", "labels": {"sleep": 1, "mood": 0, "eating": null}}', None),
        ("a.csv", "text,Sleep,mood,eating\nt,TRUE,0.0,\n", None),
        ("a.jsonl", '{"text": "t", "shown": ["sleep"]}', False),
    ],
)
def test_labelled_texts(save, name, content, rest):
    path = save(name, content)
    (text,) = read_labelled_texts(path)
    assert find_label_kind(path) == "symptoms"
    assert text.labels == dict.fromkeys(SYMPTOMS, rest) | {"sleep": True, "mood": False}


def test_splits_and_bad_labels(save):
    path = save("a.csv", "text,sleep,split\na,1,test\nb,maybe,train\n")
    assert [text.text for text in read_labelled_texts(path, split="test")] == ["a"]
    with pytest.raises(Phq9Error, match="line 3: The value of 'sleep'"):
        read_labelled_texts(path)
    with pytest.raises(Phq9Error, match="No row has 'dev'"):
        read_labelled_texts(path, split="dev")
    with pytest.raises(Phq9Error, match="unknown symptom"):
        read_labelled_texts(save("a.jsonl", '{"text": "t", "labels": {"slep": 1}}'))


def test_labelled_users(save):
    content = "user,text,label\na,t,Depression\na,t,\nb,t,0\nc,t,\n"
    assert read_user_labels(save("a.csv", content)) == {"a": True, "b": False}
    with pytest.raises(Phq9Error, match=r"line 6: .*other label"):
        read_user_labels(save("a.csv", content + "b,t,1\n"))
