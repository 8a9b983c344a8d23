"""The default mode: which sentences are read, what the rules expect of each, and how they add up.

Each keyword sentence is a window with a class of its own. A note takes the class of its strongest
window, by the order of the task's contexts, so the rules alone would give `Task.decide`.
"""

from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy

from .mentions import KeywordMention
from .task import CONTEXTS, Task

#: For each context, how often each class stood in it.
Counts = Mapping[str, numpy.ndarray]

# The chance that a window's class is the one that its context gives.
_RULE_ACCURACY = 0.95
# The rule weighs as much as this many labelled windows in the same context.
_RULE_WINDOWS = 6
_MAX_RELATED = 2
_ROUNDS = 5


def choose_windows(task: Task, mentions: Sequence[KeywordMention]) -> list[KeywordMention]:
    """The most telling mention of each sentence that is worth reading."""
    order = list(dict.fromkeys([*task.contexts, *CONTEXTS]))
    telling = (mention for mention in mentions if mention.context != "other_sense")
    leads = [
        min(group, key=lambda mention: order.index(mention.context))
        for _, group in groupby(telling, key=lambda mention: mention.sentence[0])
    ]
    surplus = set([lead for lead in leads if lead.context == "related"][_MAX_RELATED:])
    return [lead for lead in leads if lead not in surplus]


class ContextRule:
    """The task's rule in probabilities, amended by `counts`. Arrays are (windows, classes).

    A `neutral` rule, like that of a task with no contexts, expects every class alike.
    """

    def __init__(self, task: Task, counts: Counts | None = None, *, neutral: bool = False) -> None:
        self.task = task
        classes = list(task.classes)
        # The ranks that a window can take, strongest first: one a context, then one a class.
        ranked = [*task.contexts.values(), *task.precedence]
        self._rank_classes = numpy.eye(len(classes))[[classes.index(name) for name in ranked]]
        self._ranks, self._priors = {}, {}
        for context in CONTEXTS:
            ranks = {name: ranked.index(name) for name in classes} | {task.default: len(ranked) - 1}
            ruled = task.contexts.get(context, task.default)
            if context in task.contexts:
                ranks[ruled] = list(task.contexts).index(context)
            self._ranks[context] = numpy.eye(len(ranked))[list(ranks.values())]
            accuracy = _RULE_ACCURACY if task.contexts and not neutral else 1 / len(classes)
            prior = numpy.full(len(classes), (1 - accuracy) / (len(classes) - 1))
            prior[classes.index(ruled)] = accuracy
            total = _RULE_WINDOWS * prior + (counts or {}).get(context, 0)
            self._priors[context] = total / total.sum()

    def expect(self, windows: Sequence[KeywordMention]) -> numpy.ndarray:
        return numpy.array([self._priors[window.context] for window in windows])

    def pool(self, windows: Sequence[KeywordMention], chances: numpy.ndarray) -> numpy.ndarray:
        """The chance of each class for the note.

        It takes maxima, since the windows' errors are not independent: twenty sentences that each
        suggest a condition faintly do not make it likely.
        """
        ranks = self._get_ranks(windows)
        at_least = numpy.einsum("wc,wcr->wr", chances, ranks).cumsum(1).max(0)
        return numpy.diff(at_least, prepend=0) @ self._rank_classes

    def explain(self, windows: Sequence[KeywordMention], label: str) -> numpy.ndarray:
        """The chance of each class for each window, given that their note has this label."""
        ranks, chances = self._get_ranks(windows), self.expect(windows)
        by_rank = numpy.einsum("wc,wcr->wr", chances, ranks)
        # The logarithm of the chance that no other window is stronger than each rank.
        weak = numpy.log(by_rank[:, ::-1].cumsum(1)[:, ::-1] + 1e-12)
        others = weak.sum(0) - weak
        fits = self._rank_classes[:, list(self.task.classes).index(label)]
        # Nothing is stronger than the label's strongest rank, so scale by that against underflow.
        others = numpy.exp(numpy.minimum(others - others[:, [fits.argmax()]], 0))
        best_other = -numpy.diff(others, append=0) * fits
        # Either this window gives the label, or a stronger one does.
        likelihood = others * fits + best_other.cumsum(1) - best_other
        joint = chances * numpy.einsum("wcr,wr->wc", ranks, likelihood)
        return joint / joint.sum(1, keepdims=True)

    def _get_ranks(self, windows: Sequence[KeywordMention]) -> numpy.ndarray:
        return numpy.array([self._ranks[window.context] for window in windows])


def count_contexts(task: Task, notes: Sequence[tuple[Sequence[KeywordMention], str]]) -> Counts:
    """Learn from notes' windows and labels what each context means, by expectation-maximisation."""
    counts: dict[str, numpy.ndarray] = {}
    for _ in range(_ROUNDS):
        rule, counts = ContextRule(task, counts), {}
        for windows, label in notes:
            for window, chances in zip(windows, rule.explain(windows, label), strict=True):
                counts[window.context] = counts.get(window.context, 0) + chances
    return counts
