"""Rewrite first-person text in the third person."""

import re
from typing import Literal

from ...errors import Phq9Error
from .grammar import TOKEN, fold, read_grammar

_FORMS = {
    "he": {"me": "him", "my": "his", "mine": "his", "myself": "himself"},
    "she": {"me": "her", "my": "her", "mine": "hers", "myself": "herself"},
}
_ENDINGS = {"i": "", "im": "'s", "ive": "'s", "id": "'d", "ill": "'ll"}
_STOPS = {".", "!", "?", "\n"}
_QUESTION_WORDS = {"why", "how", "what", "where", "when", "who", "nor", "neither"}
_CONJUNCTIONS = {"and", "but", "or", "yet", "then", "&", ","}
#: Forms that need a subject, so that after "and" they still have the same one.
_FINITE = {"am", "dont", "havent"}


def swap_pronouns(text: str, pronoun: Literal["he", "she"]) -> str:
    """Turn "I hate myself" into "She hates herself". Text with no first person is unchanged."""
    if pronoun not in _FORMS:
        raise Phq9Error(f"Unknown pronoun {pronoun!r}. Use 'he' or 'she'.")
    return _Rewriter(text, pronoun).rewrite()


class _Rewriter:
    def __init__(self, text: str, pronoun: str) -> None:
        self.text = text
        self.pronoun = pronoun
        self.grammar = read_grammar()
        self.tokens = list(TOKEN.finditer(text))
        self.words = [fold(token[0]) for token in self.tokens]
        self.changes: dict[int, str] = {}

    def rewrite(self) -> str:
        for i, word in enumerate(self.words):
            if word in _FORMS[self.pronoun]:
                self._replace(i, _FORMS[self.pronoun][word])
            elif self._is_subject(i):
                self._replace_subject(i)
                self._agree(i)
        pieces, end = [], 0
        for i, new in sorted(self.changes.items()):
            pieces += [self.text[end : self.tokens[i].start()], new]
            end = self.tokens[i].end()
        return "".join(pieces) + self.text[end:]

    def _word(self, i: int) -> str:
        """Past either end of the text there is a full stop."""
        return self.words[i] if 0 <= i < len(self.words) else "."

    def _skip_adverbs(self, i: int) -> int:
        while self.grammar.is_adverb(self._word(i)) or self._word(i) in ("*", "_"):
            i += 1
        return i

    def _is_subject(self, i: int) -> bool:
        word, after = self.words[i], self._word(self._skip_adverbs(i + 1))
        if word == "i":
            return self._word(i - 1) not in self.grammar.numbered or self.grammar.is_verb(after)
        if word in ("id", "ill") and self.tokens[i][0].isalpha():
            return after == "be" or self.grammar.is_verb(after)
        return word in _ENDINGS

    def _replace(self, i: int, new: str) -> None:
        old = self.tokens[i][0]
        if old.isupper():
            new = new.upper()
        elif old[0].isupper():
            new = new.capitalize()
        self.changes[i] = new.replace("'", "’") if "’" in old else new

    def _replace_subject(self, i: int) -> None:
        """The capital of "I" says nothing, so its place and its neighbours decide the case."""
        old = self.tokens[i][0]
        new = self.pronoun + _ENDINGS[self.words[i]]
        if self.words[i] == "ive" and self._word(i + 1) in ("no", "a", "an", "nothing"):
            new = f"{self.pronoun} has"
        following = self.tokens[i + 1][0] if i + 1 < len(self.tokens) else ""
        preceding = self.tokens[i - 1][0] if i else ""
        if old.isupper() and (following if following[:1].isalpha() else preceding).isupper():
            new = new.upper()
        elif old[0].isupper() and self._starts_sentence(i):
            new = new.capitalize()
        self.changes[i] = new.replace("'", "’") if "’" in old else new

    def _starts_sentence(self, i: int) -> bool:
        i -= 1
        while re.fullmatch(r"""["“”'‘(\[*>•-]""", self._word(i)):
            i -= 1
        return self._word(i) in _STOPS

    def _inflect(self, i: int) -> None:
        self._replace(i, self.grammar.third_person(self.words[i]))

    def _agree(self, i: int) -> None:
        """Inflect the verbs whose subject is the word at `i`."""
        before, verb = self._word(i - 1), self._skip_adverbs(i + 1)
        if self.words[i] != "i":
            self._agree_later(i + 1, modal=self.words[i] in self.grammar.modals)
        elif before == "and" and self._has_companion(i):
            return
        elif self._is_inverted(i):
            if before in self.grammar.irregular:
                self._inflect(i - 1)
        elif self.grammar.is_verb(self._word(verb)):
            self._inflect(verb)
            self._agree_later(verb + 1, modal=self._word(verb) in self.grammar.modals)
        else:
            self._agree_later(verb, modal=True)

    def _has_companion(self, i: int) -> bool:
        """As in "My wife and I argue", but not "I love my wife and I hate this"."""
        return self._word(i - 2) in self.grammar.companions and (
            self._starts_sentence(i - 3) or self._word(i - 4) in _CONJUNCTIONS | _QUESTION_WORDS
        )

    def _is_inverted(self, i: int) -> bool:
        """As in "Why do I bother", where the verb before the subject carries the tense."""
        before = self._word(i - 1)
        if before not in self.grammar.modals and before not in ("am", "have", "havent"):
            return False
        return self._starts_sentence(i - 1) or self._word(
            i - 2
        ) in _QUESTION_WORDS | _CONJUNCTIONS | {"hell", "fuck", "so"}

    def _agree_later(self, start: int, *, modal: bool) -> None:
        """Inflect "stare" in "I lie awake and stare", but not in "I want to lie down and stare"."""
        for i in range(start, len(self.words)):
            word = self.words[i]
            if word in _STOPS or word in self.grammar.subjects - {"it"} or self._is_subject(i):
                return
            modal = modal or word in self.grammar.modals
            if word not in _CONJUNCTIONS:
                continue
            j = self._skip_adverbs(i + 1)
            verb = self._word(j)
            if (
                verb in _FINITE
                or (verb in self.grammar.stative and "to" not in self.words[start:i])
                or (not modal and (verb in self.grammar.verbs or verb in self.grammar.irregular))
            ):
                self._inflect(j)
