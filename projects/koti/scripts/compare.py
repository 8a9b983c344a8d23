"""Cross-validate every model, insertion, number of shots and sampling on labelled notes.

Each run's scores are appended to the output as they come, and a run that is there is not redone.
"""

import argparse
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from itertools import product
from math import ceil
from pathlib import Path
from random import Random

import srsly
import torch

from spacy_phq9 import Phq9Error
from spacy_phq9.corpus.source import Source
from spacy_phq9.koti.model import NoteModel
from spacy_phq9.koti.notes import get_classifier, load_classifier
from spacy_phq9.koti.settings import DEFAULT_MODEL, Recipe
from spacy_phq9.koti.task import load_task
from spacy_phq9.koti.windows import ContextRule
from spacy_phq9.training.koti.examples import Example, draw, read_examples
from spacy_phq9.training.koti.fitting import fit
from spacy_phq9.training.koti.metrics import score_labels
from spacy_phq9.training.koti.runs import search_recipes, split_for_search

FORMAT_VERSION = 1


def predict(model: NoteModel, examples: Sequence[Example]) -> dict[str, list[str]]:
    """The labels by the whole method and, in the default mode, by each part of it alone."""
    readings, task = [example.reading for example in examples], model.task
    with torch.no_grad():
        logits = model.score(model.network, [reading.prompts for reading in readings])

    def conclude(model: NoteModel) -> list[str]:
        return [model.conclude(*pair)["label"] for pair in zip(readings, logits, strict=True)]

    labels = {"all": conclude(model)}
    if model.settings.insertion == "windows":
        alone = copy(model)
        alone.rule = ContextRule(task, neutral=True)
        labels["model alone"] = conclude(alone)
        if not model.learned:
            contexts = [[mention.context for mention in r.mentions] for r in readings]
            labels["rules alone"] = [task.decide(found) for found in contexts]
            labels["keyword alone"] = [
                task.precedence[0] if set(found) - {"related"} else task.default
                for found in contexts
            ]
    return labels


def cross_validate(
    examples: Sequence[Example],
    shots: int,
    train: Callable[[list[Example], Random], NoteModel],
    run: int,
) -> tuple[list[Example], dict[str, list[str]]]:
    """Pooled predictions, over the fewest stratified folds that leave `shots` notes to train on."""
    rng = Random(run)
    shuffled = sorted(rng.sample(examples, len(examples)), key=lambda example: example.label)
    folds = max(2, ceil(len(examples) / (len(examples) - shots)))
    tested: list[Example] = []
    pooled: dict[str, list[str]] = {}
    for fold in range(folds):
        test = shuffled[fold::folds]
        model = train([e for i, e in enumerate(shuffled) if i % folds != fold], rng)
        tested += test
        for part, labels in predict(model, test).items():
            pooled.setdefault(part, []).extend(labels)
    return tested, pooled


def measure(
    model: NoteModel, examples: list[Example], cell: dict, recipe: Recipe
) -> Iterator[dict]:
    shots, run = cell["shots"], cell["run"]

    def train(pool: list[Example], rng: Random) -> NoteModel:
        chosen = recipe
        if cell["search"]:
            samples, tuning = split_for_search(pool, shots, cell["sampling"], 1, rng)
            trials = search_recipes(model, samples, tuning, recipe, cell["search"], run)
            chosen = max(trials, key=lambda trial: trial.f1).recipe
        return fit(model, draw(pool, shots, cell["sampling"], rng), chosen, run)

    if shots:
        examples, labels = cross_validate(examples, shots, train, run)
    else:
        labels = predict(model, examples)
    for part, predicted in labels.items():
        scores = score_labels(model.task, examples, predicted)
        yield {"format": FORMAT_VERSION, "cell": cell, "part": part, **scores._asdict()}


def list_draws(args: argparse.Namespace, classes: int, notes: int) -> Iterator[dict]:
    for text in args.shots:
        shots = int(text.removesuffix("c")) * (classes if text.endswith("c") else 1)
        if not shots:
            yield {"shots": 0, "run": 0}
        elif shots >= notes:
            print(f"Skipped {shots} shots: there are {notes} notes.", file=sys.stderr)
        else:
            recipe = {"search": args.search, "layers": args.layers, "epochs": args.epochs}
            for sampling, run in product(args.samplings, range(args.runs)):
                yield {"shots": shots, "sampling": sampling, "run": run, **recipe}


def find_files(notes: Path, task: str) -> list[Path]:
    """A folder has files named for each task, or n2c2 2008's records and judgments of them all."""
    if notes.is_file():
        return [notes]
    if files := sorted(notes.glob(f"{task}.*")) or sorted(notes.glob("*.xml")):
        return files
    raise Phq9Error(f"{notes} has no file {task}.*. Add it, or drop the task.")


def compare(args: argparse.Namespace) -> None:
    done = list(srsly.read_jsonl(args.output)) if args.output.exists() else []
    args.output.parent.mkdir(parents=True, exist_ok=True)
    recipe = Recipe(layers=args.layers, epochs=args.epochs)
    for source, encoder, insertion, no_keyword in product(
        args.tasks, args.encoders, args.insertions, args.no_keyword
    ):
        task = load_task(source)
        notes = list(Source(find_files(args.notes, task.name), disease=task.name).read())
        tokens = None if insertion == "windows" else args.max_tokens
        settings = {"encoder": encoder, "insertion": insertion, "no_keyword": no_keyword}
        nlp = load_classifier(task, **settings, max_tokens=tokens, device=args.device)
        classifier = get_classifier(nlp)
        examples = read_examples(notes, classifier)
        data = zlib.crc32(repr([task, *((note.text, note.label) for note in notes)]).encode())
        for own in list_draws(args, len(task.classes), len(notes)):
            cell = {"task": task.name, "data": data, **settings, "max_tokens": tokens, **own}
            stored = {row["part"]: row for row in done if row["cell"] == cell}
            rows = [*stored.values()] or [*measure(classifier.note_model, examples, cell, recipe)]
            # Stored rows too, since the report takes the latest.
            srsly.write_jsonl(args.output, rows, append=True, append_new_line=False)
            print(*cell.values(), f"F1 {rows[0]['f1']:.2f}", file=sys.stderr)


def main() -> None:
    def add_list(name: str, default: str, help: str | None = None) -> None:
        parser.add_argument(name, type=str.split, default=default, help=help)

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notes", type=Path, help="a file, or a folder with one named for each task")
    parser.add_argument("output", type=Path, help="a .jsonl file")
    add_list("--tasks", "smoking depression osteoarthritis pvd", "names or TOML files")
    add_list("--encoders", DEFAULT_MODEL)
    add_list("--insertions", "windows koti sti-k sti-s")
    add_list("--no-keyword", "silent")
    add_list("--shots", "0 1c 4c 10c 50 100", "in all; 4c is 4 times the number of classes")
    add_list("--samplings", "balanced random")
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--search", type=int, default=0, help="trials of random search in a fold")
    parser.add_argument("--max-tokens", type=int, default=512, help="for the paper's insertions")
    parser.add_argument("--layers", type=lambda text: text if text == "all" else int(text))
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--device", default="cpu", choices=("cpu", "cuda"))
    try:
        compare(parser.parse_args())
    except Phq9Error as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
