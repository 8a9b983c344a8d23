import pytest

from spacy_phq9 import SYMPTOMS
from spacy_phq9.users.scored import ScoredPost


@pytest.fixture(scope="session")
def make_post():
    """A post of user "a" with these nine scores, and no pipeline to run."""

    def make(post_id, time, scores, *, words=10, features=None):
        symptoms = dict(zip(SYMPTOMS, map(float, scores), strict=True))
        counts = {"words": words, "sentences": 1, "skipped": 0}
        return ScoredPost(
            id=post_id,
            user="a",
            time=time,
            symptoms=symptoms,
            evidence=[],
            features=features,
            **counts,
        )

    return make
