"""An experiment's settings, and the scores that it has stored."""

import hashlib
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy
import srsly
import typer
from numpy.typing import NDArray

from spacy_phq9.errors import Phq9Error

FORMAT_VERSION = 1
LABELS = Path("training/labels.npz")
FEW_SHOT = "few_shot"
METHODS = (
    *("post_count", "two_weeks", "tfidf", "pattern_threshold", "pattern_cnn"),
    *("scores", "vectors", "plus", "unconstrained"),
)

#: By test set, (seeds, variants, users). The first variant is the model as it was trained, and any
#: others lack one symptom each. A user who was not scored has NaN.
Scores = dict[str, NDArray[Any]]


@dataclass(frozen=True, kw_only=True)
class Prompt:
    model: str
    shots: int = 4
    users: int = 100
    example_tokens: int = 32
    user_tokens: int = 128


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """The defaults are the paper's."""

    #: What the paths are relative to.
    folder: Path
    sets: dict[str, dict[str, Any]]
    methods: tuple[str, ...] = METHODS
    max_posts: int = 400
    max_words: int | None = None
    seeds: int = 5
    folds: int = 5
    training: dict[str, Any] = field(default_factory=dict)
    prompt: Prompt | None = None


def load_experiment(path: Path) -> Experiment:
    try:
        settings: Any = dict(srsly.read_yaml(path))
        if settings.get("prompt"):
            settings["prompt"] = Prompt(**settings["prompt"])
        experiment = Experiment(folder=path.parent, **settings)
    except (TypeError, ValueError) as error:
        raise Phq9Error(f"{path}: {error}. Compare it with configs/open.yml.") from None
    if min(len(experiment.sets), experiment.seeds, experiment.folds) < 2:
        raise Phq9Error(f"{path}: An experiment needs at least two sets, seeds and folds.")
    if len({Path(method).stem for method in experiment.methods}) < len(experiment.methods):
        raise Phq9Error(f"{path}: Two methods have the same name. Rename one's file.")
    return experiment


def store_scores(method: str, train: str, inputs: Any, compute: Callable[[], Scores]) -> None:
    """Compute and store the scores, unless those that are stored came from the same `inputs`."""
    stamp = hashlib.sha256(repr((FORMAT_VERSION, inputs)).encode()).hexdigest()
    path = _get_path(method, train)
    if path.exists() and numpy.load(path)["stamp"] == stamp:
        return
    print(f"{method}, from {train}", file=sys.stderr)
    scores = {f"on {test}": values for test, values in compute().items()}
    partial = path.with_suffix(".partial.npz")
    numpy.savez(partial, stamp=stamp, **scores)
    partial.replace(path)


def load_scores(method: str, train: str) -> Scores:
    with numpy.load(_get_path(method, train)) as stored:
        return {key.removeprefix("on "): stored[key] for key in stored if key != "stamp"}


def run(command: Callable[..., None]) -> None:
    # Rich tracebacks can show local variables, which hold people's text.
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(command)
    try:
        app()
    except (Phq9Error, OSError) as error:
        sys.exit(f"Error: {error}")


def _get_path(method: str, train: str) -> Path:
    return LABELS.with_name(f"{Path(method).stem}-{train}.npz")
