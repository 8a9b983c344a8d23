"""How the heads' logits and the rules' mentions combine into scores and evidence."""

from dataclasses import replace
from itertools import pairwise, takewhile

import numpy

from ..symptoms import SYMPTOMS, THRESHOLD
from ..text.words import normalize
from .annotations import HEADS, Mention, Passage

#: What the score of a symptom in a sentence is a weighted sum of, before the sigmoid.
FEATURES = ("logit", "match", "excluded_match", "bias")
#: Weights under which the heads alone decide.
HEADS_ALONE = [[1.0, 0.0, 0.0, 0.0] for _ in SYMPTOMS]
_CONDITIONS = frozenset(["if", "unless"])
_OUTCOMES = frozenset(["will", "would", "going"])
_PRONOUNS = {"writer": frozenset(["i"]), "patient": frozenset(["he", "she", "patient", "pt"])}
_IRREGULAR_PAST = frozenset(
    "was had did became began felt thought took got went made kept spent cut hurt hung shot".split()
)
_UNENDING = frozenset([("never", "stopped"), ("not", "stopped"), ("never", "quit")])


def rule_mentions(mentions: list[Mention]) -> list[Mention]:
    """The mentions as the rules left them, should the heads have run already."""
    return [
        # The filters give a cue with each reason.
        replace(m, reason=None) if m.reason in ("low_score", "past") and not m.cue else m
        for m in mentions
        if m.source != HEADS
    ]


def get_features(passage: Passage, matches: list[Mention], logits: numpy.ndarray) -> numpy.ndarray:
    """(sentences, symptoms, FEATURES), from the heads' (sentences, symptoms)."""
    features = numpy.zeros((*logits.shape, len(FEATURES)), dtype="float32")
    features[..., 0] = logits
    features[..., 3] = 1
    for match in matches:
        features[(*_cell(passage, match), 2 if match.reason else 1)] = 1
    features[..., 2] *= 1 - features[..., 1]
    return features


def weigh(
    passage: Passage,
    matches: list[Mention],
    logits: numpy.ndarray,
    weights: numpy.ndarray,
    subject: str,
) -> tuple[list[Mention], dict[str, float]]:
    """The evidence and the nine scores of a text. A skipped sentence has NaN for its logits."""
    features = get_features(passage, matches, logits)
    scores = numpy.nan_to_num((1 + numpy.tanh((features * weights).sum(axis=2) / 2)) / 2)
    for match in matches:
        row, column = _cell(passage, match)
        # The heads read one sentence, so they cannot overrule a cue in another, such as a header.
        if match.cue and passage.index_at(match.cue[0]) != row:
            if match.reason == "other_person":
                scores[row] *= features[row, :, 1]
            else:
                scores[row, column] *= features[row, column, 1]
        elif _is_conditional_threat(passage, match):
            scores[row, column] *= features[row, column, 1]
        elif _is_unending(passage, match):
            scores[row, column] = max(scores[row, column], THRESHOLD)
    # Rounded here, so that the threshold means the same to us and to a reader of the output.
    scores = scores.astype("float64").round(4)
    mentions = []
    for match in matches:
        score = float(scores[_cell(passage, match)])
        reason = match.reason
        if reason is None and score < THRESHOLD:
            reason = "past" if _is_told_as_past(passage, match, subject) else "low_score"
        mentions.append(replace(match, score=score, reason=reason))
    for row, column in numpy.argwhere((scores >= THRESHOLD) & (features[..., 1] == 0)):
        start, end, _ = passage.sentences[row]
        mentions.append(Mention(SYMPTOMS[column], start, end, HEADS, float(scores[row, column])))
    return mentions, dict(zip(SYMPTOMS, scores.max(axis=0, initial=0).tolist(), strict=True))


def _is_conditional_threat(passage: Passage, match: Mention) -> bool:
    """As in "If I fail I'll end it", which the heads take for a plain statement of intent."""
    if match.symptom != "self_harm" or match.reason != "conditional":
        return False
    words = passage.sentences[passage.index_at(match.start)].norms
    before = reversed(_read_up_to(passage, match.start))
    clause = takewhile(lambda word: word not in _CONDITIONS, before)
    return not _CONDITIONS.isdisjoint(words) and not _OUTCOMES.isdisjoint(clause)


def _is_unending(passage: Passage, match: Mention) -> bool:
    """As in "I never stopped hurting myself", which the heads take for a denial."""
    if match.symptom != "self_harm" or match.reason:
        return False
    own = normalize(passage.text[match.start : match.end])
    return not _UNENDING.isdisjoint(pairwise((*_read_up_to(passage, match.start)[-2:], *own)))


def _is_told_as_past(passage: Passage, match: Mention, subject: str) -> bool:
    """As in "I was suicidal after the divorce": no cue says that it is over, but the heads do.

    Self-harm that is past is always surfaced, where a low score alone is not.
    """
    if match.symptom != "self_harm":
        return False
    words = _read_up_to(passage, match.end - 1)
    places = [i for i, word in enumerate(words) if word in _PRONOUNS[subject]]
    verbs = (word for i in places for word in words[i + 1 : i + 4])
    return any(word in _IRREGULAR_PAST or word.endswith("ed") for word in verbs)


def _read_up_to(passage: Passage, offset: int) -> tuple[str, ...]:
    """The words of a sentence before a place in it."""
    return normalize(passage.text[passage.sentences[passage.index_at(offset)].start : offset])


def _cell(passage: Passage, match: Mention) -> tuple[int, int]:
    return passage.index_at(match.start), SYMPTOMS.index(match.symptom)
