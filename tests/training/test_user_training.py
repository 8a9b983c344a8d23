import pickle

import numpy
import pytest
import spacy

import spacy_phq9
from spacy_phq9 import Phq9Error, score_users
from spacy_phq9.training.timelines import simulate_posts, simulate_timelines
from spacy_phq9.training.user_fitting import Timeline, fit_scorer, one_cycle
from spacy_phq9.training.users import load_user_config, make_timelines, train_user_model

SYMPTOMATIC = ["I can't sleep.", "I hate myself.", "I feel hopeless.", "I have no appetite."]
POOLS = {
    "support": [f"Day {i}. {SYMPTOMATIC[i % 4]} {SYMPTOMATIC[i // 4 % 4]}" for i in range(60)],
    "personal": [f"Walk {i}. {'It rained.' if i % 20 else SYMPTOMATIC[0]}" for i in range(60)],
    "control": [f"Batch {i}. The bread rose well." for i in range(60)],
}
CONFIG = load_user_config(
    overrides={
        "simulation.users": 600,
        "simulation.case_share": 0.2,
        "simulation.posts": [1, 60],
        "component.model.filters": 6,
        "training.max_epochs": 8,
    }
)


@pytest.fixture(scope="module")
def simulated(rules):
    return simulate_timelines(rules, POOLS, config=CONFIG)


@pytest.fixture(scope="module")
def trained(simulated):
    nlp = spacy_phq9.load("rules")
    nlp.meta["aucs"] = [epoch.auc for epoch in train_user_model(nlp, *simulated, config=CONFIG)]
    return nlp


def score(nlp, texts):
    return score_users([{"user": "a", "text": text} for text in texts], nlp)[0].score


def test_the_simulation_is_seeded_and_its_classes_differ_only_in_symptoms(rules, simulated):
    train, dev = simulated
    assert (len(train), len(dev), sum(user.is_case for user in train)) == (480, 120, 96)
    again, _ = simulate_timelines(rules, POOLS, config=CONFIG)
    assert all(numpy.array_equal(a.features, b.features) for a, b in zip(train, again, strict=True))
    cases, controls = ([u.features for u in train if u.is_case == label] for label in (True, False))
    assert numpy.mean([len(s) for s in cases]) == pytest.approx(
        numpy.mean([len(s) for s in controls]), rel=0.25
    )
    assert numpy.vstack(cases).mean() > 3 * numpy.vstack(controls).mean() > 0


def test_held_out_simulated_users_share_no_text_and_no_name():
    pools = {name: [f"{name} {i}" for i in range(30)] for name in POOLS}
    train, dev = simulate_posts(pools, config=CONFIG)
    for key in ("text", "user"):
        assert {post[key] for post in train}.isdisjoint(post[key] for post in dev)


def test_scores_rise_with_the_rate_and_breadth_of_symptoms(trained):
    assert trained.meta["aucs"][-1] > 0.7
    quiet = ["The bread rose well."]
    assert all(score(trained, quiet * count) <= 0.151 for count in (1, 10, 400))
    by_rate = [score(trained, [SYMPTOMATIC[1]] * n + quiet * (20 - n)) for n in (0, 1, 3, 10)]
    by_breadth = [score(trained, [" ".join(quiet + SYMPTOMATIC[:n])]) for n in range(5)]
    for scores in (by_rate, by_breadth):
        assert scores == sorted(set(scores))
    assert score(trained, SYMPTOMATIC * 3) > 0.5


def test_the_model_reads_the_first_400_posts_in_time_order(trained):
    texts = ["Fine."] * 400 + SYMPTOMATIC * 130
    posts = [{"user": "a", "text": text, "time": i} for i, text in enumerate(texts)]
    (user,) = score_users(posts[::-1], trained)
    assert (user.posts, user.posts_used, user.symptoms["sleep"]) == (920, 400, 130)
    assert user.score == score(trained, texts[:400])


def test_the_weights_travel_with_the_pipeline(trained, tmp_path):
    trained.to_disk(tmp_path)
    expected = score(trained, SYMPTOMATIC)
    assert score(spacy.load(tmp_path), SYMPTOMATIC) == expected
    assert score(pickle.loads(pickle.dumps(trained)), SYMPTOMATIC) == expected


def test_an_untrained_component_says_so():
    nlp = spacy_phq9.load("rules")
    nlp.add_pipe("phq9_users")
    assert nlp("I can't sleep.")._.symptoms["sleep"] == 1
    with pytest.raises(Phq9Error, match="no weights"):
        score(nlp, ["Hello."])


def test_training_on_labelled_users_is_repeatable_and_replaces_the_component():
    nlp = spacy_phq9.load("rules")
    posts = [{"user": i, "text": "Fine." if i % 2 else "I hate myself."} for i in range(21)]
    timelines = make_timelines(nlp, posts, {i: i % 2 == 0 for i in range(20)})
    assert len(timelines) == 20
    first = train_user_model(nlp, timelines, config=CONFIG)
    assert train_user_model(nlp, timelines, config=CONFIG) == first
    assert score(nlp, ["I hate myself."]) > 0.5 > score(nlp, ["Fine."])
    with pytest.raises(Phq9Error, match="two cases"):
        train_user_model(nlp, [user for user in timelines if user.is_case])


def test_training_stops_five_epochs_after_the_best():
    config = load_user_config(overrides={"component.model.filters": 2})
    train = [Timeline(numpy.full((1, 9), i, dtype="float32"), bool(i)) for i in (0, 1)]
    opposite = [Timeline(user.features, not user.is_case) for user in train]
    assert len(train_user_model(spacy.blank("en"), train, opposite, config=config)) == 6


@pytest.mark.parametrize("weights, expected", [(None, 0.5), ([0.1, 0.9], 0.75)])
def test_users_who_look_alike_score_by_the_class_weights(weights, expected):
    overrides = {"component.model.filters": 2, "training.class_weights": weights}
    users = [Timeline(numpy.ones((1, 9), dtype="float32"), i % 4 == 0) for i in range(20)]
    scorer, _ = fit_scorer(load_user_config("scores", overrides), users, users)
    assert scorer.predict([users[0].features]) == pytest.approx([expected], abs=0.03)


def test_one_cycle():
    rates = one_cycle(0.01, 101)
    assert (rates[0], rates[30], rates[-1]) == pytest.approx((0.0004, 0.01, 0))
    assert max(rates) == rates[30]
