"""Simulate labelled users from pools of posts, since no corpus of real ones is openly licensed.

A "case" draws more of its posts from support forums than a "control" does.
Nothing else differs between the two: not the number of posts, their lengths or their topics.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy
from numpy.random import Generator
from numpy.typing import NDArray
from spacy.language import Language
from thinc.api import Config

from ..errors import Phq9Error
from ..symptoms import SYMPTOMS
from ..text.sentences import split_sentences
from ..users.scoring import score_posts
from .users import Timeline, load_user_config

_POOLS = ("support", "personal", "control")
# Each text is used at one length only, so it goes through the pipeline once. These are the most
# sentences in an excerpt (a chat turn, a comment, the whole post), and each one's share of texts.
_LENGTHS = (2, 6, None)
_LENGTH_SHARES = (0.2, 0.3, 0.5)

#: The symptom scores, of shape (excerpts, 9), for each pool and then each length.
_Excerpts = list[list[NDArray[numpy.float32]]]


def simulate_timelines(
    nlp: Language,
    pools: Mapping[str, Iterable[str]],
    *,
    config: Config | None = None,
    workers: int = 1,
) -> tuple[list[Timeline], list[Timeline]]:
    """Make users to train on and users to hold out, which share no text.

    `pools` holds the texts of "support" forums, of "personal" ones and of "control" ones.
    """
    settings = (config or load_user_config())["simulation"]
    rng = numpy.random.default_rng(settings["seed"])
    train: _Excerpts = []
    dev: _Excerpts = []
    for name in _POOLS:
        texts = list(dict.fromkeys(text for text in pools.get(name, ()) if text.strip()))
        if len(texts) < 2:
            raise Phq9Error(f"The pool {name!r} has too few texts. Give it at least two.")
        texts = [texts[i] for i in rng.permutation(len(texts))]
        held = max(1, int(settings["dev_share"] * len(texts)))
        dev.append(_score_excerpts(nlp, texts[:held], rng, workers))
        train.append(_score_excerpts(nlp, texts[held:], rng, workers))
    held = int(settings["dev_share"] * settings["users"])
    return (
        _draw_users(train, settings["users"] - held, settings, rng),
        _draw_users(dev, held, settings, rng),
    )


def _score_excerpts(
    nlp: Language, texts: list[str], rng: Generator, workers: int
) -> list[NDArray[numpy.float32]]:
    kinds = rng.choice(len(_LENGTHS), size=len(texts), p=_LENGTH_SHARES)
    excerpts = [
        (kind, excerpt)
        for kind, text in zip(kinds, texts, strict=True)
        for excerpt in _cut(text, _LENGTHS[kind], rng)
    ]
    results = score_posts(({"text": text} for _, text in excerpts), nlp, workers=workers)
    scores = numpy.array([[r.symptoms[s] for s in SYMPTOMS] for r in results], dtype="float32")
    kinds = numpy.array([kind for kind, _ in excerpts])
    # A tiny pool may have no text of some length.
    return [scores[kinds == kind] if kind in kinds else scores for kind in range(len(_LENGTHS))]


def _cut(text: str, max_sentences: int | None, rng: Generator) -> list[str]:
    if max_sentences is None or not (sentences := split_sentences(text)):
        return [text]
    excerpts = []
    while sentences:
        count = rng.integers(max_sentences // 2, max_sentences, endpoint=True)
        taken, sentences = sentences[:count], sentences[count:]
        excerpts.append(text[taken[0][0] : taken[-1][1]])
    return excerpts


def _draw_users(
    excerpts: _Excerpts, count: int, settings: Mapping[str, Any], rng: Generator
) -> list[Timeline]:
    cases = max(1, round(settings["case_share"] * count))
    return [_draw_user(excerpts, i < cases, settings, rng) for i in range(count)]


def _draw_user(
    excerpts: _Excerpts, is_case: bool, settings: Mapping[str, Any], rng: Generator
) -> Timeline:
    count = round(_draw_log_uniform(settings["posts"], rng))
    shares = settings["case_support_share" if is_case else "control_support_share"]
    support = _draw_log_uniform(shares, rng)
    personal = (1 - support) * rng.beta(1, 2)
    pools = rng.choice(len(_POOLS), size=count, p=[support, personal, 1 - support - personal])
    # Most users write mainly at one length.
    lengths = rng.choice(len(_LENGTHS), size=count, p=rng.dirichlet([0.5] * len(_LENGTHS)))
    scores = numpy.empty((count, len(SYMPTOMS)), dtype="float32")
    for pool, length in numpy.ndindex(len(_POOLS), len(_LENGTHS)):
        chosen = (pools == pool) & (lengths == length)
        scores[chosen] = rng.choice(excerpts[pool][length], size=chosen.sum())
    return Timeline(scores, is_case)


def _draw_log_uniform(bounds: Sequence[float], rng: Generator) -> float:
    return float(numpy.exp(rng.uniform(*numpy.log(bounds))))
