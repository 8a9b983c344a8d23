"""The report as a reader meets it, in headless Chromium."""

from datetime import date, timedelta
from urllib.parse import urlencode

import pytest

from spacy_phq9 import score_posts, score_users

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)


def get_names(page):
    return page.locator(".list tbody th")


def test_the_list_sorts_and_filters_and_is_as_it_was_on_return(show, users):
    page = show(users)
    expect(get_names(page)).to_have_text(
        ["heron", "otter", "vole", "plover", "stoat", "ibis", "marten", "wren"]
    )
    expect(page.get_by_role("row", name="wren")).to_contain_text("Little text")
    expect(page.get_by_role("row", name="vole")).to_contain_text("Past")
    page.get_by_role("button", name="Score").click()
    page.get_by_role("combobox", name="Self-harm").select_option("any")
    wanted = ["heron", "otter", "plover", "vole"]
    expect(get_names(page)).to_have_text(wanted)
    expect(page.locator("[aria-sort=descending]")).to_have_text("Score")

    page.get_by_role("link", name="otter").press("Enter")
    expect(page.get_by_role("heading", level=1, name="otter")).to_be_focused()
    expect(page.locator("article section").first).to_contain_text("If I lose the cafe")
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("plover")
    page.go_back()
    page.go_back()
    expect(page.get_by_role("link", name="otter")).to_be_focused()
    page.reload()
    expect(get_names(page)).to_have_text(wanted)
    page.get_by_label("Find").fill("VO")
    expect(get_names(page)).to_have_text(["vole"])
    expect(page.get_by_role("status")).to_contain_text("1 of 8 users")


def test_cells_lead_to_their_posts_by_keyboard(show, users):
    page = show(users, "#id=heron")
    sleep = page.locator(".heat tr", has_text="Sleep").locator("td")
    expect(sleep).to_have_text(
        ["1 of 5", "2 of 6", "2 of 5", "No posts", "No posts", "1 of 3", "0", "0", "1 of 2", "0"]
    )
    page.locator(".heat a[tabindex='0']").focus()
    for key in ("ArrowDown", "ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".post time")).to_have_text(["16 Mar 2024", "20 Mar 2024"])
    expect(page.get_by_role("heading", name="Evidence")).to_be_in_viewport()
    page.go_back()
    expect(sleep.nth(1).get_by_role("link")).to_be_focused()

    page.get_by_role("combobox", name="Show").select_option("excluded")
    expect(page.locator(".post .marks")).to_contain_text(["Not counted: deniedCue: “don't”"])
    page.locator(".self-harm").get_by_role("link", name="16 Mar 2024").click()
    expect(page.locator(".post.chosen mark.harm")).to_have_text("wish I was dead")
    page.reload()
    expect(page.locator(".post.chosen")).to_be_in_viewport()


def test_markup_stays_text_and_offsets_are_characters(show, rules):
    name = "<script>alert(1)</script>&id=#%"
    markup = "</script></template><!--<script><img src=x onerror=alert(2)> &lt;"
    text = f"😀𝔘 {markup} $index. I can't sleep."
    results = score_users([{"user": name, "id": "<i>", "text": text}], rules, excerpts=True)
    page = show(results, "#" + urlencode({"id": name}))
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    expect(page.locator(".post blockquote")).to_contain_text(text[:-1])
    expect(page.locator(".post mark")).to_have_text(["can't sleep"])
    expect(page.locator(".timeline")).to_contain_text("no dated posts")
    assert page.locator("main :is(img, script, i)").count() == 0


def test_years_fit_a_narrow_window_and_unfold_in_print(show, nlp):
    days = [*range(0, 1400, 3), 3000]
    texts = ["I can't sleep.", "A fine day."]
    posts = [
        {"user": "a", "time": str(date(2015, 1, 1) + timedelta(day)), "text": texts[day % 2]}
        for day in days
    ]
    with pytest.warns(UserWarning, match="first 400"):
        results = score_users(posts, nlp, excerpts=True)
    page = show(results, "#id=a")
    expect(page.locator(".year summary strong")).to_have_text(
        ["2015", "2016", "2017", "2018", "2023"]
    )
    expect(page.locator(".headline")).to_contain_text("only the first 400 posts of 468")
    expect(page.locator(".post").first).not_to_contain_text("Not in the score")
    expect(page.locator(".post").last).to_contain_text("Not in the score")
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    expect(page.locator(".heat:visible")).to_have_count(3)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator(".heat:visible")).to_have_count(5)


def test_assessments_show_self_harm_from_other_weeks(show, posts, rules):
    assessments = [
        {"user": "heron", "date": day, "phq9_total": total}
        for day, total in [("2024-03-18", 19), ("2024-07-10", 5)]
    ]
    some = [post for post in posts if post["user"] in ("heron", "otter", "marten")]
    with pytest.warns(UserWarning, match="no assessment"):
        page = show(score_users(some, rules, assessments=assessments, excerpts=True))
    expect(get_names(page)).to_have_text(["heron", "heron", "otter"])
    expect(page.get_by_role("row", name="Never").locator(".badge")).to_have_text("Conditional")
    page.get_by_role("row", name="Never").get_by_role("link").click()
    expect(page.locator(".self-harm")).to_contain_text("If I lose the cafe")
    page.go_back()
    row = page.get_by_role("row", name="10 Jul 2024")
    expect(row).to_contain_text("Shown at another time")
    row.get_by_role("link").click()
    expect(page.locator(".self-harm")).to_contain_text("wish I was dead")
    expect(page.locator(".heat tr", has_text="PHQ-9 total").locator("td")).to_have_text(["19", "5"])
    page.locator(".heat .harm a").click()
    expect(page.locator(".post")).to_contain_text(["wish I was dead"])


def test_a_page_says_that_it_lacks_some_assessments(show, posts, rules):
    days = ["2024-03-18", "2024-07-10", "2024-08-10"]
    assessments = [{"user": "heron", "date": day, "phq9_total": 9} for day in days]
    own = [post for post in posts if post["user"] == "heron"]
    page = show(score_users(own, rules, assessments=assessments), max_rows=2)
    page.get_by_role("row", name="18 Mar 2024").get_by_role("link").click()
    expect(page.get_by_text("leaves out 1 of this person's 3 assessments")).to_be_visible()


def test_texts_with_no_user_and_no_quotations(show, rules):
    texts = [{"text": "Fine."}, {"text": "I am not suicidal."}]
    page = show(score_posts(texts, rules, no_text=True))
    expect(page.get_by_role("heading", level=1)).to_have_text("2 texts")
    get_names(page).first.get_by_role("link").click()
    expect(page.locator(".self-harm")).to_contain_text("Denied")
    expect(page.locator(".self-harm")).to_contain_text("Quotation withheld")
    page.goto(page.url + "0")
    expect(page.get_by_role("heading", level=1)).to_have_text("This report has no such text")


def test_notes(show, notes):
    page = show(notes)
    expect(page.get_by_role("row", name="n2")).to_contain_text("No keyword found")
    page.get_by_role("combobox", name="Label").select_option("never")
    expect(get_names(page)).to_have_text(["n1"])
    page.get_by_role("link", name="n1").click()
    expect(page.locator(".post mark")).to_have_text(["tobacco", "smokes"])
    expect(page.locator(".post blockquote").first).to_contain_text("<b>He denies")
    expect(page.locator(".context b")).to_have_text(["Denied", "About a relative"])
