import numpy
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from thinc.api import Ragged, fix_random_seed
from transformers import AutoModel, AutoTokenizer

from spacy_phq9.ml.encoder.layer import Backend, build_encoder
from spacy_phq9.ml.encoder.source import DEFAULT_ENCODER, find_model
from spacy_phq9.ml.gate import ProjectedPieces
from spacy_phq9.ml.heads import SeparateLinear

TEXTS = ["i can not sleep", "anhedonia , mostly", "the train leaves from the second platform"]


def make_encoder(*, exact, **options):
    fix_random_seed(0)
    model = build_encoder(DEFAULT_ENCODER, **options).initialize()
    model.attrs["backend"].exact = exact
    if model.attrs["rank"]:
        adapter = model.get_param("adapter")
        model.set_param(
            "adapter", adapter + numpy.random.normal(0, 0.05, adapter.shape).astype("f")
        )
    return model


def distance(X, Y):
    return numpy.linalg.norm(X.data - Y.data) / numpy.linalg.norm(Y.data)


def test_exact_is_the_pretrained_model():
    folder = find_model(DEFAULT_ENCODER)
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)
    with torch.no_grad():
        rows = [model(**tokenizer(t, return_tensors="pt")).last_hidden_state[0] for t in TEXTS]
    Y = make_encoder(exact=True).predict(TEXTS)
    assert Y.data == pytest.approx(torch.cat(rows).numpy(), abs=1e-4)


def test_quantized_follows_exact_with_its_adapter():
    exact = make_encoder(exact=True, adapter_rank=4).predict(TEXTS)
    quantized = make_encoder(exact=False, adapter_rank=4).predict(TEXTS)
    unadapted = make_encoder(exact=False).predict(TEXTS)
    assert 0 < distance(quantized, exact) < 0.2 < distance(unadapted, exact)


@pytest.fixture(scope="module")
def backend():
    return Backend(DEFAULT_ENCODER)


@given(st.lists(st.sampled_from(["sleep", "anhedonia", "xq" * 20, "!"])), st.integers(3, 40))
@settings(derandomize=True, deadline=None)
def test_windows_fit_and_drop_nothing(backend, words, window):
    backend.window = window
    windows, [length] = backend.split([" ".join(words)])
    whole = backend.checkpoint.tokenizer.encode(" ".join(words)).ids
    assert [piece for own in windows for piece in own[1:-1]] == whole[1:-1]
    assert max(map(len, windows)) <= window and length == sum(map(len, windows))


def test_the_adapter_s_gradient():
    model = make_encoder(exact=True, adapter_rank=2, layers=2)
    Y, backprop = model.begin_update(TEXTS)
    weights = numpy.random.normal(size=Y.data.shape).astype("f")
    backprop(Ragged(weights, Y.lengths))
    adapter, gradient = model.get_param("adapter"), model.get_grad("adapter")
    for i in numpy.argsort(-abs(gradient))[:2000:400]:
        sums = []
        for step in (0.01, -0.01):
            model.set_param(
                "adapter", adapter + step * (numpy.arange(len(adapter)) == i).astype("f")
            )
            sums.append((model.predict(TEXTS).data * weights).sum(dtype="d"))
        assert gradient[i] == pytest.approx((sums[0] - sums[1]) / 0.02, rel=0.05)


def test_the_gradients_of_the_gate_s_projection(check_gradients):
    check_gradients(ProjectedPieces(DEFAULT_ENCODER, 3).initialize(), [t.split() for t in TEXTS])


def test_each_head_reads_only_its_own_columns(check_gradients):
    model = SeparateLinear(3, 2).initialize()
    X = numpy.random.default_rng(0).normal(size=(4, 6)).astype("f")
    check_gradients(model, X)
    changed = model.predict(X + numpy.array([0, 0, 1, 1, 0, 0], "f")) != model.predict(X)
    assert changed.any(axis=0).tolist() == [False, True, False]
