import pytest

from spacy_phq9 import SYMPTOMS, Phq9Error
from spacy_phq9.corpus.labels import find_label_kind, read_labelled_texts, read_user_labels
from spacy_phq9.corpus.source import Counts, Source
from spacy_phq9.training.weak import read_goemotions
from spacy_phq9.users.columns import Columns


@pytest.mark.parametrize(
    ("name", "content", "rest"),
    [
        ("a.jsonl", '{"text": "t", "labels": {"Sleep": 1, "mood": 0, "eating": null}}', None),
        ("a.csv", "Labels\ntext,Sleep,mood,eating,fatigue\nt,TRUE,0.00,,NA\n", None),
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
    assert [text.text for text in read_labelled_texts(Source(path, split="test"))] == ["a"]
    with pytest.raises(Phq9Error, match="line 3: The value of 'sleep'"):
        read_labelled_texts(path)
    source = Source(path, skip_bad=True)
    assert len(read_labelled_texts(source)) == 1
    assert source.counts == Counts(rows=2, posts=1, bad=1)
    with pytest.raises(Phq9Error, match="No row has 'dev'"):
        read_labelled_texts(Source(path, split="dev"))
    with pytest.raises(Phq9Error, match=r"line 3: .*totals"):
        read_labelled_texts(save("a.csv", "text,sleep\na,1\nTotal,1\n"))
    with pytest.raises(Phq9Error, match="unknown symptom"):
        read_labelled_texts(save("a.jsonl", '{"text": "t", "labels": {"slep": 1}}'))


def test_labelled_users(save):
    content = "user,text,label\na,t,Depression\na,t,\nb,t,0\nc,t,\n"
    assert read_user_labels(save("a.csv", content)) == {"a": True, "b": False}
    source = Source(save("a.csv", content.replace("label", "arm")), Columns(label="arm"))
    assert (find_label_kind(source), read_user_labels(source)) == ("users", {"a": True, "b": False})
    with pytest.raises(Phq9Error, match=r"line 6: .*other label"):
        read_user_labels(save("a.csv", content + "b,t,1\n"))
    with pytest.raises(Phq9Error, match=r"line 6: .*not a label"):
        read_user_labels(save("a.csv", content + "d,t,2\n"))
    with pytest.raises(Phq9Error, match="--user-column"):
        find_label_kind(save("a.csv", "text,label\nt,1\n"))


def test_goemotions_as_a_spreadsheet_saves_it(save, tmp_path):
    save("labels.txt", "\ufeffjoy\r\nsadness\r\n\r\n")
    save("train.tsv", '\ufeff"A fine day."\t"0"\t"e1"\t\r\n\t\t\r\nAlas.\t1\te2\r\n')
    assert read_goemotions(tmp_path) == ["A fine day."]
    save("train.tsv", "e1\t0\tA fine day.\n")
    with pytest.raises(Phq9Error, match="line 1"):
        read_goemotions(tmp_path)
