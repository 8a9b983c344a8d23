"""The six methods: their features, their cache, and their way from labelled users to scores."""

import gzip
import json
import subprocess
import sys

import numpy
import pytest
import spacy
import srsly
from typer.testing import CliRunner

import spacy_phq9
from spacy_phq9 import Phq9Error, score_users
from spacy_phq9.cli import app
from spacy_phq9.symptoms import SYMPTOMS
from spacy_phq9.training.features import KINDS, find_features
from spacy_phq9.training.labelled_users import LabelledUsers
from spacy_phq9.training.saving import save_pipeline
from spacy_phq9.training.user_fitting import Timeline, fit_scorer
from spacy_phq9.training.users import load_user_config, make_timelines, train_user_model
from spacy_phq9.users.findings import find_symptoms

LOW = ["I can't sleep. The bus was late.", "I hate myself.", "I feel hopeless.", "I'm exhausted."]
FINE = ["The bread rose well.", "We walked to the lake. It rained.", "I fixed the gate."]
POSTS = [
    {"user": user, "label": user % 2, "text": texts[(user + i) % len(texts)]}
    for user in range(20)
    for texts in [LOW + FINE[:1] if user % 2 else FINE]
    for i in range(3 + user % 3)
]
NEW = [{"user": name, "text": t} for name, texts in [("low", LOW), ("fine", FINE)] for t in texts]
METHODS = ("pattern_threshold", "pattern_cnn", "scores", "vectors", "plus", "unconstrained")
SMALL = {"component.model.filters": 8, "training.max_epochs": 4}


def load_config(method):
    return load_user_config(method, None if method == "pattern_threshold" else SMALL)


@pytest.fixture(scope="module")
def own():
    """A pipeline that the tests train again and again, by one method after another."""
    return spacy_phq9.load()


@pytest.fixture(scope="module")
def trained(own, tmp_path_factory):
    """By method: the pipeline's folder, its rows for `NEW`, and what it found in their texts."""
    folder, outcomes = tmp_path_factory.mktemp("methods"), {}
    heads = own.get_pipe("phq9_heads").model.to_bytes()
    for method in reversed(METHODS):
        train_user_model(own, POSTS, config=load_config(method), cache=folder / "cache")
        save_pipeline(own, folder / method)
        outcomes[method] = folder / method, score_users(NEW, own), find_symptoms(own, LOW + FINE)
    assert own.get_pipe("phq9_heads").model.to_bytes() == heads
    assert len(list((folder / "cache").iterdir())) == 1
    return outcomes


@pytest.mark.parametrize("method", METHODS)
def test_a_method_learns_and_explains(trained, method):
    low, fine = trained[method][1]
    assert low.score > 0.5 > fine.score
    assert low.top_posts and low.evidence
    assert (low.symptom_drops is None) == (method == "unconstrained")
    assert low.symptom_drops is None or low.symptom_drops["self_esteem"] > 0
    assert (fine.skipped > 0) == (method in ("scores", "vectors"))


def test_every_method_scores_alike_in_a_new_process(trained):
    code = (
        "import json, sys, spacy, spacy_phq9\n"
        "posts = json.load(sys.stdin)\n"
        "users = [spacy_phq9.score_users(posts, spacy.load(path)) for path in sys.argv[1:]]\n"
        "print(json.dumps([[user.score for user in own] for own in users]))"
    )
    command = [sys.executable, "-c", code, *(path for path, _, _ in trained.values())]
    scores = json.loads(subprocess.check_output(command, input=json.dumps(NEW), text=True))
    expected = [[user.score for user in users] for _, users, _ in trained.values()]
    assert numpy.array(scores) == pytest.approx(numpy.array(expected), abs=1e-4)


def test_one_pass_gives_the_features_that_each_method_is_served(trained, nlp):
    found = list(find_features(nlp, [*LOW, *FINE, ""], KINDS))
    assert {kind: len(values) for kind, values in found.pop().items()} == {
        "patterns": 9,
        "scores": 9,
        "vectors": 9 + 45,
        "embeddings": 9 + 384,
    }
    for method, kind in zip(("pattern_cnn", "scores", "vectors", "plus"), KINDS, strict=True):
        for features, findings in zip(found, trained[method][2], strict=True):
            served = list(findings.symptoms.values())
            if findings.features:
                served = numpy.frombuffer(findings.features, "float32")
            assert features[kind] == pytest.approx(served, abs=1e-3)


def test_without_a_symptom_its_score_and_its_vector_are_gone(trained):
    scorer = spacy.load(trained["vectors"][0]).get_pipe("phq9_users")
    posts = numpy.ones((2, 54), dtype="float32")
    rest = scorer.without_symptom(posts, SYMPTOMS[2])
    assert posts.all() and numpy.flatnonzero(rest[1] == 0).tolist() == [2, 19, 20, 21, 22, 23]


def test_a_model_that_lacks_its_features_says_so(trained):
    nlp = spacy.load(trained["plus"][0])
    nlp.enable_pipe("phq9_gate")
    with pytest.raises(Phq9Error, match="Disable phq9_gate"):
        score_users(NEW, nlp)
    nlp.disable_pipe("phq9_heads")
    with pytest.raises(Phq9Error, match="did not keep"):
        score_users(NEW, nlp)


def test_a_host_pipeline_trains_the_model_inside_it():
    host = spacy.blank("en")
    host.add_pipe("phq9", config={"model": "rules"})
    train_user_model(host, POSTS, config="pattern_threshold")
    assert [user.score for user in score_users(NEW, host)] == pytest.approx([4 / 5, 0])


def test_the_cache_holds_no_text_and_follows_the_pipeline(tmp_path):
    nlp, read = spacy_phq9.load("rules"), []
    tokenizer = nlp.tokenizer
    nlp.tokenizer = lambda text: read.append(text) or tokenizer(text)

    def count(texts):
        return [f["scores"].sum() for f in find_features(nlp, texts, ["scores"], cache=tmp_path)]

    assert count(["I can't sleep, zorble."] * 2) == [1, 1]
    assert count(["I never feel hopeless.", "I can't sleep, zorble."]) == [0, 1]
    assert len(read) == 2
    (path,) = tmp_path.iterdir()
    assert b"zorble" not in path.read_bytes()
    path.write_text("Not a database.")
    with pytest.raises(Phq9Error, match="Delete it"):
        count(["Hello."])
    nlp.remove_pipe("phq9_negation")
    assert count(["I never feel hopeless."]) == [1]


def test_training_reads_the_posts_that_scoring_reads(rules):
    times = [None, "2024-01-02", "2024-01-01", "2024-01-02", None, "2024-01-02", "2024-01-02"]
    posts = [
        {"user": "a", "text": t, "time": time} for t, time in zip(LOW + FINE, times, strict=True)
    ]
    posts += [{"user": "a", "text": " ", "time": 0}, {"user": "b", "text": "No label."}]
    users = LabelledUsers(iter(posts), {"a": True}, max_posts=6)
    ordered = [text for _, text in sorted(users.read())]
    assert (users.names, users.post_counts) == (["a"], [7])
    assert (ordered[0], ordered[-1]) == (LOW[2], LOW[0])
    nlp = spacy_phq9.load("rules")
    config = load_user_config("pattern_cnn", SMALL | {"component.max_posts": 6})
    train_user_model(nlp, POSTS, config=config)
    (timeline,) = make_timelines(rules, posts, {"a": True}, config=config)
    assert nlp.get_pipe("phq9_users").predict([timeline.features]) == [
        score_users(posts, nlp)[0].score
    ]


@pytest.mark.parametrize("least, threshold", [(1, 1), (4, 4), (13, 10)])
def test_the_threshold_is_tuned_from_one_to_ten(least, threshold):
    def user(count):
        return numpy.eye(20, 9, dtype="float32")[[0] * count + [19]]

    users = [Timeline(user(count), count >= least, "patterns") for count in [*range(15)] * 2]
    scorer, _ = fit_scorer(load_user_config("pattern_threshold"), users)
    none, below, at = scorer.predict([user(0), user(threshold - 1), user(threshold)])
    assert 0 == none <= below < at == 0.5


def test_the_command_trains_on_rsdd_and_its_model_scores(tmp_path):
    for name, users in (("training", range(12)), ("validation", range(12, 20))):
        with gzip.open(tmp_path / f"{name}.gz", "wt") as file:
            for user in users:
                posts = [[1e9 + i, p["text"]] for i, p in enumerate(POSTS) if p["user"] == user]
                label = None if user == 0 else ["control", "depression"][user % 2]
                print(json.dumps([{"id": user, "label": label, "posts": posts}]), file=file)
    srsly.write_jsonl(tmp_path / "new.jsonl", NEW)

    def run(command):
        words = [word.replace("@", f"{tmp_path}/") for word in command.split()]
        return CliRunner().invoke(app, words, catch_exceptions=False)

    train = "train @training.gz --dev @validation.gz --method vectors --max-posts 3 --epochs 2"
    assert "Epoch 2" in run(f"{train} -o @mine").stderr
    low, fine = map(json.loads, run("score @new.jsonl --model @mine").stdout.splitlines())
    assert low["score"] > fine["score"] and low["posts_used"] == 3 and low["top_posts"]
    with pytest.raises(Phq9Error, match="--tune is for labelled texts"):
        run("train @training.gz --tune @new.jsonl -o @other")
    assert not (tmp_path / "other").exists()


@pytest.mark.parametrize(
    "method, overrides, message",
    [
        ("plus9", {}, "Unknown method 'plus9'"),
        ("plus", {"component.model.monotone": True}, "cannot be monotone"),
        ("scores", {"component.model.reads": "words"}, "cannot read 'words'"),
        ("scores", {"training.epochs": 3}, "no setting 'epochs'"),
        ("scores", {"training.batch_size": 0}, "batch_size is 0"),
        ("scores", {"training.class_weights": [1]}, "two numbers"),
        ("scores", {"training.class_weights": ["a", "b"]}, "two numbers"),
        ("scores", {"training.patience": None}, "patience is None"),
        ("scores", {"training.dev_share": 0}, "dev_share is 0"),
        ("scores", {"component.model.widths": []}, "needs widths"),
        ("pattern_threshold", {"component.model.max_threshold": 0}, "max_threshold is 0"),
        ("scores", {"component.model.kernels": 3}, "kernels"),
    ],
)
def test_a_bad_setting_is_named(method, overrides, message):
    with pytest.raises(Phq9Error, match=message):
        load_user_config(method, overrides)


def test_a_methods_file_holds_only_what_differs(tmp_path):
    (tmp_path / "mine.cfg").write_text("[component.model]\nfilters = 10", encoding="utf-8-sig")
    model = load_user_config(tmp_path / "mine.cfg")["component"]["model"]
    assert (model["filters"], model["k"]) == (10, 5)


def test_what_a_method_cannot_train_on_is_refused(rules):
    with pytest.raises(Phq9Error, match="needs a pipeline with phq9_heads"):
        make_timelines(rules, POSTS, config="vectors")
    with pytest.raises(Phq9Error, match="the same config"):
        fit_scorer(load_user_config("plus"), make_timelines(rules, POSTS, config="scores"))
    timelines = make_timelines(rules, POSTS, config="scores")
    with pytest.raises(Phq9Error, match="--dev need a case and a control"):
        fit_scorer(load_user_config("scores"), timelines, timelines[:1])
    with pytest.raises(Phq9Error, match="No user has both"):
        make_timelines(rules, POSTS, {"nobody": True})
