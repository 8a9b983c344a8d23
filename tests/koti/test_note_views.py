"""A classifier's own results, in a notebook and in the report."""

from spacy_phq9 import render, write_report
from spacy_phq9.koti.notes import classify_notes, load_classifier


def test_the_views_show_the_label(tiny_bert, tmp_path):
    nlp = load_classifier("smoking", encoder=tiny_bert)
    doc = nlp("She smokes a pack a day.")
    assert f"smoking: {doc._.koti['smoking']['label']} (score 0." in render(doc)
    assert "smoking: unknown (no keyword)" in render(nlp("The knee is better."))

    notes = [{"text": doc.text}, {"text": "The knee is better."}]
    write_report(classify_notes(notes, nlp=nlp, prompts=True), tmp_path / "notes.html")
    page = (tmp_path / "notes.html").read_text()
    assert '["smokes","shown"]' in page and "[MASK]" in page
