"""The methods and the trained baselines, behind one interface."""

from collections.abc import Callable
from itertools import groupby
from typing import Any

import numpy
from experiment import Experiment
from numpy.typing import NDArray
from scipy.sparse import vstack
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from user_sets import User, UserSet

from spacy_phq9.symptoms import SYMPTOMS
from spacy_phq9.training.user_fitting import Timeline, fit_scorer, make_scorer
from spacy_phq9.training.users import METHODS, load_user_config

_TWO_WEEKS = 14 * 24 * 60 * 60

#: Gives users' scores, of shape (variants, users), as in `Scores`.
Predict = Callable[[list[User]], NDArray[Any]]


class Method:
    """One that the library trains."""

    def __init__(self, name: str, experiment: Experiment) -> None:
        overrides = {f"training.{key}": value for key, value in experiment.training.items()}
        self.config = load_user_config(
            name if name in METHODS else experiment.folder / name, overrides
        )
        self.kind = make_scorer(self.config).features
        #: All that the results depend on, besides the users.
        self.settings = [self.config["component"]["model"], self.config["training"]]
        self._left_out = SYMPTOMS if name == "scores" else ()

    def get_posts(self, user: User) -> NDArray[Any]:
        return user.features[self.kind]

    def fit(self, train: list[User], dev: list[User] | None, seed: int) -> Predict:
        def make_timelines(users: list[User]) -> list[Timeline]:
            return [Timeline(self.get_posts(user), user.is_case, self.kind) for user in users]

        config = self.config.copy()
        config["training"]["seed"] = seed
        scorer, _ = fit_scorer(config, make_timelines(train), dev and make_timelines(dev))

        def predict(users: list[User]) -> NDArray[Any]:
            posts = [self.get_posts(user) for user in users]
            rest = ([scorer.without_symptom(own, s) for own in posts] for s in self._left_out)
            return numpy.array([scorer.predict(posts), *map(scorer.predict, rest)])

        return predict


class TwoWeeks(Method):
    """The pattern threshold on a user's worst two weeks. Undated posts make one window."""

    def __init__(self, experiment: Experiment) -> None:
        super().__init__("pattern_threshold", experiment)

    def get_posts(self, user: User) -> NDArray[Any]:
        posts = user.features[self.kind]
        ends = numpy.searchsorted(user.times, user.times + _TWO_WEEKS - 1, side="right")
        totals = numpy.cumsum([0, *posts.sum(axis=1)])
        start = numpy.argmax(totals[ends] - totals[:-1])
        return posts[start : ends[start]]


class Regression:
    """Logistic regression with balanced classes, on the log of the post count or on tf-idf."""

    settings = None

    def __init__(self, kind: str | None) -> None:
        self.kind = kind

    def fit(self, train: list[User], dev: list[User] | None, seed: int) -> Predict:
        def get_inputs(users: list[User]) -> Any:
            if self.kind == "words":
                return vstack([user.features["words"] for user in users])
            return numpy.log([[user.post_count] for user in users])

        users = train + (dev or [])
        scale = TfidfTransformer(sublinear_tf=True) if self.kind == "words" else StandardScaler()
        model = make_pipeline(
            scale, LogisticRegression(class_weight="balanced", solver="liblinear")
        )
        model.fit(get_inputs(users), [user.is_case for user in users])
        return lambda users: model.predict_proba(get_inputs(users))[None, :, 1]


def make_method(name: str, experiment: Experiment) -> Method | Regression:
    if name in ("post_count", "tfidf"):
        return Regression("words" if name == "tfidf" else None)
    return TwoWeeks(experiment) if name == "two_weeks" else Method(name, experiment)


def count_words(users: UserSet) -> None:
    """Give each user a sparse row of hashed word counts, so that no text need be held."""
    vectorizer = HashingVectorizer(n_features=2**18, alternate_sign=False, norm=None)
    for user, pairs in groupby(users.read(), key=lambda pair: pair[0]):
        counts = vectorizer.transform([" ".join(text for _, text in pairs)])
        user.features["words"] = counts + user.features.get("words", 0)
