from typing import Any

import numpy
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.tokens import Doc

from ..text.sentences import split_sentences
from .annotations import SENTENCES, set_sentences


@Language.factory(
    "phq9_sentencizer", default_config={"set_starts": False, "split": True}, assigns=["doc.spans"]
)
def make_sentencizer(nlp: Language, name: str, set_starts: bool, split: bool) -> "Sentencizer":
    return Sentencizer(set_starts=set_starts, split=split)


class Sentencizer:
    """Split forum text and notes into `doc.spans["phq9_sentences"]`.

    With `set_starts`, they are `doc.sents` too, unless the Doc has sentences already. Without
    `split`, the whole text is one sentence, which is how the paper reads a post.
    """

    def __init__(self, *, set_starts: bool = False, split: bool = True) -> None:
        self.set_starts = set_starts
        self.split = split

    def __call__(self, doc: Doc) -> Doc:
        text = doc.text
        bounds = split_sentences(text)
        if bounds and not self.split:
            bounds = [(bounds[0][0], bounds[-1][1])]
        set_sentences(doc, text, bounds)
        if self.set_starts and len(doc) > 1 and not doc.has_annotation("SENT_START"):
            starts: Any = numpy.full(len(doc), -1, dtype="int64")
            starts[[0, *[span.start for span in doc.spans[SENTENCES]][1:]]] = 1
            doc.from_array([SENT_START], starts.astype("uint64"))
        return doc
