"""A pretrained encoder's settings, tokenizer and weights, read without building the model."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

import numpy
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from ...errors import Phq9Error
from .source import find_model

# From the name of the encoder's own module on: a checkpoint with a task head adds a prefix.
_NAME = re.compile(r"\b(embeddings|encoder|transformer)\..*")
_LAYER = re.compile(r"\.layer\.(\d+)\.")
_EMBEDDINGS = "embeddings.word_embeddings.weight"


class Checkpoint:
    """The first `layers` layers of a BERT-like encoder; all of them if that is None."""

    def __init__(self, name: str, layers: int | None = None) -> None:
        self.folder = find_model(name)
        self.config = json.loads((self.folder / "config.json").read_bytes())
        try:
            self._file = safe_open(self.folder / "model.safetensors", framework="pt")
        except SafetensorError:
            raise Phq9Error(
                f"The weights in {self.folder} are damaged. Fetch them again."
            ) from None
        except FileNotFoundError:
            raise Phq9Error(
                f"The encoder {name!r} has no model.safetensors. Load it with Transformers, save it"
                " with save_pretrained, and name that folder."
            ) from None
        self._keys = {
            match.group().replace(".gamma", ".weight").replace(".beta", ".bias"): key
            for key in self._file.keys()  # noqa: SIM118 (it is no mapping)
            if (match := _NAME.search(key))
        }
        if _EMBEDDINGS not in self._keys:
            raise Phq9Error(f"The encoder {name!r} is not of the BERT family. Name one that is.")
        depth = 1 + max(int(m[1]) for key in self._keys if (m := _LAYER.search(key)))
        self.layers = min(layers or depth, depth)

    def __getitem__(self, name: str) -> numpy.ndarray:
        return self._file.get_tensor(self._keys[name]).float().numpy()

    @cached_property
    def embeddings(self) -> numpy.ndarray:
        return self[_EMBEDDINGS]

    @cached_property
    def fingerprint(self) -> list[float]:
        """A few weights that tell this encoder from another, however it was saved."""
        return self.embeddings[-1, :16].tolist()

    @cached_property
    def tokenizer(self) -> Tokenizer:
        if (path := self.folder / "tokenizer.json").is_file():
            tokenizer = Tokenizer.from_file(str(path))
        else:
            from transformers import AutoTokenizer

            tokenizer = AutoTokenizer.from_pretrained(self.folder).backend_tokenizer
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    def get_pieces(self, words: Iterable[str]) -> list[int]:
        """The ids of the words' pieces, between the tokenizer's start and end marks."""
        first, last = self._marks
        return [first, *chain.from_iterable(map(self._split_word, words)), last]

    @cached_property
    def _marks(self) -> list[int]:
        return self.tokenizer.encode("").ids

    @cached_property
    def _split_word(self) -> Callable[[str], list[int]]:
        # With the space, for the tokenizers that mark the start of a word by it.
        encode = self.tokenizer.encode
        return lru_cache(2**16)(lambda word: encode(f" {word}", add_special_tokens=False).ids)

    @cached_property
    def dense_shapes(self) -> dict[str, tuple[int, int]]:
        """The outputs and inputs of each dense module in the layers, in a fixed order."""
        return {
            name.removesuffix(".weight"): (shape[0], shape[1])
            for name, key in sorted(self._keys.items())
            if (layer := _LAYER.search(name)) and int(layer[1]) < self.layers
            if len(shape := self._file.get_slice(key).get_shape()) == 2
        }

    def adapter_size(self, rank: int) -> int:
        return rank * sum(nO + nI for nO, nI in self.dense_shapes.values())

    def split_adapter(self, adapter: Any) -> Iterator[tuple[str, Any, Any]]:
        """Views into a flat adapter: each module's name, `up` and `down`.

        The adapter is low-rank (LoRA): it stands for adding `up @ down` to the module's weights.
        """
        rank = len(adapter) // self.adapter_size(1)
        start = 0
        for name, (nO, nI) in self.dense_shapes.items():
            middle, end = start + nO * rank, start + (nO + nI) * rank
            yield (
                name,
                adapter[start:middle].reshape(nO, rank),
                adapter[middle:end].reshape(rank, nI),
            )
            start = end
