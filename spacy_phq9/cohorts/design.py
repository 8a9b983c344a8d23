"""The rules by which a cohort is drawn."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..errors import Phq9Error
from ..users.posts import Post, fold_subreddit
from .diagnosis import reports_diagnosis
from .topic import is_on_topic

Basis = Literal["diagnosis", "community"]
SPLITS = ("train", "dev", "test")


class Signs(NamedTuple):
    """What one post says of its writer, and whether it stays in the cohort."""

    marks_case: bool
    marks_control: bool
    on_topic: bool
    stays: bool


@dataclass(frozen=True, kw_only=True)
class Design:
    """docs/cohorts.md describes each field."""

    by: Basis = "diagnosis"
    communities: tuple[str, ...] = ("depression",)
    control_communities: tuple[str, ...] = ()
    controls: int = 3
    min_posts: int = 1
    keep_topic: bool = False
    shares: tuple[float, ...] = (0.6, 0.2, 0.2)
    seed: int = 0

    def __post_init__(self) -> None:
        if self.by not in ("diagnosis", "community"):
            raise Phq9Error(f"Cannot label by {self.by!r}. Use 'diagnosis' or 'community'.")
        if self.controls < 1 or self.min_posts < 1:
            raise Phq9Error("The numbers of controls and of posts must be 1 or more.")
        shares = self.shares
        if len(shares) != len(SPLITS) or min(shares) < 0 or not math.isclose(sum(shares), 1):
            raise Phq9Error("Give three shares, for train, dev and test, that add up to 1.")
        if self.by == "community" and any(
            _is_among(name, self.control_communities) for name in self.communities
        ):
            raise Phq9Error("A community cannot give both cases and controls. Name it once.")

    def read(self, post: Post) -> Signs:
        if self.by == "diagnosis":
            marks_case = reports_diagnosis(post.text)
        else:
            marks_case = _is_among(post.subreddit, self.communities)
        marks_control = _is_among(post.subreddit, self.control_communities)
        on_topic = is_on_topic(post)
        gives_away = marks_case or marks_control or (on_topic and not self.keep_topic)
        return Signs(
            marks_case, marks_control, on_topic, bool(post.text.strip()) and not gives_away
        )


def _is_among(subreddit: str | None, names: tuple[str, ...]) -> bool:
    return fold_subreddit(subreddit) in map(fold_subreddit, names)
