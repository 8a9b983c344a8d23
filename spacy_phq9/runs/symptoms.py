"""The job of finding symptoms, and the users' rows that a run of it gives."""

import warnings
from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any

from ..users.results import UserResult
from ..users.scored import Findings, make_scored_post
from .engine import Run
from .grouping import group_items
from .job import Job

if TYPE_CHECKING:
    from spacy.language import Language

    from ..users.summary import Settings


def make_job(*, device: str = "cpu", **options: Any) -> Job[Findings]:
    """It takes the arguments of `spacy_phq9.load`, by name, and does not import spaCy yet."""
    load = partial(_load, **options)
    return Job(name="symptoms", load=load, find=_find, restore=Findings.restore, device=device)


def summarize_run(
    run: Run[Findings], settings: "Settings", *, warn: Callable[[str], object] = warnings.warn
) -> Generator[UserResult, None, None]:
    """What `score_users` gives, with no more than one user's posts in memory."""
    from ..users.findings import find_scorer
    from ..users.summary import summarize_users

    if scorer := find_scorer(run.nlp):
        scorer.require_trained()
    posts = (make_scored_post(*pair, excerpts=settings.excerpts) for pair in run)
    users = group_items(((post.user, post) for post in posts), run.scratch)
    with closing(users):  # Windows cannot remove the scratch files while they are open.
        yield from summarize_users(users, scorer, settings, warn=warn)


def _load(**options: Any) -> "Language":
    from ..pipeline.loading import load

    return load(**options)


def _find(nlp: "Language", texts: list[str]) -> list[Findings]:
    from ..users.findings import find_symptoms

    return find_symptoms(nlp, texts)
