"""Find the nine PHQ-9 depression symptoms in text, and score people from their posts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import Phq9Error
from .symptoms import SYMPTOMS

if TYPE_CHECKING:
    from .koti.notes import classify_notes, load_classifier
    from .pipeline.loading import load
    from .report.notebook import render
    from .report.page import write_report
    from .training.koti import evaluate_notes, train_notes
    from .users.scoring import score_posts, score_users

__all__ = [
    "SYMPTOMS",
    "Phq9Error",
    "classify_notes",
    "evaluate_notes",
    "load",
    "load_classifier",
    "render",
    "score_posts",
    "score_users",
    "train_notes",
    "write_report",
]

# These import spaCy, which takes seconds that `phq9 --help` cannot spare.
_LAZY = {
    "classify_notes": ".koti.notes",
    "evaluate_notes": ".training.koti",
    "load": ".pipeline.loading",
    "load_classifier": ".koti.notes",
    "render": ".report.notebook",
    "score_posts": ".users.scoring",
    "score_users": ".users.scoring",
    "train_notes": ".training.koti",
    "write_report": ".report.page",
}


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name], __name__), name)
