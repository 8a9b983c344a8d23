"""Loading masked language models, and the verbalizer."""

import shutil

import pytest
import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

from spacy_phq9 import Phq9Error, classify_notes, load_classifier
from spacy_phq9.ml.encoder.source import DEFAULT_ENCODER, copy_model

TEXTS = ["She has asthma.", "He has mild asthma. The patient never smokes."]


def make_task(**classes):
    return {"name": "asthma", "template": "asthma: [MASK]", "keywords": "asthma"} | {
        "classes": classes or {"yes": ["yes", "mild", "severe"], "no": ["no"]}
    }


def get_scores(encoder, texts=TEXTS, insertion="sti-s", **settings):
    nlp = load_classifier(make_task(), encoder=encoder, insertion=insertion, **settings)
    results = classify_notes([{"text": text} for text in texts], nlp=nlp)
    return torch.tensor([list(result.scores.values()) for result in results])


@pytest.mark.parametrize("calibrate", [False, True])
@pytest.mark.parametrize("name", ["tiny_bert", "tiny_megatron", "tiny_roberta"])
def test_scores_are_openprompts_on_the_plain_model(request, name, calibrate):
    folder = request.getfixturevalue(name)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForMaskedLM.from_pretrained(folder)
    words = tokenizer.encode(" yes mild severe no", add_special_tokens=False)

    def ask(text):
        inputs = tokenizer(f"{text} asthma:{tokenizer.mask_token}", return_tensors="pt")
        return model(**inputs).logits[0, -2, words].softmax(0).detach()

    for text, scores in zip(TEXTS, get_scores(folder, calibrate=calibrate), strict=True):
        chances = ask(text) / (ask("") if calibrate else 1)
        logs = (chances / chances.sum()).log()
        expected = torch.stack([logs[:3].mean(), logs[3]]).softmax(0)
        assert scores.tolist() == pytest.approx(expected.tolist(), abs=1e-5)


def test_chunks_are_max_pooled(tiny_bert):
    pieces = ["she has a day", "never mild no yes"]
    best = get_scores(tiny_bert, pieces).amax(0)
    [pooled] = get_scores(tiny_bert, [" ".join(pieces)], "chunks", max_tokens=9)
    assert pooled.tolist() == pytest.approx((best / best.sum()).tolist(), abs=1e-5)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("non-smoker", "non-drinker"), "'non-smoker' and 'non-drinker' apart"),
        (("Yes", "yes"), "'Yes' and 'yes' apart"),
        (("yes", "否"), "does not know the label word '否'"),
    ],
)
def test_label_words_are_refused_by_name(tiny_bert, words, message):
    with pytest.raises(Phq9Error, match=message):
        load_classifier(make_task(one=words[0], two=words[1]), encoder=tiny_bert)


def test_a_checkpoint_with_no_head_is_refused():
    with pytest.raises(Phq9Error, match="all-MiniLM-L6-v2' has no trained masked-LM head"):
        load_classifier("smoking", encoder=DEFAULT_ENCODER)


def test_damaged_weights_are_refused(tiny_bert, tmp_path):
    shutil.copytree(tiny_bert, tmp_path, dirs_exist_ok=True)
    (tmp_path / "pytorch_model.bin").write_text("cut short")
    with pytest.raises(Phq9Error, match="is damaged"):
        load_classifier("smoking", encoder=tmp_path)


@pytest.mark.parametrize("name", ["tiny_megatron", "tiny_roberta"])
def test_download_copies_all_that_a_model_needs(request, name, tmp_path):
    folder = request.getfixturevalue(name)
    copy_model(str(folder), tmp_path)
    assert get_scores(tmp_path).equal(get_scores(folder))
