"""Every note and case here is model-written and model-labelled."""

import json
import re
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_phq9 import Phq9Error
from spacy_phq9.koti.context import read_cues
from spacy_phq9.koti.mentions import MentionFinder
from spacy_phq9.koti.task import list_tasks, load_task

OWN = {"template": "[MASK]", "classes": ["yes", "no"], "keywords": ["asthma*"]}


@cache
def get_finder(name):
    return MentionFinder(load_task(name))


def find_errors(name, cases):
    finder = get_finder(name)
    decided = ((finder.task.decide(m.context for m in finder(t)), label, t) for label, t in cases)
    return [case for case in decided if case[0] != case[1]]


def quote(text, offsets):
    return offsets and text[offsets[0] : offsets[1]]


@pytest.mark.parametrize("name", list_tasks())
def test_the_rules_label_the_written_notes(root, name):
    lines = (root / "projects/koti/written" / f"{name}.jsonl").read_text().splitlines()
    notes = [(note["label"], note["text"]) for note in map(json.loads, lines)]
    assert len(notes) >= 60 and find_errors(name, notes) == []


@pytest.mark.parametrize("name", list_tasks())
def test_the_rules_label_the_hard_cases(name):
    lines = Path(__file__).with_name("context_cases.tsv").read_text().splitlines()
    rows = [line.replace("\\n", "\n").split("\t") for line in lines]
    cases = [row[1:] for row in rows if row[0] == name]
    assert cases and find_errors(name, cases) == []


def test_the_rules_label_the_example_notes(root):
    notes = map(json.loads, (root / "examples/notes.jsonl").read_text().splitlines())
    assert find_errors("smoking", [(note["label"], note["text"]) for note in notes]) == []


@pytest.mark.parametrize("line_break", ["\n", "\r\n", ","])
def test_every_mention_has_its_sentence_section_and_cue(line_break):
    lines = [
        *("EKG:", "New ST depression.", "FAMILY HISTORY:", "Gout.", "Depression."),
        *("Review of Systems:", "Denies fever, cough or depression.", "Mood is good."),
        *("PLAN:", "Watch for depression.", "Depression in 1990 has resolved."),
    ]
    text = line_break.join(lines)
    assert [
        (quote(text, m.sentence).rstrip(","), quote(text, m.section), m.context, quote(text, m.cue))
        for m in get_finder("depression")(text)
    ] == [
        ("New ST depression.", "EKG", "other_sense", "ST"),
        ("Depression.", "FAMILY HISTORY", "relative", "FAMILY HISTORY"),
        ("Denies fever, cough or depression.", "Review of Systems", "denied", "Denies"),
        ("Mood is good.", "Review of Systems", "related", None),
        ("Watch for depression.", "PLAN", "hypothetical", "Watch for"),
        ("Depression in 1990 has resolved.", "PLAN", "past", "in 1990"),
    ]


@pytest.mark.parametrize(
    "sentence",
    ["Tobacco:\nNever", "He does not smoke. He quit in 1990.", "No\nalcohol\n,\ntobacco\n."],
)
def test_a_sentence_takes_in_the_words_that_bear_on_it(sentence):
    text = f"Well.\n{sentence}"
    (mention,) = get_finder("smoking")(text)
    assert quote(text, mention.sentence) == sentence


def test_a_family_history_does_not_reach_to_the_end_of_a_long_note():
    text = (
        "FAMILY HISTORY: Gout. " + "The wound was dressed each day. " * 30 + "Depression is worse."
    )
    assert [m.context for m in get_finder("depression")(text)] == ["affirmed"]


def test_the_papers_modes_find_only_the_papers_keywords():
    text = "The bone is intact. She has DJD. No osteoarthritis."
    mentions = MentionFinder(load_task("osteoarthritis").as_in_paper())(text)
    assert [(quote(text, m), m.context) for m in mentions] == [
        ("bone", "related"),
        ("osteoarthritis", "denied"),
    ]


def test_a_users_task_has_the_clinical_cues_and_its_own():
    cues = {"past": [{"direction": "forward", "phrases": ["@young"]}], "words": {"young": "infant"}}
    finder = MentionFinder(load_task(OWN | {"other_senses": ["cardiac asthma"], "cues": cues}))
    text = "Asthmatic. Son has asthma. [ ] Asthma\nCardiac asthma. Infant asthma. Rule out asthma."
    contexts = "affirmed relative denied other_sense past hypothetical"
    assert [m.context for m in finder(text)] == contexts.split()


@pytest.mark.parametrize(
    ("cues", "message"),
    [
        ({"negated": []}, "Unknown kind of cue 'negated'"),
        ({"denied": {"phrases": ["no"]}}, "[[cues.denied]]"),
        ({"denied": [{"phrases": ["no"]}]}, "'phrases' and 'direction'"),
        ({"past": [{"phrases": ["@young"], "direction": "both"}]}, "Unknown word list 'young'"),
        ({"words": {"young": ["infant"]}}, "strings of words"),
    ],
)
def test_a_bad_cue_is_refused_at_once(cues, message):
    with pytest.raises(Phq9Error, match=f"Task 'task'.*{re.escape(message)}"):
        MentionFinder(load_task(OWN | {"cues": cues}))


@pytest.mark.parametrize("name", list_tasks())
def test_cues_are_limited_only_to_keywords_that_exist(name):
    task = load_task(name)
    kinds = (cues for kind, cues in read_cues(f"tasks/{name}").items() if kind != "words")
    named = {
        k for cues in kinds for cue in cues for k in cue.get("only", []) + cue.get("never", [])
    }
    assert named <= {*task.keywords, *task.implied, *task.past, *task.denied, *task.related}


PIECES = [
    *("smokes", "tobacco", "2 ppd", "non-\nsmoker", "No", "quit", "FAMILY HISTORY:", "www.a.b/"),
    *(
        " ",
        "\n",
        "\r\n",
        ":,",
        ".,",
        ".",
        ":",
        "[ ]",
        "[x]",
        "İ",
        "&amp;",
        "😀",
        "_",
        "\x00",
        "\u2028",
    ),
]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_offsets_hold_in_any_text(text):
    for mention in get_finder("smoking")(text):
        assert 0 <= mention.sentence[0] <= mention.start < mention.end
        assert mention.end <= mention.sentence[1] <= len(text)
        assert re.search("smok|tobacco|ppd", quote(text, mention))
        assert mention.cue is None or 0 <= mention.cue[0] < mention.cue[1] <= len(text)
