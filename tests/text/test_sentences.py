import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_phq9.text.sentences import MAX_WORDS, split_sentences

PIECES = ["i", "Word", "and", "Dr.", "1.", " ", " ", ".", "...", "!", "\n", "\r\n", ",", "- ", '"']
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=300).map("".join)


def sentences(text):
    return [text[start:end] for start, end in split_sentences(text)]


@pytest.mark.parametrize(
    "expected, joiner",
    [
        (["cant sleep.", "no energy either"], " "),
        (["cant sleep", "no energy either"], "\n"),
        (["cant sleep", "no energy either"], "\r\n\r\n"),
        (["Problems:", "- no appetite", "- 2.5 hours of sleep"], "\n"),
        (["1. Insomnia.", "2. Weight loss."], " "),
        (["She saw Dr. Okafor, who gave 0.5 mg q.h.s. for sleep.", "It helped."], " "),
        (["Mood is low.,", "PLAN: Return in a week."], ""),
        (["It was awful.", "I left."], ""),
        (['He said "go away!"', "so i did"], " "),
        (["well... maybe not"], ""),
        (["Patient denies\nsuicidal ideation."], ""),
    ],
)
def test_boundaries(expected, joiner):
    assert sentences(joiner.join(expected)) == expected


def test_a_run_on_is_cut_where_a_clause_starts():
    parts = sentences(" and ".join(["i went to the shop to buy some milk"] * 30))
    assert all(len(part.split()) <= MAX_WORDS for part in parts)
    assert len(parts) > 1 and all(part.startswith("and i") for part in parts[1:])


def test_text_with_no_spaces_is_cut_but_a_url_is_not():
    parts = sentences("sad," * 5_000)
    assert max(map(len, parts)) <= 2_400 and all(part.endswith("sad,") for part in parts)
    assert len(sentences("see [this](https://a.org/" + "sad/" * 5_000 + ") please")) == 1


@given(TEXTS)
@settings(derandomize=True, deadline=None)
def test_every_character_but_white_space_is_in_one_sentence(text):
    parts = sentences(text)
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert all(part and part == part.strip() for part in parts)
