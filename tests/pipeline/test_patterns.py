"""The built-in pattern files."""

from collections import Counter

import pytest
import spacy
import srsly

from spacy_phq9.pipeline.matcher import WordMatcher, compile_pattern
from spacy_phq9.pipeline.ruler import LABELS, OTHER_SENSE, read_patterns
from spacy_phq9.resources import PATTERNS
from spacy_phq9.text.words import normalize

TABLE_8 = {
    "anhedonia": 116,
    "concentration": 70,
    "eating": 145,
    "fatigue": 73,
    "mood": 110,
    "psychomotor": 108,
    "self_esteem": 102,
    "self_harm": 126,
    "sleep": 118,
}


def read(label):
    return list(srsly.read_jsonl(PATTERNS / f"{label}.jsonl"))


@pytest.mark.parametrize("symptom", TABLE_8)
def test_as_many_patterns_as_the_paper(symptom):
    assert len({compile_pattern(p["pattern"]) for p in read(symptom)}) >= TABLE_8[symptom]


def test_ids_are_unique_and_name_their_label():
    patterns = read_patterns()
    assert [i for i, count in Counter(p["id"] for p in patterns).items() if count > 1] == []
    assert [p["id"] for p in patterns if not p["id"].startswith(p["label"] + ".")] == []


@pytest.mark.parametrize("label", LABELS)
def test_each_pattern_matches_its_example(label):
    def matches(p):
        return WordMatcher([compile_pattern(p["pattern"])])((*normalize(p["example"]), "."))

    assert [p["id"] for p in read(label) if not matches(p)] == []


@pytest.mark.parametrize("symptom", TABLE_8)
def test_each_example_shows_its_symptom(rules, patient_rules, symptom):
    def shows(text):
        return rules(text)._.symptoms[symptom] or patient_rules(text)._.symptoms[symptom]

    assert [p["example"] for p in read(symptom) if not shows(p["example"])] == []


def test_no_example_of_another_sense_shows_what_it_excludes(rules):
    def shows(p):
        return any(rules(p["example"])._.symptoms[symptom] for symptom in p["excludes"])

    assert [p["example"] for p in read(OTHER_SENSE) if shows(p)] == []


@pytest.mark.parametrize("label", LABELS)
def test_a_stock_entity_ruler_loads_the_file_and_matches_each_example(label):
    nlp = spacy.blank("en")
    ruler = nlp.add_pipe("entity_ruler").from_disk(PATTERNS / f"{label}.jsonl")

    def ids(text):
        return {
            ruler._split_label(nlp.vocab.strings[key])[1] for key, _, _ in ruler.match(nlp(text))
        }

    assert [p["example"] for p in read(label) if p["id"] not in ids(p["example"])] == []
    assert nlp(read(label)[0]["example"]).ents[0].label_ == label
