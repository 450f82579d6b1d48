"""The rows that a figure shows, with their classes and the names of their columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True)
class Points:
    """`x` is (n, d), `y` indexes `classes`, and `axes` names the d columns.

    A class may have one row or none. `gross` marks the rows that must not set the axes.
    `cases` has each row's number in the file and its cross-validated class.
    """

    x: np.ndarray
    y: np.ndarray
    classes: Sequence[str]
    axes: Sequence[str]
    gross: np.ndarray | None = None
    cases: np.ndarray | None = None

    @property
    def usual(self) -> "Points":
        """The rows that set the axes."""
        return self if self.gross is None or self.gross.all() else self.rows(~self.gross)

    def rows(self, which: np.ndarray) -> "Points":
        """The rows at some positions, or where a mask is true."""
        gross, cases = (None if it is None else it[which] for it in (self.gross, self.cases))
        return Points(self.x[which], self.y[which], self.classes, self.axes, gross, cases)

    def of(self, index: int) -> np.ndarray:
        """The rows of one class."""
        return self.x.compress(self.y == index, axis=0)

    def columns(self, indices: Sequence[int]) -> "Points":
        """The same rows with only these columns."""
        names = [self.axes[index] for index in indices]
        return replace(self, x=self.x[:, list(indices)], axes=names)

    def present(self) -> list[int]:
        """The classes that have rows, largest first, so that small ones are drawn on top."""
        counts = np.bincount(self.y, minlength=len(self.classes))
        return [int(index) for index in np.argsort(-counts, kind="stable") if counts[index]]
