"""Normalised words: the one view of a text that patterns, cues, gate and encoder all read.

Case, apostrophes, spacing, Markdown emphasis, HTML entities, hyphens inside words and URLs are
gone from it, and contractions are spelt out as spaCy's NORM spells them ("can", "not").
"""

import html
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple


class Word(NamedTuple):
    """A normalised word or punctuation mark, and the characters of the text that it came from."""

    norm: str
    start: int
    end: int


_NEGATABLE = "do does did is are was were has have had could would should must need might"
# Keyed without apostrophes, so that leaving one out changes nothing.
_CONTRACTIONS = {
    **{f"{verb}nt": f"{verb} not" for verb in _NEGATABLE.split()},
    **{f"{word}ve": f"{word} have" for word in ("i", "you", "we", "they", "would", "could")},
    **{f"{word}s": f"{word} is" for word in ("he", "she", "that", "there", "what", "who")},
    **{f"{word}d": f"{word} would" for word in ("i", "you", "he", "they")},
    **{f"{word}ll": f"{word} will" for word in ("you", "they", "it")},
    "cant": "can not",
    "cannot": "can not",
    "wont": "will not",
    "aint": "am not",
    "im": "i am",
    "youre": "you are",
    "theyre": "they are",
    "shouldve": "should have",
    "wanna": "want to",
    "gonna": "going to",
    "gotta": "got to",
}
# These are other words without their apostrophe.
_APOSTROPHE_CONTRACTIONS = {
    **{f"{word}'ll": f"{word} will" for word in ("i", "he", "she", "we")},
    "she'd": "she would",
    "we'd": "we would",
    "we're": "we are",
}
_CHARACTERS = str.maketrans(
    dict.fromkeys("’‘ʼ´`′", "'")
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("–—−‐‑", "-")
    | dict.fromkeys("*\\\u00ad\u200b\u200c\u200d\ufe0f\ufeff", "")
    | dict.fromkeys("_~", "^")  # It parts words, as a space would, but does not end a URL.
)
_CHARACTER = re.compile(r"&(?:amp;){0,3}#?\w{1,10};|.", re.DOTALL)
_TOKEN = re.compile(
    r"""(?P<drop>(?:https?://|www\.)[^\s)\]]+ | (?<=\w)-(?=\w) | ['\[\]>^\#])
    | \w+(?:'\w+)*
    | (?P<mark>\S)(?P=mark)*""",
    re.VERBOSE,
)
_CHUNK = re.compile(r"\S+")
_MAX_WORD_LENGTH = 40


def normalize(text: str) -> tuple[str, ...]:
    """The norms of `find_words`, several times faster."""
    return tuple(chain.from_iterable(map(_norms, text.split())))


def find_words(text: str, start: int = 0, end: int | None = None) -> list[Word]:
    """The words of `text[start:end]`, with offsets into `text`.

    The two halves of a contraction share its offsets.
    """
    return [
        Word(norm, chunk.start() + first, chunk.start() + last)
        for chunk in _CHUNK.finditer(text, start, len(text) if end is None else end)
        for norm, first, last in _split_chunk(chunk.group())
    ]


@lru_cache(maxsize=2**16)
def _norms(chunk: str) -> tuple[str, ...]:
    return tuple([norm for norm, _, _ in _split_chunk(chunk)])


def _split_chunk(chunk: str) -> Iterator[tuple[str, int, int]]:
    if chunk.isascii() and chunk.isalpha():
        yield from ((norm, 0, len(chunk)) for norm in _spell_out(chunk.lower()))
        return
    clean, origins = _clean(chunk)
    for token in _TOKEN.finditer(clean):
        if not token["drop"]:
            start, end = origins[token.start()][0], origins[token.end() - 1][1]
            for norm in _spell_out(token["mark"] or token.group()):
                yield norm, start, end


def _clean(chunk: str) -> tuple[str, list[tuple[int, int]]]:
    """The chunk in plain characters, and the place in the chunk of each of them."""
    pieces = []
    origins = []
    for match in _CHARACTER.finditer(chunk):
        piece = match.group()
        if len(piece) > 1:
            piece = html.unescape(re.sub("^&(amp;)+(?=.)", "&", piece))
        piece = _fold(piece)
        pieces.append(piece)
        origins += [match.span()] * len(piece)
    return "".join(pieces), origins


@lru_cache(maxsize=2**12)
def _fold(characters: str) -> str:
    decomposed = unicodedata.normalize("NFKD", characters.translate(_CHARACTERS))
    # Accents go, and so do control characters and lone surrogates, which no tokenizer accepts.
    kept = (c for c in decomposed if unicodedata.category(c) not in ("Mn", "Cc", "Cs"))
    return "".join(kept).casefold()


def _spell_out(word: str) -> list[str]:
    bare = word.replace("'", "")[:_MAX_WORD_LENGTH]
    return (_APOSTROPHE_CONTRACTIONS.get(word) or _CONTRACTIONS.get(bare, bare)).split()
