"""The sentiment model that tells "stayed up all night, and loved it" from a complaint."""

from collections.abc import Sequence

import torch
from spacy.util import minibatch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from ...errors import Phq9Error
from ...ml.encoder.source import find_model, quiet_transformers

_BATCH_SIZE = {"cpu": 16, "cuda": 128}
_MAX_PIECES = 512


class SentimentModel:
    """Any Hugging Face sequence classifier that has a label named "positive"."""

    def __init__(self, name: str, device: str = "cpu") -> None:
        if device not in _BATCH_SIZE:
            raise Phq9Error(f"Unknown device {device!r}. Use 'cpu' or 'cuda'.")
        if device == "cuda" and not torch.cuda.is_available():
            raise Phq9Error("PyTorch finds no GPU. Install a CUDA build of it, or use the CPU.")
        self.device = device
        self._load(name)
        labels = {label.lower(): i for i, label in self.model.config.id2label.items()}
        if "positive" not in labels:
            raise Phq9Error(f"The model {name!r} has no label 'positive'. Name a sentiment model.")
        self._positive = labels["positive"]
        self._known: dict[str, bool] = {}

    def find_positive(self, texts: Sequence[str]) -> list[bool]:
        """Whether "positive" is each text's likeliest label, going by its first 512 pieces."""
        new = [text for text in texts if text not in self._known]
        for batch in minibatch(sorted(new, key=len), _BATCH_SIZE[self.device]):
            inputs = self.tokenizer(
                batch, truncation=True, max_length=_MAX_PIECES, padding=True, return_tensors="pt"
            )
            with torch.inference_mode():
                best = self.model(**inputs.to(self.device)).logits.argmax(dim=1)
            self._known.update(zip(batch, (best == self._positive).tolist(), strict=True))
        return [self._known[text] for text in texts]

    def _load(self, name: str) -> None:
        try:
            with quiet_transformers():
                folder = find_model(name)
                self.tokenizer = AutoTokenizer.from_pretrained(folder)
                model = AutoModelForSequenceClassification.from_pretrained(folder)
        except (Phq9Error, OSError, ValueError):
            raise Phq9Error(
                f"The sentiment model {name!r} could not be loaded. Give a hub name, or a folder"
                " with config.json, model.safetensors and a tokenizer, or switch the 'sentiment'"
                " filter off."
            ) from None
        self.model = model.float().to(self.device).eval()
