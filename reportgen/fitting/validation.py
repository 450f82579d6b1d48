"""Cross-validation: each row's distances under rules that never saw it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial, reduce
from typing import Literal

import numpy as np

from reportgen.data.batches import Batch
from reportgen.fitting.fit import Fit, Recipe, fit_rule
from reportgen.fitting.problem import Problem
from reportgen.fitting.rows import Held, Rows, estimate_moments, sum_moments
from reportgen.progress import track
from reportgen.stats.distances import squared_gaps
from reportgen.stats.leave_one_out import linear_leave_one_out, quadratic_leave_one_out
from reportgen.stats.moments import Marginals, Moments, marginals_of, merge, moments_of, split
from reportgen.stats.rules import QuadraticRule
from reportgen.stats.support import InFold, TooLarge, Unsupported, require_rows
from reportgen.stats.thresholds import Cutoff

FOLDS = 10
MOST_SUBJECTS = 500
MOST_CELLS = 4_000_000
"""Subjects are left out one at a time while their SSCP matrices hold no more numbers than this.

Folds whose matrices would hold more are summed to W alone. A larger quadratic rule is not refitted.
"""

MOST_REPEATS, MOST_EM_REPEATS = 30, 5
MOST_WORK = 5e9
"""Folds are dealt again only while all the fits together take about this many multiplications."""

Scheme = Literal["leave_one_out", "folds", "subjects", "subject_folds"]


@dataclass(frozen=True)
class LeaveOneOut:
    """For a rule that involves no choice from the data, in closed form."""

    fit: Fit
    scheme: Scheme = "leave_one_out"
    is_random = False

    @property
    def units(self) -> np.ndarray:
        return self.fit.counts

    def deviances(self, batch: Batch, distances: np.ndarray) -> np.ndarray:
        rule, counts = self.fit.rule, self.fit.counts
        if isinstance(rule, QuadraticRule):
            return quadratic_leave_one_out(distances, batch.y, counts, rule)
        return linear_leave_one_out(distances, batch.y, counts, squared_gaps(rule.centroids))

    def cutoff(self, batch: Batch) -> Cutoff | None:
        return self.fit.cutoff


@dataclass(frozen=True)
class Folds:
    """One refit per fold, with every choice made again. `fold` is indexed by row.

    `count` is the number of independent rows or subjects, and `units` that number per class.
    """

    scheme: Scheme
    fits: tuple[Fit, ...]
    fold: np.ndarray
    units: np.ndarray
    count: int

    @property
    def is_random(self) -> bool:
        return len(self.fits) < self.count

    def deviances(self, batch: Batch, distances: np.ndarray) -> np.ndarray:
        log_dets = np.array([fit.rule.log_dets for fit in self.fits])
        return self.distances(batch) + log_dets.T[:, self.fold[batch.row]]

    def cutoff(self, batch: Batch) -> Cutoff | None:
        """The threshold of each row's fold."""
        if not (cutoffs := [fit.cutoff for fit in self.fits if fit.cutoff]):
            return None
        log_odds = np.array([each.log_odds for each in cutoffs])
        return Cutoff(cutoffs[0].positive, log_odds[self.fold[batch.row]])

    def distances(self, batch: Batch) -> np.ndarray:
        """A class that a fold lacks is infinitely far away."""
        fold, distances = self.fold[batch.row], np.empty((len(self.units), len(batch.y)))
        for number in np.flatnonzero(np.bincount(fold)):
            fit, rows = self.fits[number], np.flatnonzero(fold == number)
            found = fit.distances(batch.x[rows])
            distances[:, rows] = np.where(fit.counts[:, None] > 0, found, np.inf)
        return distances


Validation = LeaveOneOut | Folds


def fold_work(n: int, p: int, g: int) -> int:
    """About how many multiplications the fits of one dealing take."""
    return FOLDS * min(n, p) * (n * p + g * min(n, p) ** 2)


def most_repeats(problem: Problem) -> int:
    """With many rows one dealing of folds is steady by itself."""
    n, p, g = problem.summary.n, problem.summary.p, problem.summary.g
    most = MOST_EM_REPEATS if problem.summary.imputed else MOST_REPEATS
    return 1 if n > 10_000 else int(np.clip(MOST_WORK // fold_work(n, p, g), 1, most))


def plan_validation(problem: Problem, recipe: Recipe, fit: Fit, repeat: int = 0) -> Validation:
    """Leave-one-out where it needs no refit; else subjects or stratified folds."""
    chooses = recipe.stepwise or fit.shrinkage > 0 or fit.wide_functions is not None
    chooses |= recipe.chooses_threshold or recipe.single or recipe.folds is not None
    chooses |= problem.summary.effective is not None  # The closed form is for plain rows.
    if not chooses and not problem.by_subject:
        if isinstance(fit.rule, QuadraticRule):
            require_rows(fit.counts, len(fit.columns) + 2)
        return LeaveOneOut(fit)
    summary, units = problem.summary, problem.units()
    count = units.count
    most = recipe.most_folds or min(MOST_SUBJECTS, MOST_CELLS // (summary.g * summary.p**2))
    k = count if not chooses and count <= most else min(recipe.folds or FOLDS, count)
    scheme: Scheme = "subjects" if k == count else "subject_folds"
    fold = units.folds(k, problem.seed, repeat)
    if isinstance(fit.rule, QuadraticRule) and fit.rule.whiteners.size > MOST_CELLS:
        raise TooLarge(summary.g, MOST_CELLS)
    parts = track(_training_sets(problem.rows, summary, fold, k), "Refitting", k)
    try:
        fits = tuple(fit_rule(*part, recipe)[0] for part in parts)
    except Unsupported as error:
        raise InFold(error) from None
    per_class = units.per_class(summary.g)
    return Folds(scheme if problem.by_subject else "folds", fits, fold, per_class, count)


def _training_sets(
    rows: Rows, summary: Marginals, fold: np.ndarray, k: int
) -> Iterator[tuple[Rows, Marginals]]:
    """The rows outside each fold in turn, and their moments."""
    g, outside = summary.g, (rows.where(fold != number) for number in range(k))
    if summary.imputed:
        return ((rest, estimate_moments(rest, g)) for rest in outside)
    if not isinstance(summary, Moments):
        batches = (rest.gather() for rest in outside)
        return ((Rows(Held(it)), marginals_of(it.x, it.y, g)) for it in batches)
    if k * g * summary.p**2 <= MOST_CELLS:
        keyed = reduce(merge, rows.map(partial(_keyed_moments, fold, k, g), "Summing folds"))
        parts = list(split(keyed, k))
    else:
        parts = [sum_moments(rows.where(fold == number), g, pool=True) for number in range(k)]
    return zip(outside, _leaving_each_out(parts, None), strict=True)


def _keyed_moments(fold: np.ndarray, k: int, g: int, batch: Batch) -> Moments:
    return moments_of(batch.x, fold[batch.row].astype(np.intp) * g + batch.y, k * g, batch.weight)


def _leaving_each_out(parts: list[Moments], rest: Moments | None) -> Iterator[Moments]:
    """Merge by halves. Subtracting a part from the whole would leave rounding where zero is due."""
    if len(parts) == 1 and rest is not None:
        yield rest
        return
    left, right = parts[: len(parts) // 2], parts[len(parts) // 2 :]
    for own, other in ((left, right), (right, left)):
        yield from _leaving_each_out(own, reduce(merge, other if rest is None else [rest, *other]))
