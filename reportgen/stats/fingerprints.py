"""Which rows a run has seen, in bounded memory, from a 64-bit fingerprint of each row.

Past `MOST_KEPT` distinct rows only the smallest fingerprints are kept. That is a random sample
which the next run can draw again: a row whose fingerprint is under the ceiling was seen if it
is listed, and is new if it is not.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

MOST_KEPT = 500_000
TOP = 2**64 - 1


def fingerprints(
    x: np.ndarray, y: np.ndarray | None, predictors: Sequence[str], classes: Sequence[str]
) -> np.ndarray:
    """Equal for rows with equal values and label, in whatever order the columns come."""
    labels = np.append(_scramble(_salts(classes)), np.uint64(0))  # The last is for no label.
    prints = labels[np.full(len(x), -1) if y is None else y]
    for column, salt in zip(x.T, _salts(predictors), strict=True):
        values = np.where(np.isnan(column), np.nan, column + 0.0)  # One kind of NaN, and no −0.
        prints += _scramble(values.view(np.uint64) ^ salt)
    return prints


def _salts(names: Sequence[str]) -> np.ndarray:
    digests = (hashlib.blake2b(name.encode(), digest_size=8).digest() for name in names)
    return np.frombuffer(b"".join(digests), "<u8")


def _scramble(bits: np.ndarray) -> np.ndarray:
    """The output function of the SplitMix64 generator."""
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB
    return bits ^ (bits >> 31)


@dataclass(frozen=True)
class Seen:
    """Distinct fingerprints, ascending, and the number of rows that have each."""

    prints: np.ndarray
    counts: np.ndarray

    @classmethod
    def nothing(cls) -> "Seen":
        return cls(np.empty(0, np.uint64), np.empty(0, np.int64))

    @property
    def ceiling(self) -> int:
        return TOP if len(self.prints) < MOST_KEPT else int(self.prints[-1])

    @property
    def crowding(self) -> float:
        """How many rows have the fingerprint of the average row."""
        return float(self.counts @ self.counts / self.counts.sum()) if len(self.counts) else 1.0

    def under(self, ceiling: int) -> "Seen":
        kept = self.prints <= ceiling
        return Seen(self.prints[kept], self.counts[kept])

    def places(self, prints: np.ndarray) -> np.ndarray:
        """Where each of these stands, or −1."""
        if not len(self.prints):
            return np.full(len(prints), -1)
        place = np.minimum(np.searchsorted(self.prints, prints), len(self.prints) - 1)
        return np.where(self.prints[place] == prints, place, -1)

    def including(self, prints: np.ndarray) -> "Seen":
        more = prints[prints <= self.ceiling]
        merged, position = np.unique(np.concatenate([self.prints, more]), return_inverse=True)
        counts = np.bincount(position, np.concatenate([self.counts, np.ones(len(more))]))
        return Seen(merged[:MOST_KEPT], counts[:MOST_KEPT].astype(np.int64))


class Matcher:
    """Ticks off each earlier row once, so that a second row with the same values is new."""

    def __init__(self, seen: Seen) -> None:
        self.seen = seen
        self.left = seen.counts.astype(np.int64)
        self.any_new = False
        self.interleaved = False

    def new(self, prints: np.ndarray) -> np.ndarray:
        """Which of the next rows are new. Their fingerprints must be under the ceiling."""
        place = self.seen.places(prints)
        old = _earlier_equals(prints) < np.append(self.left, 0)[place]
        self.left -= np.bincount(place[old], minlength=len(self.left))
        after_new = self.any_new | np.logical_or.accumulate(~old)
        self.interleaved |= bool((old & after_new).any())
        self.any_new |= not old.all()
        return ~old

    @property
    def gone(self) -> int:
        return int(self.left.sum())

    @property
    def trustworthy(self) -> bool:
        """Where rows often have equal values, a match means the same row only after an append."""
        appended = not self.gone and not self.interleaved
        return appended or len(self.left) >= 0.9 * self.seen.counts.sum()


def _earlier_equals(values: np.ndarray) -> np.ndarray:
    """For each value, how many of those before it are the same."""
    order = np.argsort(values, kind="stable")
    ranks = np.empty(len(values), np.int64)
    ranks[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return ranks
