"""The arithmetic of the default mode, against the rule and against brute force."""

from itertools import product
from math import prod

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_phq9.koti.mentions import KeywordMention
from spacy_phq9.koti.task import CONTEXTS, load_task
from spacy_phq9.koti.windows import ContextRule, choose_windows, count_contexts

TASKS = st.sampled_from([load_task(name) for name in ("smoking", "depression", "dysmenorrhea")])
NOTES = st.lists(st.sampled_from(CONTEXTS), min_size=1, max_size=3)


def make_mentions(contexts, sentences=None):
    return [
        KeywordMention(i, i + 1, (sentence, sentence + 1), None, context, None, "word")
        for i, (context, sentence) in enumerate(
            zip(contexts, sentences or range(9999), strict=False)
        )
    ]


@given(TASKS, NOTES)
@settings(derandomize=True, deadline=None)
def test_with_no_model_pooling_is_the_tasks_rule(task, contexts):
    rule, windows = ContextRule(task), make_mentions(contexts)
    scores = rule.pool(windows, rule.expect(windows))
    assert scores.sum() == pytest.approx(1) and scores.min() >= 0
    assert list(task.classes)[scores.argmax()] == task.decide(contexts)


@given(TASKS, NOTES, st.integers(0, 11))
@settings(derandomize=True, deadline=None, max_examples=60)
def test_a_label_is_explained_as_by_enumeration(task, contexts, number):
    rule, windows, size = ContextRule(task), make_mentions(contexts), len(task.classes)
    priors, label = rule.expect(windows), number % size
    expected = numpy.zeros_like(priors)
    for classes in product(range(size), repeat=len(windows)):
        certain = numpy.eye(size)[list(classes)]
        if rule.pool(windows, certain).argmax() == label:
            expected += certain * prod(priors[i, own] for i, own in enumerate(classes))
    expected /= expected.sum(1, keepdims=True)
    assert rule.explain(windows, list(task.classes)[label]) == pytest.approx(expected, abs=1e-6)


def test_thousands_of_windows_do_not_underflow():
    targets = ContextRule(load_task("smoking")).explain(make_mentions(["affirmed"] * 2000), "no")
    assert targets.sum(1) == pytest.approx(1)


def test_labels_overrule_the_rule_only_when_there_are_enough():
    task, windows = load_task("smoking"), make_mentions(["past"])

    def decide(notes):
        rule = ContextRule(task, count_contexts(task, [(windows, "no")] * notes))
        return list(task.classes)[rule.expect(windows).argmax()]

    assert (decide(2), decide(20)) == ("past", "no")


def test_one_window_a_sentence_and_few_that_are_only_related():
    contexts = ["related", "denied", "affirmed", "other_sense", "related", "related", "related"]
    windows = choose_windows(
        load_task("depression"), make_mentions(contexts, [0, 0, 0, 1, 2, 3, 4])
    )
    assert [window.start for window in windows] == [2, 4, 5]
