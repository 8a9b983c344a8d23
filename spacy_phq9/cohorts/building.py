"""Draw a cohort's members from a source, then read it again for their posts."""

import secrets
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from itertools import accumulate
from typing import Any, NamedTuple

from ..corpus.source import Source
from ..errors import Phq9Error
from ..users.privacy import Privacy
from .census import take_census
from .design import SPLITS, Design
from .matching import MAX_RATIO, match_controls


class Member(NamedTuple):
    label: str
    split: str


@dataclass(frozen=True, slots=True, kw_only=True)
class CohortPost:
    id: str | int
    user: str
    #: In ISO 8601.
    time: str | None
    text: str
    label: str
    split: str
    kept: dict[str, Any] = field(default_factory=dict)

    def to_dict(self, *, flat: bool = False) -> dict[str, Any]:
        row = asdict(self)
        kept = row.pop("kept")
        return row | {name: value for name, value in kept.items() if name not in row}


class Cohort:
    """Cases and their matched controls. Iterate over it for their posts, in the source's order.

    `key` makes the pseudonyms. With none, a fresh one is used and forgotten.
    """

    def __init__(self, source: Source, design: Design, *, key: bytes | None = None) -> None:
        self._source = source
        self._design = design
        self._privacy = Privacy(key=key or secrets.token_bytes(32))
        census = take_census(source.read(by_user=True), design)
        if not census.cases:
            raise Phq9Error(_explain_no_cases(design, census.cases_found))
        controls = match_controls(census.cases, census.candidates, design.controls)
        if not any(controls.values()):
            raise Phq9Error(
                f"No control fits any of the {len(controls):,} cases. Add users who never write "
                f"about mental health, with at most {MAX_RATIO} times more or fewer posts."
            )
        self._members: dict[str | None, Member] = {}
        # A case and its controls share a split, which keeps each split matched.
        for case, split in zip(controls, _deal(len(controls), design.shares), strict=True):
            self._members[case] = Member("depression", split)
            self._members |= dict.fromkeys(controls[case], Member("control", split))
        sizes = Counter(self._members.values())
        #: How many users were read, left out and chosen.
        self.counts: dict[str, Any] = {
            "users": census.users,
            "cases_with_too_few_posts": census.cases_found - len(controls),
            "cases_short_of_controls": sum(len(c) < design.controls for c in controls.values()),
            "cases": {split: sizes[Member("depression", split)] for split in SPLITS},
            "controls": {split: sizes[Member("control", split)] for split in SPLITS},
        }

    def __iter__(self) -> Iterator[CohortPost]:
        for post in self._source.read(by_user=True):
            if (member := self._members.get(post.user)) and self._design.read(post).stays:
                assert post.id is not None and post.user is not None
                row = CohortPost(
                    id=post.id,
                    user=post.user,
                    time=post.time.isoformat() if post.time else None,
                    text=post.text,
                    kept=post.kept,
                    **member._asdict(),
                )
                yield self._privacy.apply(row)


def _deal(count: int, shares: tuple[float, ...]) -> list[str]:
    splits: list[str] = []
    for split, reached in zip(SPLITS, accumulate(shares), strict=True):
        splits += [split] * (round(reached * count) - len(splits))
    return splits


def _explain_no_cases(design: Design, found: int) -> str:
    if found:
        return (
            f"None of the {found:,} cases has {design.min_posts} or more posts left once those "
            "that give the label away are removed. Add their other posts, or lower --min-posts."
        )
    if design.by == "diagnosis":
        return "Nobody reports a diagnosis of depression. Add more files, or try --by community."
    return (
        f"Nobody posted in {', '.join(design.communities)}. Check --community, and that the "
        "input has a subreddit column."
    )
