"""AUC and F1 for each seed, in the test users as they are and in resamples of them."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy
from numpy.typing import NDArray
from scipy.stats import ttest_ind

from spacy_phq9.symptoms import THRESHOLD

_RESAMPLES = 1_000
_ALPHA = 0.05


@dataclass(frozen=True)
class Measure:
    #: (seeds, 1 + resamples). The first column is of the users as they are.
    values: NDArray[Any]

    @property
    def mean(self) -> float:
        return float(self.values[:, 0].mean())

    @property
    def interval(self) -> NDArray[Any]:
        """Of the mean over seeds."""
        return numpy.quantile(self.values[:, 1:].mean(axis=0), [_ALPHA / 2, 1 - _ALPHA / 2])

    def __sub__(self, other: "Measure") -> "Measure":
        return Measure(self.values - other.values)

    def describe(self, *, spread: bool = True, digits: int = 2) -> str:
        mean, low, high = (f"{value:z.{digits}f}" for value in (self.mean, *self.interval))
        deviation = f" ± {self.values[:, 0].std(ddof=1):.2f}" if spread else ""
        return f"{mean}{deviation} ({low} to {high})"


def average(measures: list[Measure]) -> Measure:
    return Measure(numpy.mean([measure.values for measure in measures], axis=0))


class Bootstrap:
    """Cases and controls are resampled apart, and alike for all methods, so differences pair up."""

    def __init__(self, is_case: NDArray[numpy.bool_], seed: int) -> None:
        rng = numpy.random.default_rng(seed)
        self.is_case = is_case
        #: How often each user is drawn.
        self._weights = numpy.ones((len(is_case), 1 + _RESAMPLES))
        for group in (is_case, ~is_case):
            count = group.sum()
            self._weights[group, 1:] = rng.multinomial(count, [1 / count] * count, _RESAMPLES).T

    def measure(self, scores: NDArray[Any]) -> dict[str, Measure]:
        """From scores of shape (seeds, users)."""
        hits = ((scores >= THRESHOLD) & self.is_case) @ self._weights
        flagged = (scores >= THRESHOLD) @ self._weights
        return {
            "AUC": Measure(numpy.array([self._get_auc(own) for own in scores])),
            "F1": Measure(2 * hits / (flagged + self.is_case.sum())),
        }

    def _get_auc(self, scores: NDArray[Any]) -> NDArray[Any]:
        cases, controls = scores[self.is_case], scores[~self.is_case]
        order = controls.argsort()
        below = numpy.pad(self._weights[~self.is_case][order].cumsum(axis=0), [(1, 0), (0, 0)])
        beaten = sum(below[controls[order].searchsorted(cases, side)] for side in ("left", "right"))
        return (self._weights[self.is_case] * beaten).sum(axis=0) / (2 * len(cases) * len(controls))


def judge_by_seeds(ours: Measure, theirs: Measure) -> str:
    """The paper's test: a t-test (Welch's) between the seeds' results."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # All of the seeds may agree.
        is_clear = (
            ttest_ind(ours.values[:, 0], theirs.values[:, 0], equal_var=False).pvalue < _ALPHA
        )
    return "draw" if not is_clear else "win" if ours.mean > theirs.mean else "loss"


def judge_by_users(ours: Measure, theirs: Measure) -> str:
    """Whether the interval of the difference, over resamples of the users, leaves out 0."""
    low, high = (ours - theirs).interval
    return "win" if low > 0 else "loss" if high < 0 else "draw"
