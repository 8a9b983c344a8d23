"""Score posts and users."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from spacy.language import Language

from ..pipeline.composite import Phq9
from ..pipeline.loading import load
from ..pipeline.user_scorer import UserScorer
from .history import History
from .posts import iter_posts
from .results import PostResult, UserResult
from .workers import run_pipeline

#: The pattern count that scores 0.5. The paper tunes it between 1 and 10.
COUNT_THRESHOLD = 5


def score_posts(
    posts: Iterable[Any], nlp: Language | None = None, *, workers: int = 1
) -> Iterator[PostResult]:
    """Yield each post's symptoms and evidence, lazily and in input order.

    `posts` holds dictionaries or Posts, or is a pandas data frame. Only `text` is required.
    `nlp` is `en_phq9` by default. More than one of `workers` means spawned processes.
    """
    nlp = _load_default() if nlp is None else nlp
    for post, findings in run_pipeline(nlp, iter_posts(posts, by_user=False), workers):
        assert post.id is not None
        yield PostResult(id=post.id, user=post.user, kept=post.kept, **findings._asdict())


def score_users(
    posts: Iterable[Any], nlp: Language | None = None, *, workers: int = 1
) -> list[UserResult]:
    """Score each user, in order of first appearance. Their posts may come in any order.

    The arguments are those of `score_posts`; each post needs a `user` too, and may have a
    `time`. The score is that of the pipeline's `phq9_users`. With none, it is n / (n + 5),
    where n counts each symptom once for each post that shows it.
    """
    nlp = _load_default() if nlp is None else nlp
    scorer = _find_scorer(nlp)
    if scorer:
        scorer.require_trained()
    histories = read_histories(posts, nlp, scorer.max_posts if scorer else 0, workers=workers)
    return [_score_user(history, scorer) for history in histories]


def read_histories(
    posts: Iterable[Any], nlp: Language, max_posts: int, *, workers: int = 1
) -> list[History]:
    histories: dict[str, History] = {}
    for post, findings in run_pipeline(nlp, iter_posts(posts, by_user=True), workers):
        assert post.user is not None
        if post.user not in histories:
            histories[post.user] = History(post.user, max_posts)
        histories[post.user].add(post, findings)
    return list(histories.values())


def _find_scorer(nlp: Language) -> UserScorer | None:
    """The pipeline's own user model, or else the one inside its `phq9` component."""
    pipes = [pipe for _, pipe in nlp.pipeline]
    pipes += [inner for pipe in pipes if isinstance(pipe, Phq9) for _, inner in pipe.nlp.pipeline]
    return next((pipe for pipe in pipes if isinstance(pipe, UserScorer)), None)


def _score_user(history: History, scorer: UserScorer | None) -> UserResult:
    if not history.words:
        return history.make_result(None, 0)
    if scorer is None:
        count = sum(history.counts.values())
        return history.make_result(count / (count + COUNT_THRESHOLD), history.posts_with_text)
    # One at a time, so that not even the rounding depends on who else is in the input.
    scores = history.get_scores()
    return history.make_result(scorer.predict([scores])[0], len(scores))


@cache
def _load_default() -> Language:
    return load()
