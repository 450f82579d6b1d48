"""Rows to learn from, and what is at stake in classifying them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from reportgen.data.batches import Batch
from reportgen.fitting.rows import Held, Rows, first_pass
from reportgen.fitting.splits import Units, read_units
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

    def on(self, x: np.ndarray, y: np.ndarray, subject: np.ndarray | None) -> "Problem":
        """The same stakes on other rows, which are held in memory."""
        batch, g = Batch(x, y, np.arange(len(y)), subject), len(self.priors)
        is_wide = x.shape[1] > len(y) - g
        summary = (marginals_of if is_wide else moments_of)(x, y, g)
        rows = Rows(Held(batch))
        units = cache(partial(read_units, rows, len(y)))
        return Problem(rows, len(y), summary, batch, units, self.priors, self.costs, self.seed)
