"""The job of finding symptoms, and the users' rows that a run of it gives."""

import warnings
from collections.abc import Callable, Generator
from functools import partial
from typing import TYPE_CHECKING, Any

from ..users.results import UserResult
from ..users.scored import Findings
from .engine import Run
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
    from ..users.scoring import summarize_findings

    return summarize_findings(run, run.nlp, settings, run.scratch, warn=warn)


def _load(**options: Any) -> "Language":
    from ..pipeline.loading import load

    return load(**options)


def _find(nlp: "Language", texts: list[str]) -> list[Findings]:
    from ..users.findings import find_symptoms

    return find_symptoms(nlp, texts)
