import csv
import gzip
import io
import json
import random
import zipfile
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
import zstandard

from spacy_phq9 import Phq9Error
from spacy_phq9.corpus.formats import json_files
from spacy_phq9.corpus.records import read_records
from spacy_phq9.corpus.source import Source
from spacy_phq9.users.columns import Columns
from spacy_phq9.users.posts import Post
from spacy_phq9.users.times import parse_time

NOON = datetime(2024, 3, 4, 12, tzinfo=UTC)
TEXT = 'a, "b";\nc'
CSV = 'user,time,text\n007,2024-03-04 12:00,"a, ""b"";\nc"\n7,,NA\n'
ROWS = [{"user": "007", "time": 1709553600, "text": TEXT}, {"user": 7, "text": "NA"}]
JSONL = "".join(json.dumps(row) + "\n" for row in ROWS)
CELLS = [["user", "time", "text"], ["007", datetime(2024, 3, 4, 12), TEXT], [7, None, "NA"]]
PACKERS = {"": bytes, ".gz": gzip.compress, ".zst": zstandard.compress}


def make_workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def make_parquet(**columns):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), file)
    return file.getvalue()


def read(path, columns=None, **settings):
    return list(Source(path, columns or Columns(), **settings).read(by_user=True))


NANOSECONDS = pyarrow.array([1709553600_000_000_001, None], pyarrow.timestamp("ns"))
SAVED = {
    "clean.csv": CSV,
    "packed.CSV.GZ": gzip.compress(CSV.encode()),
    "excel.csv": '\ufeff\r\n User ID ;DATE;Body\r\n007;1709553600;"a, ""b"";\nc"\r\n;;\r\n7;;NA',
    "zone.tsv": 'author\ttime\ttext\t\n007 \t2024-03-04T13:00+01:00\t"a, ""b"";\nc"\t\n7\t\tNA\n',
    "typed.csv": 'user, time, text\n007, 1709553600, "a, ""b"";\nc"\n7, NA, NA\n',
    "title.csv": "Posts; spring; all sites\n" + CSV,
    "padded-title.csv": "Content,,\nExported,today,\n,,\n" + CSV,
    "two-part-title.csv": "Study:,Sleep\n" + CSV,
    "wide-title.csv": "Posts, spring, all sites, by hand\n" + CSV,
    "camel.csv": CSV.replace("user,time,text", "userID,createdAt,PostText"),
    "blank-rows.jsonl": JSONL + '{}\n{"user": null, "text": null}\n',
    "sep.csv": "sep=,\n" + CSV,
    "joined.csv": CSV.replace("7,,", "\ufeffuser,time,text\n7,,"),
    "lines.jsonl": JSONL,
    "lines.json": JSONL,
    "windows.jsonl.gz": gzip.compress(("\ufeff" + JSONL.replace("}\n", "}\r\n\r\n")).encode()),
    "frames.zst": b"".join(zstandard.compress(f"{line}\n".encode()) for line in JSONL.split("\n")),
    "array.json": json.dumps(ROWS),
    "indented.jsonl": json.dumps(ROWS, indent=2),
    "objects.json": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "one-line.gz": gzip.compress(json.dumps(ROWS).encode()),
    "lists.json": json.dumps([[row] for row in ROWS]),
    "wrapped.json": json.dumps({"posts": ROWS}),
    "book.xlsx": make_workbook(About=[["Made up"]], Posts=[["Title"], [], *CELLS, [None, " "]]),
    "book.xlsx.gz": gzip.compress(make_workbook(Posts=[[None, *row] for row in CELLS])),
    "table.parquet": make_parquet(user=["007", "7"], time=NANOSECONDS, text=[TEXT, "NA"]),
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(save, name):
    assert read(save(name, SAVED[name])) == [Post(TEXT, "007", NOON, 0), Post("NA", "7", None, 1)]


@pytest.mark.parametrize("seed", range(30))
def test_any_posts_come_back_from_any_text_format(save, monkeypatch, seed):
    rng = random.Random(seed)
    pieces = [*",;\t|\"'\\[]{} \n\ré😔\u2028", "\r\n", "text", "user", "null", "007"]
    posts = [
        Post(
            "".join(rng.choices(pieces, k=rng.randrange(12))),
            rng.choice(["007", "7", "NA", "é"]),
            NOON + timedelta(seconds=rng.randrange(10**8)),
            f"p{i}",
        )
        for i in range(rng.randrange(1, 40))
    ]
    names = rng.sample(["id", "user", "time", "text"], 4)
    rows = [{name: str(getattr(post, name)) for name in names} for post in posts]
    table = io.StringIO(rng.choice(["", "\ufeff", "A title\r\n", "\r\n"]))
    table.seek(0, io.SEEK_END)
    writer = csv.DictWriter(table, names, delimiter=rng.choice(",;\t|"), quoting=rng.choice([0, 1]))
    writer.writeheader()
    writer.writerows(rows)
    # So that values are cut at every kind of place.
    monkeypatch.setattr(json_files, "_CHUNK", rng.randrange(2, 90))
    contents = {
        "a.csv": table.getvalue(),
        "a.json": json.dumps(rows, indent=rng.choice([None, 1]), ensure_ascii=seed % 2),
        "a.jsonl": "\n".join(json.dumps(row, ensure_ascii=seed % 2) for row in rows),
    }
    for name, content in contents.items():
        packing = rng.choice(list(PACKERS))
        assert read(save(name + packing, PACKERS[packing](content.encode()))) == posts


@pytest.mark.parametrize("packing", [".gz", ".zst"])
def test_an_archive_cut_anywhere_fails_even_with_skip_bad(save, packing):
    packed = PACKERS[packing](JSONL.encode())
    for size in range(len(packed)):
        with pytest.raises(Phq9Error, match="truncated"):
            read(save(f"a.jsonl{packing}", packed[:size]), skip_bad=True)


def test_an_array_cut_anywhere_fails_even_with_skip_bad(save):
    content = json.dumps(ROWS, indent=1)
    for size in range(len(content)):
        with pytest.raises(Phq9Error):
            read(save("a.json", content[:size]), skip_bad=True)


def test_named_columns_long_cells_and_kept_values(save):
    paths = [
        save("a.csv", f"Said,Arm\n  {'x' * 900_000},b\n"),
        save("b.jsonl", '{"said": "\\ud83d"}'),
        save("c.parquet", make_parquet(said=["c"], arm=[Decimal("1.5")])),
    ]
    first, second, third = Source(paths, Columns(text="said", keep=("arm",))).read()
    assert (len(first.text), first.kept) == (900_002, {"arm": "b"})
    assert second == Post("\ufffd", id=1, kept={"arm": None})
    assert third.kept == {"arm": "1.5"}
    with pytest.raises(Phq9Error, match="no column 'site'"):
        list(Source(paths, Columns(text="said", keep=("site",))).read())


BAD = [
    ("a.csv", "secret,words\na,b\n", "line 1: There is no text column.*--text-column"),
    ("a.csv", "role,type,said\nuser,text,secret\na,b,c", "There is no text column"),
    ("a.csv", "user,text,body\na,b,c\n", "'text' and 'body'.*--text-column"),
    ("a.csv", "user,text,text\na,b,c\n", "line 1: Two columns"),
    (
        "a.csv",
        'Title\nuser,text\na,"b\nc"\na,secret, more\n',
        "line 5: The header has 2 cells and this row 3",
    ),
    ("a.csv", "user,text\nsecret\n", "line 2: .*this row 1.*--skip-bad"),
    ("a.csv", 'user,text\na,b\na,"secret\na,c\n', "line 3: A quoted cell"),
    ("a.csv", "user,text\n,secret\n", "line 2: The user is empty"),
    ("a.csv", "user,text,date\na,b,03/04/2024\n", "line 2: .*--time-format"),
    ("a.csv", "user,text,date\na,b,45355.5\n", "line 2: .*--time-format.*'excel'"),
    *(
        ("a.csv", f"user,text,date\na,b,{digits}\n", "line 2: .*--time-format")
        for digits in ("03042024", "3042024", "240403", "202404")
    ),
    ("a.tsv", 'user\ttext\na\t"secret" b\n', "line 2: .*--literal-quotes.*--skip-bad"),
    ("a.txt", "secret".encode("utf-16-le"), "line 1: .*--encoding"),
    ("a.csv", b"user,text\na,b\na,secret\xe9\n", "line 3: This is not UTF-8.*--encoding"),
    ("a.csv", CSV.encode("utf-16"), "line 1: .*--encoding"),
    ("a.json", json.dumps(ROWS).encode("utf-16"), "line 1: .*--encoding"),
    ("a.jsonl", JSONL + '{"text": "secret', "line 3: This is not valid JSON"),
    ("a.jsonl", '"secret"', "line 1: This is not a JSON object"),
    ("a.json", '[\n {"user": "a",\n "text": secret}\n]', "line 3: This is not valid JSON"),
    ("a.jsonl", "[" * 100_000, "line 1: .*100 levels"),
    ("a.json", '{"text": "secret", "a": ' + "[" * 100 + "]" * 100 + "}", "100 levels"),
    ("a.csv", "id,user,text\nn1,a," + "secret " * 150_000, "line 2: The text .*'n1'.* 1,000,000"),
    ("a.csv", "user,text\na," + "x" * 10_000_000, "line 2: .*limit of 10,000,000"),
    ("a.csv", "user,text\n", "no rows"),
    ("a.xlsx", make_workbook(A=CELLS, B=CELLS), "'A' and 'B'.*--sheet"),
    ("a.xlsx", make_workbook(A=[*CELLS, [None, None, "secret"]]), "row 4: The user is empty"),
    ("a.xlsx", "secret", "not a whole .xlsx"),
    ("a.parquet", SAVED["table.parquet"][:-9], "not a whole Parquet"),
    ("a.parquet", make_parquet(user=["a"], text=[["secret"]]), "row 1: The text is a list"),
    ("a.parquet.gz", SAVED["table.parquet"], "take .gz off its name"),
    ("a.parquet", make_parquet(text=["a"], tezt=["b"]).replace(b"tezt", b"text"), "Two columns"),
    ("a.parquet", make_parquet(text=["a"], to=pyarrow.array([2**60], "timestamp[us]")), "9999"),
    ("a.jsonl", '{"user": "a", "subreddit": "b", "title": "c", "post": "secret"}', "--text-column"),
    ("a.txt", "User\tText\r\na\tsecret\r\n", "line 1: This is a table"),
    ("a.docx", "secret", "Unknown format"),
    ("a.zip", "secret", "Unpack it"),
]


@pytest.mark.parametrize(("name", "content", "message"), BAD, ids=range(len(BAD)))
def test_bad_files_name_the_place_and_quote_nothing(save, name, content, message):
    with pytest.raises(Phq9Error, match=f"{name}.*{message}") as error:
        read(save(name, content))
    assert "secret" not in str(error.value)


def test_an_endless_line_is_refused_at_the_limit(save):
    content = zstandard.compress(b'{"text": "') + zstandard.compress(b"x" * 10**7) * 10_000
    with pytest.raises(Phq9Error, match=r"line 1: .*limit of 100,000,000"):
        read(save("a.zst", content), skip_bad=True)


def test_a_workbook_that_understates_its_size_is_read_whole(save):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(make_workbook(A=CELLS))) as old,
        zipfile.ZipFile(file, "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'ref="A1:C3"', b'ref="A1:C2"'))
    assert len(read(save("a.xlsx", file.getvalue()))) == 2


def test_a_workbook_gives_padded_ids_and_posts_taken_for_formulas(save, tmp_path):
    book = openpyxl.Workbook()
    for row in (["Exported", NOON.date()], ["user", "text"], [7, "=( so tired"], [7, None]):
        book.active.append(row)
    book.active["A3"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx") == [Post("=( so tired", "007", id=0), Post("", "7", id=1)]


def test_literal_quotes(save):
    path = save("a.tsv", 'user\ttext\na\t"Hi, she said\nb\tI am 70"\n')
    assert [post.text for post in read(path, literal_quotes=True)] == ['"Hi, she said', 'I am 70"']


def test_an_id_column_that_names_users_does_not_name_posts(save):
    path = save("a.csv", "id,text\n5,ok\n5,ok\n")
    assert read(path, Columns(user="id")) == [Post("ok", "5", id=0), Post("ok", "5", id=1)]


def test_flags_settle_what_is_ambiguous(save):
    content = "user,date,text,body\né,04/03/2024 12,a,b\n"
    columns = Columns(text="body", time_format="%d/%m/%Y %H")
    for encoding in ("cp1252", "UTF-16"):
        path = save("a.csv", content.encode(encoding))
        assert read(path, columns, encoding=encoding) == [Post("b", "é", NOON, 0)]
    assert len(read(save("a.xlsx", make_workbook(A=CELLS, B=CELLS[:2])), sheet="b")) == 1
    with pytest.raises(Phq9Error, match="not an encoding"):
        read(path, encoding="hex")


def test_a_time_that_is_not_needed_is_read_only_if_it_can_be(save):
    path = save("a.csv", "text,date\na,03/04/2024\nb,2024-03-04 12:00\n")
    source = Source(path)
    assert [post.time for post in source.read()] == [None, NOON]
    assert "line 2" in source.undated and "--time-format" in source.undated
    for columns, message in [
        (Columns(time="day"), "no column 'day'"),
        (Columns(time_format="%Y"), "does not fit"),
    ]:
        with pytest.raises(Phq9Error, match=message):
            list(Source(path, columns).read())


@pytest.mark.parametrize(
    ("value", "time_format"),
    [
        ("2024-03-04T12:00:00Z", None),
        ("2024-03-04 12:00:00 UTC", None),
        (" 2024-03-04 07:00:00-05:00", None),
        ("2024/03/04 12:00", None),
        ("Mon Mar 04 12:00:00 +0000 2024", None),
        ("1709553600.0", None),
        (1709553600_000, None),
        (1709553600_000_000_000, None),
        (datetime(2024, 3, 4, 12), None),
        (45355.5, "excel"),
        (202403041200, "%Y%m%d%H%M"),
        ("2024-03-04 12:00", "%d/%m/%Y"),
    ],
)
def test_times(value, time_format):
    assert parse_time(value, time_format) == NOON


def test_a_table_of_something_else(save):
    path = save("a.csv", "Week 1\nparticipant;total\n007;12\n")
    (record,) = read_records(path, ("participant",))
    assert (record.values, record.number) == ({"participant": "007", "total": "12"}, 3)
    with pytest.raises(Phq9Error, match="names a column 'site'"):
        list(read_records(path, ("site",)))
