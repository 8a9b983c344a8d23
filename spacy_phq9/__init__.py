"""Find the nine PHQ-9 depression symptoms in text, and score people from their posts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import Phq9Error
from .symptoms import SYMPTOMS

if TYPE_CHECKING:
    from .pipeline.loading import load
    from .users.scoring import score_posts, score_users

__all__ = ["SYMPTOMS", "Phq9Error", "load", "score_posts", "score_users"]

# These import spaCy, which takes seconds that `phq9 --help` cannot spare.
_LAZY = {
    "load": ".pipeline.loading",
    "score_posts": ".users.scoring",
    "score_users": ".users.scoring",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name], __name__), name)
