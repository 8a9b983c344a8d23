"""Score phq9_negation beside stock negspacy on the marked targets of the NegEx kit.

python benchmarks/negex.py rsAnnotations-1-120-random.txt
"""

import argparse
import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import negspacy.negation  # noqa: F401
import spacy
from sklearn.metrics import precision_recall_fscore_support
from spacy.language import Language
from spacy.tokens import Doc

import spacy_phq9.pipeline  # noqa: F401


class Row(NamedTuple):
    sentence: str
    #: None where the sentence does not hold the target.
    target: tuple[int, int] | None
    negated: bool


def read_kit(path: Path) -> Iterator[Row]:
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        for _, condition, sentence, status, *_ in list(csv.reader(file, delimiter="\t"))[1:]:
            # The kit marks a target by capitals.
            match = re.search(r"\s+".join(map(re.escape, condition.upper().split())), sentence)
            yield Row(sentence, match.span() if match else None, status == "Negated")


def run(nlp: Language, row: Row) -> Doc:
    doc = nlp.make_doc(row.sentence)
    doc.spans["symptoms"] = [doc.char_span(*row.target, label="finding", alignment_mode="expand")]
    return nlp(doc)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, help="the kit's tab-separated annotations")
    everything = list(read_kit(parser.parse_args().path))
    rows = [row for row in everything if row.target]

    ours = spacy.blank("en")
    ours.add_pipe("phq9_sentencizer")
    ours.add_pipe("phq9_negation")
    stock = spacy.blank("en")
    stock.add_pipe("sentencizer")
    stock.add_pipe("negex", config={"span_keys": ["symptoms"]})
    stock_docs = [run(stock, row) for row in rows]
    our_docs = [run(ours, row) for row in rows]
    predictions = {
        "phq9_negation": [not doc.spans["symptoms"] for doc in our_docs],
        "stock negspacy": [doc.spans["symptoms"][0]._.negex for doc in stock_docs],
    }

    truth = [row.negated for row in rows]
    print(f"{len(rows)} targets, {sum(truth)} negated; {len(everything) - len(rows)} not marked")
    print(f"{'':16}{'P':>7}{'R':>7}{'F1':>7}")
    for name, predicted in predictions.items():
        scores = precision_recall_fscore_support(truth, predicted, average="binary")[:3]
        print(f"{name:16}" + "".join(f"{score:7.3f}" for score in scores))


if __name__ == "__main__":
    main()
