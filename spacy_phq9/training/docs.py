"""Find a pipeline's trained parts, and read texts as its heads would with no gate."""

from collections.abc import Iterable, Iterator

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ..errors import Phq9Error
from ..pipeline.annotations import get_mentions, get_passage
from ..pipeline.context.other_person import OtherPersonFilter
from ..pipeline.evidence import get_features, rule_mentions
from ..pipeline.gate import Gate
from ..pipeline.heads import SymptomHeads
from ..pipeline.inputs import SUBJECT_KEY

_BATCH_SIZE = 1000


def find_heads(nlp: Language) -> SymptomHeads:
    for _, component in nlp.pipeline:
        if isinstance(component, SymptomHeads):
            return component
    raise Phq9Error("This pipeline has no phq9_heads to train. Start from 'en_phq9'.")


def remove_gate(nlp: Language) -> None:
    for name, component in nlp.components:
        if isinstance(component, Gate):
            nlp.remove_pipe(name)


def read_features(
    nlp: Language, texts: Iterable[tuple[str, str | None]]
) -> Iterator[tuple[Doc, numpy.ndarray]]:
    """Each text's Doc and (sentences, symptoms, FEATURES), under its own subject if it has one."""
    heads = find_heads(nlp)
    for docs in minibatch(_run_rules(nlp, heads, texts), _BATCH_SIZE):
        for doc, logits in zip(docs, heads.predict(docs), strict=True):
            yield doc, get_features(get_passage(doc), rule_mentions(get_mentions(doc)), logits)


def _run_rules(
    nlp: Language, heads: SymptomHeads, texts: Iterable[tuple[str, str | None]]
) -> Iterator[Doc]:
    before = [pipe for _, pipe in nlp.pipeline]
    before = [pipe for pipe in before[: before.index(heads)] if not isinstance(pipe, Gate)]
    filters = {subject: OtherPersonFilter(subject=subject) for subject in ("writer", "patient")}
    for text, subject in texts:
        doc = nlp.make_doc(text)
        doc.user_data[SUBJECT_KEY] = subject = subject or heads.subject
        for pipe in before:
            other = isinstance(pipe, OtherPersonFilter) and subject != heads.subject
            doc = (filters[subject] if other else pipe)(doc)
        yield doc
