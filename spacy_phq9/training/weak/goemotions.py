"""GoEmotions (Demszky et al. 2020), which stands in for the paper's Sentiment140."""

from pathlib import Path

from ...errors import Phq9Error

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
    emotions, rows = (_read_lines(Path(folder) / name) for name in ("labels.txt", "train.tsv"))
    texts = []
    for number, row in enumerate(rows, 1):
        try:
            text, labels, _ = row.split("\t")
            found = {emotions[int(label)].strip() for label in labels.split(",")}
        except (ValueError, IndexError):
            raise Phq9Error(
                f"{Path(folder) / 'train.tsv'}, line {number}: This is not a text, its emotions'"
                " numbers and an id. Use GoEmotions' own train.tsv and labels.txt."
            ) from None
        if found <= _UNTROUBLED:
            quoted = len(text) > 1 and text[0] == text[-1] == '"'
            texts.append(text[1:-1].replace('""', '"') if quoted else text)
    return texts


def _read_lines(path: Path) -> list[str]:
    if not path.is_file():
        raise Phq9Error(f"{path}: There is no such file. Name GoEmotions' folder.")
    return path.read_text(encoding="utf-8", errors="replace").rstrip("\n").split("\n")
