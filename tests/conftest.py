from pathlib import Path

import numpy
import pytest
from thinc.api import Ragged

import spacy_phq9

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def shared():
    """The folder of measuring sets, which is no part of the repository."""
    path = ROOT.parent / "shared"
    if not path.is_dir():
        pytest.skip("needs ../shared")
    return path


@pytest.fixture(scope="session")
def rules():
    return spacy_phq9.load("rules")


@pytest.fixture(scope="session")
def patient_rules():
    return spacy_phq9.load("rules", subject="patient")


@pytest.fixture(scope="session")
def nlp():
    return spacy_phq9.load()


@pytest.fixture(scope="session")
def check_gradients():
    """Compare a thinc model's gradients with central differences."""

    def check(model, X, *, step=1e-3, tolerance=2e-2):
        def output():
            Y = model.predict(X)
            return Y.data if isinstance(Y, Ragged) else Y

        rng = numpy.random.default_rng(0)
        weights = rng.normal(size=output().shape).astype("f")
        Y, backprop = model(X, is_train=True)
        dX = backprop(
            Ragged(weights.copy(), Y.lengths) if isinstance(Y, Ragged) else weights.copy()
        )
        pairs = [(n.get_param(p), n.get_grad(p)) for n in model.walk() for p in n.grad_names]
        if isinstance(X, Ragged):
            pairs.append((X.data, dX.data))
        assert pairs
        for values, gradient in pairs:
            # A weight that is exactly zero is a tap that its kernel does not have.
            for i in rng.permutation(numpy.flatnonzero(values))[:20]:
                values.flat[i] += step
                above = (output() * weights).sum(dtype="d")
                values.flat[i] -= 2 * step
                below = (output() * weights).sum(dtype="d")
                values.flat[i] += step
                numeric = (above - below) / (2 * step)
                assert gradient.flat[i] == pytest.approx(numeric, rel=tolerance, abs=tolerance)

    return check
