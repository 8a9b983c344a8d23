from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument, Option

from ..corpus.labels import read_labelled_texts
from ..corpus.posts import read_posts
from ..errors import Phq9Error
from ..users.posts import Columns
from . import options
from .terminal import print_note

# One text in this many fits the gate's thresholds, in place of training it.
_GATE_TUNING = 5
_MIN_GATE_POSTS = 100


def train(
    files: Annotated[list[Path], Argument(metavar="FILE", help="Labelled sentences or posts.")],
    output: Annotated[Path, Option("--output", "-o", help="A new folder for the pipeline.")],
    tune: Annotated[
        Path | None, Option(help="Other labelled texts, to calibrate the scores on.")
    ] = None,
    gate: Annotated[
        Path | None,
        Option(help="Unlabelled posts to train a gate on. With none, every sentence is read."),
    ] = None,
    epochs: Annotated[int, Option(min=1, help="Passes over the texts.")] = 3,
    learn_rate: Annotated[float, Option(min=0, help="The highest learning rate.")] = 0.0005,
    seed: Annotated[int, Option(min=0, help="The seed of the shuffling.")] = 0,
    model: options.Model = "en_phq9",
    encoder: options.Encoder = None,
    subject: options.Subject = None,
    device: options.Device = "cpu",
    text_column: options.TextColumn = None,
) -> None:
    """Fine-tune the symptom heads on your own labels."""
    if output.exists():
        raise Phq9Error(f"{output}: This exists already. Name a new folder.")
    columns = Columns(text=text_column)
    texts = read_labelled_texts(files, columns)
    held_out = read_labelled_texts(tune, columns) if tune else []
    posts = [(post.text, None) for post in read_posts([gate], columns)] if gate else []
    if gate and sum(bool(text.strip()) for text, _ in posts) < _MIN_GATE_POSTS:
        raise Phq9Error(f"{gate}: A gate needs {_MIN_GATE_POSTS} posts or more. Add some.")
    output.parent.mkdir(parents=True, exist_ok=True)

    from .. import load
    from ..training.calibration import calibrate
    from ..training.finetuning import fine_tune
    from ..training.gate import ask_heads, train_gate
    from ..training.saving import save_pipeline

    def report(epoch: int, loss: float) -> None:
        print_note(f"Epoch {epoch} of {epochs}: loss {loss:.4f}")

    # Beside the output, so that the folder appears whole or not at all.
    with TemporaryDirectory(dir=output.parent) as scratch:
        nlp = load(model, subject=subject, encoder=encoder, device=device)
        fine_tune(nlp, texts, epochs=epochs, learn_rate=learn_rate, seed=seed, on_epoch=report)
        if tune:
            calibrate(nlp, held_out)
        if gate:
            lesson = ask_heads(nlp, (p for i, p in enumerate(posts) if i % _GATE_TUNING))
            train_gate(nlp, lesson, ask_heads(nlp, posts[::_GATE_TUNING]), seed=seed)
        save_pipeline(nlp, Path(scratch) / "pipeline")
        (Path(scratch) / "pipeline").rename(output)
    print_note(f"Wrote {output}")
