"""The `koti` and `koti_classifier` components."""

import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import pytest
import spacy
import srsly
import torch
from spacy.tokens import DocBin
from spacy.util import load_model_from_config

from spacy_phq9 import Phq9Error, classify_notes, load_classifier, train_notes
from spacy_phq9.koti.notes import find_notes
from spacy_phq9.training.saving import save_pipeline

TEXTS = ["She has asthma. Denies depression. [MASK] He smokes a pack a day.", "No news.", ""]
ASTHMA = """
template = "asthma: [MASK]"
keywords = ["asthma"]
[classes]
yes = ["yes"]
unmentioned = ["no"]
"""
LABELLED = [
    {"text": "She has asthma.", "label": "yes"},
    {"text": "No asthma.", "label": "unmentioned"},
]


@pytest.fixture(scope="module")
def host(tiny_bert, tmp_path_factory):
    """Three tasks. One is trained, and its file is gone."""
    file = tmp_path_factory.mktemp("task") / "asthma.toml"
    file.write_text(ASTHMA)
    nlp = spacy.blank("en")
    for name, task in {"smoking": "smoking", "mood": "depression", "asthma": str(file)}.items():
        config = {"task": task, "encoder": str(tiny_bert), "prompts": True}
        nlp.add_pipe("koti", name=name, config=config)
    train_notes(LABELLED, nlp, task="asthma")
    file.unlink()
    return nlp


def summarize(docs):
    return [doc._.koti for doc in docs]


@pytest.fixture(scope="module")
def expected(host):
    return summarize(map(host, TEXTS))


def test_the_default_model_tells_denial_from_silence():
    texts = ["Denies depression.", "Knee pain.", "PAST MEDICAL HISTORY: Depression, asthma."]
    denied, silent, stated = classify_notes([{"text": text} for text in texts], "depression")
    assert [r.label for r in (denied, silent, stated)] == ["unmentioned", "unmentioned", "yes"]
    [evidence] = denied.evidence
    assert (evidence.text, evidence.context, evidence.cue) == (texts[0], "denied", "Denies")
    assert (silent.keyword_found, silent.evidence) == (False, [])
    assert stated.evidence[0].section == "PAST MEDICAL HISTORY"
    row = stated.to_dict(flat=True)
    assert (row["id"], row["trained"]) == (2, False) and "prompts" not in row
    assert row["score_yes"] + row["score_unmentioned"] == pytest.approx(1, abs=1e-5)


def test_tasks_share_one_model(host, expected):
    assert {task: row["trained"] for task, row in expected[0].items()} == {
        "smoking": False,
        "depression": False,
        "asthma": True,
    }
    networks = [pipe.note_model.network for _, pipe in host.pipeline]
    assert len({network.get_input_embeddings().weight.data_ptr() for network in networks}) == 1
    assert host.make_doc(TEXTS[0])._.koti is None


def test_disk(host, expected, tmp_path):
    save_pipeline(host, tmp_path)
    assert summarize(map(spacy.load(tmp_path), TEXTS)) == expected
    assert load_classifier("asthma", model=tmp_path)(TEXTS[0])._.koti == {
        "asthma": expected[0]["asthma"]
    }
    with pytest.raises(Phq9Error, match="several tasks"):
        load_classifier(model=tmp_path)
    with pytest.raises(Phq9Error, match="no task 'pvd'"):
        load_classifier("pvd", model=tmp_path)


def test_bytes_and_pickle(host, expected):
    copy = load_model_from_config(host.config)
    assert not hasattr(
        copy.get_pipe("asthma"), "model"
    )  # spaCy asks, and the task is not there yet.
    copy.from_bytes(host.to_bytes())
    assert summarize(map(copy, TEXTS)) == expected
    assert summarize(map(pickle.loads(pickle.dumps(host)), TEXTS)) == expected


def test_a_task_given_as_a_dictionary_keeps_its_order(tiny_bert, tmp_path):
    classes = {"severe": "severe", "mild.1": "mild", "a": "no"}
    task = {"template": "asthma $ {x}: [MASK]", "keywords": ["asthma"], "classes": classes}
    nlp = load_classifier(task, encoder=tiny_bert)
    save_pipeline(nlp, tmp_path)
    for pipeline in (nlp, load_classifier(model=tmp_path)):
        assert list(pipeline(TEXTS[0])._.koti["task"]["scores"]) == list(classes)


def test_tasks_with_no_name_take_those_of_their_components(tiny_bert):
    nlp = spacy.blank("en")
    for name in ("asthma", "gout"):
        task = {"template": "[MASK]", "keywords": [name], "classes": ["yes", "no"]}
        nlp.add_pipe("koti", name=name, config={"task": task, "encoder": str(tiny_bert)})
    found = {name: row["keyword_found"] for name, row in nlp(TEXTS[0])._.koti.items()}
    assert found == {"asthma": True, "gout": False}


def test_docbin_initialize_and_running_twice(host, expected):
    data = DocBin(docs=map(host, TEXTS)).to_bytes()
    assert summarize(DocBin().from_bytes(data).get_docs(spacy.blank("en").vocab)) == expected
    host.initialize()
    assert summarize(host(host(text)) for text in TEXTS) == expected


def test_a_spawned_process_needs_only_spacy(host, expected, tmp_path):
    save_pipeline(host, tmp_path)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as worker:
        loaded = worker.submit(spacy.load, tmp_path).result()
        assert summarize(worker.map(loaded, TEXTS[:1])) == expected[:1]


def test_two_processes(host, expected):
    assert summarize(host.pipe(TEXTS, n_process=2, batch_size=1)) == expected


def test_the_two_steps_are_the_whole_and_leave_the_host_alone(tiny_bert, expected):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "DISEASE", "pattern": "asthma"}])
    before = nlp(TEXTS[0]).to_json()
    config = {"task": "smoking", "encoder": str(tiny_bert), "prompts": True}
    nlp.add_pipe("koti_classifier", config=config)
    with pytest.raises(Phq9Error, match="No koti_splitter"):
        nlp(TEXTS[0])
    nlp.add_pipe("koti_splitter", config={"task": "smoking"}, before="koti_classifier")
    doc = nlp(TEXTS[0])
    assert doc._.koti == {"smoking": expected[0]["smoking"]}
    assert {key: value for key, value in doc.to_json().items() if key != "spans"} == before


def test_findings_hold_no_text(tiny_bert):
    found = find_notes(load_classifier("smoking", encoder=tiny_bert), TEXTS)
    data = srsly.msgpack_dumps(found)
    assert srsly.msgpack_loads(data) == found
    assert found[0]["evidence"] and b"smokes" not in data and b"pack" not in data


def test_a_trained_task_refuses_what_it_was_not_trained_for(host, tiny_megatron, tmp_path):
    save_pipeline(host, tmp_path)
    with pytest.raises(Phq9Error, match="not the encoder"):
        load_classifier("asthma", model=tmp_path, encoder=tiny_megatron)
    with pytest.raises(Phq9Error, match="trained with the insertion 'windows'"):
        load_classifier("asthma", model=tmp_path, insertion="koti")
    state = tmp_path / "asthma" / "state.msgpack"
    srsly.write_msgpack(state, srsly.read_msgpack(state) | {"format": 2})
    with pytest.raises(Phq9Error, match="newer"):
        spacy.load(tmp_path)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "No task"),
        ({"task": "gone.toml"}, "Not found"),
        ({"model": "google-bert/bert-base-uncased"}, "as the encoder"),
        ({"task": "smoking", "insertion": "middle"}, "Unknown insertion 'middle'"),
        ({"task": "smoking", "no_keyword": "skip"}, "Unknown no-keyword rule 'skip'"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(Phq9Error, match=message):
        load_classifier(**settings)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no GPU")
def test_a_missing_gpu_is_named():
    with pytest.raises(Phq9Error, match="no GPU"):
        load_classifier("smoking", device="cuda")
