"""Read labelled texts and labelled users."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, get_args

from ..errors import Phq9Error
from ..symptoms import SYMPTOMS, Subject
from ..users.columns import find_columns, get_value
from ..users.posts import Post
from .files import Paths
from .source import Source

_SYMPTOM_COLUMNS = ("labels", "shown", *SYMPTOMS)
_WORDS = {"true": True, "yes": True, "false": False, "no": False}
_USER_WORDS = {"depression": True, "depressed": True, "control": False, "unmentioned": False}
# Their users are neither cases of depression nor controls.
_SMHD_CONDITIONS = set("adhd anxiety autism bipolar eating ocd ptsd schizophrenia".split())


@dataclass(frozen=True, slots=True)
class LabelledText:
    text: str
    #: All nine symptoms, in order. `None` is not labelled, and is neither scored nor trained on.
    labels: dict[str, bool | None]
    #: Whose symptoms the labels are. By default, the pipeline's subject.
    subject: str | None = None


def find_label_kind(source: Source | Paths) -> Literal["symptoms", "users"] | None:
    """What the files have labels for, going by the first row with any."""
    source = _open(source)
    if source.columns.label or source.labels:
        return "users"
    for record, post in source.read_rows():
        header = tuple(record.values)
        if find_columns(header, _SYMPTOM_COLUMNS):
            return "symptoms"
        if post.label or find_columns(header, ("label",)):
            if not find_columns(header, source.columns.get_names("user")):
                problem = "There is a label but no user. Name it with --user-column."
                raise Phq9Error(record.locate(problem))
            return "users"
    return None


def read_labelled_texts(source: Source | Paths) -> list[LabelledText]:
    """Read texts with a `labels` object, a `shown` list, or a column for each symptom."""
    source = _open(source)
    texts = []
    for record, post in source.read_rows():
        try:
            if _fold(post.text).rstrip(":") in ("total", "totals", "sum"):
                raise Phq9Error("This is a row of totals, not a labelled text. Remove it.")
            labels = _get_symptom_labels(record.values)
        except Phq9Error as error:
            source.reject(record, str(error))
            continue
        subject = _fold(get_value(record.values, "subject"))
        # Another value is another kind of subject: a participant, or a message's title.
        known = subject if subject in get_args(Subject) else None
        texts.append(LabelledText(post.text, labels, known))
    return texts


def read_user_labels(source: Source | Paths) -> dict[str, bool]:
    """Whether each user is a case, from their posts. A user with no label is left out."""
    source = _open(source)
    labels: dict[str, bool] = {}
    for record, post in source.read_rows(by_user=True):
        # Even with `skip_bad`, since a later read for the posts would not pass over this one.
        with record.locate_errors():
            _add_user_label(labels, post)
    return _check_any(labels)


def collect_user_labels(posts: Iterable[Post]) -> dict[str, bool]:
    """As `read_user_labels`, for posts from anywhere."""
    labels: dict[str, bool] = {}
    for post in posts:
        _add_user_label(labels, post)
    return _check_any(labels)


def _open(source: Source | Paths) -> Source:
    return source if isinstance(source, Source) else Source(source)


def _add_user_label(labels: dict[str, bool], post: Post) -> None:
    if post.label is None or post.user is None:
        return
    names = {_fold(name) for name in post.label.split(",")}
    if names <= _SMHD_CONDITIONS:
        return
    value = "depression" in names or _parse_label(post.label, "label", _USER_WORDS)
    if value is not None and labels.setdefault(post.user, value) != value:
        raise Phq9Error("An earlier post gave this user the other label. Give them one.")


def _check_any(labels: dict[str, bool]) -> dict[str, bool]:
    if not labels:
        raise Phq9Error("No user has a label. Name the labels with --label-column or --labels.")
    return labels


def _get_symptom_labels(values: Mapping[str, Any]) -> dict[str, bool | None]:
    labels, shown = get_value(values, "labels"), get_value(values, "shown")
    if labels is not None:
        if not isinstance(labels, dict):
            raise Phq9Error('\'labels\' is not an object. Write it as {"sleep": 1, "mood": 0}.')
        _check_symptoms(list(labels), "labels")
        values = labels
    elif shown is not None:
        if not isinstance(shown, list):
            raise Phq9Error('\'shown\' is not a list. Write it as ["sleep", "mood"].')
        _check_symptoms(shown, "shown")
        return {symptom: bool(find_columns(tuple(shown), (symptom,))) for symptom in SYMPTOMS}
    elif not find_columns(tuple(values), _SYMPTOM_COLUMNS):
        raise Phq9Error("The row has no labels. Add 'labels', 'shown' or a column a symptom.")
    return {symptom: _parse_label(get_value(values, symptom), symptom, {}) for symptom in SYMPTOMS}


def _check_symptoms(names: list[Any], column: str) -> None:
    if len(find_columns(tuple(map(str, names)), SYMPTOMS)) < len(names):
        raise Phq9Error(f"{column!r} names an unknown symptom. Use {', '.join(SYMPTOMS)}.")


def _parse_label(value: Any, column: str, words: Mapping[str, bool]) -> bool | None:
    text = _fold(value)
    # R and pandas write a missing value so.
    if text in ("", "na", "n/a", "nan"):
        return None
    if (word := words.get(text, _WORDS.get(text))) is not None:
        return word
    with suppress(ValueError):
        if float(text) in (0, 1):
            return float(text) == 1
    known = ", ".join(["1", "0", *words])
    raise Phq9Error(f"The value of {column!r} is not a label. Use {known}, or leave it empty.")


def _fold(value: Any) -> str:
    return "" if value is None else str(value).strip().casefold()
