"""A BERT encoder in 8-bit integers on ONNX Runtime: the default on a CPU.

The graph is built from the checkpoint in memory, with the adapter merged in, so there is nothing
to export or store. A window's vectors do not depend on its batch: each token's activations have
their own scale (ONNX Runtime's own dynamic quantisation has one for a whole batch), and a batch
holds windows of one length, so nothing is padded.
"""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from .checkpoint import Checkpoint

_TOKEN_BUDGET = 384
# Without VNNI, x86 sums pairs of products in 16 bits, which 8-bit weights would overflow.
_WEIGHT_LIMIT = 63
# How far below zero GELU goes.
_GELU_DEPTH = numpy.float32(0.17)


def can_quantize(checkpoint: Checkpoint) -> bool:
    config = checkpoint.config
    return (
        config["model_type"] == "bert"
        and config["hidden_act"] == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )


class QuantizedRuntime:
    def __init__(self, checkpoint: Checkpoint, adapter: numpy.ndarray | None) -> None:
        self.adapter = adapter
        options = onnxruntime.SessionOptions()
        # Batches run side by side instead. That scales better, and leaves no threads to fork.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            _Graph(checkpoint, adapter).build(),
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # The fused kernel is the slower one.
        )

    def __call__(self, windows: list[list[int]], threads: int) -> numpy.ndarray:
        """The vectors of all the windows' pieces, in order."""
        by_length = defaultdict(list)
        for i, window in enumerate(windows):
            by_length[len(window)].append(i)
        batches = []
        for length, indices in by_length.items():
            size = max(1, _TOKEN_BUDGET // length)
            batches += [indices[i : i + size] for i in range(0, len(indices), size)]

        def run(batch: list[int]) -> numpy.ndarray:
            ids = numpy.array([windows[i] for i in batch], dtype="int64")
            positions = numpy.arange(ids.shape[1], dtype="int64")
            return self._session.run(None, {"ids": ids, "positions": positions})[0]

        # The largest first, so that the threads finish together.
        batches.sort(key=lambda batch: -len(batch) * len(windows[batch[0]]))
        vectors: dict[int, numpy.ndarray] = {}
        with ThreadPoolExecutor(threads) as pool:
            for batch, output in zip(batches, pool.map(run, batches), strict=True):
                vectors.update(zip(batch, output, strict=True))
        return numpy.concatenate([vectors[i] for i in range(len(windows))])


class _Graph:
    """Each method adds nodes, and takes and returns the names of their tensors."""

    def __init__(self, checkpoint: Checkpoint, adapter: numpy.ndarray | None) -> None:
        self.checkpoint = checkpoint
        parts = checkpoint.split_adapter(adapter) if adapter is not None else ()
        self.adapters = {name: (up, down) for name, up, down in parts}
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def build(self) -> bytes:
        weights = self.checkpoint
        places = weights["embeddings.position_embeddings.weight"]
        places = places + weights["embeddings.token_type_embeddings.weight"][0]
        words = self.op("Gather", weights.embeddings, "ids")
        x = self.add_norm(words, self.op("Gather", places, "positions"), "embeddings")
        shape = self.op("Shape", x)
        x = self.op("Flatten", x, axis=2)
        for i in range(weights.layers):
            x = self.layer(x, f"encoder.layer.{i}", shape)
        x = self.op("Reshape", x, shape)
        inputs = [
            helper.make_tensor_value_info("ids", TensorProto.INT64, ["batch", "length"]),
            helper.make_tensor_value_info("positions", TensorProto.INT64, ["length"]),
        ]
        output = helper.make_tensor_value_info(x, TensorProto.FLOAT, None)
        graph = helper.make_graph(self.nodes, "encoder", inputs, [output], self.constants)
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()

    def layer(self, x: str, name: str, shape: str) -> str:
        """From a row for each token to the same. `shape` is (windows, length, width)."""
        rows = self.quantize(x)
        names = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        qkv = [self.op("Reshape", self.multiply(rows, name), shape) for name in names]
        bias = numpy.concatenate([self.checkpoint[f"{name}.bias"] for name in names])
        heads = self.checkpoint.config["num_attention_heads"]
        y = self.op("MultiHeadAttention", *qkv, bias, num_heads=heads, domain="com.microsoft")
        y = self.dense(
            self.quantize(self.op("Flatten", y, axis=2)), f"{name}.attention.output.dense"
        )
        x = self.add_norm(x, y, f"{name}.attention.output")
        y = self.dense(self.quantize(x), f"{name}.intermediate.dense")
        y = self.op("Gelu", y, domain="com.microsoft")
        y = self.dense(self.quantize(y, depth=_GELU_DEPTH), f"{name}.output.dense")
        return self.add_norm(x, y, f"{name}.output")

    def quantize(self, x: str, depth: Any = None) -> tuple[str, str]:
        """Each token's vector in 8 bits, and its scale. No value is below `-depth`, if given."""
        last = numpy.array([-1], dtype="int64")
        if depth is None:
            depth = self.op("Neg", self.op("ReduceMin", x, last))
        peak = self.op("Max", self.op("ReduceMax", x, last), depth)
        scale = self.op("Mul", peak, numpy.float32(1 / 127))
        scales = self.op("Squeeze", scale, last)
        zeros = self.op("Expand", numpy.uint8(128), self.op("Shape", scales))
        return self.op("QuantizeLinear", x, scales, zeros, axis=0), scale

    def multiply(self, rows: tuple[str, str], name: str) -> str:
        W = self.checkpoint[f"{name}.weight"]
        if name in self.adapters:
            up, down = self.adapters[name]
            W = W + up @ down
        scales = numpy.abs(W).max(axis=1).clip(min=1e-12) / _WEIGHT_LIMIT
        integers = numpy.round(W.T / scales).astype("int8")
        x, scale = rows
        operands = (x, integers, numpy.float32(1), scales, numpy.uint8(128))
        y = self.op("MatMulIntegerToFloat", *operands, domain="com.microsoft")
        return self.op("Mul", y, scale)

    def dense(self, rows: tuple[str, str], name: str) -> str:
        return self.op("Add", self.multiply(rows, name), self.checkpoint[f"{name}.bias"])

    def add_norm(self, x: str, y: str, name: str) -> str:
        gain, bias = (self.checkpoint[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        epsilon = self.checkpoint.config["layer_norm_eps"]
        return self.op("LayerNormalization", self.op("Add", x, y), gain, bias, epsilon=epsilon)

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        names = [x if isinstance(x, str) else self.constant(x) for x in inputs]
        output = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def constant(self, value: Any) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(numpy.asarray(value), name))
        return name
