"""The spaCy components. Importing this package registers their factories and extensions."""

import importlib
import logging

from . import sentencizer, tokenizer  # noqa: F401

for _name in ("ruler", "context", "gate", "heads"):
    try:
        importlib.import_module(f"{__name__}.{_name}")
    except Exception as error:
        logging.debug(error)

make_phq9 = None
