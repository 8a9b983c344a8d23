"""Join our label files to the text that they point into."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import openpyxl

from spacy_phq9 import SYMPTOMS
from spacy_phq9.text.words import normalize
from spacy_phq9.training.reddit import RedditPost

PROJECT = Path(__file__).parent.parent


@dataclass(frozen=True)
class Sentence:
    text: str
    labels: dict[str, int | None]
    source: str
    #: Whether it picks checkpoints and fits thresholds, in place of training.
    tuning: bool
    subject: str = "writer"
    #: Whether it was chosen for the faults of heads trained on all the others.
    late: bool = False


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def get_labels(row: dict[str, str], *unscored_columns: str) -> dict[str, int | None]:
    shown = row["shown"].split(",")
    unscored = [name for column in unscored_columns for name in row[column].split(",")]
    if unknown := {*shown, *unscored} - {*SYMPTOMS, "-"}:
        raise ValueError(f"Unknown symptoms in a label file: {unknown}")
    return {s: None if s in unscored else int(s in shown) for s in SYMPTOMS}


def read_reddit_sentences(posts: list[RedditPost]) -> Iterator[Sentence]:
    unreserved = {post.id: post for post in posts if not post.reserved}
    for row in read_table(PROJECT / "labels" / "reddit.tsv"):
        post = unreserved[row["id"]]
        # A symptom that is over must not count, but measuring sets leave it unscored.
        labels = get_labels(row, "unscored", *["over"] * post.tuning)
        text = post.text[int(row["start"]) : int(row["end"])]
        yield Sentence(
            text, labels, "reddit", post.tuning, late=row["picked_by"].startswith("late")
        )


def read_written_sentences() -> Iterator[Sentence]:
    for path in sorted((PROJECT / "written").glob("*.tsv")):
        source = path.stem.partition("-")[0]
        subject = "patient" if source == "notes" else "writer"
        for i, row in enumerate(read_table(path)):
            # In runs of ten, since a sentence and its near-miss twin are neighbours.
            tuning = i // 10 % 8 == 3
            yield Sentence(row["text"], get_labels(row), source, tuning, subject, source == "late")


def read_psytar_sentences(path: Path) -> Iterator[Sentence]:
    """The even-numbered reviews, less any sentence that recurs in the odd ones, which measure."""
    header, *rows = openpyxl.load_workbook(path, read_only=True)["Sentence_Labeling"].values
    columns = [header.index(name) for name in ("drug_id", "sentence_index", "sentences")]
    cells = ([row[i] for i in columns] for row in rows)
    texts = {f"{review}/{i}".lower(): str(text) for review, i, text in cells if review and text}
    measuring = {normalize(text) for key, text in texts.items() if _review_number(key) % 2}
    for row in read_table(PROJECT / "labels" / "psytar.tsv"):
        text = texts[row["id"]]
        if normalize(text) not in measuring:
            tuning = _review_number(row["id"]) % 12 == 0
            yield Sentence(text, get_labels(row, "unscored"), "psytar", tuning)


def _review_number(key: str) -> int:
    """12 for "lexapro.12/3"."""
    return int(key.partition("/")[0].rpartition(".")[2])
