"""What our components store on a Doc, and the extensions that read it.

Everything lives in span groups and their `attrs`, not in `user_data`. A DocBin keeps span groups
by default, so an excluded match never comes back as an affirmed one.
"""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Span, SpanGroup

from ..errors import Phq9Error
from ..symptoms import SYMPTOMS, Reason
from ..text.words import normalize

SENTENCES = "phq9_sentences"
SHOWN = "symptoms"
EXCLUDED = "symptoms_excluded"
#: The `source` of evidence that no pattern found.
HEADS = "heads"
FORMAT_VERSION = 1


class Sentence(NamedTuple):
    start: int
    end: int
    norms: tuple[str, ...]


@dataclass(frozen=True)
class Passage:
    """A Doc's text and sentences, worked out once for all of our components."""

    text: str
    sentences: list[Sentence]

    def index_at(self, offset: int) -> int:
        """The index of the sentence that holds this character."""
        return max(0, bisect_right(self.sentences, offset, key=lambda s: s.start) - 1)


@dataclass(frozen=True)
class Mention:
    """A piece of evidence. Offsets are characters; it counts unless it has a `reason`."""

    symptom: str
    start: int
    end: int
    source: str
    score: float = 1.0
    reason: Reason | None = None
    #: The start and end of the words that gave the reason.
    cue: tuple[int, int] | None = None


_passages: WeakKeyDictionary[Doc, Passage] = WeakKeyDictionary()


def set_sentences(doc: Doc, text: str, bounds: list[tuple[int, int]]) -> None:
    """Store the sentences of `text`, which is `doc.text`: spaCy rebuilds that at each use."""
    spans = [make_span(doc, start, end) for start, end in bounds]
    _set_group(doc, SENTENCES, spans, bounds=bounds)
    _passages[doc] = _make_passage(text, bounds)


def get_passage(doc: Doc) -> Passage:
    if doc not in _passages:
        if SENTENCES not in doc.spans:
            raise Phq9Error("The Doc has no phq9 sentences. Add 'phq9_sentencizer' first.")
        _passages[doc] = _make_passage(doc.text, _attrs(doc, SENTENCES)["bounds"])
    return _passages[doc]


def set_mentions(
    doc: Doc, mentions: Iterable[Mention], scores: dict[str, float] | None = None
) -> None:
    """Replace the Doc's evidence. With no `scores`, a symptom scores as its best mention."""
    spans: dict[str, list[Span]] = {SHOWN: [], EXCLUDED: []}
    details: dict[str, dict[str, Any]] = {SHOWN: {}, EXCLUDED: {}}
    for m in sorted(mentions, key=lambda m: (m.start, m.end, m.symptom)):
        name = EXCLUDED if m.reason else SHOWN
        span = make_span(doc, m.start, m.end, label=m.symptom, span_id=m.source)
        if _key(span) not in details[name]:
            spans[name].append(span)
            details[name][_key(span)] = (m.start, m.end, m.score, m.reason, m.cue)
    _set_group(doc, SHOWN, spans[SHOWN], details=details[SHOWN], scores=scores)
    _set_group(doc, EXCLUDED, spans[EXCLUDED], details=details[EXCLUDED])


def get_mentions(doc: Doc) -> list[Mention]:
    """All of the Doc's evidence, counted and excluded, in the order of the text."""
    mentions = []
    for name in (SHOWN, EXCLUDED):
        for span in doc.spans.get(name, ()):
            # A span that the user added has no details.
            plain = Mention(span.label_, span.start_char, span.end_char, span.id_)
            mentions.append(_find_mention(span, name) or plain)
    return sorted(mentions, key=lambda m: (m.start, m.end, m.symptom))


def set_skipped(doc: Doc, skipped: list[int]) -> None:
    """Record, in order, the indices of the sentences that the heads need not read."""
    _attrs(doc, SENTENCES)["skipped"] = skipped


def get_skipped(doc: Doc) -> list[int]:
    return list(_attrs(doc, SENTENCES).get("skipped", ()))


def set_pooled(doc: Doc, values: bytes) -> None:
    """Record what a user model needs beyond the nine scores, as little-endian float32."""
    _attrs(doc, SENTENCES)["pooled"] = values


def get_pooled(doc: Doc) -> bytes | None:
    return _attrs(doc, SENTENCES).get("pooled")


def _make_passage(text: str, bounds: Iterable[tuple[int, int]]) -> Passage:
    return Passage(text, [Sentence(i, j, normalize(text[i:j])) for i, j in bounds])


def make_span(doc: Doc, start: int, end: int, **kwargs: str) -> Span:
    span = doc.char_span(start, end, alignment_mode="expand", **kwargs)  # type: ignore[arg-type]
    assert span is not None
    return span


def _key(span: Span) -> str:
    return f"{span.start_char} {span.end_char} {span.label_} {span.id_}"


def _set_group(doc: Doc, name: str, spans: list[Span], **attrs: Any) -> None:
    attrs["phq9_format"] = FORMAT_VERSION
    doc.spans[name] = SpanGroup(doc, name=name, spans=spans, attrs=attrs)


def _attrs(doc: Doc, name: str) -> dict[str, Any]:
    attrs = doc.spans[name].attrs if name in doc.spans else {}
    if attrs.get("phq9_format", FORMAT_VERSION) > FORMAT_VERSION:
        raise Phq9Error("This Doc was annotated by a newer en_phq9. Upgrade to read it.")
    return attrs


def _find_mention(span: Span, name: str) -> Mention | None:
    details = _attrs(span.doc, name).get("details", {}).get(_key(span))
    if details is None:
        return None
    start, end, score, reason, cue = details
    return Mention(span.label_, start, end, span.id_, score, reason, cue and (cue[0], cue[1]))


def _get_symptoms(doc: Doc) -> dict[str, float] | None:
    attrs = _attrs(doc, SHOWN)
    if "phq9_format" not in attrs:
        return None
    scores = attrs["scores"] or {m.symptom: m.score for m in get_mentions(doc) if not m.reason}
    return {symptom: scores.get(symptom, 0.0) for symptom in SYMPTOMS}


def _get_detail(span: Span, field: str) -> Any:
    mention = _find_mention(span, SHOWN) or _find_mention(span, EXCLUDED)
    return getattr(mention, field, None)


def _get_cue(span: Span) -> str | None:
    cue = _get_detail(span, "cue")
    return cue and get_passage(span.doc).text[cue[0] : cue[1]]


def _is_skipped(span: Span) -> bool | None:
    skipped = _attrs(span.doc, SENTENCES).get("skipped")
    if skipped is None:
        return None
    index = get_passage(span.doc).index_at((span.start_char + span.end_char) // 2)
    return bisect_right(skipped, index) > bisect_right(skipped, index - 1)


Doc.set_extension("symptoms", getter=_get_symptoms, force=True)
Span.set_extension("phq9_score", getter=partial(_get_detail, field="score"), force=True)
Span.set_extension("phq9_reason", getter=partial(_get_detail, field="reason"), force=True)
Span.set_extension("phq9_cue", getter=_get_cue, force=True)
Span.set_extension("phq9_skipped", getter=_is_skipped, force=True)
