"""Fit a note and a template into a budget of tokens: the paper's insertions, chunks and windows."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..errors import Phq9Error
from .mentions import KeywordMention
from .results import Bounds
from .task import MASK

# The most tokens of a section's header that a window holds.
_MAX_HEADER = 8


@dataclass(frozen=True)
class Prompt:
    ids: tuple[int, ...]
    #: What the ids spell: pieces of the note, and strings of ours between them.
    parts: list[Bounds | str]

    def holds(self, mention: KeywordMention) -> bool:
        pieces = (part for part in self.parts if not isinstance(part, str))
        return any(start < mention.end and mention.start < end for start, end in pieces)


@dataclass(frozen=True)
class Tokens:
    """A text's ids, with the character at which each starts and ends."""

    ids: list[int]
    starts: list[int]
    ends: list[int]

    def find(self, start: int, end: int) -> range:
        """The tokens that overlap these characters."""
        return range(bisect_right(self.ends, start), bisect_left(self.starts, end))


class PromptTokenizer:
    """A Hugging Face tokenizer to which "[MASK]" or "</s>" in a text is only text."""

    def __init__(self, tokenizer: Any, limit: int) -> None:
        #: The most tokens that the model takes.
        self.limit = limit
        self.mask: str = tokenizer.mask_token
        self.mask_id: int = tokenizer.mask_token_id
        self.unknown_id: int = tokenizer.unk_token_id
        self.pad_id: int = tokenizer.pad_token_id or 0
        self._special = frozenset(tokenizer.all_special_ids)
        self._backend = tokenizer.backend_tokenizer
        self._backend.no_padding()
        self._backend.no_truncation()
        marked = self._backend.encode(self.mask).ids
        #: The ids that the model expects before and after any input.
        self.opening = marked[: marked.index(self.mask_id)]
        self.closing = marked[len(marked) - marked[::-1].index(self.mask_id) :]
        self._backend.encode_special_tokens = True

    def __call__(self, text: str) -> Tokens:
        encoding = self._backend.encode(text, add_special_tokens=False)
        # A SentencePiece vocabulary can spell a special token even so.
        ids = [self.unknown_id if i in self._special else i for i in encoding.ids]
        offsets = encoding.offsets
        return Tokens(ids, [start for start, _ in offsets], [end for _, end in offsets])


class PromptBuilder:
    """Every prompt fits the budget and holds exactly one mask."""

    def __init__(self, tokenizer: PromptTokenizer, template: str, budget: int) -> None:
        self.tokenizer = tokenizer
        before, after = f" {template}".split(MASK)
        # With a byte-level tokenizer, the mask stands for a word and the space before it.
        ids = [*tokenizer(before.rstrip()).ids, tokenizer.mask_id, *tokenizer(after).ids]
        self._template = Prompt(tuple(ids), [before + tokenizer.mask + after])
        fixed = len(tokenizer.opening) + len(ids) + len(tokenizer.closing)
        budget = min(budget, tokenizer.limit)
        #: The number of tokens that are left for the note.
        self.room = budget - fixed
        if self.room < 1:
            raise Phq9Error(
                f"The template takes {fixed} tokens of {budget}, which leaves none for the note."
                " Allow more tokens, or shorten the template."
            )

    def template_alone(self) -> Prompt:
        return self._join(Tokens([], [], []), self._template)

    def koti(self, note: Tokens, mention: KeywordMention) -> Prompt:
        """The template follows the keyword's sentence."""
        first, second = self._split(note, mention)
        return self._join(note, first, self._template, second)

    def sti_k(self, note: Tokens, mention: KeywordMention) -> Prompt:
        """The template follows all the text that KOTI keeps."""
        first, second = self._split(note, mention)
        return self._join(note, range(first.start, second.stop), self._template)

    def sti_s(self, note: Tokens) -> Prompt:
        """The template follows the start of the note."""
        return self._join(note, range(len(note.ids))[: self.room], self._template)

    def chunks(self, note: Tokens) -> Iterator[Prompt]:
        """The template follows each piece of the note."""
        whole = range(len(note.ids))
        for start in range(0, len(whole) or 1, self.room):
            yield self._join(note, whole[start : start + self.room], self._template)

    def window(self, note: Tokens, mention: KeywordMention) -> Prompt:
        """The template follows the keyword's sentence, which follows its section's header."""
        header = note.find(*mention.section)[:_MAX_HEADER] if mention.section else range(0)
        colon = Prompt(tuple(self.tokenizer(":").ids), [":"])
        room = self.room - len(header) - len(colon.ids)
        if header and room >= self.room / 2 + len(note.find(mention.start, mention.end)):
            sentence = _cut_sentence(note, mention, room)
            if header.stop <= sentence.start:
                return self._join(note, header, colon, sentence, self._template)
        return self._join(note, _cut_sentence(note, mention, self.room), self._template)

    def _split(self, note: Tokens, mention: KeywordMention) -> tuple[range, range]:
        """The two pieces around the end of the keyword's sentence, each cut in proportion.

        The first loses its start and the second its end. Where the first's share would cut into
        the keyword's sentence, it takes from the second's.
        """
        sentence = _cut_sentence(note, mention, self.room)
        split, total = sentence.stop, max(len(note.ids), self.room)
        first = max(round(self.room * split / total), len(sentence))
        second = min(self.room - first, len(note.ids) - split)
        return range(split - first, split), range(split, split + second)

    def _join(self, note: Tokens, *pieces: range | Prompt) -> Prompt:
        ids = list(self.tokenizer.opening)
        parts: list[Bounds | str] = []
        for piece in pieces:
            if isinstance(piece, Prompt):
                ids += piece.ids
                parts += piece.parts
            elif piece:
                ids += note.ids[piece.start : piece.stop]
                # From the end of the token before, so that the space between them is shown.
                start = note.starts[piece.start]
                if parts and piece.start:
                    start = min(start, note.ends[piece.start - 1])
                parts.append([start, note.ends[piece.stop - 1]])
        return Prompt((*ids, *self.tokenizer.closing), parts)


def _cut_sentence(note: Tokens, mention: KeywordMention, room: int) -> range:
    """The keyword's sentence, or as much of it as fits, with the keyword in the middle."""
    sentence, keyword = note.find(*mention.sentence), note.find(mention.start, mention.end)
    centred = keyword.start - max(0, room - len(keyword)) // 2
    start = max(sentence.start, min(centred, sentence.stop - room, keyword.start))
    return range(start, min(start + room, sentence.stop))
