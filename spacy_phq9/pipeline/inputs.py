"""What the gate and the heads read of a Doc."""

from collections.abc import Container

from spacy.tokens import Doc

from .annotations import get_passage

#: The key of `Doc.user_data` by which a training example sets its own subject.
SUBJECT_KEY = "phq9_subject"
# These first words say that "she" may be the subject. Normalised text never holds a ">".
_PREFIXES = {"writer": (), "patient": ("patient", ">")}


def get_inputs(doc: Doc, subject: str, skip: Container[int] = ()) -> dict[int, tuple[str, ...]]:
    """The words of each sentence that has any, by its index."""
    prefix = _PREFIXES[doc.user_data.get(SUBJECT_KEY, subject)]
    sentences = enumerate(get_passage(doc).sentences)
    return {i: prefix + s.norms for i, s in sentences if s.norms and i not in skip}
