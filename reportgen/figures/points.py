"""The rows that a figure shows, with their classes and the names of their columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Points:
    """`x` is (n, d), `y` indexes `classes`, and `axes` names the d columns.

    A class may have one row or none.
    """

    x: np.ndarray
    y: np.ndarray
    classes: Sequence[str]
    axes: Sequence[str]

    def of(self, index: int) -> np.ndarray:
        """The rows of one class."""
        return self.x.compress(self.y == index, axis=0)

    def columns(self, indices: Sequence[int]) -> "Points":
        """The same rows with only these columns."""
        names = [self.axes[index] for index in indices]
        return Points(self.x[:, list(indices)], self.y, self.classes, names)

    def present(self) -> list[int]:
        """The classes that have rows, largest first, so that small ones are drawn on top."""
        counts = np.bincount(self.y, minlength=len(self.classes))
        return [int(index) for index in np.argsort(-counts, kind="stable") if counts[index]]
