import numpy
import pytest
from thinc.api import Ragged, fix_random_seed

from spacy_phq9.ml.convolution import Convolution
from spacy_phq9.ml.kmax import KMax


def ragged(lengths, columns=3):
    fix_random_seed(0)
    data = numpy.random.normal(size=(sum(lengths), columns)).astype("f")
    return Ragged(data, numpy.array(lengths, dtype="i"))


@pytest.mark.parametrize("columns", [3, 8], ids=["fewer than the kernels", "more"])
def test_convolution_gradients(check_gradients, columns):
    X = ragged([1, 7, 0, 3], columns)
    check_gradients(Convolution([2, 3, 6], 2).initialize(X=X), X)


@pytest.mark.parametrize("k", [1, 5])
def test_kmax_gradients(check_gradients, k):
    check_gradients(KMax(k), ragged([1, 7, 0, 3]))


@pytest.mark.parametrize("zeros", [0, 3])
def test_a_kernel_sees_its_width_and_no_other_item(zeros):
    data = numpy.pad(numpy.array([[1], [10], [100], [1000]], "f"), [(0, 0), (0, zeros)])
    X = Ragged(data, numpy.array([3, 1], "i"))
    model = Convolution([2, 3], 1).initialize(X=X)
    model.set_param("W", (model.get_param("W") != 0).astype("f"))
    assert model.predict(X).data.tolist() == [[11, 11], [110, 111], [100, 110], [1000, 1000]]


def test_l2_pulls_on_the_kernels_alone():
    X = ragged([4])
    model = Convolution([2, 3], 1, l2=0.5).initialize(X=X)
    Y, backprop = model(X, is_train=True)
    backprop(Ragged(Y.data * 0, Y.lengths))
    assert model.get_grad("W") == pytest.approx(model.get_param("W"))
    assert not model.get_grad("b").any()


def test_kmax_sorts_and_fills():
    X = Ragged(numpy.array([[1], [3], [2], [-4]], "f"), numpy.array([3, 0, 1], "i"))
    assert KMax(2).predict(X).tolist() == [[3, 2], [0, 0], [-4, 0]]
