"""Turn trained heads into the shipped pipeline, one step to a command."""

import shutil
from importlib.metadata import version
from itertools import islice
from pathlib import Path

import spacy
import srsly
import typer
from spacy.language import Language
from spacy.util import load_config, load_model_from_config

from spacy_phq9.corpus.labels import read_labelled_texts
from spacy_phq9.training.calibration import calibrate
from spacy_phq9.training.finetuning import fine_tune
from spacy_phq9.training.gate import ask_heads, train_gate
from spacy_phq9.training.reddit import GROUPS
from spacy_phq9.training.saving import save_pipeline
from spacy_phq9.training.timelines import simulate_timelines
from spacy_phq9.training.users import load_user_config, train_user_model

TRAINED = ("phq9_gate", "phq9_heads", "phq9_users")
META = {
    "name": "phq9",
    "description": "The nine PHQ-9 depression symptoms in English text, with evidence.",
    "license": "MIT",
}

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def choose_device(gpu_id: int = -1) -> None:
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)


@app.command()
def refine(source: Path, output: Path, corpus: Path) -> None:
    """One gentle pass over the late sentences, twice each, and a quarter of the others."""
    nlp = load_with_current_rules(source)
    late, others = (read_labelled_texts(corpus / f"{name}.jsonl") for name in ("late", "train"))
    fine_tune(nlp, late * 2 + others[::4], epochs=1, learn_rate=0.0004, batch_size=32)
    save_pipeline(nlp, output)


@app.command("calibrate")
def calibrate_heads(source: Path, output: Path, corpus: Path) -> None:
    nlp = load_with_current_rules(source)
    calibrate(nlp, read_labelled_texts(corpus / "tune.jsonl"))
    save_pipeline(nlp, output)


@app.command("gate")
def add_gate(source: Path, output: Path, corpus: Path, posts: int) -> None:
    """Distil from the labelled sentences, `posts` support posts, and half as many of the rest."""
    nlp = load_with_current_rules(source)
    lessons = []
    for part, files, count in (("train", ["train", "late"], posts), ("tune", ["tune"], posts // 5)):
        labelled = read_labelled_texts([corpus / f"{name}.jsonl" for name in files])
        texts = [(text.text, text.subject) for text in labelled]
        for group, share in zip(GROUPS, (1, 0.2, 0.3), strict=True):
            texts += [(text, None) for text in read_posts(corpus, group, part, int(count * share))]
        lessons.append(ask_heads(nlp, texts))
    train_gate(nlp, *lessons)
    save_pipeline(nlp, output)


@app.command("users")
def add_user_model(source: Path, output: Path, corpus: Path, posts: int, users: int) -> None:
    nlp = load_with_current_rules(source)
    config = load_user_config("vectors_monotone", {"simulation.users": users})
    pools = {group: read_posts(corpus, group, "train", posts) for group in GROUPS}
    epochs = train_user_model(nlp, *simulate_timelines(nlp, pools, config=config), config=config)
    print("Best epoch on held-out simulated users:", min(epochs, key=lambda epoch: epoch.loss))
    save_pipeline(nlp, output)


@app.command()
def package(source: Path, output: Path) -> None:
    """Replace the pipeline in the package folder `output`, which may also be `source`."""
    nlp = load_with_current_rules(source)
    nlp.meta.update(META, version=version("en_phq9"), performance={})
    nlp.config["paths"].update(train=None, dev=None)
    for path in output.glob("phq9_*"):
        shutil.rmtree(path)
    save_pipeline(nlp, output)


def load_with_current_rules(path: Path) -> Language:
    """The trained components of a saved pipeline, with the patterns and cues of patterns/."""
    nlp = load_model_from_config(load_config(path / "config.cfg"))
    return nlp.from_disk(path, exclude=[name for name in nlp.pipe_names if name not in TRAINED])


def read_posts(corpus: Path, group: str, part: str, count: int) -> list[str]:
    return [
        row["text"] for row in islice(srsly.read_jsonl(corpus / f"{group}-{part}.jsonl"), count)
    ]


if __name__ == "__main__":
    app()
