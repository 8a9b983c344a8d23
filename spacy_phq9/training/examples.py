"""Labelled texts as spaCy's training examples."""

import random
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from spacy.language import Language
from spacy.training import Example
from spacy.util import minibatch, registry

from ..corpus.labels import LabelledText, read_labelled_texts
from ..errors import Phq9Error
from ..pipeline.inputs import SUBJECT_KEY


@registry.readers("spacy_phq9.LabelledTexts.v1")
def create_reader(path: str | Path | None) -> Callable[[Language], Iterator[Example]]:
    """A corpus for `spacy train`, from a file that `phq9 evaluate` would read."""

    def read(nlp: Language) -> Iterator[Example]:
        if path is None:
            raise Phq9Error("The config names no corpus. Pass --paths.train and --paths.dev.")
        return make_examples(nlp, read_labelled_texts(path))

    return read


def make_examples(nlp: Language, texts: Iterable[LabelledText]) -> Iterator[Example]:
    for text in texts:
        predicted = nlp.make_doc(text.text)
        reference = predicted.copy()
        reference.cats = {key: float(y) for key, y in text.labels.items() if y is not None}
        if text.subject:
            predicted.user_data[SUBJECT_KEY] = text.subject
        yield Example(predicted, reference)


@registry.batchers("spacy_phq9.batch_by_length.v1")
def create_batcher(size: int) -> Callable[[Iterable[Example]], Iterator[list[Example]]]:
    """Batches of `size` examples of like length, which need little padding, in random order."""

    def batch(examples: Iterable[Example]) -> Iterator[list[Example]]:
        for buffer in minibatch(examples, size * 16):
            batches = list(minibatch(sorted(buffer, key=len), size))
            yield from random.sample(batches, len(batches))

    return batch
