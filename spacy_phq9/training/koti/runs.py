"""Train a task: the draw of examples, the paper's random search, and repeated runs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from random import Random
from statistics import fmean
from typing import Any

from spacy.language import Language

from ...errors import Phq9Error
from ...koti.model import NoteModel
from ...koti.notes import TaskSource, get_classifier
from ...koti.settings import Recipe, Sampling
from .examples import Example, draw, interleave, read_examples
from .fitting import complete, fit
from .metrics import Evaluation, Scores, predict_labels, score_labels, summarize

Log = Callable[[str], None]


@dataclass(frozen=True)
class Trial:
    recipe: Recipe
    f1: float


@dataclass(frozen=True)
class Training:
    #: The number of training notes in each class.
    examples: dict[str, int]
    recipe: Recipe
    trials: list[Trial]
    #: The scores on the notes that neither trained the model nor chose its recipe, if any.
    held_out: Evaluation | None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def train_notes(
    notes: Iterable[Any],
    nlp: Language,
    *,
    task: TaskSource | None = None,
    shots: int | None = None,
    sampling: Sampling = "balanced",
    recipe: Recipe | None = None,
    search: int = 0,
    runs: int = 1,
    seed: int = 0,
    log: Log = lambda line: None,
) -> Training:
    """Train a pipeline's classifier in place, starting from the pretrained model.

    notes: Dictionaries or Posts, or a pandas data frame, with `text` and `label`.
    task: Which classifier, if `nlp` has several.
    shots: The number of notes to train on, in all. The others measure the result.
    search: The number of trials of random search for what `recipe` leaves open.
    runs: The number of draws that each score is the mean of. The first one's model is kept.
    log: Takes a line of progress.
    """
    if runs < 1 or search < 0:
        raise Phq9Error("Ask for one run or more, and for no fewer than 0 trials of search.")
    classifier = get_classifier(nlp, task)
    model, recipe = classifier.note_model, recipe or Recipe()
    examples = read_examples(notes, classifier)
    shots = len(examples) if shots is None else shots
    draws = [draw(examples, shots, sampling, Random(f"{seed} {run}")) for run in range(runs)]
    if runs > 1 and not search and shots == len(examples):
        raise Phq9Error("Repeated runs need notes to score. Train on fewer shots than notes.")
    if not any(example.reading.prompts for example in examples):
        raise Phq9Error(
            f"No note holds a keyword of the task {model.task.name!r}, so the model has nothing to"
            " learn from. Check the text column and the task's keywords."
        )
    tuning: list[Example] = []
    trials: list[Trial] = []
    if search:
        samples, tuning = split_for_search(examples, shots, sampling, runs, Random(seed))
        trials = search_recipes(model, samples, tuning, recipe, search, seed, log)
        recipe = max(trials, key=lambda trial: trial.f1).recipe
    scores, sizes = [], []
    for run, sample in enumerate(draws):
        used = {*sample, *tuning}
        rest = [example for example in examples if example not in used]
        if run and not rest:
            continue
        log(f"Run {run + 1} of {runs}: training on {shots} notes.")
        trained = fit(model, sample, recipe, seed + run)
        if run == 0:
            learned = trained.learned
        if rest:
            scores.append(_score(trained, rest))
            sizes.append(len(rest))
    classifier.set_learned(learned)
    labels = [example.label for example in draws[0]]
    counts = {name: labels.count(name) for name in model.task.classes}
    held_out = summarize(scores, min(sizes)) if scores else None
    return Training(counts, complete(recipe, model), trials, held_out)


def split_for_search(
    examples: Sequence[Example], shots: int, sampling: Sampling, runs: int, rng: Random
) -> tuple[list[list[Example]], list[Example]]:
    """A sample for each run, and the notes that score them: half the spare ones, or a quarter."""
    if len(examples) < 4:
        raise Phq9Error("A search needs four notes or more. Give more, or do not search.")
    shuffled = interleave(examples, rng)
    size = max((len(examples) - shots) // 2, len(examples) // 4)
    tuning, pool = shuffled[:size], shuffled[size:]
    return [draw(pool, min(shots, len(pool)), sampling, rng) for _ in range(runs)], tuning


def search_recipes(
    model: NoteModel,
    samples: Sequence[Sequence[Example]],
    tuning: Sequence[Example],
    fixed: Recipe,
    trials: int,
    seed: int,
    log: Log = lambda line: None,
) -> list[Trial]:
    """The paper's search. A recipe trains on each sample, and earns its mean F1 on `tuning`."""
    rng = Random(seed)
    results = []
    for number in range(1, trials + 1):
        recipe = replace(
            fixed,
            learn_rate=fixed.learn_rate or rng.uniform(1e-7, 1e-4),
            batch_size=fixed.batch_size or rng.choice([1, 2, 4]),
            epochs=fixed.epochs or rng.randint(1, 10),
        )
        f1 = fmean(_score(fit(model, sample, recipe, seed), tuning).f1 for sample in samples)
        results.append(Trial(recipe, f1))
        log(
            f"Trial {number} of {trials}: F1 {f1:.2f} with learning rate {recipe.learn_rate:.1e},"
            f" batches of {recipe.batch_size} and {recipe.epochs} epochs."
        )
    return results


def _score(model: NoteModel, examples: Sequence[Example]) -> Scores:
    return score_labels(model.task, examples, predict_labels(model, examples))
