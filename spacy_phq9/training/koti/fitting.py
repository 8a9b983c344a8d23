"""Tune a copy of the masked LM, by the cross-entropy between the verbalizer and the labels."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from random import Random

import numpy
import torch
from torch import Tensor

from ...errors import Phq9Error
from ...koti.model import Learned, NoteModel, pool_maxima
from ...koti.prompts import Prompt
from ...koti.settings import Recipe
from ...koti.windows import ContextRule, count_contexts
from .examples import Example

_WINDOWS_RECIPE = Recipe(layers=3, learn_rate=1e-4, batch_size=8, epochs=5)
_PAPER_RECIPE = Recipe(layers="all", learn_rate=3e-5, batch_size=4, epochs=5)
# It bounds the time that a note takes, however often it repeats itself.
_MAX_WINDOWS = 6
# It keeps the model from a certainty that no rule could outweigh.
_SMOOTHING = 0.05
_WARM_UP = 0.1

# Prompts, and the chance of each class that they should give together.
Lesson = tuple[Sequence[Prompt], numpy.ndarray]


def complete(recipe: Recipe, model: NoteModel) -> Recipe:
    default = _WINDOWS_RECIPE if model.settings.insertion == "windows" else _PAPER_RECIPE
    return replace(default, **{k: value for k, value in vars(recipe).items() if value is not None})


def fit(model: NoteModel, examples: Sequence[Example], recipe: Recipe, seed: int) -> NoteModel:
    """A new model, trained from the pretrained weights whatever `model` has learned."""
    task, settings = model.task, model.settings
    with_windows = [(e.reading.windows, e.label) for e in examples if e.reading.windows]
    contexts = count_contexts(task, with_windows)
    rule = ContextRule(task, contexts)
    lessons = [lesson for example in examples for lesson in _make_lessons(example, rule)]
    unread = [example.label for example in examples if not example.reading.prompts]
    on_gpu = model.lm.device.type == "cuda"
    with torch.random.fork_rng([model.lm.device] if on_gpu else []), torch.enable_grad():
        torch.manual_seed(seed)
        weights = _tune(model, lessons, complete(recipe, model), Random(seed)) if lessons else {}
    learned = Learned(
        weights={name: weight.detach().cpu().numpy() for name, weight in weights.items()},
        contexts=contexts,
        read=len(examples) - len(unread),
        unread=[unread.count(name) for name in task.classes],
        fingerprint=model.lm.fingerprint,
        insertion=settings.insertion,
        calibrated=settings.calibrates,
    )
    return NoteModel(task, settings, model.lm.device, learned)


def _make_lessons(example: Example, rule: ContextRule) -> list[Lesson]:
    """A window is taught the class that it most likely has, given its context and the label.

    The model learns without the rule's help, so that it is a second opinion when the rule errs.
    """
    reading, classes = example.reading, list(rule.task.classes)
    if not reading.windows:
        target = numpy.eye(len(classes))[classes.index(example.label)]
        return [(reading.prompts, target)] if reading.prompts else []
    targets = rule.explain(reading.windows, example.label)
    telling = numpy.argsort(-targets[:, classes.index(example.label)], kind="stable")
    targets = (1 - _SMOOTHING) * targets + _SMOOTHING / len(classes)
    return [([reading.prompts[i]], targets[i]) for i in telling[:_MAX_WINDOWS]]


def _tune(
    model: NoteModel, lessons: list[Lesson], recipe: Recipe, rng: Random
) -> dict[str, Tensor]:
    assert recipe.layers is not None and recipe.learn_rate and recipe.batch_size and recipe.epochs
    network = model.lm.with_weights(model.lm.get_weights(recipe.layers)).train()
    weights: dict[str, Tensor] = {n: w for n, w in network.named_parameters() if w.requires_grad}
    if not weights:
        return {}
    size = recipe.batch_size
    steps = recipe.epochs * ceil(len(lessons) / size)
    optimizer = torch.optim.AdamW(weights.values(), recipe.learn_rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (_WARM_UP * steps), 1 - step / steps)
    )
    for _ in range(recipe.epochs):
        rng.shuffle(lessons)
        for start in range(0, len(lessons), size):
            groups, targets = zip(*lessons[start : start + size], strict=True)
            logits = torch.stack([pool_maxima(each) for each in model.score(network, groups)])
            wanted = torch.tensor(numpy.array(targets)).to(logits)
            torch.nn.functional.cross_entropy(logits, wanted).backward()
            _check_finite(torch.nn.utils.clip_grad_norm_(weights.values(), 1.0), recipe)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    _check_finite(model.score(network, [lessons[0][0]])[0], recipe)
    return weights


def _check_finite(values: Tensor, recipe: Recipe) -> None:
    if not values.isfinite().all():
        raise Phq9Error(f"Training diverged. Use a learning rate below {recipe.learn_rate}.")
