"""Read labelled texts and labelled users."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from ..errors import Phq9Error
from ..symptoms import SYMPTOMS, Subject
from ..users.posts import USUAL_NAMES, Columns, Post, find_columns, get_value, make_post
from .records import Paths, Record, read_records
from .source import Source

_POSITIVE = ("1", "1.0", "true", "yes")
_NEGATIVE = ("0", "0.0", "false", "no")
_USER_LABELS = {"depression": True, "depressed": True, "control": False}


@dataclass(frozen=True, slots=True)
class LabelledText:
    text: str
    #: All nine symptoms, in order. `None` is not labelled, and is neither scored nor trained on.
    labels: dict[str, bool | None]
    #: Whose symptoms the labels are. By default, the pipeline's subject.
    subject: str | None = None


def find_label_kind(
    paths: Source | Paths, columns: Columns | None = None, *, label: str | None = None
) -> Literal["symptoms", "users"] | None:
    """What the files have labels for, going by the first row with any. `label` names a column."""
    if isinstance(paths, Source):
        paths, columns, label = paths.files, paths.columns, paths.columns.label
    if label:
        return "users"
    for record in read_records(paths):
        header = tuple(record.values)
        if find_columns(header, ("labels", "shown", *SYMPTOMS)):
            return "symptoms"
        if find_columns(header, ("label",)):
            if not (columns and columns.user) and not find_columns(header, USUAL_NAMES["user"]):
                with record.locate_errors():
                    raise Phq9Error("There is a label but no user. Name it with --user-column.")
            return "users"
    return None


def read_labelled_texts(
    paths: Source | Paths, columns: Columns | None = None, *, split: str | None = None
) -> list[LabelledText]:
    """Read texts with a `labels` object, a `shown` list, or a column for each symptom.

    With `split`, only the rows that have it in their `split` column.
    """
    texts = []
    for record, post in read_split(paths, columns, split=split):
        with record.locate_errors():
            labels = _get_symptom_labels(record.values)
            subject = _fold(get_value(record.values, "subject"))
            # Another value is another kind of subject: a participant, or a message's title.
            known = subject if subject in get_args(Subject) else None
            texts.append(LabelledText(post.text, labels, known))
    return texts


def read_user_labels(
    paths: Source | Paths,
    columns: Columns | None = None,
    *,
    label: str = "label",
    split: str | None = None,
) -> dict[str, bool]:
    """Whether each user is a case, from their posts. A user with no label is left out."""
    labels: dict[str, bool] = {}
    if isinstance(paths, Source):
        label = paths.columns.label or label
    for record, post in read_split(paths, columns, split=split, by_user=True):
        assert post.user is not None
        with record.locate_errors():
            value = _parse_label(get_value(record.values, label), label, _USER_LABELS)
            if value is not None and labels.setdefault(post.user, value) != value:
                raise Phq9Error("An earlier post gave this user the other label. Give them one.")
    if not labels:
        raise Phq9Error(f"No row has a value in {label!r}. Name the labels with --label-column.")
    return labels


def read_split(
    paths: Source | Paths,
    columns: Columns | None = None,
    *,
    split: str | None = None,
    by_user: bool = False,
) -> Iterator[tuple[Record, Post]]:
    """The rows whose `split` column holds `split`, or all rows, each with its post."""
    if isinstance(paths, Source):
        paths, columns, split = paths.files, paths.columns, paths.split
    found = False
    for position, record in enumerate(read_records(paths)):
        if split is None or _fold(get_value(record.values, "split")) == _fold(split):
            with record.locate_errors():
                post = make_post(record.values, position, columns, by_user=by_user)
            found = True
            yield record, post
    if not found and split is not None:
        raise Phq9Error(f"No row has {split!r} in a 'split' column. Check --split.")
    if not found:
        raise Phq9Error("The input has no rows. Check that it is the right file.")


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
        return {symptom: symptom in shown for symptom in SYMPTOMS}
    elif not find_columns(tuple(values), ("labels", "shown", *SYMPTOMS)):
        raise Phq9Error("The row has no labels. Add 'labels', 'shown' or a column a symptom.")
    return {symptom: _parse_label(get_value(values, symptom), symptom, {}) for symptom in SYMPTOMS}


def _check_symptoms(names: list[Any], column: str) -> None:
    if any(name not in SYMPTOMS for name in names):
        raise Phq9Error(f"{column!r} names an unknown symptom. Use {', '.join(SYMPTOMS)}.")


def _parse_label(value: Any, column: str, words: Mapping[str, bool]) -> bool | None:
    text = _fold(value)
    if not text:
        return None
    if text in _POSITIVE + _NEGATIVE:
        return text in _POSITIVE
    if text in words:
        return words[text]
    known = ", ".join(["1", "0", *words])
    raise Phq9Error(f"The value of {column!r} is not a label. Use {known}, or leave it empty.")


def _fold(value: Any) -> str:
    return "" if value is None else str(value).strip().casefold()
