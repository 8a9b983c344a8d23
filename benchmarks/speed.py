"""Speed, memory and accuracy beside stock spacy-transformers, and start-up times.

python benchmarks/speed.py DATA, where DATA holds reddit-top-2013/, symptoms/ and users/
"""

import gzip
import json
import math
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import harness
from harness import PHQ9, Run, count_words, run_command, write_posts
from spacy.tokens import Doc

from spacy_phq9.corpus.labels import read_labelled_texts
from spacy_phq9.pipeline.annotations import get_mentions, get_passage, get_skipped
from spacy_phq9.training.evaluation import evaluate_texts
from spacy_phq9.training.reddit import GROUPS, read_reddit

#: Each pipeline's name, and how many words of the mix it reads on a CPU: about 30 s on 2 cores.
PIPELINES = {
    "baseline": ("baseline: stock spacy-transformers, BERT-base, no heads", 7_000),
    "ceiling": ("ceiling: spaCy's tokenizer and sentencizer", math.inf),
    "rules": ("rules", math.inf),
    "exact": ("exact", 100_000),
    "ungated": ("quantised, no gate", 170_000),
    "default": ("default", math.inf),
}
GPU_FACTOR = 50
WARM_UP_POSTS = 50
FIRST_RESULT = "nlp('I have not slept properly in weeks.')._.symptoms"


class Timing(NamedTuple):
    kind: str
    name: str
    words: int
    run: Run


def take_words(texts: list[str], words: float) -> list[str]:
    """The shortest prefix that has so many words."""
    for i, text in enumerate(texts):
        words -= len(text.split())
        if words <= 0:
            return texts[: i + 1]
    return texts


def time_pipelines(
    mix: list[str], others: list[str], model: str, device: str, folder: Path
) -> Iterator[Timing]:
    for kind, (name, words) in PIPELINES.items():
        words *= GPU_FACTOR if device == "cuda" else 1
        texts = take_words(mix, words)
        warm_up = write_posts(folder / "warm-up.jsonl", take_words(others, words / 20))
        posts = write_posts(folder / "posts.jsonl", texts)
        run = harness.run_pipe(kind, model, device, warm_up, posts)
        yield Timing(kind, name, count_words(texts), run)


def time_commands(blogs: Path, model: str, device: str, folder: Path) -> Iterator[Timing]:
    with gzip.open(blogs, "rt", encoding="utf-8") as file:
        words = count_words(json.loads(line)["text"] for line in file)
    for workers in (1, 2):
        options = ("--model", model, "--device", device, "--workers", workers)
        run = run_command(PHQ9, "score", blogs, "-o", folder / f"users-{workers}.jsonl", *options)
        yield Timing("command", f"`phq9 score --workers {workers}`, blogs", words, run)


def print_timings(timings: list[Timing], macro_f1: dict[str, float]) -> None:
    baseline = timings[0].words / timings[0].run.seconds
    rows = [
        (
            name,
            f"{words:,}",
            f"{words / run.seconds:,.0f}",
            f"{words / run.seconds / baseline:,.1f}",
            f"{run.megabytes:,.0f}",
            f"{macro_f1[kind]:.3f}" if kind in macro_f1 else "",
        )
        for kind, name, words, run in timings
    ]
    harness.print_table(("", "words", "words/s", "× baseline", "peak MB", "macro-F1"), rows)
    print("`phq9 score` is timed whole; the other rows time `nlp.pipe` on the mix, after loading.")
    print("Peak memory is the max RSS of the largest process, not the sum over workers.")
    print("Macro-F1 is on reddit-dev, which is model-labelled.\n")


def measure_gate(docs: Iterator[Doc]) -> float:
    """The share of words that are in sentences that the gate passes."""
    total = skipped = 0
    for doc in docs:
        passage = get_passage(doc)
        words = [len(passage.text[start:end].split()) for start, end, _ in passage.sentences]
        total += sum(words)
        skipped += sum(words[i] for i in get_skipped(doc))
    return 1 - skipped / total


def find_self_harm(doc: Doc) -> set[int]:
    """The indices of the sentences that show it."""
    shown = (m for m in get_mentions(doc) if m.symptom == "self_harm" and not m.reason)
    return {get_passage(doc).index_at(mention.start) for mention in shown}


def count_misses(exact: list[Doc], default: list[Doc]) -> list[str]:
    shown = skipped = others = 0
    for exact_doc, doc in zip(exact, default, strict=True):
        sentences = find_self_harm(exact_doc)
        missed = sentences - find_self_harm(doc)
        shown += len(sentences)
        skipped += len(missed.intersection(get_skipped(doc)))
        others += len(missed.difference(get_skipped(doc)))
    return [str(count) for count in (shown, skipped + others, skipped, others)]


def print_start_up(model: str, repeats: int) -> None:
    loader = "spacy_phq9" if model == "rules" else "spacy"
    first_result = f"import {loader}; nlp = {loader}.load({model!r}); {FIRST_RESULT}"
    commands: dict[str, tuple[object, ...]] = {
        "`phq9 --help`": (PHQ9, "--help"),
        "`import spacy`": (sys.executable, "-c", "import spacy"),
        "import, load and a first result": (sys.executable, "-c", first_result),
    }
    rows = [
        (name, f"{statistics.median(run_command(*command).seconds for _ in range(repeats)):.2f}")
        for name, command in commands.items()
    ]
    harness.print_table(("start-up, on the CPU", f"seconds, median of {repeats}"), rows)


def main() -> None:
    parser = harness.make_parser(__doc__)
    parser.add_argument("--posts", type=int, default=5_000, help="posts in the mix")
    parser.add_argument("--support-posts", type=int, default=300, help="posts for self_harm misses")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each start-up")
    args = parser.parse_args()
    model, device = args.model, args.device
    harness.print_machine(model, device)

    reserved = [post for post in read_reddit(args.data / "reddit-top-2013") if post.reserved]
    pools = {group: [post.text for post in reserved if post.group == group] for group in GROUPS}
    support = harness.draw_mix(pools, args.support_posts * len(harness.MIX))[:: len(harness.MIX)]
    texts = harness.draw_mix(pools, WARM_UP_POSTS + args.posts)
    others, mix = texts[:WARM_UP_POSTS], texts[WARM_UP_POSTS:]
    dev = list(read_labelled_texts(args.data / "symptoms" / "reddit-dev.jsonl"))

    with TemporaryDirectory() as folder:
        timings = [
            *time_pipelines(mix, others, model, device, Path(folder)),
            *time_commands(args.data / "users" / "blogs.jsonl.gz", model, device, Path(folder)),
        ]

    nlps = {k: harness.load(k, model, device) for k in ("rules", "exact", "ungated", "default")}
    docs = {kind: list(nlp.pipe(row.text for row in dev)) for kind, nlp in nlps.items()}
    macro_f1 = {}
    for kind, own in docs.items():
        estimate = evaluate_texts((d._.symptoms for d in own), [r.labels for r in dev]).macro_f1
        macro_f1[kind] = estimate.value if estimate else math.nan
    print_timings(timings, macro_f1)
    passed = measure_gate(nlps["default"].pipe(mix))
    print(f"The gate passes {passed:.1%} of the words of the mix ({len(mix):,} posts).")
    print(f"The default loses {macro_f1['exact'] - macro_f1['default']:.4f} macro-F1 to exact.\n")

    support_docs = [list(nlps[kind].pipe(support)) for kind in ("exact", "default")]
    harness.print_table(
        ("self_harm sentences", "exact shows", "default misses", "skipped by the gate", "others"),
        [
            ("reddit-dev", *count_misses(docs["exact"], docs["default"])),
            (f"{len(support):,} support posts", *count_misses(*support_docs)),
        ],
    )
    print_start_up(model, args.repeats)


if __name__ == "__main__":
    main()
