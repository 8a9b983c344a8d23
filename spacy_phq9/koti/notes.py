"""Classify notes with one call."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.util import load_config, minibatch

from ..errors import Phq9Error
from ..pipeline.loading import use_device
from ..users.posts import iter_posts
from .classifier import PromptClassifier
from .results import NoteFindings, NoteResult, make_note_result
from .settings import Insertion, NoKeyword
from .task import Task, list_tasks, load_task

TaskSource = str | Path | Mapping[str, Any] | Task

_BATCH_SIZE = 128


def load_classifier(
    task: TaskSource | None = None,
    *,
    model: str | Path | None = None,
    encoder: str | Path | None = None,
    insertion: Insertion | None = None,
    max_tokens: int | None = None,
    calibrate: bool | None = None,
    no_keyword: NoKeyword | None = None,
    device: str = "cpu",
) -> Language:
    """A pipeline for one task: zero-shot, or as it was saved in the folder `model`.

    task: A built-in task's name, a TOML file or a dictionary. With `model`, it is needed only to
        choose among several.
    device: "cpu" or "cuda". As with `spacy.require_gpu`, "cuda" holds for later pipelines too.

    The other arguments are those of `Settings`. `None` leaves one at its default, or as saved.
    """
    use_device(device)
    if encoder is not None and Path(encoder).is_dir():
        encoder = Path(encoder).resolve()  # The config may be saved, and loaded elsewhere.
    given = {
        "encoder": encoder and str(encoder),
        "insertion": insertion,
        "max_tokens": max_tokens,
        "calibrate": calibrate,
        "no_keyword": no_keyword,
    }
    settings = {name: value for name, value in given.items() if value is not None}
    if model is not None:
        return _load_saved(Path(model), task, settings)
    if task is None:
        raise Phq9Error("No task is named. Give a task, or the folder of a trained one.")
    tokenizer = {"@tokenizers": "spacy_phq9.Tokenizer.v1"}
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": tokenizer}})
    # Not a file's path, which the pipeline would read again wherever it is loaded.
    source = task if task in list_tasks() else load_task(task).to_dict()
    nlp.add_pipe("koti", config={"task": source, **settings})
    return nlp


def classify_notes(
    notes: Iterable[Any],
    task: TaskSource | None = None,
    *,
    nlp: Language | None = None,
    prompts: bool = False,
) -> Iterator[NoteResult]:
    """Yield each note's class and evidence, lazily and in input order.

    `notes` holds dictionaries or Posts, or is a pandas data frame. Only `text` is required.
    `nlp` is the task's zero-shot pipeline by default. With `prompts`, a result holds what the
    model read.
    """
    classifier = get_classifier(load_classifier(task) if nlp is None else nlp, task)
    for batch in minibatch(iter_posts(notes, by_user=False), _BATCH_SIZE):
        found = classifier.predict([classifier.prepare(note.text) for note in batch])
        for note, findings in zip(batch, found, strict=True):
            yield make_note_result(note, findings, prompts=prompts)


def find_notes(nlp: Language, texts: list[str]) -> list[NoteFindings]:
    """What the pipeline's one classifier finds in each text. No Doc is made."""
    classifier = get_classifier(nlp)
    return classifier.predict([classifier.prepare(text) for text in texts])


def get_classifier(nlp: Language, task: TaskSource | None = None) -> PromptClassifier:
    """The pipeline's classifier for this task, or its only one."""
    found = {pipe.task.name: pipe for _, pipe in nlp.pipeline if isinstance(pipe, PromptClassifier)}
    if not found:
        raise Phq9Error("This pipeline classifies no notes. Use one that has 'koti' in it.")
    if task is None:
        if len(found) > 1:
            raise Phq9Error(f"This pipeline has several tasks. Name one of: {', '.join(found)}.")
        return next(iter(found.values()))
    if isinstance(task, str) and task in found:
        return found[task]
    given = load_task(task)
    if (name := given.name) not in found:
        raise Phq9Error(f"This pipeline has no task {name!r}. Name one of: {', '.join(found)}.")
    held = found[name].task
    if held != replace(given, use_paper_keywords=held.use_paper_keywords):
        raise Phq9Error(
            f"This pipeline holds another version of the task {name!r}. To use that one, give only"
            " its name. To use yours, train it again."
        )
    return found[name]


def _load_saved(folder: Path, task: TaskSource | None, settings: dict[str, Any]) -> Language:
    if not (folder / "config.cfg").is_file():
        raise Phq9Error(
            f"The model {str(folder)!r} is not the folder of a trained task. Give one that"
            " 'phq9 notes train' wrote, or name a masked language model as the encoder."
        )
    overrides = {
        f"components.{name}.{key}": value
        for name, config in load_config(folder / "config.cfg")["components"].items()
        if config.get("factory") in ("koti", "koti_classifier")
        for key, value in settings.items()
    }
    nlp = spacy.load(folder, config=overrides)
    chosen = get_classifier(nlp, task)
    for name, pipe in nlp.pipeline:
        if isinstance(pipe, PromptClassifier) and pipe is not chosen:
            nlp.remove_pipe(name)
    return nlp
