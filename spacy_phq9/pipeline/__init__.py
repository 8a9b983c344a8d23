"""The spaCy components. Importing this package registers their factories and extensions."""

from . import sentencizer, tokenizer  # noqa: F401

make_phq9 = None
