"""Find the nine PHQ-9 depression symptoms in text, and score people from their posts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import Phq9Error
from .symptoms import SYMPTOMS

if TYPE_CHECKING:
    from .pipeline.loading import load
    from .report.notebook import render
    from .report.page import write_report
    from .users.scoring import score_posts, score_users

__all__ = ["SYMPTOMS", "Phq9Error", "load", "render", "score_posts", "score_users", "write_report"]

# These import spaCy, which takes seconds that `phq9 --help` cannot spare.
_LAZY = {
    "load": ".pipeline.loading",
    "render": ".report.notebook",
    "score_posts": ".users.scoring",
    "score_users": ".users.scoring",
    "write_report": ".report.page",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name], __name__), name)
