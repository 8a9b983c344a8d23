"""Write the files that the later steps train, tune and measure on."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import srsly
import typer
from sources import Sentence, read_psytar_sentences, read_reddit_sentences, read_written_sentences

from spacy_phq9 import SYMPTOMS
from spacy_phq9.text.words import normalize
from spacy_phq9.training.reddit import GROUPS, read_reddit
from spacy_phq9.training.weak.pronouns import swap_pronouns

THIRD_PERSON = {"he", "she", "him", "her", "his", "they", "them", "their", "you", "your"}


def main(assets: Path, output: Path) -> None:
    rng = random.Random(0)
    posts = read_reddit(assets / "reddit-top-2013")
    sentences = [
        *read_reddit_sentences(posts),
        *read_written_sentences(),
        *read_psytar_sentences(assets / "psytar" / "PsyTAR_dataset.xlsx"),
    ]
    late = [sentence for sentence in sentences if sentence.late]
    sentences = [sentence for sentence in sentences if not sentence.late]
    sentences += [twin for sentence in sentences for twin in make_twins(sentence, rng)]
    output.mkdir(parents=True, exist_ok=True)
    splits = {
        "train": [s for s in sentences if not s.tuning],
        "late": [s for s in late if not s.tuning],
        "tune": [s for s in sentences + late if s.tuning],
    }
    for name, part in splits.items():
        # `split` lets `phq9 evaluate --split reddit` pick a source.
        rows = (
            {"text": s.text, "labels": s.labels, "subject": s.subject, "split": s.source}
            for s in part
        )
        srsly.write_jsonl(output / f"{name}.jsonl", rows)
        print(name, dict(Counter(s.source for s in part)))
    rng.shuffle(posts)
    for group in GROUPS:
        own = [post for post in posts if post.group == group]
        parts = {
            "train": [p for p in own if not p.reserved and not p.tuning],
            "tune": [p for p in own if not p.reserved and p.tuning],
            "reserved": [p for p in own if p.reserved],
        }
        for name, chosen in parts.items():
            texts = ({"id": post.id, "text": post.text} for post in chosen)
            srsly.write_jsonl(output / f"{group}-{name}.jsonl", texts)


def make_twins(sentence: Sentence, rng: random.Random) -> Iterator[Sentence]:
    """Sometimes, a first-person sentence retold: about a patient, or about someone else."""
    words = normalize(sentence.text)
    if sentence.subject != "writer" or "i" not in words or THIRD_PERSON.intersection(words):
        return
    shows_any = any(sentence.labels.values())
    retold = replace(sentence, source="retold")
    draw = rng.random()
    text = swap_pronouns(sentence.text, "she" if rng.random() < 0.5 else "he")
    if draw < (0.12 if shows_any else 0.04):
        yield replace(retold, text=text, subject="patient")
    elif shows_any and draw < 0.18:
        yield replace(retold, text=text, labels=dict.fromkeys(SYMPTOMS, 0))
    elif shows_any and draw < 0.2:
        yield replace(retold, subject="patient")  # A note quotes its patient.


if __name__ == "__main__":
    typer.run(main)
