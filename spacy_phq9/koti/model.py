"""From a note and its keywords to its class: prompts, the masked LM, the verbalizer, pooling."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy
import torch
from torch import Tensor, nn

from ..errors import Phq9Error
from .masked_lm import load_masked_lm
from .mentions import KeywordMention
from .prompts import Prompt, PromptBuilder
from .results import MentionFindings, NoteFindings
from .settings import Settings
from .task import Task
from .verbalizer import Verbalizer
from .windows import ContextRule, Counts, choose_windows

# The weight of an untrained model's logits against the rule's. Training takes it towards 1, but
# slowly at first: a model that has read a dozen notes is sure of itself and often wrong.
_FIRST_TRUST = 0.25
# The number of training notes that takes it half way.
_TRUST_NOTES = 50
# The least chance that the model can give a window's class. A class that a few examples happen to
# lack would otherwise sink so far that no rule could bring it back.
_FLOOR = 1e-3
# The task's default class weighs as much as this many labelled notes with no keyword.
_DEFAULT_NOTES = 5


@dataclass(frozen=True, kw_only=True)
class Learned:
    """All that training adds to a pretrained model."""

    #: The tuned weights, by name.
    weights: dict[str, numpy.ndarray]
    contexts: Counts
    #: The number of training notes that the model read.
    read: int
    #: The number of the others in each class.
    unread: list[int]
    #: What the weights were tuned for.
    fingerprint: list[float]
    insertion: str
    calibrated: bool


@dataclass(frozen=True)
class Reading:
    """A note made ready for the model."""

    mentions: Sequence[KeywordMention]
    prompts: list[Prompt]
    #: The mention of each prompt, if they are windows.
    windows: Sequence[KeywordMention] = ()


class NoteModel:
    def __init__(
        self, task: Task, settings: Settings, device: torch.device, learned: Learned | None = None
    ) -> None:
        self.task, self.settings, self.learned = task, settings, learned
        self.lm = load_masked_lm(settings.encoder, device)
        self.builder = PromptBuilder(self.lm.tokenizer, task.template, settings.budget)
        self.verbalizer = Verbalizer(task.classes, self.lm.tokenizer, device)
        self.network = self.lm.network
        if settings.calibrates:
            alone = [self.builder.template_alone().ids]
            self.verbalizer.calibrate(self.lm.read(self.network, alone, self.verbalizer.words))
        self.rule = ContextRule(task, learned.contexts if learned else None)
        self.trust = _FIRST_TRUST if task.contexts else 1.0
        self._silence = _DEFAULT_NOTES * numpy.array([c == task.default for c in task.classes])
        if learned:
            self._check(learned)
            weights = {name: torch.tensor(weight) for name, weight in learned.weights.items()}
            self.network = self.lm.with_weights(weights)
            self.trust += (1 - self.trust) * learned.read**2 / (learned.read**2 + _TRUST_NOTES**2)
            self._silence += learned.unread

    def prepare(self, text: str, mentions: Sequence[KeywordMention]) -> Reading:
        insertion, builder = self.settings.insertion, self.builder
        windows = choose_windows(self.task, mentions) if insertion == "windows" else []
        if windows:
            note = builder.tokenizer(text)
            return Reading(mentions, [builder.window(note, each) for each in windows], windows)
        if insertion == "chunks":
            prompts = list(builder.chunks(builder.tokenizer(text)))
        elif mentions and insertion in ("koti", "sti-k"):
            insert = builder.koti if insertion == "koti" else builder.sti_k
            prompts = [insert(builder.tokenizer(text), mentions[0])]
        elif insertion == "sti-s" or self.settings.no_keyword == "read":
            prompts = [builder.sti_s(builder.tokenizer(text))]
        else:
            prompts = []
        return Reading(mentions, prompts if text.strip() else [])

    def score(self, network: nn.Module, groups: Sequence[Sequence[Prompt]]) -> list[Tensor]:
        """For each group, the log-probabilities of the classes, in a row for each prompt."""
        inputs = [prompt.ids for group in groups for prompt in group]
        if inputs:
            logits = self.verbalizer(self.lm.read(network, inputs, self.verbalizer.words))
        else:
            logits = torch.empty(0, len(self.task.classes))
        bounds = pairwise(accumulate(map(len, groups), initial=0))
        return [logits[start:end].log_softmax(-1) for start, end in bounds]

    def predict(self, readings: Sequence[Reading]) -> list[NoteFindings]:
        with torch.no_grad():
            scores = self.score(self.network, [reading.prompts for reading in readings])
        return [self.conclude(*pair) for pair in zip(readings, scores, strict=True)]

    def conclude(self, reading: Reading, logits: Tensor) -> NoteFindings:
        """The findings in a note, given what `score` made of its prompts."""
        classes, logits = list(self.task.classes), logits.cpu().double()
        labels: dict[int, str] = {}
        if reading.windows:
            opinions = (logits.exp().numpy() + _FLOOR) ** self.trust
            chances = self.rule.expect(reading.windows) * opinions
            chances /= chances.sum(1, keepdims=True)
            scores = self.rule.pool(reading.windows, chances)
            for window, best in zip(reading.windows, chances.argmax(1), strict=True):
                labels[window.sentence[0]] = classes[best]
        elif reading.prompts:
            scores = pool_maxima(logits).exp().numpy()
        else:
            scores = self._silence / self._silence.sum()
        evidence = [
            _describe(mention, labels.get(mention.sentence[0]))
            for mention in reading.mentions
            if self.settings.insertion == "windows"
            or any(p.holds(mention) for p in reading.prompts)
        ]
        return {
            "task": self.task.name,
            "label": classes[scores.argmax()],
            "scores": dict(zip(classes, scores.round(6).tolist(), strict=True)),
            "keyword_found": bool(reading.mentions),
            "trained": self.learned is not None,
            "evidence": evidence,
            "prompts": [prompt.parts for prompt in reading.prompts],
        }

    def _check(self, learned: Learned) -> None:
        name, settings = self.task.name, self.settings
        if not numpy.allclose(learned.fingerprint, self.lm.fingerprint, atol=1e-3):
            raise Phq9Error(
                f"{settings.encoder!r} is not the encoder that the task {name!r} was trained on."
                " Name a copy of that one."
            )
        if (learned.insertion, learned.calibrated) != (settings.insertion, settings.calibrates):
            raise Phq9Error(
                f"The task {name!r} was trained with the insertion {learned.insertion!r},"
                f" {'with' if learned.calibrated else 'without'} calibration. Leave both as they"
                " were, or train it again."
            )


def pool_maxima(logits: Tensor) -> Tensor:
    """Each class takes its best prompt, as in HealthPrompt. In and out are log-probabilities."""
    return logits.amax(0).log_softmax(-1)


def _describe(mention: KeywordMention, label: str | None) -> MentionFindings:
    return {
        "sentence": list(mention.sentence),
        "keyword": [mention.start, mention.end],
        "context": mention.context,
        "cue": list(mention.cue) if mention.cue else None,
        "section": list(mention.section) if mention.section else None,
        "label": label,
    }
