"""`phq9 notes classify`, `train` and `evaluate`."""

import sys
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from ..corpus.source import Source
from ..errors import Phq9Error
from ..koti.results import NoteFindings, NoteResult, make_note_result
from ..koti.settings import DEFAULT_MODEL, Insertion, NoKeyword, Recipe, Sampling, check_choice
from ..koti.task import list_tasks, load_task
from ..resources import EXAMPLES
from ..runs.job import Job
from ..users.posts import Post
from . import options
from .files import check_kept, check_outputs, choose_inputs, deliver
from .groups import expand_groups, panel
from .note_tables import print_metrics, print_notes, print_training
from .privacy import PrivacyOptions
from .reading import ReadOptions, report_counts, warn_of_splits
from .running import RunOptions, describe_privacy
from .task_folder import check_folder, format_report, read_task_name, write_folder
from .terminal import print_note, print_warning

if TYPE_CHECKING:
    from spacy.language import Language

app = typer.Typer(
    name="notes", help="Classify clinical notes, from zero or a few examples.", no_args_is_help=True
)

Files = Annotated[
    list[Path] | None,
    Argument(metavar="FILE", help="Tables, n2c2 XML, text files or folders.", show_default=False),
]
Example = Annotated[bool, Option("--example", help="Read the fictional notes that come with phq9.")]

_model = panel("Model")
_training = panel("Training")


@dataclass(frozen=True)
class ClassifierOptions:
    """The arguments of `load_classifier`, but that `model` may be a masked language model."""

    task: Annotated[
        str | None, Option(help=f"{', '.join(list_tasks())}, or a TOML file.", metavar="NAME")
    ] = None
    model: Annotated[
        str | None, _model("A trained task's folder, or the same as --encoder.", "DIR")
    ] = None
    encoder: Annotated[
        str | None,
        _model(f"A masked language model's hub name or folder: {DEFAULT_MODEL}.", "NAME"),
    ] = None
    insertion: Annotated[
        str | None,
        _model("windows (the default), the paper's koti, sti-k or sti-s, or chunks.", "NAME"),
    ] = None
    max_tokens: Annotated[int | None, _model("The most tokens in a prompt.", "N", min=1)] = None
    calibrate: Annotated[
        bool | None,
        _model(
            "Correct for the model's bias among label words.", None, "--calibrate/--no-calibrate"
        ),
    ] = None
    no_keyword: Annotated[
        str | None,
        _model("A note with no keyword is 'silent' (the default), or is 'read' anyway.", "RULE"),
    ] = None
    device: options.Device = "cpu"

    def __post_init__(self) -> None:
        check_choice("insertion", self.insertion or "windows", Insertion)
        check_choice("no-keyword rule", self.no_keyword or "silent", NoKeyword)
        if self.model in ("rules", "en_phq9") and not self.is_trained:
            raise Phq9Error(f"--model {self.model} finds symptoms. For notes, leave it out.")
        if self.model and self.encoder and not self.is_trained:
            raise Phq9Error(
                f"{self.model}: This is no trained task. Leave out --model or --encoder."
            )
        if not self.task and not self.is_trained:
            problem = f"{self.model}: This is no trained task. " if self.model else ""
            raise Phq9Error(f"{problem}Name a --task: {', '.join(list_tasks())}, or a TOML file.")

    @property
    def is_trained(self) -> bool:
        return self.model is not None and (Path(self.model) / "config.cfg").is_file()

    @property
    def files(self) -> list[Path]:
        """The inputs that these options name, which no output may replace."""
        return [Path(self.task)] if self.task else []

    def read_task_name(self) -> str | None:
        """It checks the task's file, before anything slow is loaded."""
        if self.task is None:
            return read_task_name(Path(str(self.model)))
        if self.is_trained and not Path(self.task).is_file():
            return self.task
        return load_task(self.task).name

    def report_rule(self) -> None:
        """A user's task may leave this to be worked out from the names of its classes."""
        if self.task and self.task not in list_tasks() and not self.is_trained:
            task = load_task(self.task)
            rule = ", ".join(f"{context} is {name!r}" for context, name in task.contexts.items())
            print_note(f"A silent note is {task.default!r}. Contexts: {rule or 'none decides'}.")

    def load(self, *, device: str) -> "Language":
        from ..koti.notes import load_classifier

        given = asdict(replace(self, device=device))
        if not self.is_trained:
            given.update(model=None, encoder=self.encoder or self.model)
        return load_classifier(**given)


@dataclass(frozen=True)
class TrainingOptions:
    """The arguments of `train_notes`."""

    shots: Annotated[
        int | None,
        _training("Train on this many notes in all, and score on the others.", "N", min=1),
    ] = None
    sampling: Annotated[str, _training("Draw them 'balanced' or at 'random'.", "NAME")] = "balanced"
    runs: Annotated[
        int, _training("Repeat the draw, for a mean and its standard error.", "N", min=1)
    ] = 1
    search: Annotated[
        int, _training("Trials of random search for the rate, batch size and epochs.", "N", min=0)
    ] = 0
    layers: Annotated[str | None, _training("Tune this many top layers, or 'all'.", "N")] = None
    learn_rate: Annotated[float | None, _training("The learning rate.", "X")] = None
    batch_size: Annotated[int | None, _training("Notes in a batch.", "N", min=1)] = None
    epochs: Annotated[int | None, _training("Passes over the notes.", "N", min=1)] = None
    seed: Annotated[int, _training("For draws and training.", "N", min=0, max=2**31)] = 0

    def to_arguments(self) -> dict[str, Any]:
        check_choice("sampling", self.sampling, Sampling)
        given = asdict(self)
        if self.layers and self.layers.isdecimal():
            given["layers"] = int(self.layers)
        recipe = Recipe(**{name: given.pop(name) for name in vars(Recipe())})
        return given | {"recipe": recipe}


def classify(
    files: Files = None,
    output: options.Output = None,
    example: Example = False,
    show_prompts: Annotated[
        bool, Option("--show-prompts", help="Add the exact prompts that the model read.")
    ] = False,
    *,
    classifier: ClassifierOptions,
    privacy: PrivacyOptions,
    reading: ReadOptions,
    running: RunOptions,
) -> None:
    """Give each note a class, with the sentences that it rests on."""
    if show_prompts and privacy.no_text:
        raise Phq9Error("--show-prompts quotes the notes, which --no-text forbids. Leave one out.")
    source = _open_notes(files, example, reading, classifier)
    others = [*classifier.files, *privacy.files]
    check_outputs([output], [*source.files, *others])
    check_kept((name for name in source.columns.keep if name != "label"), NoteResult)
    classifier.report_rule()
    protection = privacy.make_privacy(source.columns)
    with running.start(
        Job[NoteFindings](
            name="notes", unit="notes", load=classifier.load, find=_find, device=classifier.device
        ),
        source,
        output,
        command="notes classify",
        settings=asdict(classifier) | describe_privacy(protection),
        anonymous=protection.key is not None,
        other_inputs=others,
    ) as run:
        rows = (
            make_note_result(_rename_label(note), findings, prompts=show_prompts)
            for note, findings in run
        )
        deliver(map(protection.apply, rows), output, show=print_notes)


def train(
    output: Annotated[Path, Option("--output", "-o", help="A folder for the trained task.")],
    files: Files = None,
    example: Example = False,
    split: options.Split = None,
    *,
    training: TrainingOptions,
    classifier: ClassifierOptions,
    reading: ReadOptions,
) -> None:
    """Fine-tune a task on notes that each have one of its classes as their label."""
    arguments = training.to_arguments()
    if classifier.is_trained:
        raise Phq9Error("Training starts from a masked language model. Name one as the --model.")
    check_folder(output)
    source = _open_notes(files, example, reading, classifier, split)
    warn_of_splits(source)
    notes = _read_all(source)

    from ..koti.notes import get_classifier
    from ..training.koti import train_notes

    nlp = classifier.load(device=classifier.device)
    result = train_notes(notes, nlp, log=print_note, **arguments)
    if missing := [label for label, count in result.examples.items() if not count]:
        print_warning(f"No training note has the class {' or '.join(map(repr, missing))}.")
    report = {
        "task": get_classifier(nlp).task.name,
        "sampling": training.sampling,
        "seed": training.seed,
        **result.to_dict(),
    }
    write_folder(nlp, report, output)
    if sys.stdout.isatty():
        print_training(result)
    else:
        print(format_report(report))
    print_note(f"Wrote {output}")


def evaluate(
    files: Files = None,
    example: Example = False,
    split: options.Split = None,
    *,
    classifier: ClassifierOptions,
    reading: ReadOptions,
) -> None:
    """Score a task, zero-shot or trained, against the notes' own labels."""
    notes = _read_all(_open_notes(files, example, reading, classifier, split))

    from ..training.koti import evaluate_notes

    metrics = evaluate_notes(notes, classifier.load(device=classifier.device))
    if sys.stdout.isatty():
        print_metrics(metrics)
    else:
        print(format_report(metrics.to_dict()))


def _open_notes(
    files: list[Path] | None,
    example: bool,
    reading: ReadOptions,
    classifier: ClassifierOptions,
    split: str | None = None,
) -> Source:
    if not files and not example:
        raise Phq9Error("There is no input. Name a file of notes, or try --example.")
    task = classifier.read_task_name()
    if reading.labels and not task:
        raise Phq9Error("A file of --labels may judge several conditions. Name the --task too.")
    paths = choose_inputs(files, example) if files else [EXAMPLES / "notes.jsonl"]
    return reading.open(paths, split=split, disease=task)


def _read_all(source: Source) -> list[Post]:
    notes = list(source.read())
    report_counts(source)
    if not any(note.label for note in notes):
        raise Phq9Error("No note has a label. Name the column of labels with --label-column.")
    return notes


def _rename_label(note: Post) -> Post:
    """A row's own `label` is the prediction."""
    kept = {"given_label" if name == "label" else name: value for name, value in note.kept.items()}
    return replace(note, kept=kept)


def _find(nlp: "Language", texts: list[str]) -> list[NoteFindings]:
    from ..koti.notes import find_notes

    return find_notes(nlp, texts)


for _command in (classify, train, evaluate):
    app.command()(expand_groups(_command))
