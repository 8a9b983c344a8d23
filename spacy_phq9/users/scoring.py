"""Score posts and users."""

import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..pipeline.loading import load
from .assessments import make_assessments
from .findings import find_scorer
from .grouping import group_items
from .posts import Post, iter_posts
from .privacy import make_privacy
from .results import PostResult, Reading, UserResult
from .scored import Findings, make_post_result, make_scored_post
from .summary import Settings, summarize_users
from .workers import run_pipeline


def score_posts(
    posts: Iterable[Any],
    nlp: Language | None = None,
    *,
    workers: int = 1,
    pseudonymize: bool = False,
    key: bytes | None = None,
    no_text: bool = False,
) -> Iterator[PostResult]:
    """Yield each post's symptoms and evidence, lazily and in input order.

    posts: Dictionaries, Posts or a pandas data frame. Only `text` is required.
    nlp: `en_phq9` by default.
    workers: More than one means spawned processes.
    pseudonymize: Replace user and post ids by hashes under a fresh key.
    key: Replace them by hashes under this key.
    no_text: Give `None` in place of every quotation.
    """
    privacy = make_privacy(pseudonymize, key, no_text)
    nlp = _load_default() if nlp is None else nlp
    for post, findings in run_pipeline(nlp, iter_posts(posts, by_user=False), workers):
        yield privacy.apply(make_post_result(post, findings))


def score_users(
    posts: Iterable[Any],
    nlp: Language | None = None,
    *,
    workers: int = 1,
    read: Reading = "first",
    top: int = 3,
    timezone: str = "UTC",
    excerpts: bool = False,
    assessments: Iterable[Any] | None = None,
    pseudonymize: bool = False,
    key: bytes | None = None,
    no_text: bool = False,
) -> list[UserResult]:
    """Score each user, in order of first appearance. Their posts may come in any order.

    Each post needs a `user`, and may have a `time`. The score is that of the pipeline's
    `phq9_users`. With none, it is n / (n + 5), where n counts each symptom once for each post
    that shows it. The arguments are those of `score_posts`, and:

    read: Which posts the user model reads past its limit: "first", "latest" or "all".
    top: The most posts in `top_posts`. With 0, neither posts nor symptoms are ranked.
    timezone: Where a day starts and ends, such as "Europe/Paris".
    excerpts: Keep every post that holds evidence, whole.
    assessments: Records or a data frame of `user`, `date` and `phq9_total`. There is then a
        result for each, from the 14 days before its date.
    """
    privacy = make_privacy(pseudonymize, key, no_text)
    settings = Settings(
        read=read,
        top=top,
        timezone=timezone,
        excerpts=excerpts,
        assessments=None if assessments is None else make_assessments(assessments),
    )
    nlp = _load_default() if nlp is None else nlp
    found = run_pipeline(nlp, iter_posts(posts, by_user=True), workers)
    return list(map(privacy.apply, summarize_findings(found, nlp, settings)))


def summarize_findings(
    found: Iterable[tuple[Post, Findings]],
    nlp: Language,
    settings: Settings,
    scratch: Path | None = None,
    *,
    warn: Callable[[str], object] = warnings.warn,
) -> Generator[UserResult, None, None]:
    """The users' rows. Posts that do not fit in memory wait in `scratch`, as `group_items` says."""
    if scorer := find_scorer(nlp):
        scorer.require_trained()
    posts = (make_scored_post(*pair, excerpts=settings.excerpts) for pair in found)
    users = group_items(((post.user, post) for post in posts), scratch)
    with closing(users):  # Windows cannot remove the scratch files while they are open.
        yield from summarize_users(users, scorer, settings, warn=warn)


@cache
def _load_default() -> Language:
    return load()
