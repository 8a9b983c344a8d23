"""The encoder in PyTorch, as spacy-transformers builds it: for training, GPUs and exact runs."""

from collections.abc import Callable, Iterator, Sequence, Sized
from functools import partial
from typing import Any

import torch
from spacy_transformers.layers.transformer_model import huggingface_from_pretrained
from thinc.api import Ops, torch2xp, xp2torch

from .checkpoint import Checkpoint
from .source import quiet_transformers

_TOKEN_BUDGET = {"cpu": 1024, "cuda": 32768}
# A batch this large is efficient already, and is not worth more padding.
_ENOUGH_TOKENS = {"cpu": 256, "cuda": 8192}


class ExactRuntime:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        with quiet_transformers():
            settings = {"num_hidden_layers": checkpoint.layers}
            loaded = huggingface_from_pretrained(checkpoint.folder, {}, settings)
        self.transformer = loaded.transformer.float().eval().requires_grad_(False)
        self._adapters: dict[str, tuple[torch.Tensor, torch.Tensor]] = {}
        for name in checkpoint.dense_shapes:
            self.transformer.get_submodule(name).register_forward_hook(partial(self._adapt, name))

    def __call__(
        self,
        windows: list[list[int]],
        adapter: Any,
        ops: Ops,
        *,
        half: bool = False,
        is_train: bool = False,
    ) -> tuple[Any, Callable[[Any], Any]]:
        """The vectors of the windows' pieces, and a map from their gradient to the adapter's."""
        # By the model's ops, since thinc's current ones are those of the CPU in any new thread.
        on_gpu = ops.device_type == "gpu"
        device = torch.device("cuda", ops.device_id) if on_gpu else torch.device("cpu")
        if self.transformer.device != device:
            self.transformer.to(device)
        is_train = is_train and adapter is not None
        if adapter is not None:
            # Each view is a leaf of its own: PyTorch is slow to send a gradient through a slice.
            parts = self.checkpoint.split_adapter(xp2torch(adapter, device=device))
            self._adapters = {name: (up, down) for name, up, down in parts}
        leaves = [part.requires_grad_(is_train) for two in self._adapters.values() for part in two]
        vectors: dict[int, torch.Tensor] = {}
        with torch.set_grad_enabled(is_train), torch.autocast("cuda", enabled=half and on_gpu):
            for batch in batch_by_length(windows, device.type):
                ids = torch.nn.utils.rnn.pad_sequence(
                    [torch.tensor(windows[i]) for i in batch], batch_first=True, padding_value=-1
                ).to(device)
                padded = ids.masked_fill(ids < 0, self.transformer.config.pad_token_id)
                output = self.transformer(input_ids=padded, attention_mask=ids >= 0)
                rows = output.last_hidden_state[ids >= 0].split([len(windows[i]) for i in batch])
                vectors.update(zip(batch, rows, strict=True))
            Y = torch.cat([vectors[i] for i in range(len(windows))]).float()

        def backprop(dY: Any) -> Any:
            gradients = torch.autograd.grad(Y, leaves, xp2torch(dY, device=device))
            return torch2xp(torch.cat([gradient.flatten() for gradient in gradients]))

        return torch2xp(Y), backprop

    def _adapt(self, name: str, module: Any, inputs: Any, output: torch.Tensor) -> torch.Tensor:
        if name not in self._adapters:
            return output
        up, down = self._adapters[name]
        low = inputs[0].flatten(0, 1) @ down.T
        return torch.addmm(output.flatten(0, 1), low, up.T).view_as(output)


def batch_by_length(windows: Sequence[Sized], device: str) -> Iterator[list[int]]:
    """The indices of each batch, chosen so that little of it is padding."""
    batch: list[int] = []
    for i in sorted(range(len(windows)), key=lambda i: len(windows[i])):
        if batch:
            size = len(batch) * len(windows[i])
            wasteful = len(windows[i]) > 1.2 * len(windows[batch[0]])
            if size > (_ENOUGH_TOKENS if wasteful else _TOKEN_BUDGET)[device]:
                yield batch
                batch = []
        batch.append(i)
    yield batch
