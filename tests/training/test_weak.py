import json
from collections import Counter

import pytest
from typer.testing import CliRunner

from spacy_phq9 import SYMPTOMS, Phq9Error
from spacy_phq9.cli import app
from spacy_phq9.corpus.labels import read_labelled_texts
from spacy_phq9.training.weak import read_goemotions, weak_label
from spacy_phq9.training.weak.negation import propose_negations
from spacy_phq9.training.weak.sentiment import SentimentModel
from spacy_phq9.training.weak.settings import FILTERS, SENTIMENT_MODEL

NO_MODEL = set(FILTERS) - {"sentiment"}
POST = "I can't sleep. The lunch was at noon."


def label(texts, filters=NO_MODEL, **settings):
    return [
        (e.heuristic, e.text, {s: value for s, value in e.labels.items() if value is not None})
        for e in weak_label(texts, filters=filters, **settings)
    ]


def test_every_heuristic():
    rows = label([POST, "i cant sleep", "", "Hi."], positive_texts=["Nice hat!", "I hate myself."])
    swapped = rows[2][1]
    assert swapped in ("He can't sleep.", "She can't sleep.")
    assert rows == [
        ("pattern", "I can't sleep.", {"sleep": 1}),
        ("keyword", "The lunch was at noon.", {"eating": 0}),
        ("pronoun", swapped, {"sleep": 0}),
        ("other_symptom", "I can't sleep.", {s: 0 for s in SYMPTOMS if s != "sleep"}),
        ("negation", "I can sleep.", {"sleep": 0}),
        ("positive_text", "Nice hat!", dict.fromkeys(SYMPTOMS, 0)),
    ]


def test_whole_posts_are_negated_by_the_sentence():
    assert label([POST], unit="post", heuristics=["pattern", "keyword", "negation"]) == [
        ("pattern", POST, {"sleep": 1}),
        ("keyword", POST, {"eating": 0}),
        ("negation", "I can sleep.", {"sleep": 0}),
    ]


EXCLUDED = {
    "conditional": "If I ever lost my appetite, I would see a doctor.",
    "other_person": "My sister can't sleep.",
    "negation": "I am not depressed.",
    "past": "I was suicidal years ago.",
}


@pytest.mark.parametrize("name", EXCLUDED)
def test_a_filter_that_is_off_lets_only_its_own_through(name):
    rows = label(EXCLUDED.values(), NO_MODEL - {name}, heuristics=["pattern", "keyword"])
    assert [row[:2] for row in rows] == [("pattern", EXCLUDED[name])]


def test_a_match_that_two_filters_exclude_needs_both_off():
    texts = ["My sister is not depressed."]
    for name in ("other_person", "negation"):
        assert label(texts, [name], heuristics=["pattern"]) == []
    assert label(texts, [], heuristics=["pattern"]) == [("pattern", texts[0], {"mood": 1})]


def test_a_rewrite_names_the_pattern_behind_it():
    examples = weak_label([POST], filters=NO_MODEL)
    named = {e.heuristic: e.patterns for e in examples if e.patterns}
    assert named == dict.fromkeys(["pattern", "pronoun", "negation"], ("sleep.cannot_sleep",))


def test_the_sentiment_model_spares_complaints_and_self_harm():
    glad = "I am exhausted, and this beautiful garden is a delight."
    calm = "I feel wonderfully calm and at peace, and I want to die."
    sad = "I am exhausted and it is awful."
    texts = [glad, calm, sad]
    assert SentimentModel(SENTIMENT_MODEL).find_positive(texts) == [True, True, False]
    assert {row[1] for row in label(texts, heuristics=["pattern"])} == {glad, calm, sad}
    assert {row[1] for row in label(texts, FILTERS, heuristics=["pattern"])} == {calm, sad}


def test_a_rewrite_that_keeps_the_symptom_is_no_negative():
    texts = ["I can't sleep, and my insomnia is awful.", "Can't sleep."]
    assert label(texts, heuristics=["negation"]) == [("negation", "Can sleep.", {"sleep": 0})]
    assert label(["Can't sleep."], heuristics=["pronoun"]) == []


def test_the_cap_and_the_seed():
    texts = [f"I can't sleep in room {n}." for n in range(30)] + ["I hate myself."]
    rows = label(texts, cap=3)
    counts = Counter((heuristic, s) for heuristic, _, labels in rows for s in labels)
    assert max(counts.values()) == counts["pattern", "sleep"] == 3
    assert counts["pattern", "self_esteem"] == 1
    assert rows == label(texts[::-1], cap=3) != label(texts, cap=3, seed=1)


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("I have [no appetite].", "I have a good appetite."),
        ("I’m so [depressed].", "I’m not depressed."),
        ("I really [hate myself].", "I never hate myself."),
        ("I have [trouble sleeping].", "I have no trouble sleeping."),
        ("I can't drive and I [can't focus].", "I can't drive and I can focus."),
        ("I am [not good enough].", None),
        ("Why am I [depressed]?", None),
    ],
)
def test_negations(marked, expected):
    sentence = marked.replace("[", "").replace("]", "")
    rewrites = propose_negations(sentence, marked.index("["), marked.index("]") - 1)
    assert next(rewrites, None) == expected


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"texts": POST}, "one string"),
        ({"texts": [POST, None]}, "Text 2"),
        ({"unit": "word"}, "Unknown unit"),
        ({"filters": ["irony"]}, "Unknown filter"),
        ({"heuristics": []}, "at least one"),
        ({"cap": 0}, "1 or more"),
        ({"filters": FILTERS, "device": "tpu"}, "Unknown device"),
    ],
)
def test_mistakes(settings, message):
    with pytest.raises(Phq9Error, match=message):
        label(**{"texts": [POST]} | settings)


def test_a_folder_with_no_model(tmp_path):
    with pytest.raises(Phq9Error, match="sentiment model"):
        weak_label([POST], sentiment_model=tmp_path)


def test_goemotions(tmp_path):
    (tmp_path / "labels.txt").write_text("joy\nsadness\nneutral")
    (tmp_path / "train.tsv").write_text('"A ""fine"" day."\t0,2\ta\nBittersweet.\t0,1\tb\n')
    assert read_goemotions(tmp_path) == ['A "fine" day.']
    (tmp_path / "train.tsv").write_text("A day.\t7\ta\n")
    with pytest.raises(Phq9Error, match="line 1"):
        read_goemotions(tmp_path)


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text(f"said\n{POST}\n")
    (tmp_path / "glad.jsonl").write_text('{"said": "Nice hat!"}\n')
    command = "weak-label in.csv --text-column said --positive-texts glad.jsonl"
    command += " --no-filter sentiment --no-heuristic pronoun --no-heuristic keyword -o"
    result = CliRunner().invoke(app, [*command.split(), "out.jsonl"], catch_exceptions=False)
    assert "No positive example of anhedonia, mood, fatigue" in result.stderr
    rows = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    made = [row["heuristic"] for row in rows]
    assert made == ["pattern", "other_symptom", "negation", "positive_text"]
    assert rows[0]["subject"] == "writer"
    labels = read_labelled_texts("out.jsonl")[0].labels
    assert labels == dict.fromkeys(SYMPTOMS) | {"sleep": True}
    with pytest.raises(Phq9Error, match="replace an input"):
        CliRunner().invoke(app, [*command.split(), "glad.jsonl"], catch_exceptions=False)
