from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Option

from ..corpus.source import Source
from ..corpus.writers import check_output, replace_when_done
from ..errors import Phq9Error
from ..symptoms import SYMPTOMS
from ..training.weak import read_goemotions
from ..training.weak.settings import CAP, FILTERS, HEURISTICS, SENTIMENT_MODEL, UNITS, check_names
from ..users.columns import Columns
from . import options
from .files import choose_inputs
from .reading import ReadOptions, report_counts
from .terminal import print_note, print_warning, show_progress


def weak_label(
    output: Annotated[Path, Option("--output", "-o", help="A .jsonl file.", show_default=False)],
    files: options.Files = None,
    example: options.Example = False,
    unit: Annotated[str, Option(help="Label each 'sentence', or each 'post' whole.")] = "sentence",
    positive_texts: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Positive or neutral texts, to use as negatives. Repeatable."),
    ] = None,
    goemotions: Annotated[
        Path | None,
        Option(metavar="DIR", help="The same, from GoEmotions' train.tsv and labels.txt."),
    ] = None,
    no_filter: Annotated[
        list[str] | None,
        Option(metavar="NAME", help=f"Switch off one of {', '.join(FILTERS)}. Repeatable."),
    ] = None,
    no_heuristic: Annotated[
        list[str] | None,
        Option(metavar="NAME", help=f"Switch off one of {', '.join(HEURISTICS)}. Repeatable."),
    ] = None,
    cap: Annotated[int, Option(min=1, help="The most labels a symptom and heuristic.")] = CAP,
    seed: Annotated[int, Option(help="Picks the sample, and each swap's pronoun.")] = 0,
    sentiment_model: Annotated[
        str, Option(help="The sentiment filter's hub name or folder.", rich_help_panel="Model")
    ] = SENTIMENT_MODEL,
    device: options.Device = "cpu",
    *,
    reading: ReadOptions,
) -> None:
    """Make training examples from unlabelled posts, by patterns and heuristics."""
    source = reading.open(choose_inputs(files, example))
    # The filters and the limit choose among the posts alone.
    columns = Columns(text=reading.text_column)
    others = [Source(path, columns, encoding=reading.encoding) for path in positive_texts or ()]
    inputs = [path for each in (source, *others) for path in each.files]
    check_output(output, inputs, suffixes=[".jsonl"])
    check_names([unit], UNITS, "unit")
    filters = set(FILTERS) - check_names(no_filter or (), FILTERS, "filter")
    heuristics = set(HEURISTICS) - check_names(no_heuristic or (), HEURISTICS, "heuristic")
    total = sum(1 for _ in source.read())
    report_counts(source)
    untroubled = [post.text for other in others for post in other.read()]
    untroubled += read_goemotions(goemotions) if goemotions else []

    import srsly

    from ..training import weak

    with show_progress(total) as track:
        examples = weak.weak_label(
            (post.text for post in track(source.read())),
            positive_texts=untroubled,
            unit=unit,
            filters=filters,
            heuristics=heuristics,
            cap=cap,
            seed=seed,
            sentiment_model=sentiment_model,
            device=device,
        )
    if not examples:
        raise Phq9Error("No text gave an example. Check --text-column, or give more posts.")
    with replace_when_done(output) as partial:
        srsly.write_jsonl(partial, (e.to_dict() for e in examples))

    counts = Counter(e.heuristic for e in examples)
    made = ", ".join(f"{counts[name]} {name}" for name in HEURISTICS if name in heuristics)
    print_note(f"Wrote {output}: {made}")
    lacking = [s for s in SYMPTOMS if not any(e.labels[s] for e in examples)]
    if lacking and "pattern" in heuristics:
        print_warning(f"No positive example of {', '.join(lacking)}. Give more posts.")
