"""Labelled notes, made ready once, and the ways to draw a few of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from ...errors import Phq9Error
from ...koti.classifier import PromptClassifier
from ...koti.model import Reading
from ...koti.settings import Sampling, check_choice
from ...users.posts import iter_posts


@dataclass(frozen=True, eq=False)
class Example:
    reading: Reading
    label: str


def read_examples(notes: Iterable[Any], classifier: PromptClassifier) -> list[Example]:
    """Check every label before any note is read. A label may be in any case."""
    task = classifier.task
    classes = {name.lower(): name for name in task.classes} | {name: name for name in task.classes}
    labelled = []
    for position, note in enumerate(iter_posts(notes, by_user=False), 1):
        label = note.label and (classes.get(note.label) or classes.get(note.label.lower()))
        if not label:
            # The wrong column may hold anyone's text.
            is_name = note.label and len(note.label) <= 20
            problem = f"the label {note.label!r}" if is_name else "no label that is a class"
            raise Phq9Error(
                f"Note {position} has {problem}. Label each note with a class of the task"
                f" {task.name!r}: {', '.join(task.classes)}."
            )
        labelled.append((note.text, label))
    if not labelled:
        raise Phq9Error("There are no notes. Give some, each with a text and a label.")
    return [Example(classifier.prepare(text), label) for text, label in labelled]


def draw(examples: Sequence[Example], shots: int, sampling: Sampling, rng: Random) -> list[Example]:
    """`shots` examples in all. In a balanced draw, the other classes make up for a scarce one."""
    check_choice("sampling", sampling, Sampling)
    if not 0 < shots <= len(examples):
        raise Phq9Error(
            f"Cannot draw {shots} examples from {len(examples)} notes."
            f" Ask for 1 to {len(examples)} in all."
        )
    shuffled = rng.sample(examples, len(examples))
    if sampling == "balanced":
        turns = {e: turn for group in _group(shuffled) for turn, e in enumerate(group)}
        shuffled.sort(key=turns.__getitem__)
    return shuffled[:shots]


def interleave(examples: Sequence[Example], rng: Random) -> list[Example]:
    """Shuffle so that every slice has each class in about its natural share."""
    groups = _group(rng.sample(examples, len(examples)))
    places = {e: (i + 0.5) / len(group) for group in groups for i, e in enumerate(group)}
    return sorted(places, key=places.__getitem__)


def _group(examples: Sequence[Example]) -> list[list[Example]]:
    labels = dict.fromkeys(example.label for example in examples)
    return [[example for example in examples if example.label == label] for label in labels]
