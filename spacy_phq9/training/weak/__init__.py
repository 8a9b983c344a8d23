"""Training examples from unlabelled text, by patterns and heuristics (Nguyen et al. 2022)."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .goemotions import read_goemotions
from .pronouns import swap_pronouns

if TYPE_CHECKING:
    from .labelling import WeakExample, weak_label

__all__ = ["WeakExample", "read_goemotions", "swap_pronouns", "weak_label"]


def __getattr__(name: str) -> Any:
    # These import spaCy, which takes seconds that `phq9 --help` cannot spare.
    if name not in ("WeakExample", "weak_label"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".labelling", __name__), name)
