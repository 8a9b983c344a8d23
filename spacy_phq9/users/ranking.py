"""A user's score, and how far it drops without each post and without each symptom."""

from collections.abc import Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy
from numpy.typing import NDArray

from ..symptoms import SYMPTOMS, THRESHOLD
from .results import Reading
from .scored import ScoredPost

if TYPE_CHECKING:
    from ..pipeline.user_scorer import UserScorer

# The pattern count that scores 0.5. The paper tunes it between 1 and 10.
_COUNT_THRESHOLD = 5
# Smaller differences are rounding errors.
_DECIMALS = 12


class Explanation(NamedTuple):
    score: float | None
    #: The posts that the score rests on, in order.
    posts: Sequence[ScoredPost]
    #: For each of those. Leaving out any other post changes nothing.
    post_drops: Sequence[float] = ()
    symptom_drops: dict[str, float] | None = None


def explain(
    posts: Sequence[ScoredPost], scorer: "UserScorer | None", read: Reading, *, drops: bool = True
) -> Explanation:
    """From a user's posts with text, in order. With no `scorer`, symptoms are counted."""
    if not posts:
        return Explanation(None, [])
    explanation = _explain_model(posts, scorer, read, drops) if scorer else _explain_count(posts)
    return explanation if drops else Explanation(explanation.score, explanation.posts)


def _stack_features(posts: Sequence[ScoredPost]) -> NDArray[numpy.float32]:
    """What the user model reads: a row for each post."""
    if posts[0].features is None:
        return _stack_scores(posts).astype("float32")
    joined = bytearray().join(post.features or b"" for post in posts)
    return numpy.frombuffer(joined, "<f4").reshape(len(posts), -1)


def _stack_scores(posts: Sequence[ScoredPost]) -> NDArray[numpy.float64]:
    return numpy.array(list(map(itemgetter(*SYMPTOMS), (post.symptoms for post in posts))))


def _explain_count(posts: Sequence[ScoredPost]) -> Explanation:
    shown = _stack_scores(posts) >= THRESHOLD
    count = int(shown.sum())
    score = count / (count + _COUNT_THRESHOLD)

    def drop(removed: Any) -> list[float]:
        return (score - (count - removed) / (count - removed + _COUNT_THRESHOLD)).tolist()

    symptom_drops = dict(zip(SYMPTOMS, drop(shown.sum(axis=0)), strict=True))
    return Explanation(score, posts, drop(shown.sum(axis=1)), symptom_drops)


def _explain_model(
    posts: Sequence[ScoredPost], scorer: "UserScorer", read: Reading, drops: bool
) -> Explanation:
    from ..ml.omission import omit_each_post  # Imports thinc, which a count can do without.

    queue = list(range(len(posts)))
    if read == "latest":
        dated = sum(post.time is not None for post in posts)
        queue = queue[:dated][::-1] + queue[dated:][::-1]
    limit = len(posts) if read == "all" else scorer.max_posts
    # When a post is left out, the model reads the next in the queue in its place.
    rows = sorted(queue[: limit + 1])
    spare = rows.index(queue[limit]) if len(queue) > limit else None
    used = [row for row in range(len(rows)) if row != spare]
    features = _stack_features([posts[i] for i in rows])
    # One user at a time, so that not even the rounding depends on who else is in the input.
    (score,) = scorer.predict([features[used]])
    used_posts = [posts[rows[row]] for row in used]
    if not drops:
        return Explanation(score, used_posts)
    whole, without = omit_each_post(scorer.model, features)
    changes = (whole if spare is None else without[spare]) - without[used]
    # With no text there is no score, so an only post accounts for all of it.
    post_drops = changes.round(_DECIMALS).tolist() if len(posts) > 1 else [score]
    return Explanation(score, used_posts, post_drops, _drop_symptoms(scorer, features[used], score))


def _drop_symptoms(scorer: "UserScorer", features: Any, score: float) -> dict[str, float] | None:
    if scorer.model.attrs.get("reads") == "embeddings":
        return None  # No part of an embedding is one symptom's.
    drops = {}
    for symptom in SYMPTOMS:
        rest = scorer.without_symptom(features, symptom)
        drops[symptom] = 0.0 if (rest == features).all() else score - scorer.predict([rest])[0]
    return drops
