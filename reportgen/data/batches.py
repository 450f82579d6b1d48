"""From the parts of a scan to the batches of numbers that the analysis takes."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Self, TypeVar

import numpy as np

from reportgen.data.columns.levels import NO_LABEL
from reportgen.data.columns.schema import Schema
from reportgen.data.columns.transforms import apply
from reportgen.data.hashing import row_hashes
from reportgen.data.row_filters import Filtered, RowTest
from reportgen.data.scan import Part, Plan
from reportgen.data.spool import Parts
from reportgen.progress import track

T = TypeVar("T")

Transformed = tuple[np.ndarray, np.ndarray, np.ndarray]
"""A transform's columns, the values that it met, and which of them were out of range."""


@dataclass(frozen=True)
class Batch:
    """Rows that have every predictor or, where the schema allows gaps, at least one."""

    x: np.ndarray  # (n, p), column-major.
    y: np.ndarray  # Positions in the classes, and −1 for an unlabelled row.
    row: np.ndarray  # Positions among the rows read or, with counts, among the cases.
    subject: np.ndarray | None = None  # Equal for equal subjects.
    weight: np.ndarray | None = None  # Survey weights, on any scale.


@dataclass(frozen=True)
class Encoder:
    """The column of each predictor, the level of each dummy (else −1), and what texts mean."""

    columns: np.ndarray
    levels: np.ndarray
    target: int | None
    indices: Mapping[int, Mapping[str, int]]
    transforms: tuple[tuple[str, np.ndarray], ...] = ()  # Each one's kind and columns.
    squares: tuple[tuple[int, float], ...] = ()  # The position and the centre of each.
    incomplete: bool = False
    every_row: bool = False  # Batches hold the unusable rows too.
    subject: tuple[int, ...] = ()  # The columns of a subject that was found after the scan.

    @classmethod
    def of(cls, schema: Schema, plan: Plan, indices: Mapping[int, Mapping[str, int]]) -> "Encoder":
        """`indices` takes the cells of each text column to positions in its levels."""
        position = plan.position
        terms = [(position[name], -1 if level is None else level) for name, level in schema.terms]
        columns, levels = np.array(terms, dtype=np.intp).reshape(-1, 2).T
        transforms = tuple(
            (it.kind, np.array([position[name] for name in it.columns])) for it in schema.transforms
        )
        squares = tuple(
            (at, schema.squares[schema.square_names[name]])
            for at, name in enumerate(schema.predictors)
            if name in schema.square_names
        )
        return cls(columns, levels, plan.target, indices, transforms, squares, schema.incomplete)

    def transformed(self, part: Part) -> tuple[Part, list[Transformed]]:
        """The part with its numbers transformed, and what each transform met."""
        if not self.transforms:
            return part, []
        values, steps = part.values.copy(), []
        for kind, columns in self.transforms:
            before = replace(part, values=values).numbers(columns)
            after, undefined = apply(kind, before)
            rows = part.rows_of(columns)
            values[rows[rows >= 0]] = after[rows >= 0]
            steps.append((columns, before, undefined))
        return replace(part, values=values), steps

    def positions(self, part: Part, column: int) -> np.ndarray:
        """Each row's position in the levels of a text column, or a negative number."""
        cells, index = part.texts[column], self.indices[column]
        found = [index.get(text, NO_LABEL) for text in cells.texts]  # Some rows may be gone.
        return np.array(found, dtype=np.intp).take(cells.codes)

    def labels(self, part: Part) -> np.ndarray:
        if self.target is None:
            return np.full(part.rows, NO_LABEL, dtype=np.intp)
        return self.positions(part, self.target)

    def values(self, part: Part) -> np.ndarray:
        """A row per predictor, with NaN where it is missing."""
        part = self.transformed(part)[0]
        if np.array_equal(self.columns, part.columns) and not self.squares:
            return part.values
        values = part.numbers(self.columns)
        for column in np.unique(self.columns[self.levels >= 0]).tolist():
            rows, found = np.flatnonzero(self.columns == column), self.positions(part, column)
            values[rows] = np.where(found < 0, np.nan, found == self.levels[rows, None])
        for at, centre in self.squares:
            values[at] = np.square(values[at] - centre)
        return values

    def unusable(self, values: np.ndarray) -> np.ndarray:
        """Mark the rows that have too few of these values."""
        gaps = np.isnan(values)
        return np.asarray(gaps.all(axis=0) if self.incomplete else gaps.any(axis=0))

    def batch(self, part: Part, first_row: int) -> Batch:
        values, labels = self.values(part), self.labels(part)
        positions = part.positions(first_row)
        subject = self._subjects(part, positions) if self.subject else part.subject
        rows = np.flatnonzero(~self.unusable(values) | self.every_row)
        if len(rows) == part.rows:
            return Batch(values.T, labels, positions, subject, part.weight)
        weight = None if part.weight is None else part.weight[rows]
        subject = None if subject is None else subject[rows]
        return Batch(values.take(rows, axis=1).T, labels[rows], positions[rows], subject, weight)

    def _subjects(self, part: Part, positions: np.ndarray) -> np.ndarray:
        """A row with none is a subject of its own, under a negative number."""
        cells = part.cells()
        own = [1.0 * self.labels(part) if it == self.target else cells[it] for it in self.subject]
        keys = (row_hashes(own) >> np.uint64(1)).view(np.int64)
        return np.asarray(np.where(np.isnan(own[0]), -1 - positions, keys))


def _on_batch(function: Callable[[Batch], T], encoder: Encoder, part: Part, row: int) -> list[T]:
    """`function` of a part's batch, in a list that is empty if no row is complete."""
    batch = encoder.batch(part, row)
    return [function(batch)] if len(batch.y) else []


@dataclass(frozen=True)
class ScannedData:
    """Data that can be passed over any number of times, inside the context that read it."""

    name: str
    checksum: str
    rows_read: int
    _parts: Parts
    _encoder: Encoder

    @property
    def span(self) -> int:
        """One more than the last position that a batch can hold."""
        return sum(self._parts.sizes)

    def where(self, keep: RowTest) -> Self:
        """Only the rows that pass, under their own numbers."""
        return replace(self, _parts=Filtered(self._parts, keep))

    def with_gaps(self) -> Self:
        """With the rows that lack predictors, too."""
        return replace(self, _encoder=replace(self._encoder, every_row=True))

    def map(self, fn: Callable[[Batch], T], label: str) -> Iterator[T]:
        """One pass, with results in row order. `fn` must be picklable and safe in threads."""
        results = self._parts.map(partial(_on_batch, fn, self._encoder))
        for result in track(results, label, int(np.count_nonzero(self._parts.sizes))):
            yield from result
