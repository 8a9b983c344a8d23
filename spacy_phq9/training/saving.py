from pathlib import Path

from spacy.language import Language
from spacy.util import load_model_from_config


def save_pipeline(nlp: Language, path: Path) -> None:
    """Save as `nlp.to_disk` does, less the words of every text that the pipeline has read."""
    clean = load_model_from_config(nlp.config, meta=nlp.meta)
    clean.from_bytes(nlp.to_bytes(exclude=["vocab"]), exclude=["vocab"])
    clean.to_disk(path)
