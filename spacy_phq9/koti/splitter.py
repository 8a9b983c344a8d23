"""The `koti_splitter` component, and what it stores on a Doc.

Mentions live in a span group and its `attrs`, which a DocBin keeps by default.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

from ..errors import Phq9Error
from ..pipeline.annotations import make_span
from ..pipeline.storage import Stored
from .mentions import KeywordMention, MentionFinder
from .task import Task, load_task

FORMAT_VERSION = 1


@Language.factory("koti_splitter", default_config={"paper_keywords": False}, assigns=["doc.spans"])
def make_splitter(
    nlp: Language, name: str, task: str | dict[str, Any], paper_keywords: bool
) -> "KeywordSplitter":
    return KeywordSplitter(task, paper_keywords=paper_keywords)


class KeywordSplitter(Stored):
    """Put a task's keywords in `doc.spans["koti_<task>"]`, each labelled by its context."""

    def __init__(self, task: str | dict[str, Any] | Task, *, paper_keywords: bool = False) -> None:
        self._source = task
        self._paper_keywords = paper_keywords
        # A saved pipeline brings its task along, so the file that its config names may be gone.
        if not (isinstance(task, str) and task.endswith(".toml") and not Path(task).exists()):
            self._source = self._finder.task
        if isinstance(task, dict) and isinstance(task["classes"], dict):
            _check_config_keys(task["classes"])

    @property
    def task(self) -> Task:
        return self._finder.task

    def __call__(self, doc: Doc) -> Doc:
        set_keyword_mentions(doc, self.task.name, self.find(doc.text))
        return doc

    def find(self, text: str) -> list[KeywordMention]:
        return self._finder(text)

    def get_state(self) -> dict[str, Any]:
        source = self._source
        return {"task": source.to_dict() if isinstance(source, Task) else source}

    def set_state(self, state: dict[str, Any]) -> None:
        self._source = load_task(state["task"])
        vars(self).pop("_finder", None)

    @cached_property
    def _finder(self) -> MentionFinder:
        task = load_task(self._source)
        return MentionFinder(task.as_in_paper() if self._paper_keywords else task)


def _check_config_keys(classes: Iterable[str]) -> None:
    """A dictionary is saved in spaCy's config, which would not open again with such a key."""
    for name in classes:
        if ":" in name or "=" in name:
            raise Phq9Error(
                f"spaCy's config cannot hold the class {name!r}. Name it without ':' and '=', or"
                " give the task as a TOML file."
            )


def set_keyword_mentions(doc: Doc, task: str, mentions: Sequence[KeywordMention]) -> None:
    rows = [tuple(mention) for mention in mentions]
    spans = [make_span(doc, m.start, m.end, label=m.context) for m in mentions]
    attrs = {"koti_format": FORMAT_VERSION, "task": task, "mentions": rows}
    name = f"koti_{task}"
    doc.spans[name] = SpanGroup(doc, name=name, spans=spans, attrs=attrs)


def get_keyword_mentions(doc: Doc) -> dict[str, list[KeywordMention]] | None:
    """The mentions of each task that has read the Doc."""
    found = {}
    for group in doc.spans.values():
        if group.attrs.get("koti_format", FORMAT_VERSION) > FORMAT_VERSION:
            raise Phq9Error("This Doc was annotated by a newer en_phq9. Upgrade to read it.")
        if "koti_format" in group.attrs and "mentions" in group.attrs:
            found[group.attrs["task"]] = list(map(KeywordMention.from_row, group.attrs["mentions"]))
    return found or None


def _get_part(span: Span, field: str) -> Span | None:
    for mentions in (get_keyword_mentions(span.doc) or {}).values():
        for mention in mentions:
            is_own = span.start_char <= mention.start and mention.end <= span.end_char
            if is_own and mention.context == span.label_:
                offsets = getattr(mention, field)
                return offsets and make_span(span.doc, *offsets)
    return None


Doc.set_extension("koti_mentions", getter=get_keyword_mentions, force=True)
for _field in ("sentence", "section", "cue"):
    Span.set_extension(f"koti_{_field}", getter=partial(_get_part, field=_field), force=True)
