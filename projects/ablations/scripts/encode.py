"""Run the frozen encoder once over every text, and read its vectors back."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Annotated

import numpy
import srsly
import typer
from recipes import TESTS, WEAK, get_input
from thinc.api import Ragged
from typer import Option

from spacy_phq9.ml.encoder.layer import build_encoder
from spacy_phq9.pipeline.chunks import chunk_by_length
from spacy_phq9.pipeline.loading import use_device

VECTORS = Path("corpus/vectors.npy")
#: Each text's rows of `VECTORS`. It names the encoder too, so that a change reruns the later steps.
INDEX = Path("corpus/vectors.json")
WINDOW = 512
CHUNK_SIZE = 60_000

Precision = StrEnum("Precision", ["int8", "float32"])


def main(
    name: str,
    precision: Annotated[Precision, Option()],
    device: Annotated[str, Option()],
) -> None:
    use_device(device)
    encoder = build_encoder(name, window=WINDOW).initialize()
    backend = encoder.attrs["backend"]
    backend.exact = precision == "float32"
    rows = (row for path in (TESTS, *WEAK.glob("*.jsonl")) for row in srsly.read_jsonl(path))
    texts = sorted({get_input(row["text"]) for row in rows}, key=lambda text: (len(text), text))
    bounds = [0, *accumulate(backend.split(texts)[1])]
    places = dict(zip(texts, pairwise(bounds), strict=True))
    print(f"Encoding {len(texts):,} texts, of {bounds[-1]:,} word pieces", flush=True)
    INDEX.unlink(missing_ok=True)
    shape = bounds[-1], encoder.get_dim("nO")
    vectors = numpy.lib.format.open_memmap(VECTORS, "w+", "float32", shape)
    for chunk in chunk_by_length(texts, CHUNK_SIZE):
        output = encoder.ops.to_numpy(encoder.predict(chunk).data)
        vectors[places[chunk[0]][0] : places[chunk[-1]][1]] = output
    vectors.flush()
    srsly.write_json(INDEX, {"encoder": name, "precision": precision.value, "places": places})


class Vectors:
    """The encoder's outputs, which stay on disk."""

    def __init__(self) -> None:
        self._data = numpy.asarray(numpy.load(VECTORS, mmap_mode="r"))
        self._places = srsly.read_json(INDEX)["places"]
        self.width = self._data.shape[1]

    def get(self, texts: Iterable[str]) -> list[numpy.ndarray]:
        """Each text's (word pieces, width)."""
        return [self._data[slice(*self._places[get_input(text)])] for text in texts]


def join(arrays: Sequence[numpy.ndarray]) -> Ragged:
    return Ragged(numpy.concatenate(arrays), numpy.array([len(a) for a in arrays], dtype="int32"))


if __name__ == "__main__":
    typer.run(main)
