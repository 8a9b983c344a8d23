"""Time and memory of `phq9 score` on a million posts, and an estimate for RSDD's users.

python benchmarks/scaling.py DATA
"""

import random
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import harness
import srsly
from harness import MIX, PHQ9, Run, count_words

from spacy_phq9.training.reddit import GROUPS, read_reddit

POST_WORDS = (15, 20)
POSTS_PER_USER = 50
FIRST_TIME = 1_700_000_000
YEAR = 365 * 24 * 3600

RSDD_USERS = 116_000
# Assumptions: the corpus is not at hand.
RSDD_POSTS_PER_USER = 1_000
RSDD_WORDS_PER_POST = 100
MACHINES = (1, 10, 50)


class Timing(NamedTuple):
    model: str
    posts: int
    users: int
    words: int
    run: Run


def make_posts(pools: Mapping[str, list[str]], count: int, users: int) -> Iterator[dict[str, Any]]:
    """Random cuts of Reddit posts. Users take turns, and their times are in no order."""
    rng = random.Random(count)
    for i in range(count):
        words = rng.choice(pools[rng.choice(MIX)]).split()
        length = rng.randint(*POST_WORDS)
        start = rng.randint(0, max(0, len(words) - length))
        yield {
            "id": f"post-{i}",
            "user": f"user-{i % users}",
            "time": FIRST_TIME + rng.randrange(YEAR),
            "text": " ".join(words[start : start + length]),
        }


def time_score(
    pools: Mapping[str, list[str]], count: int, model: str, device: str, folder: Path
) -> Timing:
    posts, output = folder / "posts.jsonl", folder / "users.jsonl"
    users = max(1, count // POSTS_PER_USER)
    srsly.write_jsonl(posts, make_posts(pools, count, users))
    options = ("-o", output, "--model", model, "--device", device)
    run = harness.run_command(PHQ9, "score", posts, *options)
    sizes = [row["posts"] for row in srsly.read_jsonl(output)]
    assert (len(sizes), sum(sizes)) == (users, count)
    return Timing(model, count, users, count_words(harness.read_posts(posts)), run)


def print_timings(timings: list[Timing]) -> None:
    rows = [
        (
            f"`--model {model}`",
            *(f"{n:,.0f}" for n in (posts, users, run.seconds, words / run.seconds, run.megabytes)),
        )
        for model, posts, users, words, run in timings
    ]
    harness.print_table(("`phq9 score`", "posts", "users", "seconds", "words/s", "peak MB"), rows)


def print_estimate(pairs: list[tuple[Timing, Timing]]) -> None:
    """The rate between a smaller and a larger run, which leaves start-up out."""
    words = RSDD_USERS * RSDD_POSTS_PER_USER * RSDD_WORDS_PER_POST
    print(
        f"Estimated hours for RSDD's {RSDD_USERS:,} users, assuming {RSDD_POSTS_PER_USER:,} posts "
        f"a user, {RSDD_WORDS_PER_POST} words a post, and that machines like this one add up:\n"
    )
    rows = []
    for small, large in pairs:
        rate = (large.words - small.words) / (large.run.seconds - small.run.seconds)
        hours = (f"{words / rate / 3600 / machines:,.1f}" for machines in MACHINES)
        rows.append((f"`--model {large.model}`", f"{rate:,.0f}", *hours))
    names = (f"{n} machines" if n > 1 else "1 machine" for n in MACHINES)
    harness.print_table(("estimate", "words/s after start-up", *names), rows)


def main() -> None:
    parser = harness.make_parser(__doc__)
    parser.add_argument("--posts", type=int, default=1_000_000, help="in the largest run")
    parser.add_argument("--model-posts", type=int, default=40_000, help="in that of --model")
    args = parser.parse_args()
    harness.print_machine(args.model, args.device)

    reddit = read_reddit(args.data / "reddit-top-2013")
    pools = {group: [post.text for post in reddit if post.group == group] for group in GROUPS}
    runs = (("rules", "cpu", args.posts), (args.model, args.device, args.model_posts))
    with TemporaryDirectory() as folder:
        pairs = [
            (
                time_score(pools, count // 10, model, device, Path(folder)),
                time_score(pools, count, model, device, Path(folder)),
            )
            for model, device, count in runs
        ]

    print_timings([timing for pair in pairs for timing in pair])
    small, large = pairs[0]
    print(
        f"With rules, {large.posts:,} posts take {large.run.seconds / small.run.seconds:.1f} times "
        f"as long as {small.posts:,}. Posts have {large.words / large.posts:.1f} words on average."
        " Each command is timed whole, and peak memory is max RSS.\n"
    )
    print_estimate(pairs)


if __name__ == "__main__":
    main()
