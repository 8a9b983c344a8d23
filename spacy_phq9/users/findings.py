"""Run a pipeline over a chunk of texts, and keep plain values in place of its Docs."""

from contextlib import nullcontext
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import Phq9Error
from ..pipeline.annotations import Mention, Passage, get_mentions, get_passage, get_skipped
from .results import Evidence

# A memory zone forgets the words that it met, but the tokenizer caches nothing inside one and
# runs at half speed. So the vocabulary first grows to this size, which fills the cache.
_MAX_VOCAB_SIZE = 60_000
# The most characters of its sentence that are kept on each side of a piece of evidence.
_MAX_CONTEXT = 200


class Findings(NamedTuple):
    symptoms: dict[str, float]
    evidence: list[Evidence]
    sentences: int
    skipped: int


def find_symptoms(nlp: Language, texts: list[str]) -> list[Findings]:
    in_zone = nlp.vocab.in_memory_zone  # type: ignore[attr-defined]
    needs_zone = len(nlp.vocab) > _MAX_VOCAB_SIZE and not in_zone
    with nlp.memory_zone() if needs_zone else nullcontext():
        return [_read_doc(doc) for doc in nlp.pipe(texts)]


def _read_doc(doc: Doc) -> Findings:
    symptoms = doc._.symptoms
    if symptoms is None:
        raise Phq9Error("This pipeline finds no symptoms. Add them with nlp.add_pipe('phq9').")
    passage = get_passage(doc)
    evidence = [_make_evidence(mention, passage) for mention in get_mentions(doc)]
    return Findings(symptoms, evidence, len(passage.sentences), len(get_skipped(doc)))


def _make_evidence(mention: Mention, passage: Passage) -> Evidence:
    text, start, end = passage.text, mention.start, mention.end
    sentence = passage.sentences[passage.index_at(start)]
    first = max(sentence.start, start - _MAX_CONTEXT)
    last = min(sentence.end, end + _MAX_CONTEXT)
    return Evidence(
        symptom=mention.symptom,
        text=text[start:end],
        start=start,
        end=end,
        score=mention.score,
        source=mention.source,
        excluded=mention.reason,
        cue=text[mention.cue[0] : mention.cue[1]] if mention.cue else None,
        sentence=text[min(first, start) : max(last, end)],
    )
