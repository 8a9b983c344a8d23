"""Choose the evidence that a row quotes from many posts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import get_args

from ..symptoms import SYMPTOMS, THRESHOLD, Reason
from .results import Evidence, SelfHarm, UserEvidence
from .scored import ScoredPost

#: The state that self-harm evidence gives, by its reason for exclusion, in order of precedence.
SELF_HARM_STATES: dict[Reason | None, SelfHarm] = {
    None: "shown",
    "conditional": "conditional",
    "past": "past",
    "negated": "denied",
}

_REASONS = list(dict.fromkeys([*SELF_HARM_STATES, *get_args(Reason)]))


def choose_evidence(posts: Iterable[ScoredPost], limit: int) -> list[UserEvidence]:
    """Each symptom's best sentences, and those of self-harm for each reason for excluding it.

    Self-harm comes first. Of equal scores, the earlier post wins.
    """
    groups = defaultdict(list)
    for post in posts:
        for e in post.evidence:
            if not e.excluded or e.symptom == "self_harm":
                order = SYMPTOMS.index(e.symptom), _REASONS.index(e.excluded)
                groups[e.symptom != "self_harm", *order].append((e, post))
    chosen: list[UserEvidence] = []
    for _, group in sorted(groups.items()):
        best: dict[object, UserEvidence] = {}
        for evidence, post in sorted(group, key=lambda pair: -pair[0].score):
            if len(best) == limit:
                break
            if evidence.sentence not in best:
                best[evidence.sentence] = _locate(evidence, post)
        chosen += best.values()
    return chosen


def choose_self_harm(posts: Sequence[ScoredPost], limit: int) -> list[UserEvidence]:
    """For each state, the best sentences, and that of the latest post if it is not among them."""
    posts = [post for post in posts if any(e.symptom == "self_harm" for e in post.evidence)]
    best = choose_evidence(posts, limit)
    chosen = []
    for reason in SELF_HARM_STATES:
        group = [e for e in best if (e.symptom, e.excluded) == ("self_harm", reason)]
        found = [
            (e, post)
            for post in posts
            for e in post.evidence
            if (e.symptom, e.excluded) == ("self_harm", reason) and post.time
        ]
        if found:
            latest = _locate(*found[-1])
            if all((e.id, e.time) != (latest.id, latest.time) for e in group):  # Ids may repeat.
                group.append(latest)
        chosen += group
    return chosen


def get_self_harm(posts: Sequence[ScoredPost]) -> SelfHarm:
    if any(post.symptoms["self_harm"] >= THRESHOLD for post in posts):
        return "shown"
    reasons = {e.excluded for post in posts for e in post.evidence if e.symptom == "self_harm"}
    return next((state for r, state in SELF_HARM_STATES.items() if r in reasons), "none")


def format_time(post: ScoredPost) -> str | None:
    return post.time.isoformat() if post.time else None


def _locate(evidence: Evidence, post: ScoredPost) -> UserEvidence:
    values = {field.name: getattr(evidence, field.name) for field in fields(Evidence)}
    return UserEvidence(**values, id=post.id, time=format_time(post))
