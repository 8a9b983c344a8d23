"""Find a pipeline's trained parts, and make Docs as its heads would get them with no gate."""

from collections.abc import Iterable

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import Phq9Error
from ..pipeline.context.other_person import OtherPersonFilter
from ..pipeline.gate import Gate
from ..pipeline.heads import SymptomHeads
from ..pipeline.inputs import SUBJECT_KEY


def find_heads(nlp: Language) -> SymptomHeads:
    for _, component in nlp.pipeline:
        if isinstance(component, SymptomHeads):
            return component
    raise Phq9Error("This pipeline has no phq9_heads to train. Start from 'en_phq9'.")


def remove_gate(nlp: Language) -> None:
    for name, component in nlp.components:
        if isinstance(component, Gate):
            nlp.remove_pipe(name)


def annotate(nlp: Language, texts: Iterable[tuple[str, str | None]]) -> list[Doc]:
    """Run the rules on each text, under its own subject if it has one."""
    heads = find_heads(nlp)
    before = [pipe for _, pipe in nlp.pipeline]
    before = [pipe for pipe in before[: before.index(heads)] if not isinstance(pipe, Gate)]
    filters = {subject: OtherPersonFilter(subject=subject) for subject in ("writer", "patient")}
    docs = []
    for text, subject in texts:
        doc = nlp.make_doc(text)
        doc.user_data[SUBJECT_KEY] = subject = subject or heads.subject
        for pipe in before:
            other = isinstance(pipe, OtherPersonFilter) and subject != heads.subject
            doc = (filters[subject] if other else pipe)(doc)
        docs.append(doc)
    return docs
