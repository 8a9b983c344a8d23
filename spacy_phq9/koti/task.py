"""A classification task: its prompt, its classes and its keywords. docs/koti.md has the fields."""

import tomllib
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal, get_args

from ..errors import Phq9Error
from ..resources import CONFIGS
from .keywords import check_keyword

#: What a note says by a keyword. `implied` suggests the condition without stating it, and a
#: `related` keyword only marks a sentence that is worth reading.
Context = Literal[
    "affirmed", "past", "implied", "denied", "relative", "hypothetical", "other_sense", "related"
]
CONTEXTS: tuple[Context, ...] = get_args(Context)

#: Stands for the mask in a template, whatever the model's own mask token is.
MASK = "[MASK]"
FORMAT_VERSION = 1

_FOLDER = CONFIGS / "koti"
_REQUIRED = ("template", "classes", "keywords")
_SEARCHED = ("keywords", "implied", "past", "denied", "related")
_KEYWORD_LISTS = (*_SEARCHED, "other_senses", "case_sensitive", "paper_keywords")
_OPTIONS = ("use_paper_keywords", "name", "default", "contexts", "cues", "format")
_FIELDS = (*_REQUIRED, *_KEYWORD_LISTS[1:], *_OPTIONS)
# TOML puts a line that follows [classes] in that table. These are no names for a class.
_MISPLACED = frozenset(_FIELDS) - set(_SEARCHED[1:])
# The names, or else label words, by which a class is recognised, most telling first.
_SILENT = (
    *("unknown", "unmentioned", "unspecified", "undocumented", "silent"),
    *("not mentioned", "not stated", "not documented", "not recorded", "not specified", "none"),
)
_ABSENT = ("no", "not", "non", "never", "absent", "negative", "denied", "false")
_PRESENT = ("yes", "current", "present", "positive", "true")
_FORMER = ("past", "former", "previous", "ex")


@dataclass(frozen=True)
class Task:
    """Make one with `load_task`, which checks it and fills in what is optional."""

    name: str
    template: str
    #: The label words of each class.
    classes: dict[str, tuple[str, ...]]
    #: Keywords that are affirmed unless a cue says otherwise, then those that start from another
    #: context: "pack-years", "smoked", "nonsmoker", "lungs".
    keywords: tuple[str, ...]
    implied: tuple[str, ...]
    past: tuple[str, ...]
    denied: tuple[str, ...]
    related: tuple[str, ...]
    #: Phrases in which a keyword means something else.
    other_senses: tuple[str, ...]
    #: The keywords that match only as written.
    case_sensitive: tuple[str, ...]
    paper_keywords: tuple[str, ...]
    use_paper_keywords: bool
    #: The class of a note that has no keyword, or none in a context of `contexts`.
    default: str
    #: The class that a context gives, strongest context first. Empty if the task has no rule.
    contexts: dict[Context, str]
    #: The task's own cues, or the name of a file of them in patterns/koti/tasks/.
    cues: str | dict[str, Any]

    @property
    def precedence(self) -> tuple[str, ...]:
        """Every class, from the one that overrules all others down to the default."""
        ranked = dict.fromkeys([*self.contexts.values(), *self.classes])
        return (*(name for name in ranked if name != self.default), self.default)

    def decide(self, contexts: Iterable[Context]) -> str:
        """The class of a note whose keywords stand in these contexts, by rule alone."""
        found = set(contexts)
        return next((name for c, name in self.contexts.items() if c in found), self.default)

    def as_in_paper(self) -> "Task":
        """The same task with the paper's keywords alone, if it has any."""
        return replace(self, use_paper_keywords=bool(self.paper_keywords))

    def to_dict(self) -> dict[str, Any]:
        """Plain values that `load_task` reads back."""
        data = asdict(self) | {name: list(getattr(self, name)) for name in _KEYWORD_LISTS}
        # Pairs, since spaCy's config cannot hold every name as a key.
        classes = [[name, list(words)] for name, words in self.classes.items()]
        return {"format": FORMAT_VERSION} | data | {"classes": classes}


def list_tasks() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


def load_task(task: str | Path | Mapping[str, Any] | Task) -> Task:
    """Load a built-in task by name, a TOML file, or a dictionary with the fields of one."""
    if isinstance(task, Task):
        return task
    try:
        if isinstance(task, Mapping):
            return _parse(task, "task")
        path = _FOLDER / f"{task}.toml" if task in list_tasks() else Path(task)
        return _parse(_read(path), path.stem)
    except Phq9Error as error:
        source = "The task" if isinstance(task, Mapping) else f"Task {str(task)!r}"
        raise Phq9Error(f"{source}: {error}") from None


def _read(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise Phq9Error(f"Not found. Give a TOML file, or one of: {', '.join(list_tasks())}.")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise Phq9Error(f"Not valid TOML ({error}). Mend the file.") from None


def _parse(data: Mapping[str, Any], name: str) -> Task:
    _check_fields(data)
    classes = _parse_classes(data["classes"])
    lists = {field: _parse_strings(data.get(field, ()), repr(field)) for field in _KEYWORD_LISTS}
    if not lists["keywords"]:
        raise Phq9Error("'keywords' is empty. Give at least one.")
    for keywords in lists.values():
        for keyword in keywords:
            check_keyword(keyword)
    for keyword in lists["case_sensitive"]:
        if not any(keyword in lists[field] for field in _SEARCHED):
            raise Phq9Error(f"{keyword!r} is case-sensitive, but no keyword. Add it to 'keywords'.")
    default = (
        data.get("default")
        or _recognize(classes, _SILENT)
        or _recognize(classes, _ABSENT)
        or list(classes)[-1]
    )
    _check_class(default, classes, "'default'")
    return Task(
        name=data.get("name", name),
        template=data["template"],
        classes=classes,
        **lists,
        use_paper_keywords=bool(data.get("use_paper_keywords") and lists["paper_keywords"]),
        default=default,
        contexts=_parse_contexts(data.get("contexts"), classes, default),
        cues=_parse_cues(data.get("cues", {})),
    )


def _check_fields(data: Mapping[str, Any]) -> None:
    if data.get("format", FORMAT_VERSION) not in range(FORMAT_VERSION + 1):
        raise Phq9Error("It was saved by a newer en_phq9. Upgrade to load it.")
    for field in data:
        if field not in _FIELDS:
            raise Phq9Error(f"Unknown field {field!r}. Use: {', '.join(_FIELDS[:-1])}.")
    classes = data["classes"] if isinstance(data.get("classes"), Mapping) else ()
    if misplaced := [name for name in classes if name in _MISPLACED]:
        raise Phq9Error(f"{misplaced[0]!r} stands under [classes]. Move it above that line.")
    for field in _REQUIRED:
        if field not in data:
            raise Phq9Error(f"{field!r} is missing. Add it, above any [table] of the file.")
    for field in ("name", "template", "default"):
        if field in data and not (isinstance(data[field], str) and data[field].strip()):
            raise Phq9Error(f"{field!r} is not text. Give a string in quotes.")
    if data["template"].count(MASK) != 1:
        raise Phq9Error(f"The template must hold {MASK} exactly once, as in 'asthma: {MASK}'.")


def _parse_classes(value: Any) -> dict[str, tuple[str, ...]]:
    if isinstance(value, list) and all(map(_is_saved_class, value)):
        value = dict(value)
    elif isinstance(value, list | tuple):
        value = {name: name for name in _parse_strings(value, "'classes'")}
    if not isinstance(value, Mapping) or len(value) < 2:
        raise Phq9Error("'classes' needs two classes or more, each with its label words.")
    classes = {str(name): _parse_strings(w, f"The class {name!r}") for name, w in value.items()}
    owners: dict[str, str] = {}
    for name, words in classes.items():
        if not words:
            raise Phq9Error(f"The class {name!r} has no label word. Give it one.")
        for word in words:
            if owners.setdefault(word, name) != name:
                raise Phq9Error(
                    f"The label word {word!r} serves both {owners[word]!r} and {name!r}."
                    " Give each class its own."
                )
    return classes


def _is_saved_class(value: Any) -> bool:
    """A name and its label words, as `Task.to_dict` gives them."""
    return isinstance(value, list) and list(map(type, value)) == [str, list]


def _parse_strings(value: Any, what: str) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) and "," not in value else value
    if not isinstance(items, list | tuple) or not all(
        isinstance(item, str) and item.strip() for item in items
    ):
        raise Phq9Error(f'{what} is not a list of words. Write it as ["one", "two"].')
    return tuple(dict.fromkeys(item.strip() for item in items))


def _parse_cues(value: Any) -> str | dict[str, Any]:
    if isinstance(value, Mapping):
        return deepcopy(dict(value))
    if value not in list_tasks():
        raise Phq9Error(f"'cues' is neither a table nor one of: {', '.join(list_tasks())}.")
    return value


def _parse_contexts(value: Any, classes: Mapping[str, Any], default: str) -> dict[Context, str]:
    if value is None:
        return _guess_contexts(classes, default)
    if not isinstance(value, Mapping):
        raise Phq9Error("'contexts' is not a table. Write lines such as: denied = \"no\".")
    for context, name in value.items():
        if context not in CONTEXTS:
            raise Phq9Error(f"Unknown context {context!r}. Use: {', '.join(CONTEXTS)}.")
        _check_class(name, classes, f"The context {context!r}")
    return dict(value)


def _guess_contexts(classes: Mapping[str, Any], default: str) -> dict[Context, str]:
    """The rule for classes with telling names, or for one class beside a silent or absent one."""
    rest = {name: words for name, words in classes.items() if name != default}
    former = _find_class(classes, _FORMER) or _find_by_word(rest, _FORMER)
    absent = _recognize(rest, _ABSENT)
    others = [name for name in classes if name not in (former, absent, default)]
    is_plain = len(others) == 1 and _recognize({default: classes[default]}, _SILENT + _ABSENT)
    present = others[0] if is_plain else _find_class(classes, _PRESENT)
    if present is None:
        return {}
    past = former or present
    return {"affirmed": present, "past": past, "denied": absent or default, "implied": present}


def _recognize(classes: Mapping[str, Iterable[str]], names: tuple[str, ...]) -> str | None:
    return _find_class(classes, names) or _find_by_word(classes, names)


def _find_class(classes: Iterable[str], names: Iterable[str]) -> str | None:
    return next((own for name in names for own in classes if _is_named(own, name)), None)


def _find_by_word(classes: Mapping[str, Iterable[str]], names: Iterable[str]) -> str | None:
    owners = {word.lower(): own for own, words in classes.items() for word in words}
    return next((owners[name] for name in names if name in owners), None)


def _is_named(own: str, name: str) -> bool:
    """Whether a class has this name, or starts with it, as "no_asthma" does with "no"."""
    return f"{own} ".lower().replace("_", " ").replace("-", " ").startswith(f"{name} ")


def _check_class(name: Any, classes: Mapping[str, Any], what: str) -> None:
    if name not in list(classes):
        raise Phq9Error(f"{what} names the unknown class {name!r}. Use: {', '.join(classes)}.")
