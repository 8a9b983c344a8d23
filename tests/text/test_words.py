import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_phq9.text.words import find_words, normalize

PIECES = ["I", "can’t", "sleep", " ", "\n", "**", "&amp;", "&#39;", "é", "ß", "!", "-", "\u200b"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=20).map("".join)


@pytest.mark.parametrize(
    "text",
    [
        "I can't sleep",
        "i CAN'T   SLEEP",
        "I can’t sleep",
        "I cant sleep",
        "I cannot\u00a0sleep",
        "I **can't** _sleep_",
        "I can&#39;t sleep",
        "I can&amp;#39;t sleep",
        "I can't [sleep] https://example.org/a_b",
    ],
)
def test_ways_of_typing_give_the_same_words(text):
    assert normalize(text) == ("i", "can", "not", "sleep")


def test_words_that_only_look_like_contractions_are_kept():
    assert normalize("well ill shed were") == ("well", "ill", "shed", "were")


@given(TEXTS)
@settings(derandomize=True, deadline=None)
def test_offsets_are_in_order_and_inside_the_text(text):
    words = find_words(text)
    assert tuple(word.norm for word in words) == normalize(text)
    assert all(word.norm and 0 <= word.start < word.end <= len(text) for word in words)
    assert [word.start for word in words] == sorted(word.start for word in words)


def test_offsets_point_past_markup_and_entities():
    text = "so &amp; **hopeless** now"
    assert [text[w.start : w.end] for w in find_words(text)] == ["so", "&amp;", "hopeless", "now"]
