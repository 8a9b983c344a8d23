"""A Hugging Face masked language model, loaded once and never changed, so tasks can share it."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, Literal

import torch
from torch import Tensor, nn

from ..errors import Phq9Error
from ..ml.encoder.exact import batch_by_length
from ..ml.encoder.source import find_model, quiet_transformers
from .prompts import PromptTokenizer


class MaskedLM:
    def __init__(self, folder: Path, device: torch.device) -> None:
        self.device = device
        tokenizer, network = _load(folder)
        # RoBERTa and its kin number their positions from after the padding's id.
        embeddings = getattr(network.base_model, "embeddings", None)
        unused = getattr(embeddings, "padding_idx", -1) + 1
        positions = getattr(network.config, "max_position_embeddings", tokenizer.model_max_length)
        limit = min(tokenizer.model_max_length, positions - unused)
        self.tokenizer = PromptTokenizer(tokenizer, limit)
        self.network = network.eval().requires_grad_(False).to(device)
        #: A few weights that tell this model from another, however it was saved.
        self.fingerprint: list[float] = network.get_input_embeddings().weight[-1, :16].tolist()
        hook = partial(_keep_masks, self.tokenizer.mask_id)
        network.base_model.register_forward_hook(hook, with_kwargs=True)

    def get_weights(self, layers: int | Literal["all"]) -> dict[str, Tensor]:
        """The weights of the top `layers` layers, or all of them, by name."""
        named = dict(self.network.named_parameters())
        if layers == "all":
            return named
        depth = self.network.config.num_hidden_layers
        stacks = (m for m in self.network.modules() if isinstance(m, nn.ModuleList))
        stack = next((stack for stack in stacks if len(stack) == depth), None)
        if layers and stack is None:
            raise Phq9Error("This model's layers cannot be tuned apart. Tune 'all' of them, or 0.")
        top = nn.ModuleList(list(stack or ())[max(0, depth - layers) :])
        chosen = set(map(id, top.parameters()))
        return {name: weight for name, weight in named.items() if id(weight) in chosen}

    def with_weights(self, weights: Mapping[str, Tensor]) -> nn.Module:
        """A network that has its own trainable copy of `weights`, and shares all the others."""
        shared = chain(self.network.parameters(), self.network.buffers())
        memo: dict[int, Any] = {id(tensor): tensor for tensor in shared}
        for name, weight in weights.items():
            own = weight.detach().to(self.device, copy=True)
            memo[id(self.network.get_parameter(name))] = nn.Parameter(own)
        return deepcopy(self.network, memo)

    def read(self, network: nn.Module, inputs: Sequence[Sequence[int]], words: Tensor) -> Tensor:
        """The logits of `words` at the one mask of each input."""
        order: list[int] = []
        logits = []
        for batch in batch_by_length(inputs, self.device.type):
            rows = [torch.tensor(inputs[i]) for i in batch]
            ids = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1)
            ids = ids.to(self.device)
            padded = ids.masked_fill(ids < 0, self.tokenizer.pad_id)
            output = network(input_ids=padded, attention_mask=(ids >= 0).long())
            logits.append(output.logits[:, 0, words])
            order += batch
        return torch.cat(logits)[torch.tensor(order, device=self.device).argsort()]


def load_masked_lm(name: str, device: torch.device) -> MaskedLM:
    """Load a model by its hub name or folder, or give the one that is loaded already."""
    try:
        return _load_once(find_model(name).resolve(), device)
    except _Unusable as error:
        raise Phq9Error(f"The encoder {name!r} {error}") from None


class _Unusable(Exception):
    """Its message goes on from the model's name."""


_load_once = lru_cache(4)(MaskedLM)


def _load(folder: Path) -> tuple[Any, Any]:
    from transformers import AutoModelForMaskedLM, AutoTokenizer

    advice = "Name a masked language model, such as 'google-bert/bert-base-uncased'."
    try:
        with quiet_transformers():
            tokenizer = AutoTokenizer.from_pretrained(folder)
            network, report = AutoModelForMaskedLM.from_pretrained(
                folder, dtype=torch.float32, output_loading_info=True, trust_remote_code=False
            )
    except Exception as error:  # Each architecture and file format has errors of its own.
        raise _Unusable(
            f"is damaged, or is no masked language model ({type(error).__name__}). {advice}"
        ) from None
    # Transformers fills what is missing with random numbers, and the answers would be noise.
    if report["missing_keys"] or tokenizer.mask_token_id is None:
        raise _Unusable(f"has no trained masked-LM head. {advice}")
    return tokenizer, network


def _keep_masks(mask_id: int, module: Any, args: Any, kwargs: Any, output: Any) -> None:
    """Spare the head, which is as wide as the vocabulary, every position but the mask's."""
    ids = args[0] if args else kwargs["input_ids"]
    output.last_hidden_state = output.last_hidden_state[ids == mask_id][:, None]
