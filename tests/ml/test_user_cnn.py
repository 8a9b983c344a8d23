import numpy
import pytest
from thinc.types import Ragged

from spacy_phq9.ml.user_cnn import build_user_cnn, constrain

LENGTHS = numpy.array([1, 7, 3], dtype="int32")


def make_model(rng, *, monotone=False, dilution=True, reads="scores", width=9):
    model = build_user_cnn([2, 3, 4], 2, 3, dilution, monotone, 0.15, reads)
    model.initialize(X=Ragged(numpy.zeros((11, width), dtype="float32"), LENGTHS))
    for node in model.walk():
        for name in node.param_names:
            old = node.get_param(name)
            used = old != 0 if (node.name, name) == ("convolution", "W") else 1
            node.set_param(name, (rng.normal(size=old.shape) * used).astype("float32"))
    constrain(model)
    return model


def predict(model, *users):
    lengths = numpy.array([len(user) for user in users], dtype="int32")
    return model.predict(Ragged(numpy.vstack(users).astype("float32"), lengths))


@pytest.mark.parametrize(
    "reads, width, dilution, arrays",
    [
        ("scores", 9, True, 4),
        ("vectors", 18, False, 4),
        ("plus", 14, False, 6),
        ("plus", 14, True, 6),
    ],
)
def test_gradients_match_finite_differences(reads, width, dilution, arrays):
    rng = numpy.random.default_rng(3)
    model = make_model(rng, dilution=dilution, reads=reads, width=width)
    data = (rng.random((11, width)) * rng.random((11, 1))).astype("float32")
    weights = numpy.array([1, -2, 0.5], dtype="float32")
    _, backprop = model.begin_update(Ragged(data, LENGTHS))
    backprop(weights)
    pairs = [(n.get_param(p), n.get_grad(p)) for n in model.walk() for p in n.param_names]
    assert len(pairs) == arrays
    for values, gradient in pairs:
        assert gradient.any()
        for index in zip(*numpy.nonzero(values), strict=True):
            original, losses = values[index], []
            for step in (5e-4, -5e-4):
                values[index] = original + step
                losses.append(model.predict(Ragged(data, LENGTHS)) @ weights)
            values[index] = original
            assert gradient[index] == pytest.approx((losses[0] - losses[1]) / 1e-3, abs=1e-2)


@pytest.mark.parametrize(
    "reads, read", [("vectors", [False, True]), ("embeddings", [False, True]), ("plus", [True] * 2)]
)
def test_a_model_reads_its_own_columns(reads, read):
    rng = numpy.random.default_rng(0)
    model = make_model(rng, dilution=False, reads=reads, width=18)
    user = rng.random((6, 18))
    whole, *parts = predict(model, user, *(user * (numpy.arange(18) // 9 != i) for i in (0, 1)))
    assert [abs(part - whole) > 1e-4 for part in parts] == read


def test_a_user_does_not_depend_on_the_batch():
    rng = numpy.random.default_rng(0)
    model = make_model(rng)
    users = [rng.random((count, 9)) for count in (1, 400, 2, 5)]
    alone = [predict(model, user)[0] for user in users]
    assert predict(model, *users) == pytest.approx(alone, abs=1e-5)


@pytest.mark.parametrize("seed", range(20))
def test_more_evidence_never_looks_healthier_whatever_the_weights(seed):
    rng = numpy.random.default_rng(seed)
    model = make_model(rng, monotone=True)
    user = rng.random((rng.integers(1, 30), 9)) ** 6
    raised = numpy.maximum(user, rng.random(user.shape) ** 6)
    post = 0.5 * numpy.eye(9)[[rng.integers(9)]]
    base, *more = predict(
        model, user, raised, numpy.vstack([user, post]), numpy.vstack([post, user])
    )
    assert min(more) >= base - 1e-5
    silent = predict(model, *(numpy.zeros((count, 9)) for count in (1, 5, 400)))
    assert (1 / (1 + numpy.exp(-silent)) <= 0.15 + 1e-6).all()
