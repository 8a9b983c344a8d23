"""Tiny masked language models with random weights, in the layouts that real ones have."""

import string

import pytest
import torch
import transformers
from tokenizers import ByteLevelBPETokenizer

WORDS = (
    "yes no past unknown never former smoking smoker smokes tobacco denies quit depression mood"
    " non drinker the patient she he has a day pack history social family mother asthma mild severe"
)
SIZES = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 32,
    "max_position_embeddings": 130,
    "initializer_range": 0.1,
}


def save_old_layout(folder, architecture, seed):
    """As GatorTron and Bio_ClinicalBERT are published: pytorch_model.bin and a bare vocab.txt."""
    letters = string.ascii_lowercase + string.digits
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS.split(), *string.punctuation]
    pieces = list(dict.fromkeys([*pieces, *letters, *(f"##{letter}" for letter in letters)]))
    (folder / "vocab.txt").write_text("\n".join(pieces))
    torch.manual_seed(seed)
    model = architecture(architecture.config_class(vocab_size=len(pieces), **SIZES))
    model.config.save_pretrained(folder)
    weights = model.state_dict()
    del weights["cls.predictions.decoder.bias"]
    torch.save(weights, folder / "pytorch_model.bin")
    return folder


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    return save_old_layout(tmp_path_factory.mktemp("bert"), transformers.BertForPreTraining, 0)


@pytest.fixture(scope="session")
def tiny_megatron(tmp_path_factory):
    folder = tmp_path_factory.mktemp("megatron")
    return save_old_layout(folder, transformers.MegatronBertForPreTraining, 1)


@pytest.fixture(scope="session")
def tiny_roberta(tmp_path_factory):
    folder = tmp_path_factory.mktemp("roberta")
    tokenizer = ByteLevelBPETokenizer()
    marks = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    tokenizer.train_from_iterator(
        [f" {WORDS}"], min_frequency=1, special_tokens=marks, show_progress=False
    )
    tokenizer.save_model(str(folder))
    torch.manual_seed(2)
    config = transformers.RobertaConfig(vocab_size=tokenizer.get_vocab_size(), **SIZES)
    transformers.RobertaForMaskedLM(config).save_pretrained(folder)
    return folder


@pytest.fixture
def n2c2_2008(tmp_path_factory):
    folder = tmp_path_factory.mktemp("n2c2")
    texts = ["He has PVD.", "All is well.", "Not judged."]
    docs = "".join(f'<doc id="{i}"><text>{text}</text></doc>' for i, text in enumerate(texts))
    (folder / "records.xml").write_text(f"<root><docs>{docs}</docs></root>")
    (folder / "judgments.xml").write_text(
        '<diseaseset><diseases source="textual"><disease name="PVD"><doc id="0" judgment="Y"/>'
        '<doc id="1" judgment="U"/></disease></diseases></diseaseset>'
    )
    return folder
