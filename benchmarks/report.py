"""How long a report of 1,000 users takes to open in headless Chromium.

python benchmarks/report.py
"""

import argparse
import random
import shutil
import statistics
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import srsly
from harness import print_table
from playwright.sync_api import Browser, sync_playwright

import spacy_phq9
from spacy_phq9.resources import EXAMPLES
from spacy_phq9.users.findings import find_symptoms
from spacy_phq9.users.posts import iter_posts
from spacy_phq9.users.results import UserResult
from spacy_phq9.users.scored import make_scored_post
from spacy_phq9.users.summary import Settings, summarize_user

POSTS_PER_USER = 100
#: A post is this many example posts in a row, so nearly all hold evidence and every page is full.
PARTS_PER_POST = 5
FIRST_TIME = datetime(2021, 1, 1, tzinfo=UTC)
DAYS = 3 * 365
REPEATS = 5

PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
STEPS = {
    "sort by score": "document.querySelectorAll('.list button')[2].click()",
    "open a user": """new Promise((done) => {
        addEventListener("hashchange", done);
        document.querySelector(".list tbody a").click();
    })""",
}


def make_users(count: int) -> Iterator[UserResult]:
    rng = random.Random(0)
    parts = [post["text"] for post in srsly.read_jsonl(EXAMPLES / "posts.jsonl")]
    texts = [" ".join(rng.sample(parts, PARTS_PER_POST)) for _ in parts]
    drafts = iter_posts([{"user": "nobody", "text": text} for text in texts], by_user=True)
    pairs = zip(drafts, find_symptoms(spacy_phq9.load("rules"), texts), strict=True)
    pool = [make_scored_post(post, findings, excerpts=True) for post, findings in pairs]
    for user in range(count):
        times = [FIRST_TIME + timedelta(rng.uniform(0, DAYS)) for _ in range(POSTS_PER_USER)]
        posts = [
            replace(rng.choice(pool), id=f"{user}-{i}", user=f"user-{user}", time=time)
            for i, time in enumerate(times)
        ]
        yield from summarize_user(posts, None, Settings(excerpts=True))


def time_steps(browser: Browser, path: Path, users: int) -> list[float]:
    """Seconds until the result is painted, in a new browser context."""
    with browser.new_page(offline=True) as page:
        times = []
        for script in (None, *STEPS.values()):
            start = perf_counter()
            page.evaluate(script) if script else page.goto(path.as_uri())
            page.evaluate(PAINTED)
            times.append(perf_counter() - start)
        assert page.locator(".list tbody tr").count() == users and page.locator(".post").count()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=1_000)
    users = parser.parse_args().users
    with TemporaryDirectory() as folder, sync_playwright() as driver:
        path = Path(folder) / "report.html"
        spacy_phq9.write_report(make_users(users), path, max_rows=users)
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        runs = [time_steps(browser, path, users) for _ in range(REPEATS)]
        size = f"{path.stat().st_size / 1e6:.0f} MB"
        medians = [f"{statistics.median(times):.2f} s" for times in zip(*runs, strict=True)]
        print_table(["users", "file", "open", *STEPS], [[f"{users:,}", size, *medians]])
        print(f"Medians of {REPEATS}, in Chromium {browser.version}.")


if __name__ == "__main__":
    main()
