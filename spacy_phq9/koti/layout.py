"""The layout of a note: wrapped lines, lost line breaks, tick boxes, blanks and section headers."""

import re
from collections.abc import Iterable
from functools import partial

from ..pipeline.context.scope import Offsets

_BOX = r"(?:\[[ _]?\]|\([ _]\)|[☐□])"
_TICK = r"(?:\[ ?[xX✓✔] ?\]|\([xX]\)|[☒☑✓✔■])"
_ANSWER = r"(?i:yes|no|y|n|never|none|former|past|quit|current|unknown)"
_OPTION_END = r"(?=[ \t,]*(?:[\[(☐□☒☑\r\n]|\Z))"
_FIELD = r"[A-Za-z][\w/&()' -]{0,40}:"
_SMOKING = r"tobacco(?: use)?|smoking(?: status)?"
_OTHER_HABITS = r"alcohol(?: use)?|etoh|drugs|drug use"
# Headers and fields that are known for what they are even in the middle of a line.
_KNOWN = (
    r"(?:past )?(?:family|social|medical|surgical) (?:history|hx)|review of systems|allergies"
    r"|physical exam(?:ination)?|medications|assessment|impression|habits|hospital course"
    rf"|pmhx?|psh|fhx?|shx?|ros|{_OTHER_HABITS}|smokeless tobacco|{_SMOKING}"
)

# Each pattern, and what takes its place, padded with spaces.
_REPAIRS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\r(?=\n)", ""),
        (r"[\r\u2028\u2029]", "\n"),
        # "[ ] Yes [x] No" reads as ": No".
        (rf"{_BOX} ?{_ANSWER}{_OPTION_END}", ""),
        (rf"{_TICK}(?= ?{_ANSWER}{_OPTION_END})", ":"),
        (_BOX, "☐"),
        (_TICK, "☒"),
        # A field that was left blank. Most fields with nothing after them are headers.
        (r"(?m)(:[ \t]*)(?:\*{3,}|_{3,})(?=[ \t]*$)", r"\1∅"),
        (rf"(?i)\b({_SMOKING}):(?=\s*(?:\Z|(?:{_OTHER_HABITS}):))", r"\1∅"),
        (r"(?i)\b(tobacco use)[:\s](?=[\s•*-]{0,20}smoking status:)", r"\1∅"),
    ]
]
# In "+cough, -fever" a dash is a minus. With no plus beside it, it may be a bullet.
_SIGNED_LIST = re.compile(r"(?:(?<![^\s,:])[+-][A-Za-z][\w/ ,;]{0,30}+){2,}")
_FLATTENED_BREAK = re.compile(r",(?:(?<=:,)|(?<=: ,)|(?=[A-Z][a-z]|\d{1,2}\. | *[A-Z /]{4,40}:))")
_WRAP = re.compile(
    rf"""^(?P<line>.*\w[ \t]*) \n (?![ \t]*(?:{_FIELD}|\d{{1,2}}[.)]))
    (?=[ \t]*(?P<next>[,.;)]|[a-z]|[A-Z]{{2}}|\d))""",
    re.MULTILINE | re.VERBOSE,
)
_MIN_WRAPPED_LINE = 40
_MIN_LINE_BEFORE_CAPITALS = 60
_FIELD_IN_LINE = re.compile(
    rf"""(?<![,/&]) (?<!\ or) (?<!\ OR) (?<!and) (?<!AND) (?<![Pp]ast|PAST) (?<![Nn]o|NO) (?<!less)
    [ ] (?=[A-Z]) (?=(?i:{_KNOWN.replace(" ", "[ ]")})[ ]?:)""",
    re.VERBOSE,
)
_HEADER = re.compile(
    r"(?:^|(?<=[.!?] )|(?<=[.!?]  ))[ \t#*]*+"
    r"(?P<name>[A-Za-z][A-Za-z/&' -]{1,50}?)[ *]*+(?P<end>:|$)",
    re.MULTILINE,
)


def restore_lines(note: str, keywords: Iterable[Offsets]) -> str:
    """The note with line breaks only between sentences, and every character in its place."""
    text = note
    for pattern, replacement in _REPAIRS:
        text = pattern.sub(partial(_pad, replacement), text)
    text = _SIGNED_LIST.sub(_untick_minuses, text)
    if _has_one_token_a_line(text):
        text = text.replace("\n", " ")
    if ":," in text:
        text = _FLATTENED_BREAK.sub("\n", text)
    characters = list(_FIELD_IN_LINE.sub("\n", _WRAP.sub(_unwrap, text)))
    for start, end in keywords:
        characters[start:end] = re.sub(r"\s", " ", note[start:end])
    return "".join(characters)


def find_headers(text: str, titles: frozenset[str]) -> list[Offsets]:
    """The section headers: capitals before a colon, or `titles` before a colon or on a line."""
    headers = []
    for match in _HEADER.finditer(text):
        is_title = titles.issuperset(re.findall("[a-z]+", match["name"].lower()))
        if is_title or (match["end"] and match["name"].isupper()):
            headers.append(match.span("name"))
    return headers


def _pad(replacement: str, match: re.Match[str]) -> str:
    return match.expand(replacement).ljust(len(match[0]))


def _untick_minuses(match: re.Match[str]) -> str:
    return match[0].replace("-", "☐") if "+" in match[0] else match[0]


def _has_one_token_a_line(text: str) -> bool:
    lines = [line.split() for line in text.splitlines()]
    has_lone_mark = any(line in (["."], [","], [":"]) for line in lines)
    return has_lone_mark and sum(len(line) > 1 for line in lines) < len(lines) / 10


def _unwrap(match: re.Match[str]) -> str:
    line, following = match["line"], match["next"]
    if following.isalnum():
        shortest = _MIN_WRAPPED_LINE if following.islower() else _MIN_LINE_BEFORE_CAPITALS
        if len(line) < shortest:
            return match[0]
    return f"{line} "
