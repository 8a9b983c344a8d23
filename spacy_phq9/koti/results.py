"""What the classifier finds in a note, and the row that quotes it."""

from dataclasses import asdict, dataclass, field
from typing import Any, TypedDict

from ..users.posts import Post

#: The start and end of some characters of a note.
Bounds = list[int]


class MentionFindings(TypedDict):
    sentence: Bounds
    keyword: Bounds
    context: str
    cue: Bounds | None
    section: Bounds | None
    label: str | None


class NoteFindings(TypedDict):
    """Plain values that hold none of the note's text, so that they can be stored anywhere."""

    task: str
    label: str
    scores: dict[str, float]
    keyword_found: bool
    trained: bool
    evidence: list[MentionFindings]
    #: Each prompt is pieces of the note, and strings of ours between them.
    prompts: list[list[Bounds | str]]


@dataclass(frozen=True, slots=True, kw_only=True)
class NoteEvidence:
    """A sentence that holds a keyword."""

    text: str
    start: int
    end: int
    keyword: str
    keyword_start: int
    keyword_end: int
    context: str
    #: The words that gave the context.
    cue: str | None
    #: The header of the sentence's section.
    section: str | None
    #: The class that this sentence alone would give, if the model read it as a window.
    label: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class NoteResult:
    id: str | int
    task: str
    label: str
    scores: dict[str, float]
    keyword_found: bool
    trained: bool
    evidence: list[NoteEvidence]
    #: What the model read, if that was asked for.
    prompts: list[str] | None = None
    kept: dict[str, Any] = field(default_factory=dict)

    def to_dict(self, *, flat: bool = False) -> dict[str, Any]:
        """The row in plain values. With `flat`, each class's score is a key, `score_<class>`."""
        row: dict[str, Any] = {}
        for name, value in asdict(self).items():
            if name == "scores" and flat:
                row |= {f"score_{label}": score for label, score in value.items()}
            elif name == "kept":
                row |= {key: kept for key, kept in value.items() if key not in row}
            elif value is not None:
                row[name] = value
        return row


def quote_findings(text: str, findings: NoteFindings, *, prompts: bool) -> dict[str, Any]:
    """A row's fields, but for its id, with the note's words in place of offsets."""

    def quote(offsets: Bounds | None) -> str | None:
        return text[offsets[0] : offsets[1]] if offsets else None

    evidence = [
        {
            "text": quote(mention["sentence"]),
            "start": mention["sentence"][0],
            "end": mention["sentence"][1],
            "keyword": quote(mention["keyword"]),
            "keyword_start": mention["keyword"][0],
            "keyword_end": mention["keyword"][1],
            "context": mention["context"],
            "cue": quote(mention["cue"]),
            "section": quote(mention["section"]),
            "label": mention["label"],
        }
        for mention in findings["evidence"]
    ]
    row: dict[str, Any] = {**findings, "scores": dict(findings["scores"]), "evidence": evidence}
    pieces = row.pop("prompts")
    if prompts:
        row["prompts"] = [
            "".join(part if isinstance(part, str) else text[part[0] : part[1]] for part in prompt)
            for prompt in pieces
        ]
    return row


def make_note_result(post: Post, findings: NoteFindings, *, prompts: bool = False) -> NoteResult:
    """The row of a `Post`, from what `find_notes` gave for its text."""
    row = quote_findings(post.text, findings, prompts=prompts)
    row["evidence"] = [NoteEvidence(**mention) for mention in row["evidence"]]
    assert post.id is not None
    return NoteResult(id=post.id, kept=post.kept, **row)
