import random
import re

import pytest
import spacy

from spacy_phq9.errors import Phq9Error
from spacy_phq9.pipeline.annotations import get_mentions
from spacy_phq9.pipeline.ruler import read_patterns
from spacy_phq9.text.words import normalize

WIRED = {"label": "psychomotor", "id": "wired", "pattern": "can't power down"}


@pytest.fixture
def empty():
    nlp = spacy.blank("en")
    nlp.add_pipe("phq9_sentencizer")
    nlp.add_pipe("phq9_ruler", config={"builtin": False})
    return nlp


def evidence(doc):
    return [(m.symptom, doc.text[m.start : m.end], m.reason) for m in get_mentions(doc)]


def respell(text, rng):
    """The same words as another keyboard, editor or web page might give them."""

    def respell_word(match):
        word = rng.choice([str, str.upper, str.lower, str.title])(match.group())
        # Without its apostrophe, "I'll" is another word.
        missing = [] if re.search("'ll|she'd|we'", word.lower()) else [""]
        word = word.replace("'", rng.choice(["'", "’", "&#39;", "&apos;", "&rsquo;", *missing]))
        mark = rng.choice(["", "", "", "*", "**", "_", "~~"])
        return mark + word + mark

    text = re.sub(r"\w+(?:['-]\w+)*", respell_word, text)
    return re.sub(" ", lambda _: rng.choice([" ", " ", "  ", "\u00a0", "&nbsp;", " \t"]), text)


@pytest.mark.parametrize("seed", range(3))
def test_spelling_changes_nothing_and_offsets_point_into_the_text(rules, seed):
    def read(text):
        return [
            (m.source, m.reason, normalize(text[m.start : m.end]))
            for m in get_mentions(rules(text))
        ]

    rng = random.Random(seed)
    examples = [p["example"] for p in read_patterns() if p["label"] != "other_sense"]
    for example in rng.sample(examples, 300):
        variant = respell(example, rng)
        assert read(variant) == read(example) != [], variant


def test_offsets_skip_what_is_dropped(rules):
    text = "See https://example.com/a_b &amp; note: I **can&#39;t**  sleep!"
    assert evidence(rules(text)) == [("sleep", "can&#39;t**  sleep", None)]


def test_evidence_leaves_out_the_clause_end_that_a_pattern_asks_for(rules):
    assert evidence(rules("I can't eat and it shows.")) == [("eating", "can't eat", None)]


@pytest.mark.parametrize("text", ["No sleep problems.", "No appetite changes."])
def test_of_equal_overlaps_the_later_wins(rules, text):
    assert [reason for _, _, reason in evidence(rules(text))] == ["negated"]


def test_symptoms_may_overlap(rules):
    found = evidence(rules("I can't eat or sleep."))
    assert {symptom for symptom, _, _ in found} == {"eating", "sleep"}


def test_a_match_stays_within_a_sentence(rules):
    assert evidence(rules("I can't\n\nSleep is for later.")) == []


def test_another_sense_excludes_only_the_symptoms_it_names(empty):
    empty.get_pipe("phq9_ruler").add_patterns(
        [
            WIRED,
            {"label": "sleep", "id": "down", "pattern": "power down"},
            {"label": "other_sense", "id": "pc", "pattern": "down the pc", "excludes": ["sleep"]},
        ]
    )
    doc = empty("I can't power down the PC")
    assert [span.label_ for span in doc.spans["symptoms"]] == ["psychomotor"]
    [span] = doc.spans["symptoms_excluded"]
    assert (span._.phq9_reason, span._.phq9_cue) == ("other_sense", "down the PC")


def test_added_patterns_survive_saving_and_initialize(empty, tmp_path):
    empty.get_pipe("phq9_ruler").add_patterns([WIRED])
    empty.initialize()
    empty.to_disk(tmp_path)
    doc = spacy.load(tmp_path)("I cant power down, I am sad")
    assert [(span.id_, span.text) for span in doc.spans["symptoms"]] == [
        ("wired", "cant power down")
    ]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        (WIRED | {"id": ""}, "Pattern 2 has no id"),
        (WIRED | {"label": "anxiety"}, "'wired'.*'anxiety' is unknown"),
        (WIRED | {"label": "other_sense", "excludes": "sleep"}, "must be a list"),
        ("sleepless", "list of dictionaries"),
    ],
)
def test_one_faulty_pattern_adds_none(empty, pattern, message):
    ruler = empty.get_pipe("phq9_ruler")
    with pytest.raises(Phq9Error, match=message):
        ruler.add_patterns([WIRED, pattern])
    assert len(ruler) == 0
