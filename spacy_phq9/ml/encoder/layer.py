"""The encoder as a thinc layer. Only its adapter is trained and saved, never the encoder itself."""

import multiprocessing
import os
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy
import torch
from spacy.util import registry
from thinc.api import Model, Ops, Ragged

from ...errors import Phq9Error
from .checkpoint import Checkpoint

if TYPE_CHECKING:
    from .exact import ExactRuntime
    from .quantized import QuantizedRuntime

_IMPORTING_PROCESS = os.getpid()


@registry.architectures("spacy_phq9.Encoder.v1")
def build_encoder(
    name: str, layers: int | None = None, adapter_rank: int = 0, window: int = 128
) -> Model[list[str], Ragged]:
    """Texts in, a vector for each word piece out.

    name: A Hugging Face name or a folder.
    layers: How many layers to run, from the bottom; all of them if None.
    adapter_rank: The rank of a trainable update to every dense weight (LoRA); 0 for none.
    window: A text of more pieces than this is read in several windows. None is dropped.
    """
    return Model(
        "encoder",
        forward,
        init=init,
        dims={"nO": None},
        params={"adapter": None},
        attrs={"backend": Backend(name, layers, window), "rank": adapter_rank, "fingerprint": None},
    )


class Backend:
    """The pretrained encoder, loaded at first use, and left behind by pickle and by saving."""

    def __init__(
        self, name: str, layers: int | None = None, window: int = 128, exact: bool = False
    ) -> None:
        self.name = name
        self.layers = layers
        self.window = window
        self.exact = exact
        self.quantized: QuantizedRuntime | None = None
        #: Vectors by text, kept from the first training step on if there is no adapter.
        self.cache: dict[str, numpy.ndarray] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Backend, (self.name, self.layers, self.window, self.exact)

    @cached_property
    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.name, self.layers)

    @cached_property
    def pytorch(self) -> "ExactRuntime":
        from .exact import ExactRuntime

        return ExactRuntime(self.checkpoint)

    def split(self, texts: list[str]) -> tuple[list[list[int]], list[int]]:
        """The texts' windows of piece ids, and how many pieces each text has in all."""
        windows = []
        lengths = []
        for text in texts:
            first, *ids, last = self.checkpoint.get_pieces(text.split())
            step = self.window - 2
            own = [[first, *ids[i : i + step], last] for i in range(0, len(ids) or 1, step)]
            windows += own
            lengths.append(sum(map(len, own)))
        return windows, lengths

    def predict(self, windows: list[list[int]], adapter: Any, ops: Ops) -> Any:
        from .quantized import QuantizedRuntime, can_quantize

        if self.exact or ops.device_type != "cpu" or not can_quantize(self.checkpoint):
            return self.pytorch(windows, adapter, ops, half=not self.exact)[0]
        if self.quantized is None or self.quantized.adapter is not adapter:
            self.quantized = QuantizedRuntime(self.checkpoint, adapter)
        return self.quantized(windows, torch.get_num_threads())


def forward(model: Model, texts: list[str], is_train: bool) -> tuple[Ragged, Callable]:
    if os.getpid() != _IMPORTING_PROCESS or multiprocessing.parent_process():
        # A worker's siblings need the other cores, and PyTorch's thread pool hangs after a fork.
        torch.set_num_threads(1)
    backend: Backend = model.attrs["backend"]
    check_encoder(model)
    adapter = model.get_param("adapter") if model.attrs["rank"] else None
    if adapter is None and (is_train or backend.cache is not None):
        return _encode_cached(model, texts), lambda dY: []
    windows, lengths = backend.split(texts)
    if not is_train:
        Y = backend.predict(windows, adapter, model.ops)
        return Ragged(model.ops.asarray2f(Y), model.ops.asarray1i(lengths)), lambda dY: []
    backend.quantized = None  # It holds the adapter as it was.
    Y, get_d_adapter = backend.pytorch(windows, adapter, model.ops, is_train=True)

    def backprop(dY: Ragged) -> list[str]:
        model.inc_grad("adapter", get_d_adapter(dY.data))
        return []

    return Ragged(Y, model.ops.asarray1i(lengths)), backprop


def init(model: Model, X: list[str] | None = None, Y: Ragged | None = None) -> None:
    checkpoint = model.attrs["backend"].checkpoint
    model.set_dim("nO", checkpoint.embeddings.shape[1])
    model.attrs["fingerprint"] = checkpoint.fingerprint
    if rank := model.attrs["rank"]:
        adapter: Any = numpy.zeros(checkpoint.adapter_size(rank), dtype="float32")
        # `up` stays zero, so training starts from the pretrained encoder.
        for _, _, down in checkpoint.split_adapter(adapter):
            down[:] = numpy.random.normal(0, down.shape[1] ** -0.5, down.shape)
        model.set_param("adapter", model.ops.asarray1f(adapter))


def check_encoder(model: Model) -> None:
    """Load the checkpoint, and refuse one on which the heads would give nonsense."""
    backend = model.attrs["backend"]
    if model.attrs["fingerprint"] is None:
        raise Phq9Error("phq9_heads is not trained. Train it, or use the 'phq9' factory instead.")
    if not numpy.allclose(backend.checkpoint.fingerprint, model.attrs["fingerprint"], atol=1e-3):
        raise Phq9Error(
            f"{backend.name!r} is not the encoder that this pipeline was trained on."
            " Name a copy of that one ('phq9 download DIR' makes it), or train new heads."
        )


def _encode_cached(model: Model, texts: list[str]) -> Ragged:
    backend: Backend = model.attrs["backend"]
    if backend.cache is None:
        backend.cache = {}
    if new := [text for text in dict.fromkeys(texts) if text not in backend.cache]:
        windows, lengths = backend.split(new)
        Y = model.ops.to_numpy(backend.pytorch(windows, None, model.ops)[0]).astype("float16")
        backend.cache.update(zip(new, numpy.split(Y, numpy.cumsum(lengths)[:-1]), strict=True))
    arrays = [backend.cache[text] for text in texts]
    data: Any = numpy.concatenate(arrays, dtype="float32")
    return Ragged(model.ops.asarray2f(data), model.ops.asarray1i(list(map(len, arrays))))
