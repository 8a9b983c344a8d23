from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch
from thinc.api import Model

from ..errors import Phq9Error
from ..ml import gate  # noqa: F401 (registers the architecture)
from ..ml.encoder.source import DEFAULT_ENCODER
from ..symptoms import SYMPTOMS, check_subject
from .annotations import get_mentions, get_passage, set_skipped
from .chunks import chunk_by_length
from .evidence import rule_mentions
from .inputs import get_inputs
from .storage import Stored

# Few enough that the convolution's windows stay small, however long a post is.
_CHUNK_WORDS = 16_000


@Language.factory(
    "phq9_gate",
    assigns=["doc.spans"],
    default_config={
        "model": {
            "@architectures": "spacy_phq9.Gate.v1",
            "encoder": DEFAULT_ENCODER,
            "width": 48,
            "window": 4,
            "filters": 128,
        },
        "subject": "writer",
        "exact": False,
    },
)
def make_gate(nlp: Language, name: str, model: Model, subject: str, exact: bool) -> "Gate":
    return Gate(model, subject=subject, exact=exact)


class Gate(Stored):
    """Flag as skipped the sentences in which the heads would almost surely find nothing.

    A sentence with a pattern match, counted or excluded, is never skipped. With `exact`, none is.
    """

    def __init__(self, model: Model, *, subject: str = "writer", exact: bool = False) -> None:
        self.exact = exact
        self.model = model
        self.subject = check_subject(subject)
        #: By subject, the logit of each symptom from which a sentence passes. Empty if untrained.
        self.thresholds: dict[str, list[float]] = {}

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            self.set_annotations(docs, self.predict(docs))
            yield from docs

    def predict(self, docs: Sequence[Doc]) -> list[list[int]]:
        """For each Doc, the indices of the sentences to skip."""
        if self.exact:
            return [[] for _ in docs]
        if not self.thresholds:
            raise Phq9Error("phq9_gate is not trained. Train it with train_gate, or remove it.")
        inputs = [get_inputs(doc, self.subject, skip=get_matched(doc)) for doc in docs]
        logits = self.get_logits([words for own in inputs for words in own.values()])
        skips = numpy.all(logits < self.thresholds[self.subject], axis=1).flat
        return [[i for i in own if next(skips)] for own in inputs]

    def set_annotations(self, docs: Sequence[Doc], skipped: list[list[int]]) -> None:
        for doc, indices in zip(docs, skipped, strict=True):
            set_skipped(doc, indices)

    def get_logits(self, sentences: Sequence[Sequence[str]]) -> numpy.ndarray:
        parts = map(self.model.predict, chunk_by_length(sentences, _CHUNK_WORDS))
        return numpy.vstack([numpy.empty((0, len(SYMPTOMS)), "float32"), *parts])

    def get_state(self) -> dict[str, Any]:
        model = self.model.to_bytes() if self.thresholds else None
        return {"model": model, "thresholds": self.thresholds}

    def set_state(self, state: dict[str, Any]) -> None:
        self.thresholds = state["thresholds"]
        if state["model"]:
            self.model.from_bytes(state["model"])


def get_matched(doc: Doc) -> set[int]:
    """The indices of the sentences that hold a pattern match."""
    passage = get_passage(doc)
    return {passage.index_at(match.start) for match in rule_mentions(get_mentions(doc))}
