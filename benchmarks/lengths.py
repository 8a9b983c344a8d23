"""How time and memory grow with the number of posts, and with the length of one post.

python benchmarks/lengths.py DATA
"""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

import harness
from harness import PHQ9, Run, count_words, write_posts

from spacy_phq9.training.reddit import GROUPS, read_reddit

SHORT_POST = re.compile(r"(?<!\S)(?:\S+\s+){39}\S+")
WARM_UP_POSTS = 50


def make_row(name: str, texts: list[str], run: Run) -> tuple[str, ...]:
    words = count_words(texts)
    speed = words / run.seconds
    return name, f"{words:,}", f"{run.seconds:.2f}", f"{speed:,.0f}", f"{run.megabytes:,.0f}"


def main() -> None:
    parser = harness.make_parser(__doc__)
    parser.add_argument("--posts", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--characters", type=int, nargs="+", default=[30_000, 300_000])
    args = parser.parse_args()
    model, device = args.model, args.device
    harness.print_machine(model, device)

    # Distinct cuts of 40 words: the vocabulary grows, and a cache of sentences is little help.
    pools: dict[str, list[str]] = {group: [] for group in GROUPS}
    for post in read_reddit(args.data / "reddit-top-2013"):
        pools[post.group] += SHORT_POST.findall(post.text)
    # A cut has at least two characters a word.
    count = max(*args.posts, max(args.characters) // 80 + 1)
    texts = harness.draw_mix(pools, WARM_UP_POSTS + count)
    others, mix = texts[:WARM_UP_POSTS], texts[WARM_UP_POSTS:]

    commands, pipes = [], []
    with TemporaryDirectory() as name:
        folder = Path(name)
        warm_up = write_posts(folder / "warm-up.jsonl", others)
        for size in args.posts:
            posts = write_posts(folder / "posts.jsonl", mix[:size])
            options = ("-o", folder / f"{size}.jsonl", "--model", model, "--device", device)
            run = harness.run_command(PHQ9, "symptoms", posts, *options)
            commands.append(make_row(f"`phq9 symptoms`, {size:,} posts", mix[:size], run))
            run = harness.run_pipe("default", model, device, warm_up, posts)
            pipes.append(make_row(f"`nlp.pipe`, {size:,} posts", mix[:size], run))
        for size in args.characters:
            long_post = ["\n\n".join(mix)[:size]]
            posts = write_posts(folder / "posts.jsonl", long_post)
            run = harness.run_pipe("default", model, device, warm_up, posts)
            pipes.append(make_row(f"`nlp.pipe`, one post of {size:,} characters", long_post, run))
    harness.print_table(("", "words", "seconds", "words/s", "peak MB"), commands + pipes)
    print("`phq9 symptoms` is timed whole, and `nlp.pipe` after loading. Peak memory is max RSS.")


if __name__ == "__main__":
    main()
