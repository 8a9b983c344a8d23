from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Self

import numpy
from spacy.language import Language
from spacy.pipeline import MultiLabel_TextCategorizer
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.util import minibatch
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from ..errors import Phq9Error
from ..ml.encoder import layer  # noqa: F401 (registers the architecture)
from ..ml.encoder.source import DEFAULT_ENCODER
from ..ml.heads import get_row_width, pool_sentences, read_sentences
from ..symptoms import SYMPTOMS, THRESHOLD, check_subject
from .annotations import (
    get_mentions,
    get_passage,
    get_skipped,
    set_mentions,
    set_pooled,
    set_skipped,
)
from .chunks import chunk_by_length
from .evidence import FEATURES, HEADS_ALONE, rule_mentions, weigh
from .inputs import get_inputs
from .storage import FORMAT_VERSION, check_format

# The characters that go through the encoder at once, which bounds the memory that vectors take.
_CHUNK_SIZE = 60_000
_TRAINING_CHUNK_SIZE = 4_000
# Quantisation moves a logit a little, either way. Self-harm gets the benefit of that doubt.
_SELF_HARM_MARGIN = 0.25
_MAX_KNOWN = 20_000

#: A Doc's number of sentences, and the text of each one that is to be read.
_Inputs = tuple[int, dict[int, str]]

DEFAULT_MODEL = {
    "@architectures": "spacy_phq9.CNNHeads.v1",
    "widths": [2, 3, 4, 5, 6],
    "filters": 1,
    "l2": 0.001,
    "encoder": {"@architectures": "spacy_phq9.Encoder.v1", "name": DEFAULT_ENCODER},
}


@Language.factory(
    "phq9_heads",
    assigns=["doc.spans", "doc.cats"],
    default_config={
        "model": DEFAULT_MODEL,
        "subject": "writer",
        "exact": False,
        "set_cats": True,
        "scorer": {"@scorers": "spacy.textcat_multilabel_scorer.v2"},
    },
    default_score_weights={"cats_macro_f": 1.0, "cats_macro_auc": 0.0, "cats_f_per_type": None},
)
def make_heads(
    nlp: Language,
    name: str,
    model: Model,
    subject: str,
    exact: bool,
    set_cats: bool,
    scorer: Callable | None,
) -> "SymptomHeads":
    return SymptomHeads(
        nlp.vocab, model, name, subject=subject, exact=exact, set_cats=set_cats, scorer=scorer
    )


class SymptomHeads(MultiLabel_TextCategorizer):
    """A text categorizer that scores each sentence, and gives a Doc its best sentence's scores.

    exact: Read every sentence, whatever the gate says, and at full precision.
    set_cats: Copy the scores to `doc.cats`.

    `cfg["keep"]` is "vectors" or "embeddings" if the pipeline's user model reads those.
    """

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "phq9_heads",
        *,
        subject: str = "writer",
        exact: bool = False,
        set_cats: bool = True,
        scorer: Callable | None = None,
    ) -> None:
        super().__init__(vocab, model, name, threshold=THRESHOLD, scorer=scorer)
        self.subject = check_subject(subject)
        self.exact = exact
        self.set_cats = set_cats
        self.cfg.update(
            labels=list(SYMPTOMS), format=FORMAT_VERSION, weights=HEADS_ALONE, keep=None
        )
        model.get_ref("encoder").attrs["backend"].exact = exact

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self._encode(self._read([doc]), {}, bool(self.cfg["keep"])))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """On a CPU, the encoder reads one batch while the components before it make the next."""
        encode = partial(self._encode, known={}, wide=bool(self.cfg["keep"]))
        if self.model.ops.device_type != "cpu":
            for docs in minibatch(stream, batch_size):
                yield from self._finish(docs, partial(encode, self._read(docs)))
            return
        pending: deque[tuple[list[Doc], Callable[[], list[numpy.ndarray]]]] = deque()
        with ThreadPoolExecutor(1) as pool:
            for docs in minibatch(stream, batch_size):
                pending.append((docs, pool.submit(encode, self._read(docs)).result))
                if len(pending) > 1:
                    yield from self._finish(*pending.popleft())
            if pending:
                yield from self._finish(*pending.pop())

    def predict(self, docs: Iterable[Doc]) -> list[numpy.ndarray]:
        """For each Doc, (sentences, symptoms) logits, with NaN for a sentence that is skipped."""
        return self._encode(self._read(docs), {}, wide=False)

    def read(self, docs: Iterable[Doc], *, gated: bool = True) -> list[numpy.ndarray]:
        """As `predict`, with all the columns of `read_sentences`."""
        return self._encode(self._read(docs, gated=gated), {}, wide=True)

    def get_vectors(self, doc: Doc) -> numpy.ndarray:
        """The paper's symptom vectors, (symptoms, size), pooled over the sentences not skipped."""
        pooled = pool_sentences(self.model, self.read([doc])[0])
        return pooled["vectors"].reshape(len(SYMPTOMS), -1)

    def set_annotations(self, docs: Iterable[Doc], scores: list[numpy.ndarray]) -> None:
        weights = numpy.array(self.cfg["weights"], dtype="float32")
        if not self.exact:
            weights[SYMPTOMS.index("self_harm"), FEATURES.index("bias")] += _SELF_HARM_MARGIN
        for doc, rows in zip(docs, scores, strict=True):
            logits = rows[:, : len(SYMPTOMS)]
            if self.cfg["keep"] and rows.shape != logits.shape:
                pooled = pool_sentences(self.model, rows)[self.cfg["keep"]]
                set_pooled(doc, pooled.astype("<f4").tobytes())
            matches = rule_mentions(get_mentions(doc))
            mentions, symptoms = weigh(get_passage(doc), matches, logits, weights, self.subject)
            set_mentions(doc, mentions, symptoms)
            set_skipped(doc, [] if self.exact else get_skipped(doc))
            if self.set_cats:
                doc.cats.update(symptoms)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from the examples' `cats`. A symptom that is missing from them teaches nothing.

        The label of a Doc with several sentences goes to the one that scores highest, so
        `phq9_sentencizer` must be among the annotating components.
        """
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, "SymptomHeads.update")
        self._validate_categories(examples)
        pairs = [(eg, texts) for eg in examples if (texts := self._training_texts(eg.predicted))]
        if not pairs:
            return losses
        ops: Any = self.model.ops
        logits, backprop = self.model.begin_update([text for _, texts in pairs for text in texts])
        ends = numpy.cumsum([len(texts) for _, texts in pairs])
        parts = numpy.split(ops.to_numpy(logits), ends[:-1])
        rows = [
            end - len(part) + part.argmax(axis=0) for end, part in zip(ends, parts, strict=True)
        ]
        best = ops.asarray2i(numpy.array(rows)), ops.xp.arange(len(SYMPTOMS))
        loss, d_best = self.get_loss([eg for eg, _ in pairs], logits[best])
        d_logits = ops.alloc2f(*logits.shape)
        d_logits[best] = d_best
        backprop(d_logits)
        if sgd not in (None, False):
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    def get_loss(self, examples: Iterable[Example], scores: Any) -> tuple[float, Any]:
        """Cross-entropy, from (examples, symptoms) logits."""
        ops: Any = self.model.ops
        truths, known = map(ops.asarray2f, self._examples_to_truth(list(examples)))
        loss = (ops.xp.logaddexp(0, scores) - truths * scores) * known
        return float(loss.sum()) / len(scores), (ops.sigmoid(scores) - truths) * known / len(scores)

    def initialize(  # type: ignore[override]
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        self.cfg["weights"] = HEADS_ALONE
        self.model.initialize(X=["a sample"])

    def add_label(self, label: str) -> int:
        if label not in SYMPTOMS:
            raise Phq9Error(f"{self.name} has no label {label!r}. Use {', '.join(SYMPTOMS)}.")
        return 0

    def from_disk(self, path: Any, *, exclude: Iterable[str] = ()) -> Self:
        super().from_disk(path, exclude=exclude)
        check_format(self.cfg, self.name)
        return self

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        super().from_bytes(data, exclude=exclude)
        check_format(self.cfg, self.name)
        return self

    def _training_texts(self, doc: Doc) -> list[str]:
        """Of a long Doc, only the sentences that get a gradient, which bounds the memory used."""
        texts = [" ".join(words) for words in get_inputs(doc, self.subject).values()]
        if len(texts) <= len(SYMPTOMS):
            return texts
        # Not `predict`, which would quantise the encoder afresh after every update.
        chunks = chunk_by_length(texts, _TRAINING_CHUNK_SIZE)
        logits = [self.model.ops.to_numpy(self.model.begin_update(chunk)[0]) for chunk in chunks]
        return [texts[i] for i in numpy.unique(numpy.vstack(logits).argmax(axis=0))]

    def _read(self, docs: Iterable[Doc], *, gated: bool = True) -> list[_Inputs]:
        inputs = []
        for doc in docs:
            skip = set(get_skipped(doc)) if gated and not self.exact else ()
            own = get_inputs(doc, self.subject, skip=skip)
            texts = {i: " ".join(words) for i, words in own.items()}
            inputs.append((len(get_passage(doc).sentences), texts))
        return inputs

    def _encode(
        self, inputs: list[_Inputs], known: dict[str, numpy.ndarray], wide: bool
    ) -> list[numpy.ndarray]:
        """`known` keeps rows by text, so that a sentence that recurs is encoded once."""
        if len(known) > _MAX_KNOWN:
            known.clear()
        new = {text: None for _, texts in inputs for text in texts.values() if text not in known}
        for chunk in chunk_by_length(sorted(new, key=len), _CHUNK_SIZE):
            rows = read_sentences(self.model, chunk) if wide else self.model.predict(chunk)
            known.update(zip(chunk, self.model.ops.to_numpy(rows), strict=True))
        width = get_row_width(self.model) if wide else len(SYMPTOMS)
        outputs = []
        for count, texts in inputs:
            outputs.append(numpy.full((count, width), numpy.nan, dtype="float32"))
            for i, text in texts.items():
                outputs[-1][i] = known[text]
        return outputs

    def _finish(self, docs: list[Doc], encode: Callable[[], list[numpy.ndarray]]) -> Iterator[Doc]:
        try:
            self.set_annotations(docs, encode())
        except Exception as error:
            self.get_error_handler()(self.name, self, docs, error)
        else:
            yield from docs
