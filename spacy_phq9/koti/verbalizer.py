"""The manual verbalizer of Schick and Schütze (2021), with the arithmetic of OpenPrompt's."""

from collections.abc import Iterable, Mapping

import torch
from torch import Tensor

from ..errors import Phq9Error
from .prompts import PromptTokenizer


class Verbalizer:
    """Maps the logits of the label words, in the order of `words`, to those of the classes."""

    def __init__(
        self, classes: Mapping[str, Iterable[str]], tokenizer: PromptTokenizer, device: torch.device
    ) -> None:
        owners: dict[int, tuple[str, str]] = {}
        for name, words in classes.items():
            for word in words:
                # A mask stands for one piece, so a word is known by its first.
                piece = next(iter(tokenizer(f" {word}").ids), tokenizer.unknown_id)
                if piece == tokenizer.unknown_id:
                    raise Phq9Error(
                        f"The model's tokenizer does not know the label word {word!r}."
                        f" Give the class {name!r} a common word."
                    )
                owner, other = owners.setdefault(piece, (name, word))
                if owner != name:
                    raise Phq9Error(
                        f"The model's tokenizer cannot tell the label words {other!r} and {word!r}"
                        " apart, as they start with the same piece. Choose short, distinct words."
                    )
        self.words = torch.tensor(list(owners), device=device)
        members = [[owner == name for name in classes] for owner, _ in owners.values()]
        weights = torch.tensor(members, dtype=torch.float32, device=device)
        self._means = weights / weights.sum(0)
        self._prior = torch.zeros(len(owners), device=device)

    def calibrate(self, logits: Tensor) -> None:
        """From now on, divide each word's probability by the one that these logits give it."""
        self._prior = logits

    def __call__(self, logits: Tensor) -> Tensor:
        """A class's logit is the mean log-probability of its words, among the label words."""
        return (logits - self._prior).log_softmax(-1) @ self._means
