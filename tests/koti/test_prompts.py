"""The insertions: what each keeps, and what holds for any note and budget."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_phq9 import Phq9Error, classify_notes, load_classifier
from spacy_phq9.koti.masked_lm import load_masked_lm
from spacy_phq9.koti.mentions import MentionFinder
from spacy_phq9.koti.prompts import PromptBuilder
from spacy_phq9.koti.task import load_task

FINDER = MentionFinder(load_task("smoking"))
PIECES = [
    "the patient",
    ". ",
    "\n",
    " ",
    "SOCIAL HISTORY: ",
    "day " * 70,
    "x" * 150,
    "😭",
    "!" * 40,
]
PIECES += ["[MASK]", "[SEP]", "[PAD]", "<mask>", "</s>", " smokes "]
FILLER = st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=12).map("".join)


@pytest.fixture(scope="module", params=["tiny_bert", "tiny_roberta"])
def lm(request):
    return load_masked_lm(str(request.getfixturevalue(request.param)), torch.device("cpu"))


def read(encoder, text, insertion, tokens=None, task="smoking", **settings):
    nlp = load_classifier(task, encoder=encoder, insertion=insertion, max_tokens=tokens, **settings)
    return next(classify_notes([{"text": text}], nlp=nlp, prompts=True))


@given(FILLER, FILLER, st.integers(6, 200))
@settings(derandomize=True, deadline=None, max_examples=150)
def test_any_prompt_fits_with_one_mask_and_its_keyword(lm, before, after, budget):
    text, tokenizer = f"{before} tobacco {after}", lm.tokenizer
    [mention] = [each for each in FINDER(text) if each.start == len(before) + 1]
    builder, note = PromptBuilder(tokenizer, "smoking: [MASK]", budget), tokenizer(text)
    keyed = [insert(note, mention) for insert in (builder.koti, builder.sti_k, builder.window)]
    chunks = list(builder.chunks(note))
    marks = {*tokenizer.opening, *tokenizer.closing, tokenizer.pad_id}
    for prompt in [*keyed, *chunks, builder.sti_s(note)]:
        assert len(prompt.ids) <= min(budget, 130)
        assert prompt.ids.count(tokenizer.mask_id) == 1
        assert marks.isdisjoint(prompt.ids[1:-1])
    for prompt in keyed:
        assert prompt.holds(mention) and tokenizer(" tobacco").ids[0] in prompt.ids
    assert [i for chunk in chunks for i in chunk.ids[1:-4]] == note.ids
    assert sorted(keyed[0].ids) == sorted(keyed[1].ids)
    assert len(keyed[0].ids) == len(chunks[0].ids)


def test_the_model_takes_the_longest_prompt(lm):
    prompt = PromptBuilder(lm.tokenizer, "[MASK]", 512).sti_s(lm.tokenizer(" day" * 600))
    assert len(prompt.ids) >= 128
    assert lm.read(lm.network, [prompt.ids], torch.tensor([7])).shape == (1, 1)


# 30 tokens to the end of the keyword's sentence, and 10 after it. The template and marks take 5.
NOTE = "He " + "has " * 24 + "a. She smokes. The patient has a day a day. Tobacco."


@pytest.mark.parametrize(
    ("insertion", "expected"),
    [
        ("koti", ["has has has has a. She smokes. smoking: [MASK] The patient has"]),
        ("sti-k", ["has has has has a. She smokes. The patient has smoking: [MASK]"]),
        ("sti-s", ["He" + " has" * 11 + " smoking: [MASK]"]),
        ("windows", ["She smokes. smoking: [MASK]", "Tobacco. smoking: [MASK]"]),
    ],
)
def test_what_each_insertion_keeps(tiny_bert, insertion, expected):
    assert read(tiny_bert, NOTE, insertion, 17).prompts == expected


def test_evidence_is_what_was_read(tiny_bert):
    def quoted(insertion):
        return [evidence.text for evidence in read(tiny_bert, NOTE, insertion, 17).evidence]

    assert (quoted("koti"), quoted("sti-s")) == (["She smokes."], [])
    assert quoted("chunks") == quoted("windows") == ["She smokes.", "Tobacco."]


def test_a_short_first_piece_keeps_its_sentence(tiny_bert):
    [prompt] = read(tiny_bert, "She denies tobacco. " + "A day. " * 300, "koti", 12).prompts
    assert prompt == "She denies tobacco. smoking: [MASK] A day."


def test_a_window_holds_its_header(tiny_bert):
    text = "FAMILY HISTORY: Asthma. Mother smokes.\nPLAN: Rest."
    assert read(tiny_bert, text, "windows").prompts == [
        "FAMILY HISTORY: Mother smokes. smoking: [MASK]"
    ]


@pytest.mark.parametrize("insertion", ["windows", "koti", "sti-k"])
def test_a_note_with_no_keyword(tiny_bert, insertion):
    silent = read(tiny_bert, "She has asthma.", insertion)
    assert (silent.label, silent.keyword_found, silent.prompts) == ("unknown", False, [])
    result = read(tiny_bert, "She has asthma.", insertion, no_keyword="read")
    assert result.prompts == ["She has asthma. smoking: [MASK]"]
    assert 0 < result.scores["unknown"] < 1


def test_a_budget_that_the_template_fills_is_refused(tiny_bert):
    with pytest.raises(Phq9Error, match="takes 5 tokens of 5"):
        load_classifier("smoking", encoder=tiny_bert, max_tokens=5)
