"""One text, in a notebook and in a terminal."""

import html
import re

import pytest
import spacy
from rich.console import Console

from spacy_phq9 import Phq9Error, render, score_posts
from spacy_phq9.report.terminal import draw_evidence


def get_marked(markup):
    marks = re.findall("<mark .*?>(.*?)</mark>", markup)
    return [html.unescape(re.sub("<.*?>", "", mark)).strip() for mark in marks]


def test_a_notebook_gets_the_evidence_and_no_markup(rules):
    shown = render(rules("😀 <script>x</script> I can't sleep. My sister has no appetite."))
    assert "<script>" not in shown._repr_html_() and "&lt;script&gt;" in shown
    assert get_marked(shown) == [
        "can't sleep",
        "Sleep 1.00",
        "no appetite",
        "Appetite not counted: about someone else, cue “My sister”",
    ]
    assert render(rules.pipe(["Fine.", ""])).count("No symptom was found") == 2


def test_a_notebook_gets_keywords():
    nlp = spacy.blank("en")
    nlp.add_pipe("koti_splitter", config={"task": "smoking"})
    assert get_marked(render(nlp("Denies tobacco."))) == ["tobacco", "smoking denied, cue “Denies”"]


def test_render_needs_a_doc_that_was_read(rules):
    with pytest.raises(Phq9Error, match="takes a Doc"):
        render("I can't sleep.")
    with pytest.raises(Phq9Error, match="Run one on it first"):
        render(rules.make_doc("I can't sleep."))


def test_a_terminal_gets_markup_and_control_characters_as_text(rules):
    text = "[red]:smile:\x1b[2J\u202e I can't sleep.\nI'm not suicidal."
    (post,) = score_posts([{"text": text}], rules)
    console = Console(force_terminal=True, color_system="standard", width=100)
    with console.capture() as capture:
        console.print(draw_evidence(text, post.to_dict()))
    drawn = capture.get()
    assert drawn.startswith("[red]:smile: [2J  I \x1b[1;7mcan't sleep\x1b[0m.\n")
    assert drawn.index('no, denied (cue "not")') < drawn.index("yes, score 1.00")
