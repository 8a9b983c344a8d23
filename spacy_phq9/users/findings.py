"""Run a pipeline over a chunk of texts, and keep plain values in place of its Docs."""

from contextlib import nullcontext

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import Phq9Error
from ..pipeline.annotations import Mention, Passage, get_mentions, get_passage, get_skipped
from ..pipeline.composite import Phq9
from ..pipeline.user_scorer import UserScorer
from .scored import Findings, Match

# A memory zone forgets the words that it met, but the tokenizer caches nothing inside one and
# runs at half speed. So the vocabulary first grows to this size, which fills the cache.
_MAX_VOCAB_SIZE = 60_000
# The most characters of its sentence that are kept on each side of a piece of evidence.
_MAX_CONTEXT = 200


def find_symptoms(nlp: Language, texts: list[str]) -> list[Findings]:
    scorer = find_scorer(nlp)
    in_zone = nlp.vocab.in_memory_zone  # type: ignore[attr-defined]
    needs_zone = len(nlp.vocab) > _MAX_VOCAB_SIZE and not in_zone
    with nlp.memory_zone() if needs_zone else nullcontext():
        return [_read_doc(doc, scorer) for doc in nlp.pipe(texts)]


def find_scorer(nlp: Language) -> UserScorer | None:
    """The pipeline's own user model, or else the one inside its `phq9` component."""
    pipes = [pipe for _, pipe in nlp.pipeline]
    pipes += [inner for pipe in pipes if isinstance(pipe, Phq9) for _, inner in pipe.nlp.pipeline]
    return next((pipe for pipe in pipes if isinstance(pipe, UserScorer)), None)


def _read_doc(doc: Doc, scorer: UserScorer | None) -> Findings:
    symptoms = doc._.symptoms
    if symptoms is None:
        raise Phq9Error("This pipeline finds no symptoms. Add them with nlp.add_pipe('phq9').")
    passage = get_passage(doc)
    matches = [_make_match(mention, passage) for mention in get_mentions(doc)]
    vector = scorer.get_features(doc) if scorer else None
    features = None if vector is None else vector.astype("<f4").tobytes()
    return Findings(symptoms, matches, len(passage.sentences), len(get_skipped(doc)), features)


def _make_match(m: Mention, passage: Passage) -> Match:
    sentence = passage.sentences[passage.index_at(m.start)]
    first = min(m.start, max(sentence.start, m.start - _MAX_CONTEXT))
    last = max(m.end, min(sentence.end, m.end + _MAX_CONTEXT))
    cue: tuple[int | None, int | None] = m.cue or (None, None)
    return Match(m.symptom, m.start, m.end, m.score, m.source, m.reason, *cue, first, last)
