"""Measure a pipeline on labelled texts, on labelled or assessed users, or on unlabelled posts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy
from numpy.typing import NDArray

from ..errors import Phq9Error
from ..symptoms import SYMPTOMS, THRESHOLD
from ..users.results import AssessmentResult, UserResult

_RESAMPLES = 1_000


@dataclass(frozen=True, slots=True)
class Estimate:
    """A figure and its 95% bootstrap interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class SymptomMetrics:
    labelled: int
    positives: int
    precision: Estimate
    recall: Estimate
    f1: Estimate
    in_macro: bool


@dataclass(frozen=True, slots=True)
class TextMetrics:
    rows: int
    symptoms: dict[str, SymptomMetrics]
    #: `None` if no symptom has enough positives.
    macro_f1: Estimate | None
    #: The share of rows whose every label is met.
    wholly_right: Estimate


@dataclass(frozen=True, slots=True)
class UserMetrics:
    users: int
    cases: int
    #: The users with no label or no text.
    left_out: int
    auc: Estimate
    precision: Estimate
    recall: Estimate
    f1: Estimate


@dataclass(frozen=True, slots=True)
class AssessmentMetrics:
    """An estimate is `None` where it is undefined, as an AUC is with no cases."""

    assessments: int
    participants: int
    #: The assessments whose total is `cutoff` or more.
    cases: int
    #: The assessments with no total, or with no text in the 14 days before.
    left_out: int
    cutoff: int
    pearson: Estimate | None
    spearman: Estimate | None
    auc: Estimate | None
    sensitivity: Estimate | None
    specificity: Estimate | None


@dataclass(frozen=True, slots=True)
class Prevalence:
    rows: int
    any_symptom: float
    symptoms: dict[str, float]


def evaluate_texts(
    scores: Iterable[Mapping[str, float]],
    labels: Sequence[Mapping[str, bool | None]],
    *,
    min_positives: int = 10,
    seed: int = 0,
) -> TextMetrics:
    """Compare each text's `doc._.symptoms` with its labels. A missing label is not scored.

    A symptom with fewer than `min_positives` is left out of the macro-F1.
    """
    pairs = [
        ([row[s] >= THRESHOLD for s in SYMPTOMS], [gold.get(s) for s in SYMPTOMS])
        for row, gold in zip(scores, labels, strict=True)
        if any(gold.get(s) is not None for s in SYMPTOMS)
    ]
    if not pairs:
        raise Phq9Error("No row has a label for any symptom. Label some with 1 or 0.")
    shown = numpy.array([row for row, _ in pairs])
    gold = numpy.array([row for _, row in pairs], dtype=float)  # None becomes NaN.
    known, positive = ~numpy.isnan(gold), gold == 1
    shown &= known
    outcomes = numpy.stack([shown & positive, shown, positive]).astype(float)
    right = (shown == positive).all(axis=1)
    samples = [(w @ outcomes, w @ right) for w in _resample(numpy.zeros(len(pairs)), seed)]
    precision, recall, f1 = _get_prf(*numpy.stack([counts for counts, _ in samples], axis=1))
    in_macro = positive.sum(axis=0) >= max(min_positives, 1)
    symptoms = {
        symptom: SymptomMetrics(
            labelled=int(known[:, i].sum()),
            positives=int(positive[:, i].sum()),
            precision=_estimate(precision[:, i]),
            recall=_estimate(recall[:, i]),
            f1=_estimate(f1[:, i]),
            in_macro=bool(in_macro[i]),
        )
        for i, symptom in enumerate(SYMPTOMS)
    }
    macro_f1 = _estimate(f1[:, in_macro].mean(axis=1)) if in_macro.any() else None
    wholly_right = _estimate([count / len(pairs) for _, count in samples])
    return TextMetrics(len(pairs), symptoms, macro_f1, wholly_right)


def evaluate_users(
    results: Iterable[UserResult], labels: Mapping[str, bool], *, seed: int = 0
) -> UserMetrics:
    """AUC, and F1 at a score of 0.5. Cases and controls are resampled apart."""
    rows = [(user.score, labels.get(user.user)) for user in results]
    scored = [row for row in rows if None not in row]
    scores = numpy.array([score for score, _ in scored])
    is_case = numpy.array([label for _, label in scored], dtype=bool)
    if is_case.all() or not is_case.any():
        raise Phq9Error("An AUC needs both cases and controls with text. Check the labels.")
    flagged = scores >= THRESHOLD
    outcomes = numpy.stack([flagged & is_case, flagged, is_case]).astype(float)
    _, ranks = numpy.unique(scores, return_inverse=True)
    aucs, counts = [], []
    for weights in _resample(is_case, seed):
        aucs.append(_get_auc(ranks, weights * is_case, weights * ~is_case))
        counts.append(outcomes @ weights)
    precision, recall, f1 = map(_estimate, _get_prf(*numpy.stack(counts, axis=1)))
    left_out = len(rows) - len(scored)
    return UserMetrics(
        len(scored), int(is_case.sum()), left_out, _estimate(aucs), precision, recall, f1
    )


def evaluate_assessments(
    results: Iterable[UserResult], *, cutoff: int = 10, seed: int = 0
) -> AssessmentMetrics:
    """Compare the scores of `score_users(posts, assessments=...)` with the PHQ-9 totals.

    A total of `cutoff` or more is a case, and a score of 0.5 or more flags one. One person's
    assessments are not independent, so the bootstrap draws participants, each with all of theirs.
    """
    assessed = (r for r in results if isinstance(r, AssessmentResult) and r.assessment_date)
    rows = [(r.user, r.score, r.phq9_total) for r in assessed]
    usable = [row for row in rows if None not in row]
    participants, owners = numpy.unique([user for user, *_ in usable], return_inverse=True)
    if len(participants) < 2:
        raise Phq9Error(
            "Fewer than two participants have a total and text in the 14 days before it. Check "
            "that the ids match, and that the posts have times."
        )
    scores, totals = numpy.array([values for _, *values in usable], dtype=float).T
    is_case, flagged = totals >= cutoff, scores >= THRESHOLD
    ranks = [numpy.unique(values, return_inverse=True)[1] for values in (scores, totals)]
    samples = []
    with numpy.errstate(invalid="ignore"):  # 0 / 0 is NaN, which stands for undefined.
        for draws in _resample(numpy.zeros(len(participants)), seed):
            weights = draws[owners]
            cases, controls = weights * is_case, weights * ~is_case
            samples.append(
                [
                    _correlate(scores, totals, weights),
                    _correlate(_rerank(ranks[0], weights), _rerank(ranks[1], weights), weights),
                    _get_auc(ranks[0], cases, controls),
                    cases @ flagged / cases.sum(),
                    controls @ ~flagged / controls.sum(),
                ]
            )
    counts = len(usable), len(participants), int(is_case.sum()), len(rows) - len(usable)
    estimates = [None if numpy.isnan(s[0]) else _estimate(s) for s in numpy.array(samples).T]
    return AssessmentMetrics(*counts, cutoff, *estimates)


def measure_prevalence(scores: Iterable[Mapping[str, float]]) -> Prevalence:
    """The share of texts that show each symptom. On everyday text, it bounds the false alarms."""
    rows, with_any, counts = 0, 0, dict.fromkeys(SYMPTOMS, 0)
    for row in scores:
        shown = [symptom for symptom in SYMPTOMS if row[symptom] >= THRESHOLD]
        rows += 1
        with_any += bool(shown)
        for symptom in shown:
            counts[symptom] += 1
    if not rows:
        raise Phq9Error("There are no posts to measure. Give at least one.")
    return Prevalence(rows, with_any / rows, {s: count / rows for s, count in counts.items()})


def _resample(strata: NDArray[Any], seed: int) -> Iterator[NDArray[numpy.float64]]:
    """How often each row is drawn: first in the data as it is, then in each resample."""
    rng = numpy.random.default_rng(seed)
    groups = [numpy.flatnonzero(strata == stratum) for stratum in numpy.unique(strata)]
    yield numpy.ones(len(strata))
    for _ in range(_RESAMPLES):
        drawn = numpy.concatenate([rng.choice(group, len(group)) for group in groups])
        yield numpy.bincount(drawn, minlength=len(strata)).astype("float64")


def _get_auc(ranks: Any, case_weights: Any, control_weights: Any) -> float:
    """The chance that a case outranks a control. scikit-learn's would sort in each resample."""
    cases, controls = numpy.bincount(ranks, case_weights), numpy.bincount(ranks, control_weights)
    return float(cases @ (controls.cumsum() - controls / 2) / (cases.sum() * controls.sum()))


def _rerank(ranks: Any, weights: Any) -> Any:
    """Each row's rank in a resample, less a constant. Ties share their mean."""
    counts = numpy.bincount(ranks, weights)
    return (counts.cumsum() - counts / 2)[ranks]


def _correlate(x: Any, y: Any, weights: Any) -> float:
    if not (numpy.ptp(x[weights > 0]) and numpy.ptp(y[weights > 0])):
        return numpy.nan
    covariance = numpy.cov(x, y, aweights=weights, bias=True)
    return float((covariance[0, 1] / numpy.sqrt(covariance.diagonal().prod())).clip(-1, 1))


def _get_prf(hits: Any, predicted: Any, positives: Any) -> tuple[Any, Any, Any]:
    """Precision, recall and F1 from counts. Each is 0 where it would be 0 / 0."""
    return (
        hits / numpy.maximum(predicted, 1),
        hits / numpy.maximum(positives, 1),
        2 * hits / numpy.maximum(predicted + positives, 1),
    )


def _estimate(samples: Any) -> Estimate:
    low, high = numpy.nanpercentile(samples[1:], [2.5, 97.5])
    return Estimate(float(samples[0]), float(low), float(high))
