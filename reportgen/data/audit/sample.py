"""A bounded sample of whole rows, which does not depend on how the file is cut into blocks."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.data.batches import Encoder
from reportgen.data.hashing import drawn
from reportgen.data.scan import Part
from reportgen.data.spool import Parts

ROWS, CELLS = 10_000, 2_000_000


@dataclass(frozen=True)
class RowSample:
    """Labelled rows in the order of the file. `cells` has a row for each column."""

    cells: np.ndarray
    y: np.ndarray
    share: float  # Of all rows.


def sample_size(columns: int) -> int:
    return min(ROWS, max(500, CELLS // columns))


def sample_rows(parts: Parts, labels: Encoder, share: float, by: int | None = None) -> RowSample:
    """About `share` of the rows. Those with one value in the column `by` are drawn together."""
    cells, classes, room = [], [], 2 * ROWS
    for found, y in parts.map(partial(_draw, labels, share, by)):
        cells.append(found[:, :room])
        classes.append(y[:room])
        if (room := room - len(y)) <= 0:
            break
    return RowSample(np.hstack(cells), np.concatenate(classes), min(share, 1))


def _draw(
    labels: Encoder, share: float, by: int | None, part: Part, first_row: int
) -> tuple[np.ndarray, np.ndarray]:
    cells = part.cells()
    keys = part.positions(first_row) + 1 if by is None else cells[by]
    y = labels.labels(part)
    rows = np.flatnonzero(drawn(keys, share) & (y >= 0))
    return np.array([column[rows] for column in cells]), y[rows]
