"""Join labels/notes.tsv to the notes' text, as labelled sentences about a patient."""

from pathlib import Path

import srsly
import typer
from sources import PROJECT, get_labels, read_table


def main(notes: Path, output: Path) -> None:
    rows = read_table(PROJECT / "labels" / "notes.tsv")
    texts = {
        (file, note["id"]): note["text"]
        for file in {row["file"] for row in rows}
        for note in srsly.read_jsonl(notes / f"{file}.jsonl")
    }
    sentences = [
        {
            "text": texts[row["file"], row["id"]][int(row["start"]) : int(row["end"])],
            "labels": get_labels(row, "unscored"),
            "subject": "patient",
        }
        for row in rows
    ]
    output.parent.mkdir(parents=True, exist_ok=True)
    srsly.write_jsonl(output, sentences)


if __name__ == "__main__":
    typer.run(main)
