"""The `phq9` component inside real medspaCy. docs/hosts.md says how to install it."""

import pytest
from spacy.tokens import DocBin

import spacy_phq9
from spacy_phq9.pipeline.annotations import get_mentions

medspacy = pytest.importorskip("medspacy")

NOTE = """History of Present Illness:
She can't sleep. No evidence of pneumonia. Denies suicidal ideation.

Family History:
Mother has insomnia.
"""


@pytest.fixture(params=["rules", "en_phq9"], scope="module")
def config(request):
    return {"model": request.param, "subject": "patient"}


@pytest.fixture(scope="module")
def expected(config):
    return ours(spacy_phq9.load(**config)(NOTE))


@pytest.fixture(scope="module")
def host(config):
    host = make_host()
    host.add_pipe("phq9", config=config)
    return host


def make_host():
    host = medspacy.load()
    host.add_pipe("medspacy_sectionizer")
    rule = medspacy.target_matcher.TargetRule
    rules = [rule(word, "PROBLEM") for word in ("pneumonia", "insomnia")]
    host.get_pipe("medspacy_target_matcher").add(rules)
    return host


def ours(doc):
    return doc._.symptoms, get_mentions(doc)


def theirs(doc):
    return {
        "tokens": [token.text for token in doc],
        "sentences": [sentence.text for sentence in doc.sents],
        "sections": doc._.section_categories,
        "entities": [(e.text, e._.is_negated, e._.is_family) for e in doc.ents],
    }


@pytest.mark.parametrize("place", ["first", "last"])
def test_each_side_keeps_its_own_results(config, expected, place):
    host = make_host()
    before = theirs(host(NOTE))
    assert before["entities"] == [("pneumonia", True, False), ("insomnia", False, True)]
    assert before["sections"] == ["history_of_present_illness", "family_history"]
    host.add_pipe("phq9", config=config, **{place: True})
    for doc in (host(NOTE), *host.pipe([NOTE])):
        assert theirs(doc) == before
        assert ours(doc) == expected
        assert [span.label_ for span in doc.spans["symptoms"]] == ["sleep"]
        reasons = [span._.phq9_reason for span in doc.spans["symptoms_excluded"]]
        assert reasons == ["negated", "other_person"]


def test_docbin(host, expected):
    [doc] = DocBin().from_bytes(DocBin(docs=[host(NOTE)]).to_bytes()).get_docs(host.vocab)
    assert ours(doc) == expected


def test_users(config, host):
    notes = [{"user": "ana", "text": NOTE}]
    own = spacy_phq9.load(**config)
    assert spacy_phq9.score_users(notes, host) == spacy_phq9.score_users(notes, own)
