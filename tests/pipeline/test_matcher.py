import random

import pytest
import spacy
from spacy.matcher import Matcher
from spacy.tokens import Doc

from spacy_phq9.errors import Phq9Error
from spacy_phq9.pipeline.matcher import WordMatcher, compile_pattern


def find(pattern, text):
    return [(m.start, m.end) for m in WordMatcher([compile_pattern(pattern)])(text.split())]


def random_pattern(rng):
    def token(operators):
        words = rng.sample("abcd", 2)
        value = rng.choice([words[0], {"IN": words}, {"NOT_IN": words}, {"REGEX": "|".join(words)}])
        operator = rng.choice(operators)
        return {"LOWER": value} | ({"OP": operator} if operator else {})

    tokens = [token(["", "?", "*", "+", "{0,2}", "{2}", "{1,}"]) for _ in range(rng.randrange(3))]
    tokens.insert(rng.randrange(len(tokens) + 1), token([""]))
    return tokens


@pytest.mark.parametrize("seed", range(5))
def test_agrees_with_spacy(seed):
    rng = random.Random(seed)
    vocab = spacy.blank("en").vocab
    patterns = [random_pattern(rng) for _ in range(40)]
    ours = WordMatcher([compile_pattern(pattern) for pattern in patterns])
    stock = Matcher(vocab)
    for i, pattern in enumerate(patterns):
        stock.add(str(i), [pattern])
    for _ in range(20):
        words = rng.choices("abcde", k=rng.randrange(1, 9))
        longest = {}
        for key, start, end in sorted(stock(Doc(vocab, words=words)), reverse=True):
            longest[int(vocab.strings[key]), end] = start
        assert {(m.pattern, m.end): m.start for m in ours(words)} == longest


def test_a_phrase_is_normalised():
    assert find("CAN’T sleep", "i can not sleep") == [(1, 4)]


def test_flags():
    assert find([{"LIKE_NUM": True}, {"IS_PUNCT": True}], "ten , x , 3 .") == [(0, 2), (4, 6)]
    assert find([{"NORM": "a", "IS_SENT_START": True}], "a a") == [(0, 1)]
    assert find([{"NORM": "a", "IS_SENT_START": False}], "a a") == [(1, 2)]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ([{"LEMMA": "sleep"}], "LEMMA cannot be matched"),
        ([{"NORM": "can't"}], "is read as"),
        ([{"NORM": "a", "OP": "!"}], "OP '!'"),
        ([{"NORM": "a", "OP": "{3,1}"}], "not supported"),
        ([{"NORM": "a", "OP": "?"}], "requires no word"),
        ([{"NORM": {"REGEX": "("}}], "REGEX is not valid"),
        ([{"NORM": {"FUZZY": "a"}}], "FUZZY"),
        ([{"NORM": {"IN": "a"}}], "in a list"),
        (["sleep"], "token dictionaries"),
    ],
)
def test_a_faulty_pattern_is_named(pattern, message):
    with pytest.raises(Phq9Error, match=message):
        compile_pattern(pattern)
