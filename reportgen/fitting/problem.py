"""Rows to learn from, and what is at stake in classifying them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from reportgen.data.batches import Batch
from reportgen.errors import SettingError
from reportgen.fitting.rows import Held, Rows, complete, estimate_moments, first_pass
from reportgen.fitting.splits import Units, read_units
from reportgen.settings import Settings, flag
from reportgen.stats.moments import Marginals, marginals_of, moments_of


@dataclass(frozen=True)
class Problem:
    """`summary` and `sample` have every candidate predictor. `units` makes a pass on first use.

    `span` is one more than the last position that a row can have.
    """

    rows: Rows
    span: int
    summary: Marginals
    sample: Batch
    units: Callable[[], Units]
    priors: np.ndarray
    costs: np.ndarray | None
    seed: int

    @classmethod
    def of(
        cls,
        rows: Rows,
        span: int,
        counts: np.ndarray,
        p: int,
        priors: np.ndarray,
        costs: np.ndarray | None,
        seed: int,
    ) -> "Problem":
        """Make the first pass over rows that have these `counts` by class."""
        rows, summary, sample = first_pass(rows, counts, p, seed)
        units = cache(partial(read_units, rows, span))
        return cls(rows, span, summary, sample, units, priors, costs, seed)

    @property
    def by_subject(self) -> bool:
        return self.sample.subject is not None

    def without(self, positions: np.ndarray) -> "Problem":
        """The same stakes without some rows. Every class must keep one."""
        keep = np.ones(self.span, dtype=bool)
        keep[positions] = False
        labels = self.units().label[keep]
        counts = np.bincount(labels[labels >= 0], minlength=len(self.priors))
        stakes = self.priors, self.costs, self.seed
        return Problem.of(self.rows.where(keep), self.span, counts, self.summary.p, *stakes)

    def on(
        self,
        x: np.ndarray,
        y: np.ndarray,
        subject: np.ndarray | None,
        weight: np.ndarray | None = None,
    ) -> "Problem":
        """The same stakes on other rows, which are held in memory."""
        batch, g = Batch(x, y, np.arange(len(y)), subject, weight), len(self.priors)
        is_wide = x.shape[1] > len(y) - g
        rows = Rows(Held(batch))
        if np.isnan(x).any():
            summary: Marginals = estimate_moments(rows, g)
        else:
            summary = marginals_of(x, y, g) if is_wide else moments_of(x, y, g, weight)
        units = cache(partial(read_units, rows, len(y)))
        return Problem(rows, len(y), summary, batch, units, self.priors, self.costs, self.seed)


def check_plain_only(subject: str | None, counts: np.ndarray, p: int, settings: Settings) -> None:
    """Subjects and wide data, even if only a fold is wide, need plain rows."""
    if (name := settings.uneven_rows) is None:
        return
    if subject:
        raise SettingError(f"{flag(name)} cannot be combined with a subject.", name)
    if p > counts.sum() - np.ceil(counts.sum() / 10) - len(counts):
        raise SettingError(
            f"{flag(name)} needs more rows than {counts.sum():,} for {p:,} predictors. "
            "Choose fewer with --predictors, or drop the option.",
            name,
        )


def check_effective_rows(problem: Problem, settings: Settings, names: Sequence[str]) -> None:
    """The rows that the tests count must support a covariance matrix."""
    if (name := settings.uneven_rows) is None or (rows := problem.summary.effective) is None:
        return
    kind, p = "complete" if problem.summary.imputed else "effective", problem.summary.p
    if not (drawn := np.bincount(complete(problem.sample).y, minlength=len(rows))).all():
        fault = f"finds no complete row of {names[int(drawn.argmin())]!r}"
    elif rows.sum() < p + len(rows):
        fault = f"needs {p + len(rows):,} {kind} rows for {p:,} predictors, not {int(rows.sum()):,}"
    else:
        return
    raise SettingError(f"{flag(name)} {fault}. Choose fewer predictors with --exclude.", name)
