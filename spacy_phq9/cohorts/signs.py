"""What a post gives away: a diagnosis of its writer's own, or mental health as its topic."""

import re
import tomllib
from functools import cache
from typing import TYPE_CHECKING, Any

from ..resources import PATTERNS
from ..users.posts import Post

if TYPE_CHECKING:
    from spacy.language import Language

_TOPIC = tomllib.loads((PATTERNS / "cohorts" / "topic.toml").read_text(encoding="utf-8"))
_SUBREDDITS = frozenset(_TOPIC["subreddits"].split())
_TERMS = re.compile(
    r"\b(?:{})\b".format("|".join(_TOPIC["terms"].split() + _TOPIC["phrases"]))
    .replace("*", r"\w*")
    .replace(" ", r"\s+")
)
_QUOTED_LINE = re.compile(r"^[ \t]*(?:>|&gt;).*", re.MULTILINE)


def fold_subreddit(name: str | None) -> str:
    """The same for "/r/AskReddit" and "askreddit"."""
    return (name or "").strip().strip("/").casefold().removeprefix("r/")


def is_on_topic(post: Post) -> bool:
    return fold_subreddit(post.subreddit) in _SUBREDDITS or bool(_TERMS.search(post.text.lower()))


def reports_diagnosis(text: str) -> bool:
    """Whether the writer says that they were diagnosed with depression, at any time."""
    if "diagnos" not in text.lower():
        return False
    return bool(_load_pipeline()(_QUOTED_LINE.sub("", text)).spans["symptoms"])


@cache
def _load_pipeline() -> "Language":
    import srsly

    from ..pipeline.loading import load

    nlp = load("rules")
    # A diagnosis of years ago counts, and so does one that came as good news.
    nlp.select_pipes(disable=["phq9_past", "phq9_positive"])
    ruler: Any = nlp.replace_pipe("phq9_ruler", "phq9_ruler", config={"builtin": False})
    ruler.add_patterns(srsly.read_jsonl(PATTERNS / "cohorts" / "diagnosis.jsonl"))
    return nlp
