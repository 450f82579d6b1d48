"""Rows that repeat in every column, where coarse values do not explain it.

Coarse values make rows that differ in one cell commoner than rows that differ in none. Copying
makes only the second kind. So a repeated row counts as evidence when it has no such neighbour.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.data.audit.sample import sample_size
from reportgen.data.hashing import among, cell_hashes, drawn, mixed, row_hashes
from reportgen.data.scan import Part
from reportgen.data.spool import Parts

LEAST_REPEATED = 3  # Fewer different rows that repeat are the odd pair.
LEAST_DELIVERED = 15  # Different rows that must all repeat alike to show a second delivery.
_MANY_COLUMNS, _PROBES, _FIRST_ROWS = 8, 50, 50_000
_AT_ONCE = 1_000_000  # Rows whose hashes are held at a time.


@dataclass(frozen=True)
class _Patterns:
    """Distinct rows: their hashes in order, their counts, and their cells, a row per column."""

    hashes: np.ndarray
    counts: np.ndarray
    cells: np.ndarray


def find_copies(parts: Parts, rows: int, columns: int, setting: str | None) -> np.ndarray | None:
    """Mark the rows to leave out, among all that were read. None if there are none."""
    if setting == "keep":
        return None
    deliveries = None
    if setting is None:
        patterns = _sample_patterns(parts, sample_size(columns), rows)
        times = int(np.gcd.reduce(patterns.counts))
        if times > 1 and len(patterns.counts) >= LEAST_DELIVERED:
            deliveries = times
            patterns = _Patterns(patterns.hashes, patterns.counts // times, patterns.cells)
        if not _explained(parts, patterns):
            deliveries = None
        elif deliveries is None:
            return None
    copies = _later_rows(parts, rows, deliveries)
    return copies if copies.any() else None


def _sample_patterns(parts: Parts, size: int, rows: int) -> _Patterns:
    """Up to about `size`. Where a first draw shows that few rows differ, it draws more widely."""
    share = size / rows
    while True:
        patterns = _merged(parts.map(partial(_patterns, share)))
        if share >= 1 or len(patterns.counts) >= size / 50:
            return patterns
        share *= size / (len(patterns.counts) + 5) / 2


def _patterns(share: float, part: Part, _: int) -> _Patterns:
    """A row is drawn by its hash, and so together with all its copies."""
    cells = part.cells()
    hashes = row_hashes(cells)
    rows = np.flatnonzero(drawn(hashes, share))
    distinct, first, counts = np.unique(hashes[rows], return_index=True, return_counts=True)
    return _Patterns(distinct, counts, np.array([column[rows[first]] for column in cells]))


def _merged(found: Iterable[_Patterns]) -> _Patterns:
    pieces = iter(found)
    total = next(pieces)
    for later in pieces:
        hashes = np.concatenate([total.hashes, later.hashes])
        distinct, first, which = np.unique(hashes, return_index=True, return_inverse=True)
        counts = np.bincount(which, np.concatenate([total.counts, later.counts])).astype(int)
        total = _Patterns(distinct, counts, np.hstack([total.cells, later.cells])[:, first])
    return total


def _explained(parts: Parts, patterns: _Patterns) -> bool:
    """More rows can only bring more neighbours, so coarse data is settled by its first part."""
    crowded = np.zeros(len(patterns.hashes), dtype=bool)
    if _few_alone(patterns.counts, crowded) or _resemble_others(parts, patterns):
        return True
    for found in parts.map(partial(_have_neighbours, patterns)):
        crowded |= found
        if _few_alone(patterns.counts, crowded):
            return True
    return False


def _resemble_others(parts: Parts, patterns: _Patterns) -> bool:
    """Many columns, or counts and their total, move together: a neighbour may differ in a few.

    That takes comparing cell by cell, and is done for a few repeated rows on the first rows.
    """
    columns = len(patterns.cells)
    probes = patterns.cells[:, np.flatnonzero(patterns.counts > 1)[:_PROBES]]
    if columns < _MANY_COLUMNS and (np.floor(probes) < probes).any():
        return False
    sizes = np.array([size for size in parts.sizes if size])
    most = int(np.count_nonzero(np.cumsum(sizes) - sizes < _FIRST_ROWS))
    near = np.any(list(parts.map(partial(_are_near, probes, 2 + columns // 20), most)), axis=0)
    return bool(near.mean() >= 0.5)


def _are_near(probes: np.ndarray, radius: int, part: Part, first_row: int) -> np.ndarray:
    rows = int(np.searchsorted(part.positions(first_row), _FIRST_ROWS))
    differing = np.zeros((probes.shape[1], rows), dtype=np.uint16)
    for wanted, column in zip(probes, part.cells(), strict=True):
        differing += cell_hashes(wanted, 0)[:, None] != cell_hashes(column[:rows], 0)
    return np.asarray(((differing > 0) & (differing <= radius)).any(axis=1))


def _few_alone(counts: np.ndarray, crowded: np.ndarray) -> bool:
    alone = counts[~crowded] - 1
    by_chance = np.count_nonzero(crowded) / 8
    return bool(
        np.count_nonzero(alone) < LEAST_REPEATED + by_chance or 2 * alone.sum() < (counts - 1).sum()
    )


def _have_neighbours(patterns: _Patterns, part: Part, _: int) -> np.ndarray:
    """Which patterns differ from some row of the part in exactly one cell."""
    cells, found = part.cells(), np.zeros(len(patterns.hashes), dtype=bool)
    hashes, first = np.unique(row_hashes(cells), return_index=True)
    itself = among(patterns.hashes, hashes)
    for index, column in enumerate(cells):
        rest = np.sort(hashes - cell_hashes(column[first], index))
        wanted = patterns.hashes - cell_hashes(patterns.cells[index], index)
        found |= np.searchsorted(rest, wanted, "right") - np.searchsorted(rest, wanted) > itself
    return found


def _later_rows(parts: Parts, rows: int, deliveries: int | None) -> np.ndarray:
    """Of equal rows the first is kept, or as many as one of several `deliveries` had."""
    copies, slices = np.zeros(sum(parts.sizes), dtype=bool), -(-rows // _AT_ONCE)
    for number in range(slices):
        found = parts.map(partial(_slice_of, number, slices))
        hashes, positions = map(np.concatenate, zip(*found, strict=True))
        order = np.argsort(hashes, kind="stable")
        hashes = hashes[order]
        first = np.searchsorted(hashes, hashes)
        counts = np.searchsorted(hashes, hashes, "right") - first
        kept = np.ceil(counts / (deliveries if deliveries else counts))
        copies[positions[order[np.arange(len(first)) - first >= kept]]] = True
    return copies


def _slice_of(number: int, slices: int, part: Part, row: int) -> tuple[np.ndarray, np.ndarray]:
    hashes = row_hashes(part.cells())
    inside = mixed(hashes) % np.uint64(slices) == number
    return hashes[inside], part.positions(row)[inside]
