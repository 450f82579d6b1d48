"""Cross-validated predictions, matched with the rows of the training file as both stream by."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa


@dataclass
class ValidatedRows:
    """Each of the `pieces` has a column per row: its position, its class and its posteriors."""

    classes: Sequence[str]
    pieces: Iterator[np.ndarray]
    _start: int = 0
    _waiting: list[np.ndarray] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return ["cv_predicted", *(f"cv_posterior_{label}" for label in self.classes)]

    def take(self, count: int) -> dict[str, pa.Array]:
        """The columns of the file's next rows, empty for those that took no part in the fit."""
        end, held = self._start + count, [np.empty((len(self.classes) + 2, 0)), *self._waiting]
        for piece in self.pieces if not (held[-1][0] >= end).any() else ():
            held.append(piece)
            if piece[0, -1] >= end:
                break
        rows = np.hstack(held)
        due = rows[0] < end
        values = np.full((len(rows) - 1, count), np.nan)
        values[:, rows[0, due].astype(np.intp) - self._start] = rows[1:, due]
        self._start, self._waiting = end, [rows[:, ~due]]
        predicted, *posteriors = (pa.array(column, from_pandas=True) for column in values)
        labels = pa.array(self.classes, pa.string()).take(predicted.cast(pa.int32()))
        return dict(zip(self.names, [labels, *posteriors], strict=True))
