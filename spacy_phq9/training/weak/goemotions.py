"""GoEmotions (Demszky et al. 2020), which stands in for the paper's Sentiment140."""

import csv
from pathlib import Path

from ...corpus.formats.streams import read_lines
from ...errors import Phq9Error
from ...users.posts import has_surrogates

# Not "caring", "desire", "optimism" or "relief", which a comment about a symptom may well have.
_UNTROUBLED = {
    "admiration",
    "amusement",
    "approval",
    "excitement",
    "gratitude",
    "joy",
    "love",
    "pride",
    "neutral",
}


def read_goemotions(folder: str | Path) -> list[str]:
    """The comments of `folder/train.tsv` whose emotions are all positive or neutral."""
    path = Path(folder) / "train.tsv"
    emotions = [line.strip() for line in _read_lines(Path(folder) / "labels.txt") if line.strip()]
    rows = csv.reader(_read_lines(path), delimiter="\t", strict=True)
    texts = []
    try:
        for row in rows:
            if not "".join(row).strip():
                continue
            text, labels, comment_id = row[:3]
            if has_surrogates(text) or not comment_id.strip().isalnum():
                raise ValueError
            if {emotions[int(label)] for label in labels.split(",")} <= _UNTROUBLED:
                texts.append(text)
    except (ValueError, IndexError, csv.Error):
        raise Phq9Error(
            f"{path}, line {rows.line_num}: This is not a text in UTF-8, its emotions' numbers and"
            " an id, with tabs between. Use GoEmotions' own train.tsv and labels.txt."
        ) from None
    if not texts:
        raise Phq9Error(f"{path}: No comment is positive or neutral. Use GoEmotions' own files.")
    return texts


def _read_lines(path: Path) -> list[str]:
    if not path.is_file():
        raise Phq9Error(f"{path}: There is no such file. Name GoEmotions' folder.")
    return list(read_lines(path, "utf-8"))
