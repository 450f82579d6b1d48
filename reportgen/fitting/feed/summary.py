"""What is kept of a set of rows, so that others can be compared with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.data.batches import Batch
from reportgen.stats.clusters import design_effect
from reportgen.stats.moments import Marginals, marginals_of, merge_marginals


@dataclass(frozen=True)
class RowSummary:
    """`labelled` and `unlabelled` cover the complete rows, and `rows` counts every one.

    `gaps` are by predictor. A rule was tried on `scored` rows of each class, and got some `right`.
    `per_subject` is the size of the average row's subject.
    """

    labelled: Marginals
    unlabelled: Marginals
    rows: int
    unusable: int
    gaps: np.ndarray
    scored: np.ndarray
    right: np.ndarray
    per_subject: float = 1.0

    @classmethod
    def of(cls, batch: Batch, g: int, allows_gaps: bool) -> "RowSummary":
        gaps = np.isnan(batch.x)
        whole = ~gaps.any(axis=1)
        labelled, unlabelled = whole & (batch.y >= 0), batch.x[whole & (batch.y < 0)]
        return cls(
            marginals_of(batch.x[labelled], batch.y[labelled], g),
            marginals_of(unlabelled, np.zeros(len(unlabelled), np.intp), 1),
            len(batch.y),
            int(unusable(batch, allows_gaps).sum()),
            gaps.sum(axis=0),
            np.zeros(g, np.intp),
            np.zeros(g, np.intp),
        )

    @classmethod
    def nothing(cls, g: int, p: int) -> "RowSummary":
        return cls.of(Batch(np.empty((0, p)), np.empty(0, np.intp), np.empty(0, np.intp)), g, False)

    def __add__(self, other: "RowSummary") -> "RowSummary":
        return RowSummary(
            merge_marginals(self.labelled, other.labelled),
            merge_marginals(self.unlabelled, other.unlabelled),
            self.rows + other.rows,
            self.unusable + other.unusable,
            self.gaps + other.gaps,
            self.scored + other.scored,
            self.right + other.right,
            max(self.per_subject, other.per_subject),
        )

    @property
    def pooled(self) -> Marginals:
        """The complete rows as one class, with a label or without."""
        own = self.labelled
        total = self.unlabelled
        for k in np.flatnonzero(own.counts)[:, None]:
            total = merge_marginals(total, Marginals(own.counts[k], own.means[k], own.squares[k]))
        return total

    def level(self, whole: Marginals) -> np.ndarray:
        """The means that these rows would have with their classes in the mix of the `whole`."""
        own, pooled = self.labelled, self.pooled
        return np.asarray(
            pooled.means[0] - own.counts @ (whole.means - whole.grand_mean) / pooled.n
        )

    def designs(self, later: "RowSummary", likeness: Any) -> tuple[Any, Any]:
        """The design effects of both sets of rows, for one likeness or an array of them."""
        return design_effect(self.per_subject, likeness), design_effect(later.per_subject, likeness)

    def arranged(self, classes: np.ndarray, predictors: np.ndarray) -> "RowSummary":
        """With these `positions`. A class that it lacks has no rows, and a predictor is NaN."""

        def arrange(own: Marginals, rows: np.ndarray) -> Marginals:
            means, squares = (
                picked(picked(it, rows, 0).T, predictors, np.nan).T
                for it in (own.means, own.squares)
            )
            return Marginals(picked(own.counts, rows, 0), means, squares)

        return RowSummary(
            arrange(self.labelled, classes),
            arrange(self.unlabelled, np.zeros(1, np.intp)),
            self.rows,
            self.unusable,
            picked(self.gaps, predictors, np.nan),
            picked(self.scored, classes, 0),
            picked(self.right, classes, 0),
            self.per_subject,
        )


def unusable(batch: Batch, allows_gaps: bool) -> np.ndarray:
    gaps = np.isnan(batch.x)
    return np.asarray(gaps.all(axis=1) if allows_gaps else gaps.any(axis=1))


def positions(wanted: Sequence[str], names: Sequence[str]) -> np.ndarray:
    """Where each wanted name stands among the names, or −1."""
    places = {name: place for place, name in enumerate(names)}
    return np.array([places.get(name, -1) for name in wanted], np.intp)


def picked(values: np.ndarray, places: np.ndarray, absent: float) -> np.ndarray:
    """The entries at these `positions`."""
    return np.concatenate([values, np.full((1, *values.shape[1:]), absent)])[places]
