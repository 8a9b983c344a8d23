import numpy
import pytest
from sklearn.metrics import f1_score

from spacy_phq9 import SYMPTOMS, Phq9Error, score_users
from spacy_phq9.training.evaluation import evaluate_texts, evaluate_users, measure_prevalence


def shows(*symptoms):
    return {symptom: 0.5 if symptom in symptoms else 0.49 for symptom in SYMPTOMS}


def test_missing_labels_and_rare_symptoms_are_not_scored():
    scores = [shows("sleep", "mood"), shows("sleep"), shows(), shows("sleep"), shows("sleep")]
    labels = [
        {"sleep": True, "mood": None},
        {"sleep": False},
        {"sleep": True, "eating": True},
        {"sleep": True},
        {"sleep": None},
    ]
    metrics = evaluate_texts(scores, labels, min_positives=2)
    sleep = metrics.symptoms["sleep"]
    assert (metrics.rows, sleep.labelled, sleep.positives) == (4, 4, 3)
    assert (sleep.precision.value, sleep.recall.value) == pytest.approx((2 / 3, 2 / 3))
    assert metrics.macro_f1 == sleep.f1
    assert metrics.wholly_right.value == 0.5
    assert evaluate_texts(scores, labels).macro_f1 is None


def test_macro_f1_equals_scikit_learn_and_its_interval_is_seeded():
    rng = numpy.random.default_rng(0)
    gold = rng.random((300, 9)) < 0.3
    predicted = gold ^ (rng.random(gold.shape) < 0.2)
    rows = [[dict(zip(SYMPTOMS, r, strict=True)) for r in a.tolist()] for a in (predicted, gold)]
    macro = evaluate_texts(*rows).macro_f1
    assert macro.value == pytest.approx(f1_score(gold, predicted, average="macro"))
    assert 0.01 < macro.value - macro.low < 0.04 and 0.01 < macro.high - macro.value < 0.04
    assert evaluate_texts(*rows).macro_f1 == macro != evaluate_texts(*rows, seed=1).macro_f1


def test_users(rules):
    counts = {"a": 6, "b": 2, "c": 3, "d": 2, "unlabelled": 1}
    posts = [{"user": u, "text": "I hate myself."} for u, n in counts.items() for _ in range(n)]
    users = score_users([*posts, {"user": "mute", "text": ""}], rules)
    metrics = evaluate_users(users, {"a": True, "b": True, "c": False, "d": False, "mute": True})
    assert (metrics.users, metrics.cases, metrics.left_out) == (4, 2, 2)
    assert (metrics.auc.value, metrics.f1.value) == pytest.approx((0.625, 2 / 3))
    with pytest.raises(Phq9Error, match="cases and controls"):
        evaluate_users(users, {"a": True})


def test_prevalence():
    shares = measure_prevalence([shows("sleep", "mood"), shows("sleep"), shows(), shows()])
    assert (shares.any_symptom, shares.symptoms["sleep"], shares.symptoms["mood"]) == (
        0.5,
        0.5,
        0.25,
    )
