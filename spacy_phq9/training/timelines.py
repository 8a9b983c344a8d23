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
from ..text.sentences import split_sentences
from .users import Timeline, load_user_config, make_timelines

_POOLS = ("support", "personal", "control")
# Each text is used at one length only, so it goes through the pipeline once. These are the most
# sentences in an excerpt (a chat turn, a comment, the whole post), and each one's share of texts.
_LENGTHS = (2, 6, None)
_LENGTH_SHARES = (0.2, 0.3, 0.5)

#: The texts of the excerpts, for each pool and then each length.
_Excerpts = list[list[NDArray[Any]]]


def simulate_timelines(
    nlp: Language,
    pools: Mapping[str, Iterable[str]],
    *,
    config: Config | None = None,
    workers: int = 1,
) -> tuple[list[Timeline], list[Timeline]]:
    """The users of `simulate_posts`, as `train_user_model` takes them."""
    train, dev = (
        make_timelines(nlp, posts, config=config, workers=workers)
        for posts in simulate_posts(pools, config=config)
    )
    return train, dev


def simulate_posts(
    pools: Mapping[str, Iterable[str]], *, config: Config | None = None
) -> tuple[list[dict[str, str]], list[dict[str, str]]]:
    """The labelled posts of users to train on and of users to hold out, which share no text.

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
        dev.append(_make_excerpts(texts[:held], rng))
        train.append(_make_excerpts(texts[held:], rng))
    users = range(settings["users"])
    held = int(settings["dev_share"] * len(users))
    return (
        _draw_users(train, users[held:], settings, rng),
        _draw_users(dev, users[:held], settings, rng),
    )


def _make_excerpts(texts: list[str], rng: Generator) -> list[NDArray[Any]]:
    kinds = rng.choice(len(_LENGTHS), size=len(texts), p=_LENGTH_SHARES)
    pairs = [
        (kind, excerpt)
        for kind, text in zip(kinds, texts, strict=True)
        for excerpt in _cut(text, _LENGTHS[kind], rng)
    ]
    kinds = numpy.array([kind for kind, _ in pairs])
    cuts = numpy.array([excerpt for _, excerpt in pairs], dtype=object)
    # A tiny pool may have no text of some length.
    return [cuts[kinds == kind] if kind in kinds else cuts for kind in range(len(_LENGTHS))]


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
    excerpts: _Excerpts, users: range, settings: Mapping[str, Any], rng: Generator
) -> list[dict[str, str]]:
    cases = max(1, round(settings["case_share"] * len(users)))
    return [
        {"user": str(user), "text": text, "label": "depression" if i < cases else "control"}
        for i, user in enumerate(users)
        for text in _draw_texts(excerpts, i < cases, settings, rng)
    ]


def _draw_texts(
    excerpts: _Excerpts, is_case: bool, settings: Mapping[str, Any], rng: Generator
) -> NDArray[Any]:
    count = round(_draw_log_uniform(settings["posts"], rng))
    shares = settings["case_support_share" if is_case else "control_support_share"]
    support = _draw_log_uniform(shares, rng)
    personal = (1 - support) * rng.beta(1, 2)
    pools = rng.choice(len(_POOLS), size=count, p=[support, personal, 1 - support - personal])
    # Most users write mainly at one length.
    lengths = rng.choice(len(_LENGTHS), size=count, p=rng.dirichlet([0.5] * len(_LENGTHS)))
    texts = numpy.empty(count, dtype=object)
    for pool, length in numpy.ndindex(len(_POOLS), len(_LENGTHS)):
        chosen = (pools == pool) & (lengths == length)
        texts[chosen] = rng.choice(excerpts[pool][length], size=chosen.sum())
    return texts


def _draw_log_uniform(bounds: Sequence[float], rng: Generator) -> float:
    return float(numpy.exp(rng.uniform(*numpy.log(bounds))))
