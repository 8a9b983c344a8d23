"""Write the weak labels of every recipe, from one reading of the posts."""

import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import srsly
import typer
from recipes import ABLATIONS, TESTS, WEAK, WHOLE, get_input
from typer import Option

from spacy_phq9 import Phq9Error
from spacy_phq9.corpus.source import Source
from spacy_phq9.training.weak import read_goemotions
from spacy_phq9.training.weak.labelling import Labeller
from spacy_phq9.training.weak.sentiment import SentimentModel
from spacy_phq9.training.weak.settings import FILTERS, HEURISTICS

# One post in this many is for tuning.
FOLDS = 5


def main(
    support: Path,
    general: Path,
    positive: Path,
    unit: Annotated[str, Option()],
    cap: Annotated[int, Option(min=FOLDS)],
    sentiment_model: Annotated[str, Option()],
    device: Annotated[str, Option()],
) -> None:
    labeller = Labeller(unit, 0, SentimentModel(sentiment_model, device))
    sources = {"support": divide(read_texts(support)), "general": divide(read_texts(general))}
    untroubled = divide(read_goemotions(positive) if positive.is_dir() else read_texts(positive))
    recipes = {recipe: [] for recipe in (WHOLE, *ABLATIONS)}
    # No text is on both sides of a split, be it a post's own or a rewrite.
    held_out = {get_input(row["text"]) for row in srsly.read_jsonl(TESTS)}
    for split, own_cap in (("tune", cap // (FOLDS - 1)), ("train", cap)):
        pools = {name: labeller.read_posts(texts[split]) for name, texts in sources.items()}
        negatives = labeller.read_untroubled(untroubled[split])
        for recipe, rows in recipes.items():
            pool = [c for name in recipe.keep("source", pools) for c in pools[name]]
            parts = recipe.keep("filter", FILTERS), recipe.keep("negatives", HEURISTICS)
            examples = labeller.label(pool, negatives, *parts, own_cap)
            examples = [e for e in examples if get_input(e.text) not in held_out]
            if recipe == WHOLE and not any(e.heuristic == "pattern" for e in examples):
                raise Phq9Error(f"The {split!r} split has no positive example. Give more posts.")
            rows += [e.to_dict() | {"split": split} for e in examples]
            print(f"{recipe.name}, {split}: {len(examples):,} examples", flush=True)
        held_out |= {get_input(row["text"]) for rows in recipes.values() for row in rows}
    WEAK.mkdir(exist_ok=True)
    for recipe, rows in recipes.items():
        srsly.write_jsonl(recipe.path, rows)


def read_texts(path: Path) -> Iterable[str]:
    return (post.text for post in Source(path).read())


def divide(texts: Iterable[str]) -> dict[str, list[str]]:
    splits: dict[str, list[str]] = {"train": [], "tune": []}
    for text in texts:
        splits["train" if zlib.crc32(text.encode()) % FOLDS else "tune"].append(text)
    return splits


if __name__ == "__main__":
    typer.run(main)
