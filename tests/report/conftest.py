import json
import re
import shutil

import pytest

import spacy_phq9
from spacy_phq9.koti.mentions import MentionFinder
from spacy_phq9.koti.results import make_note_result
from spacy_phq9.koti.task import load_task
from spacy_phq9.users.posts import iter_posts

NOTES = [
    ("Seen for a cough. SOCIAL HISTORY: She smokes ten a day.", "current"),
    ("🩺 <b>He denies tobacco use.</b> His father smokes.", "never"),
    ("The knee is better.", "unknown"),
]


@pytest.fixture(scope="session")
def posts(root):
    return list(map(json.loads, (root / "examples/posts.jsonl").read_text().splitlines()))


@pytest.fixture(scope="session")
def users(posts, rules):
    return spacy_phq9.score_users(posts, rules, excerpts=True)


@pytest.fixture(scope="session")
def notes():
    """Rows with real mentions, and the labels above in place of a language model's."""
    find = MentionFinder(load_task("smoking"))
    records = [{"id": f"n{i}", "text": text} for i, (text, _) in enumerate(NOTES)]
    results = []
    for note, (_, label) in zip(iter_posts(records, by_user=False), NOTES, strict=True):
        evidence = [
            m._asdict() | {"keyword": [m.start, m.end], "label": label} for m in find(note.text)
        ]
        findings = {
            "task": "smoking",
            "label": label,
            "scores": {name: 0.8 if name == label else 0.1 for _, name in NOTES},
            "keyword_found": bool(evidence),
            "trained": False,
            "evidence": evidence,
            "prompts": [],
        }
        results.append(make_note_result(note, findings))
    return results


@pytest.fixture(scope="session")
def read_report():
    """The index of a report, and its pages by their keys."""

    def read(path):
        data = re.findall(
            '<(?:script .* id="index"|template class="page")>(.*)</', path.read_text()
        )
        index, *pages = map(json.loads, data)
        return index, {row["key"]: page for row, page in zip(index["rows"], pages, strict=True)}

    return read


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def show(browser, tmp_path):
    """Open the report of some results. Any error, dialog or request fails the test."""
    page = browser.new_page(offline=True)
    page.set_default_timeout(60_000)
    path = tmp_path / "report.html"
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda r: r.url.startswith(path.as_uri()) or problems.append(r.url))

    def open_report(results, address="", **settings):
        spacy_phq9.write_report(results, path, **settings)
        page.goto(path.as_uri() + address)
        return page

    yield open_report
    page.close()
    assert problems == []
