"""Put the test sets in one file, each under its own name."""

from pathlib import Path

import srsly
import typer
from recipes import MIN_POSITIVES, TESTS, get_labels

from spacy_phq9 import Phq9Error
from spacy_phq9.corpus.labels import read_labelled_texts
from spacy_phq9.corpus.source import Source


def main(tests: list[str]) -> None:
    """Each test is a file of labelled texts, or FILE@NAME for the rows of one `split`."""
    sets = {}
    for test in tests:
        path, split = test.rsplit("@", 1) if "@" in Path(test).name else (test, None)
        name = Path(path).stem + (f" ({split})" if split else "")
        if name in sets:
            raise Phq9Error(f"Two test sets are named {name!r}. Rename one of the files.")
        texts = read_labelled_texts(Source(path, split=split))
        sets[name] = [{"text": t.text, "labels": t.labels, "split": name} for t in texts]
        if not ((get_labels(sets[name]) == 1).sum(axis=0) >= MIN_POSITIVES).any():
            raise Phq9Error(f"{test}: No symptom has {MIN_POSITIVES} positives. Label more texts.")
    srsly.write_jsonl(TESTS, (row for rows in sets.values() for row in rows))


if __name__ == "__main__":
    typer.run(main)
