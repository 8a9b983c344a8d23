from dataclasses import dataclass, fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ..corpus.labels import find_label_kind, read_labelled_texts
from ..corpus.source import Source
from ..errors import Phq9Error
from .groups import panel
from .options import ModelOptions, Split
from .reading import ReadOptions, report_counts, warn_of_splits
from .terminal import print_note

if TYPE_CHECKING:
    from spacy.language import Language

# One text in this many fits the gate's thresholds, in place of training it.
_GATE_TUNING = 5
_MIN_GATE_POSTS = 100


_for_texts = panel("With labelled texts")
_for_users = panel("With labelled users")


@dataclass(frozen=True)
class TextOptions:
    tune: Annotated[Path | None, _for_texts("Other labelled texts, to calibrate on.", "FILE")] = (
        None
    )
    gate: Annotated[
        Path | None,
        _for_texts(
            "Unlabelled posts to train a gate on. With none, every sentence is read.", "FILE"
        ),
    ] = None


@dataclass(frozen=True)
class UserOptions:
    method: Annotated[
        str | None,
        _for_users(
            "pattern_threshold, pattern_cnn, scores, vectors, plus, unconstrained,"
            " scores_monotone (the default), vectors_monotone (as shipped) or a .cfg file.",
            "NAME",
        ),
    ] = None
    dev: Annotated[
        Path | None, _for_users("Other users, for early stopping. By default, a fifth.", "FILE")
    ] = None
    max_posts: Annotated[
        int | None, _for_users("The most posts to read for a user: 400.", "N", min=1)
    ] = None
    cache: Annotated[
        Path | None, _for_users("Keep the posts' features here, for later runs.", "DIR")
    ] = None
    workers: Annotated[int | None, _for_users("The number of processes.", "N", min=1)] = None


@dataclass(frozen=True)
class Schedule:
    epochs: Annotated[
        int | None, Option(min=1, help="Passes: 3 over texts, and up to 10 over users.")
    ] = None
    learn_rate: Annotated[
        float | None, Option(min=0, help="The highest rate: 0.0005 for texts, 0.01 for users.")
    ] = None
    seed: Annotated[int | None, Option(min=0, max=2**32 - 1, help="0 by default.")] = None


def train(
    files: Annotated[
        list[Path], Argument(metavar="FILE", help="Labelled texts, or labelled users' posts.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="A new folder for the pipeline.")],
    split: Split = None,
    *,
    schedule: Schedule,
    for_texts: TextOptions,
    for_users: UserOptions,
    model: ModelOptions,
    reading: ReadOptions,
) -> None:
    """Fine-tune the symptom heads on labelled texts, or train a user model on labelled users."""
    if output.exists():
        raise Phq9Error(f"{output}: This exists already. Name a new folder.")
    source = reading.open(files, split=split)
    kind = "users" if for_users.method else find_label_kind(source)
    if kind is None:
        raise Phq9Error(
            "No row has a label. Give users a 'label' column, or name theirs with --label-column."
            " Give texts 'labels', 'shown' or a column for each symptom."
        )
    warn_of_splits(source)
    output.parent.mkdir(parents=True, exist_ok=True)
    # Beside the output, so that the folder appears whole or not at all.
    with TemporaryDirectory(dir=output.parent) as scratch:
        if kind == "users":
            _refuse(for_texts, "texts")
            nlp = _train_users(source, for_users, schedule, model, reading)
        else:
            _refuse(for_users, "users")
            nlp = _train_heads(source, for_texts, schedule, model, reading)

        from ..training.saving import save_pipeline

        save_pipeline(nlp, Path(scratch) / "pipeline")
        (Path(scratch) / "pipeline").rename(output)
    report_counts(source)
    print_note(f"Wrote {output}")


def _refuse(options: TextOptions | UserOptions, kind: str) -> None:
    for field in fields(options):
        if getattr(options, field.name) is not None:
            flag = field.name.replace("_", "-")
            raise Phq9Error(f"--{flag} is for labelled {kind}, which these are not. Leave it out.")


def _train_users(
    source: Source, own: UserOptions, schedule: Schedule, model: ModelOptions, reading: ReadOptions
) -> "Language":
    dev = reading.open([own.dev]) if own.dev else None

    from ..training.users import load_user_config, train_user_model

    overrides = {
        "component.max_posts": own.max_posts,
        "training.max_epochs": schedule.epochs,
        "training.max_learn_rate": schedule.learn_rate,
        "training.seed": schedule.seed,
    }
    config = load_user_config(own.method, _drop_unset(overrides))
    nlp = model.load()
    print_note("Computing the features of each post.")
    workers = own.workers or 1
    epochs = train_user_model(nlp, source, dev, config=config, cache=own.cache, workers=workers)
    for number, epoch in enumerate(epochs, 1):
        kept = " (kept)" if epoch is min(epochs, key=lambda other: other.loss) else ""
        print_note(f"Epoch {number}: held-out loss {epoch.loss:.4f}, AUC {epoch.auc:.3f}{kept}")
    return nlp


def _train_heads(
    source: Source, own: TextOptions, schedule: Schedule, model: ModelOptions, reading: ReadOptions
) -> "Language":
    texts = read_labelled_texts(source)
    held_out = read_labelled_texts(reading.open([own.tune])) if own.tune else []
    posts = [(post.text, None) for post in reading.open([own.gate]).read()] if own.gate else []
    if own.gate and sum(bool(text.strip()) for text, _ in posts) < _MIN_GATE_POSTS:
        raise Phq9Error(f"{own.gate}: A gate needs {_MIN_GATE_POSTS} posts or more. Add some.")

    from ..training.calibration import calibrate
    from ..training.docs import find_heads
    from ..training.finetuning import fine_tune
    from ..training.gate import ask_heads, train_gate

    def report(epoch: int, loss: float) -> None:
        print_note(f"Epoch {epoch}: loss {loss:.4f}")

    nlp = model.load()
    if own.gate and find_heads(nlp).cfg["keep"] == "embeddings":
        raise Phq9Error("This pipeline's user model reads every sentence. Leave --gate out.")
    fine_tune(nlp, texts, on_epoch=report, **_drop_unset(vars(schedule)))
    if own.tune:
        calibrate(nlp, held_out)
    if own.gate:
        lesson = ask_heads(nlp, (p for i, p in enumerate(posts) if i % _GATE_TUNING))
        train_gate(nlp, lesson, ask_heads(nlp, posts[::_GATE_TUNING]), seed=schedule.seed or 0)
    return nlp


def _drop_unset(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}
