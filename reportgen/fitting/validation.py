"""Cross-validation: each row's distances under rules that never saw it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from typing import Final, Literal

import numpy as np

from reportgen.data.batches import Batch
from reportgen.errors import InputError
from reportgen.fitting.fit import Fit, fit_rules
from reportgen.fitting.rows import Rows
from reportgen.fitting.splits import Units
from reportgen.progress import track
from reportgen.settings import Settings
from reportgen.stats.distances import squared_gaps
from reportgen.stats.leave_one_out import linear_leave_one_out, quadratic_leave_one_out
from reportgen.stats.moments import Marginals, Moments, marginals_of, merge, moments_of, split
from reportgen.stats.rules import QuadraticRule
from reportgen.stats.support import InFold, Unsupported, require_rows

FOLDS = 10
MOST_SUBJECTS = 500
MOST_CELLS = 4_000_000
"""Subjects are left out one at a time while their SSCP matrices hold no more numbers than this."""


@dataclass(frozen=True)
class LeaveOneOut:
    """For a rule that involves no choice from the data, in closed form."""

    fit: Fit
    gaps: np.ndarray
    scheme: Final = "leave_one_out"

    @property
    def units(self) -> np.ndarray:
        return self.fit.counts

    def require(self, method: str) -> None:
        if method == "qda":
            require_rows(self.fit.counts, len(self.fit.columns) + 2)
        self.fit.rule(method)

    def deviances(self, method: str, batch: Batch, distances: np.ndarray) -> np.ndarray:
        rule = self.fit.rule(method)
        if isinstance(rule, QuadraticRule):
            return quadratic_leave_one_out(distances, batch.y, self.fit.counts, rule)
        return linear_leave_one_out(distances, batch.y, self.fit.counts, self.gaps)


@dataclass(frozen=True)
class Folds:
    """One refit per fold, with every choice made again. `fold` is indexed by row.

    `count` is the number of independent rows or subjects, and `units` that number per class.
    """

    scheme: Literal["folds", "subjects", "subject_folds"]
    fit: Fit
    fits: tuple[Fit, ...]
    fold: np.ndarray
    units: np.ndarray
    count: int

    def require(self, method: str) -> None:
        self.fit.rule(method)
        try:
            for fit in self.fits:
                fit.rule(method)
        except Unsupported as error:
            raise InFold(error) from None

    def deviances(self, method: str, batch: Batch, distances: np.ndarray) -> np.ndarray:
        log_dets = np.array([fit.rule(method).log_dets for fit in self.fits])
        return self.distances(method, batch) + log_dets.T[:, self.fold[batch.row]]

    def distances(self, method: str, batch: Batch) -> np.ndarray:
        """A class that a fold lacks is infinitely far away."""
        fold, distances = self.fold[batch.row], np.empty((len(self.units), len(batch.y)))
        for number in np.flatnonzero(np.bincount(fold)):
            fit, rows = self.fits[number], np.flatnonzero(fold == number)
            found = fit.rule(method).squared_distances(fit.narrow(batch.x[rows]))
            distances[:, rows] = np.where(fit.counts[:, None] > 0, found, np.inf)
        return distances


Validation = LeaveOneOut | Folds


def obstacle(validation: Validation, method: str) -> Unsupported | None:
    """Why this rule cannot be cross-validated, if it cannot."""
    try:
        validation.require(method)
    except Unsupported as error:
        return error
    return None


def plan_validation(
    rows: Rows, summary: Marginals, fit: Fit, settings: Settings, read_units: Callable[[], Units]
) -> Validation:
    """Leave-one-out where it needs no refit; else subjects or stratified folds."""
    chooses = settings.stepwise or fit.shrinkage > 0 or fit.wide_functions is not None
    if not chooses and not settings.subject:
        return LeaveOneOut(fit, squared_gaps(fit.lda.centroids))
    units = read_units()
    per_class, count = units.per_class(summary.g), units.count
    if settings.subject and per_class.max() < 2:
        raise InputError(
            f"Every class has a single value of {settings.subject!r}, so no subject can be left "
            "out. Give another column as --subject, or none."
        )
    cheap = not chooses and count <= min(MOST_SUBJECTS, MOST_CELLS // (summary.g * summary.p**2))
    k = count if cheap else min(FOLDS, count)
    by_subject: Final = "subjects" if k == count else "subject_folds"
    fold = units.folds(k, settings.seed)
    parts = track(enumerate(_training_summaries(rows, summary, fold, k)), "Refitting", k)
    fits = (fit_rules(rows.where(fold != number), part, settings)[0] for number, part in parts)
    return Folds(
        by_subject if settings.subject else "folds", fit, tuple(fits), fold, per_class, count
    )


def _training_summaries(
    rows: Rows, summary: Marginals, fold: np.ndarray, k: int
) -> Iterator[Marginals]:
    """The moments of all rows outside each fold in turn."""
    g = summary.g
    if not isinstance(summary, Moments):
        for number in range(k):
            held = rows.where(fold != number).gather()
            yield marginals_of(held.x, held.y, g)
        return
    keyed = reduce(merge, rows.map(partial(_keyed_moments, fold, k, g), "Summing folds"))
    parts = list(split(keyed, k))
    yield from _leaving_each_out(parts, None)


def _keyed_moments(fold: np.ndarray, k: int, g: int, batch: Batch) -> Moments:
    return moments_of(batch.x, fold[batch.row].astype(np.intp) * g + batch.y, k * g)


def _leaving_each_out(parts: list[Moments], rest: Moments | None) -> Iterator[Moments]:
    """Merge by halves. Subtracting a part from the whole would leave rounding where zero is due."""
    if len(parts) == 1 and rest is not None:
        yield rest
        return
    left, right = parts[: len(parts) // 2], parts[len(parts) // 2 :]
    for own, other in ((left, right), (right, left)):
        yield from _leaving_each_out(own, reduce(merge, other if rest is None else [rest, *other]))
