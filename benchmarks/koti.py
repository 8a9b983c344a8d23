"""Time the default mode against chunking with the same model, and training on 100 notes."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from random import Random

import srsly
from harness import print_machine, print_table

from spacy_phq9 import load_classifier, train_notes
from spacy_phq9.koti.settings import DEFAULT_MODEL

TASKS = ("smoking", "depression", "osteoarthritis", "pvd")
SHOTS = 100


def measure(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def time_task(task: str, args: argparse.Namespace) -> list[str]:
    notes = list(srsly.read_jsonl(args.data / "notes" / f"{task}.jsonl"))
    Random(0).shuffle(notes)
    texts = [note["text"] for note in notes[: args.notes]]

    def classify(insertion: str) -> float:
        nlp = load_classifier(task, encoder=args.encoder, insertion=insertion, device=args.device)
        nlp(task)
        return measure(lambda: list(nlp.pipe(texts)))

    windows, chunks = classify("windows"), classify("chunks")
    nlp = load_classifier(task, encoder=args.encoder, device=args.device)
    training = measure(lambda: train_notes(notes[:SHOTS], nlp))
    speeds = [f"{len(texts) / seconds:.1f}" for seconds in (windows, chunks)]
    return [task, *speeds, f"{chunks / windows:.1f}", f"{training:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds notes/")
    parser.add_argument("--encoder", default=DEFAULT_MODEL)
    parser.add_argument("--notes", type=int, default=40, help="how many of each task to classify")
    parser.add_argument("--device", default="cpu", choices=("cpu", "cuda"))
    args = parser.parse_args()
    print_machine(args.encoder, args.device)
    header = ["task", "default, notes/s", "chunks, notes/s", "ratio", f"training on {SHOTS}, s"]
    print_table(header, (time_task(task, args) for task in TASKS))


if __name__ == "__main__":
    main()
