"""Screen every row for gross outliers, and for zeros that stand for a missing value.

The sample sets the fences. A file that is larger than its sample takes one pass.
"""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from reportgen.data.batches import Batch
from reportgen.fitting.rows import Held, Rows, complete, take
from reportgen.stats.missingness import placeholder_columns
from reportgen.stats.moments import by_class
from reportgen.stats.outliers import (
    CombinationScreen,
    ValueScreen,
    combination_screen,
    value_screen,
)

MOST_CELLS = 1_000
CELL = np.dtype(
    [
        ("row", np.intp),
        ("label", np.intp),
        ("column", np.intp),
        ("value", float),
        ("typical", float),
        ("excess", float),
        ("combination", bool),
    ]
)
"""`typical` is the class's median or, for a `combination`, what the row's other values suggest.
`excess` is the distance from there, as a multiple of the fence's."""


@dataclass(frozen=True)
class Screening:
    """The rows that hold a gross outlier with the worst `cells`, and those that hold a zero.

    `zeros` counts the zeros in each of the `placeholders`, which are columns.
    """

    gross_rows: np.ndarray
    cells: np.ndarray
    placeholders: list[int]
    zeros: np.ndarray
    zero_rows: np.ndarray

    def __add__(self, other: "Screening") -> "Screening":
        return Screening(
            np.concatenate([self.gross_rows, other.gross_rows]),
            _worst(np.concatenate([self.cells, other.cells])),
            self.placeholders,
            self.zeros + other.zeros,
            np.concatenate([self.zero_rows, other.zero_rows]),
        )


def screen_rows(rows: Rows, sample: Batch, counts: np.ndarray) -> Screening:
    """`sample` is a draw from the `rows`, whose classes have these `counts`."""
    sample = complete(sample)
    g, growth = len(counts), counts.sum() / len(sample.y)
    placeholders = placeholder_columns(sample.x)
    x = _without_zeros(sample, placeholders, g)
    values = value_screen(x, sample.y, g, growth)
    sound = ~values.gross(x).any(axis=1) & sample.x[:, placeholders].all(axis=1)
    kept = take(replace(sample, x=x), np.asarray(sound))
    combinations = combination_screen(kept.x, kept.y, g, growth)
    screen = _Screen(values, combinations, placeholders)
    source = Held(sample) if growth == 1 else rows
    return reduce(Screening.__add__, source.map(screen, "Screening"))


def _without_zeros(sample: Batch, placeholders: list[int], g: int) -> np.ndarray:
    """With each such zero set to its class's median, where it can hide no outlier."""
    x = sample.x.copy() if placeholders else sample.x
    for j in placeholders:
        overall = x[x[:, j] > 0, j]
        parts = (part[part > 0] for part in by_class(x[:, [j]], sample.y, g))
        medians = np.array([np.median(part if len(part) else overall) for part in parts])
        x[:, j] = np.where(x[:, j] == 0, medians[sample.y], x[:, j])
    return x


@dataclass(frozen=True)
class _Screen:
    values: ValueScreen
    combinations: CombinationScreen | None
    placeholders: list[int]

    def __call__(self, batch: Batch) -> Screening:
        zeros, gross = batch.x[:, self.placeholders] == 0, self.values.gross(batch.x)
        gross[:, self.placeholders] &= ~zeros
        has_zero, has_gross = zeros.any(axis=1), np.asarray(gross.any(axis=1))
        cells = [self._far_values(batch, gross, np.flatnonzero(has_gross))]
        if self.combinations:
            rows = self.combinations.impossible(batch.x, batch.y)
            rows = rows[~(has_zero | has_gross)[rows]]
            has_gross[rows] = True
            cells.append(_far_combinations(self.combinations, batch, rows))
        worst = _worst(np.concatenate(cells))
        return Screening(
            batch.row[has_gross], worst, self.placeholders, zeros.sum(axis=0), batch.row[has_zero]
        )

    def _far_values(self, batch: Batch, gross: np.ndarray, rows: np.ndarray) -> np.ndarray:
        at, columns = np.nonzero(gross[rows])
        own, screen = (batch.y[rows[at]], columns), self.values
        found, median = batch.x[rows[at], columns], screen.medians[own]
        fence = np.where(found > median, screen.high[own], screen.low[own])
        return _cells(batch, rows[at], columns, median, (found - median) / (fence - median))


def _far_combinations(screen: CombinationScreen, batch: Batch, rows: np.ndarray) -> np.ndarray:
    """Of each row, the value that the others predict worst."""
    residuals = screen.residuals(batch.x[rows], batch.y[rows])
    at = np.abs(residuals).argmax(axis=1)
    residual, columns = residuals[np.arange(len(rows)), at], screen.columns[at]
    expected = batch.x[rows, columns] - residual * screen.sds[at]
    excess = (np.abs(residuals) / screen.limits[batch.y[rows]]).max(axis=1)
    cells = _cells(batch, rows, columns, expected, excess)
    cells["combination"] = True
    return cells


def _cells(
    batch: Batch, rows: np.ndarray, columns: np.ndarray, typical: np.ndarray, excess: np.ndarray
) -> np.ndarray:
    cells = np.zeros(len(rows), CELL)
    cells["row"], cells["label"], cells["column"] = batch.row[rows], batch.y[rows], columns
    cells["value"], cells["typical"], cells["excess"] = batch.x[rows, columns], typical, excess
    return cells


def _worst(cells: np.ndarray) -> np.ndarray:
    return cells[np.lexsort((cells["row"], -cells["excess"]))[:MOST_CELLS]]
