"""projects/users on made-up sets. Its commands run in this process, which saves their start-up."""

import importlib
import runpy
import shlex
import shutil
import sys

import numpy
import pytest
import srsly
import torch
import transformers
from sklearn.metrics import f1_score, roc_auc_score
from thinc.api import use_ops
from weasel.util import load_project_config

from spacy_phq9 import Phq9Error
from spacy_phq9.ml.encoder.source import DEFAULT_ENCODER

DAY = 86_400
SETTINGS = {
    "sets": {
        "forum": {"users": {"paths": "forum.jsonl", "columns": {"user": "who"}}},
        "trt": {"train": "train.jsonl", "test": ["test.jsonl"]},
        "simulated": {"simulate": {"pools": ".", "posts": 10, "users": 100}},
    },
    "methods": ["post_count", "two_weeks", "tfidf", "scores", "unconstrained"],
    "max_posts": 4,
    "max_words": 6,
    "seeds": 2,
    "folds": 2,
    "training": {"max_epochs": 3, "min_epoch_steps": 3},
    "prompt": {"model": "t5", "shots": 1, "users": 2},
}


def make_users(users, topics):
    """Cases cannot sleep. They also have a topic, which is the controls' in the other set."""
    for user in users:
        texts = [
            f"I like {topics[user % 2]} a lot.",
            "I can't sleep." if user % 2 else "I can't go.",
        ]
        # Past `max_words`, this is never read.
        texts.append(
            "It was a long warm day. I hate myself." if user % 2 else "It was a long warm day."
        )
        yield user, ["control", "depression"][user % 2], texts


def save_language_models(folder):
    tokenizer = transformers.AutoTokenizer.from_pretrained(DEFAULT_ENCODER)
    size = {"vocab_size": len(tokenizer), "bos_token_id": 0, "eos_token_id": 0}
    t5 = transformers.T5Config(d_model=8, d_ff=8, num_layers=1, decoder_start_token_id=0, **size)
    gpt = transformers.GPT2Config(n_embd=8, n_head=1, n_layer=1, n_positions=64, **size)
    torch.manual_seed(0)
    transformers.T5ForConditionalGeneration(t5).save_pretrained(folder / "t5")
    transformers.GPT2LMHeadModel(gpt).save_pretrained(folder / "gpt")
    for name in ("t5", "gpt"):
        tokenizer.save_pretrained(folder / name)


def run(project, steps=None):
    config = load_project_config(project, overrides={"vars.experiment": "data/mine.yml"})
    scripts = {command["name"]: command["script"] for command in config["commands"]}
    with pytest.MonkeyPatch.context() as patch, use_ops("cpu"):
        patch.chdir(project)
        for step in steps or config["workflows"]["all"]:
            patch.setattr(sys, "argv", shlex.split(*scripts[step])[1:])
            with pytest.raises(SystemExit) as exit:
                runpy.run_path(sys.argv[0], run_name="__main__")
            assert exit.value.code == 0


@pytest.fixture(scope="module")
def script(root):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(root / "projects" / "users" / "scripts")
        yield importlib.import_module


@pytest.fixture(scope="module")
def project(root, script, tmp_path_factory):
    project = tmp_path_factory.mktemp("users")
    shutil.copy(root / "projects" / "users" / "project.yml", project)
    shutil.copytree(root / "projects" / "users" / "scripts", project / "scripts")
    (data := project / "data").mkdir()
    forum = make_users(range(16), ["chess", "tea"])
    rows = ({"who": u, "label": label, "text": t} for u, label, texts in forum for t in texts)
    srsly.write_jsonl(data / "forum.jsonl", rows)
    for name, users in (("train", range(12)), ("test", range(12, 18))):
        rows = (
            {"id": user, "label": label, "posts": [[1e9 + i, t] for i, t in enumerate(texts)]}
            for user, label, texts in make_users(users, ["tea", "chess"])
        )
        srsly.write_jsonl(data / f"{name}.jsonl", rows)
    for pool, text in (("support", "I can't sleep"), ("personal", "Hi"), ("control", "Go")):
        rows = ({"text": f"{text} on day {i}."} for i in range(10))
        srsly.write_jsonl(data / f"{pool}-train.jsonl", rows)
    save_language_models(data)
    srsly.write_yaml(data / "mine.yml", SETTINGS)
    run(project)
    return project


def read_rows(path):
    return [line.strip("| ").split(" | ") for line in path.read_text("utf-8").splitlines()]


def test_symptoms_transfer_where_a_topic_does_not(project):
    aucs = {}
    for train, method, *cells in filter(
        lambda row: len(row) == 5, read_rows(project / "metrics/transfer.md")
    ):
        aucs.setdefault((train, method.strip("`")), [cell.split()[0] for cell in cells])
    assert aucs["forum", "scores"][:2] == aucs["trt", "scores"][:2] == ["1.00", "1.00"]
    assert aucs["forum", "two_weeks"][:2] == ["1.00", "1.00"]
    assert aucs["forum", "post_count"][:2] == ["0.50", "0.50"]
    within, transferred = map(float, aucs["forum", "tfidf"][:2])
    assert within == 1 > transferred


def test_the_choice_ranks_the_methods(project):
    best, *_, worst = read_rows(project / "metrics/choice.md")[2:7]
    assert best[1].startswith("1.000") and best[2].startswith("0.000")
    assert float(worst[2].split()[0]) >= 0.5


def test_only_the_symptom_that_was_read_contributes(project):
    rows = read_rows(project / "metrics/symptoms.md")[2:11]
    drops = {symptom.strip("`"): float(f1.split()[0]) for symptom, f1, _ in rows}
    assert drops.pop("sleep") > 0.2 > max(drops.values())


def test_every_transfer_is_judged_prompted_and_drawn(project):
    _, *tallies = read_rows(project / "metrics/wins.md")[2]
    assert [sum(map(int, tally.split("/"))) for tally in tallies] == [6] * 4
    prompted = [row for row in read_rows(project / "metrics/few_shot.md") if "`few_shot`" in row]
    assert [row[2] for row in prompted] == ["4"] * 6
    assert all((project / "metrics" / f"{n}.png").stat().st_size for n in ("wins", "symptoms"))


def test_a_second_run_keeps_only_what_is_current(project, script, capsys, monkeypatch):
    run(project, ["predict"])
    assert ", from " not in capsys.readouterr().err
    monkeypatch.chdir(project)
    experiment = script("experiment")
    for inputs, value in (("old", 1), ("old", 2), ("new", 3)):
        experiment.store_scores("m", "s", inputs, lambda value=value: {"t": numpy.array(value)})
        assert experiment.load_scores("m", "s") == {"t": 3 if inputs == "new" else 1}


def test_a_causal_model_is_prompted_within_its_length(project, script):
    settings = script("experiment").Prompt(model=str(project / "data/gpt"), user_tokens=3)
    prompter = script("few_shot").Prompter(settings, "cpu")
    prompt = prompter.make_prompt([("a bad week", True)], "one two three four")
    assert prompt.endswith("a bad week\nDepressed: yes\n\nPosts: one two three\nDepressed:")
    assert 0 < prompter.ask(prompt) < 1
    with pytest.raises(Phq9Error, match="64 tokens"):
        prompter.ask(prompt * 3)


def test_two_methods_may_not_share_a_name(script, tmp_path):
    (path := tmp_path / "own.yml").write_text("sets: {a: {}, b: {}}\nmethods: [plus, my/plus.cfg]")
    with pytest.raises(Phq9Error, match="same name"):
        script("experiment").load_experiment(path)


def test_two_weeks_takes_the_worst_window(script, root):
    experiment = script("experiment").load_experiment(root / "projects/users/configs/paper.yml")
    method = script("user_methods").TwoWeeks(experiment)
    times = numpy.array([0, 14, 15, 27.9, 28, numpy.inf, numpy.inf]) * DAY
    for counts, worst in (([2, 2, 1, 1, 1, 0, 3], [2, 1, 1]), ([2, 2, 1, 1, 1, 2, 3], [2, 3])):
        user = script("user_sets").User(True, 7, times, {"patterns": numpy.c_[counts]})
        assert method.get_posts(user).ravel().tolist() == worst


def test_the_measures_agree_with_scikit_learn_and_the_judges_with_sense(script):
    measures, rng = script("measures"), numpy.random.default_rng(0)
    is_case = rng.random(300) < 0.3
    bootstrap = measures.Bootstrap(is_case, seed=0)
    weak, strong = ((rng.random((5, 300)) + lift * is_case).round(1) for lift in (0.1, 0.4))
    found = bootstrap.measure(weak)
    assert found["AUC"].values[:, 0] == pytest.approx([roc_auc_score(is_case, s) for s in weak])
    assert found["F1"].values[:, 0] == pytest.approx([f1_score(is_case, s >= 0.5) for s in weak])
    weak, strong = found["AUC"], bootstrap.measure(strong)["AUC"]
    assert weak.interval[0] < weak.mean < weak.interval[1] < strong.interval[0]
    for judge in (measures.judge_by_seeds, measures.judge_by_users):
        verdicts = judge(strong, weak), judge(weak, weak), judge(weak, strong)
        assert verdicts == ("win", "draw", "loss")
