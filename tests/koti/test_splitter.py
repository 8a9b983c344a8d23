import pickle

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_phq9 import Phq9Error

TEXT = "HABITS: She denies tobacco use. Her mother had depression."
ASTHMA = 'template = "[MASK]"\nkeywords = ["asthma"]\nclasses = ["yes", "no"]'


@pytest.fixture(scope="module")
def host():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer", config={"punct_chars": [":"]})
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "DRUG", "pattern": "tobacco use"}])
    for task in ("smoking", "depression", "pvd"):
        nlp.add_pipe("koti_splitter", name=task, config={"task": task})
    return nlp


def describe(doc):
    return {
        name: [
            (s.text, s.label_, s._.koti_cue.text, s._.koti_section.text, s._.koti_sentence.text)
            for s in spans
        ]
        for name, spans in doc.spans.items()
    }


def test_tasks_share_a_pipeline_and_leave_the_hosts_annotations(host):
    doc = host(TEXT)
    assert describe(doc) == {
        "koti_smoking": [("tobacco", "denied", "denies", "HABITS", TEXT[:31])],
        "koti_depression": [("depression", "relative", "Her mother", "HABITS", TEXT[32:])],
        "koti_pvd": [],
    }
    assert [sentence.text for sentence in doc.sents] == [TEXT[:7], TEXT[8:]]
    assert [entity.text for entity in doc.ents] == ["tobacco use"]
    assert describe(host(doc)) == describe(host(TEXT))


def test_not_assessed_is_told_from_nothing_found(host):
    assert host.make_doc(TEXT)._.koti_mentions is None
    assert host("")._.koti_mentions == {"smoking": [], "depression": [], "pvd": []}


def test_mentions_survive_a_docbin(host):
    doc = host(TEXT)
    (loaded,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(host.vocab)
    assert loaded._.koti_mentions == doc._.koti_mentions
    assert describe(loaded) == describe(doc)
    loaded.spans["koti_pvd"].attrs["koti_format"] += 1
    with pytest.raises(Phq9Error, match="newer"):
        describe(loaded)


def test_a_used_splitter_can_be_pickled(host):
    splitter = host.get_pipe("smoking")
    found = splitter.find(TEXT)
    assert pickle.loads(pickle.dumps(splitter)).find(TEXT) == found


def test_a_saved_pipeline_does_not_need_the_tasks_file(tmp_path):
    (file := tmp_path / "asthma.toml").write_text(ASTHMA)
    nlp = spacy.blank("en")
    nlp.add_pipe("koti_splitter", config={"task": str(file)})
    nlp.initialize()
    nlp.to_disk(tmp_path / "saved")
    file.unlink()
    doc = spacy.load(tmp_path / "saved")("No asthma.")
    assert [span.label_ for span in doc.spans["koti_asthma"]] == ["denied"]


def test_a_task_given_as_a_dictionary_is_saved_with_its_cues(tmp_path):
    cues = {"past": [{"phrases": ["outgrown > $"], "direction": "backward"}]}
    task = {"template": "[MASK]", "keywords": ["asthma"], "classes": ["yes", "no"], "cues": cues}
    nlp = spacy.blank("en")
    nlp.add_pipe("koti_splitter", config={"task": task})
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path)("Asthma outgrown")
    assert doc.spans["koti_task"][0].label_ == "past"


def test_a_class_that_no_config_can_hold_is_refused_unless_it_is_in_a_file(tmp_path):
    classes = {">=10": ["yes"], "<10": ["no"]}
    task = {"template": "[MASK]", "keywords": ["asthma"], "classes": classes}
    with pytest.raises(Phq9Error, match=r"'>=10'.*TOML"):
        spacy.blank("en").add_pipe("koti_splitter", config={"task": task})
    (file := tmp_path / "a.toml").write_text(ASTHMA.replace('"yes", "no"', '">=10", "<10"'))
    nlp = spacy.blank("en")
    nlp.add_pipe("koti_splitter", config={"task": str(file)})
    nlp.to_disk(tmp_path / "saved")
    assert list(spacy.load(tmp_path / "saved").pipeline[0][1].task.classes) == list(classes)


def test_a_misspelt_task_fails_when_it_is_added():
    with pytest.raises(Phq9Error, match="smokng"):
        spacy.blank("en").add_pipe("koti_splitter", config={"task": "smokng"})
