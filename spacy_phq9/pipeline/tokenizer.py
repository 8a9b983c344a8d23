import re
from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.util import registry

_LONG_CHUNK = re.compile(r"(?<!\S)(\S{64,}+ ?)")
_PIECE = re.compile(r"(?:https?://|www\.)[^\s)\]]+|\w+|[^\w\s]+")
# Ten times spaCy's default, whose misses take much of the time on a large corpus.
_CACHE_SIZE = 100_000


@registry.tokenizers("spacy_phq9.Tokenizer.v1")
def create_tokenizer() -> Callable[[Language], Tokenizer]:
    def create(nlp: Language) -> Tokenizer:
        stock = registry.tokenizers.get("spacy.Tokenizer.v1")()(nlp)
        return LinearTokenizer(*stock.__reduce__()[1])

    return create


class LinearTokenizer(Tokenizer):
    """spaCy's tokenizer, less its quadratic time on a long run of punctuation or emoji."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args, max_cache_size=_CACHE_SIZE)

    def __call__(self, text: str) -> Doc:
        parts = _LONG_CHUNK.split(text)
        if len(parts) == 1:
            return super().__call__(text)
        words: list[str] = []
        spaces: list[bool] = []
        for i, part in enumerate(parts):
            if i % 2:
                pieces = _PIECE.findall(part)
                words += pieces
                spaces += [False] * (len(pieces) - 1) + [part.endswith(" ")]
            else:
                for token in super().__call__(part):
                    words.append(token.text)
                    spaces.append(bool(token.whitespace_))
        return Doc(self.vocab, words=words, spaces=spaces)
