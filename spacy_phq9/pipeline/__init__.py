"""The spaCy components. Importing this package registers their factories and extensions."""

from . import context, gate, heads, ruler, sentencizer, tokenizer, user_scorer  # noqa: F401
from .composite import make_phq9

__all__ = ["make_phq9"]
