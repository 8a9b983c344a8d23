"""Whether a post is about mental health, which would give its writer's label away."""

import re
import tomllib

from ..resources import PATTERNS
from ..users.posts import Post, fold_subreddit

_TOPIC = tomllib.loads((PATTERNS / "cohorts" / "topic.toml").read_text(encoding="utf-8"))
_SUBREDDITS = frozenset(_TOPIC["subreddits"].split())
_TERMS = re.compile(
    r"\b(?:{})\b".format("|".join(_TOPIC["terms"].split() + _TOPIC["phrases"]))
    .replace("*", r"\w*")
    .replace(" ", r"\s+")
)


def is_on_topic(post: Post) -> bool:
    return fold_subreddit(post.subreddit) in _SUBREDDITS or bool(_TERMS.search(post.text.lower()))
