"""Whether a post reports its writer's own diagnosis of depression."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from ..resources import PATTERNS

if TYPE_CHECKING:
    from spacy.language import Language

_MENTION = re.compile(
    r"diagnos|\bdx|\b(?:told|tells|said|says)(?: me)?(?: that)? i\b", re.IGNORECASE
)
# In Markdown, a quotation runs on to the next blank line.
_BLOCK_QUOTE = re.compile(r"^[ \t]*(?:>|&gt;).*(?:\n[ \t]*\S.*)*", re.MULTILINE)
_QUOTE = re.compile(r"""["“][^"“”\n]*["”]|(?<!\w)['‘](?:[^'‘’\n]|\b['’]\b)*['’](?!\w)""")
_TOKEN = re.compile(r"(?P<first>\^)?(?P<other>!)?(?P<choices>.+?)(?P<repeat>\{\d+,\d+\})?")


def reports_diagnosis(text: str) -> bool:
    """Whether the writer says that they were diagnosed with depression, at any time."""
    if not _MENTION.search(text):
        return False
    own = _BLOCK_QUOTE.sub("", text)
    own = _QUOTE.sub(lambda quote: "." if _MENTION.search(quote[0]) else quote[0], own)
    doc = _load_pipeline()(own)
    return any(
        not span.id_.startswith("openings.") or not any(map(str.isalnum, own[: span.start_char]))
        for span in doc.spans["symptoms"]
    )


def read_rules() -> dict[str, Any]:
    return tomllib.loads((PATTERNS / "cohorts" / "diagnosis.toml").read_text(encoding="utf-8"))


@cache
def _load_pipeline() -> "Language":
    from ..pipeline.loading import load

    nlp = load("rules")
    # A diagnosis of years ago counts, and so does one that came as good news.
    nlp.select_pipes(disable=["phq9_past", "phq9_positive"])
    ruler: Any = nlp.replace_pipe("phq9_ruler", "phq9_ruler", config={"builtin": False})
    ruler.add_patterns(_make_patterns(read_rules()))
    return nlp


def _make_patterns(rules: dict[str, Any]) -> Iterator[dict[str, Any]]:
    from ..pipeline.context.cues import parse_lists

    lists = parse_lists(rules["words"])
    for kind, label in (("claims", "mood"), ("openings", "mood"), ("vetoes", "other_sense")):
        for name, rule in rules[kind].items():
            phrases = (p.replace("...", c) for p in rule["phrases"] for c in rules["conditions"])
            for phrase in dict.fromkeys(phrases):
                tokens = [_make_token(notation, lists) for notation in phrase.split()]
                yield {"label": label, "id": f"{kind}.{name}", "pattern": tokens}


def _make_token(notation: str, lists: Mapping[str, frozenset[str]]) -> dict[str, Any]:
    parts = _TOKEN.fullmatch(notation)
    assert parts is not None
    choices = (lists[c[1:]] if c.startswith("@") else [c] for c in parts["choices"].split("|"))
    test: dict[str, Any] = {"NOT_IN" if parts["other"] else "IN": sorted(set().union(*choices))}
    if parts["choices"] == "#":
        test = {"REGEX": r"^[fm]?\d+[fm]?$"}
    token = {"NORM": test, "OP": parts["repeat"] or ""}
    return token | {"IS_SENT_START": True} if parts["first"] else token
