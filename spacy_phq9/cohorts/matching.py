"""Choose controls who post as much as a case does, and in the same places."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy
from sklearn.feature_extraction import DictVectorizer
from sklearn.preprocessing import normalize

#: A control has at most this many times the posts of its case, and the reverse.
MAX_RATIO = 2


class Profile(NamedTuple):
    user: str
    #: The number of posts in each subreddit. Those with none are under "".
    posts: dict[str, int]


def match_controls(
    cases: Sequence[Profile], candidates: Sequence[Profile], per_case: int
) -> dict[str, list[str]]:
    """Each case's controls, none used twice. No case gets a second until all have had a turn.

    The nearest candidate has the least sum of the Hellinger distance between the two users'
    subreddits, as in RSDD, and the absolute log of the ratio of their posts.
    """
    candidates = sorted(candidates, key=lambda profile: sum(profile.posts.values()))
    counts = DictVectorizer().fit_transform([profile.posts for profile in (*candidates, *cases)])
    totals = numpy.asarray(counts.sum(axis=1)).ravel()
    roots = normalize(counts, norm="l1").sqrt()
    sizes = totals[: len(candidates)]
    taken = numpy.zeros(len(candidates), dtype=bool)
    controls: dict[str, list[str]] = {case.user: [] for case in cases}
    for _ in range(per_case):
        for row, case in enumerate(cases, len(candidates)):
            first = numpy.searchsorted(sizes, totals[row] / MAX_RATIO, side="left")
            last = numpy.searchsorted(sizes, totals[row] * MAX_RATIO, side="right")
            if taken[first:last].all():
                continue
            overlap = roots[first:last] @ roots[[row]].toarray().ravel()
            distances = numpy.sqrt((1 - overlap).clip(min=0))
            distances += abs(numpy.log(sizes[first:last] / totals[row]))
            distances[taken[first:last]] = numpy.inf
            nearest = first + distances.argmin()
            taken[nearest] = True
            controls[case.user].append(candidates[nearest].user)
    return controls
