"""The spaCy components. Importing this package registers their factories and extensions."""

from . import context, heads, ruler, sentencizer, tokenizer, user_scorer  # noqa: F401
make_phq9 = None
