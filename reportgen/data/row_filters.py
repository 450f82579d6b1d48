"""Leave rows out of every later pass. The others keep their numbers."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import TypeVar

import numpy as np

from reportgen.data.columns.profile import Profile, as_counters, text_counts
from reportgen.data.scan import Part
from reportgen.data.spool import Parts
from reportgen.errors import SettingError
from reportgen.settings import flag

T = TypeVar("T")

RowTest = Callable[[Part, int], np.ndarray]
"""Marks the rows to keep of a part that starts at this row. It must be picklable."""


class Filtered:
    """The rows of some parts that pass a test. A part may be left with none."""

    def __init__(self, parts: Parts, keep: RowTest) -> None:
        self.sizes = parts.sizes
        self._parts, self._keep = parts, keep

    def map(self, function: Callable[[Part, int], T], most: int | None = None) -> Iterator[T]:
        return self._parts.map(partial(_on_kept, function, self._keep), most)


def _on_kept(function: Callable[[Part, int], T], keep: RowTest, part: Part, row: int) -> T:
    return function(part.where(keep(part, row)), row)


@dataclass(frozen=True)
class Without:
    """A test that fails the rows marked, at one bit for each row read."""

    bits: np.ndarray

    @classmethod
    def marked(cls, unwanted: np.ndarray) -> "Without":
        return cls(np.packbits(unwanted, bitorder="little"))

    def __call__(self, part: Part, first_row: int) -> np.ndarray:
        rows = part.positions(first_row)
        return np.asarray(self.bits[rows >> 3] >> (rows & 7) & 1 == 0)


def meeting(part: Part, _: int) -> np.ndarray:
    """The test of `--where`."""
    assert part.meets is not None
    return part.meets


def numbered(numbers: Sequence[int], rows: int) -> Without:
    """The test of `--drop-rows`, which counts from 1."""
    if max(numbers) > rows:
        raise SettingError(
            f"--drop-rows names row {max(numbers):,}, but the data has {rows:,}. "
            "Rows are counted from 1, without the header.",
            "drop_rows",
        )
    unwanted = np.zeros(rows, dtype=bool)
    unwanted[np.array(numbers) - 1] = True
    return Without.marked(unwanted)


@dataclass(frozen=True)
class _Recount:
    """The entries of a profile that depend on which rows there are. Arrays are by column."""

    rows: int
    filled: np.ndarray
    steps: np.ndarray
    distinct: np.ndarray
    texts: dict[int, Counter[str]]

    def merge(self, later: "_Recount") -> "_Recount":
        return _Recount(
            self.rows + later.rows,
            self.filled + later.filled,
            self.steps + later.steps,
            self.distinct & later.distinct,
            {index: counts + later.texts[index] for index, counts in self.texts.items()},
        )


def filtered(parts: Parts, profile: Profile, keep: RowTest, setting: str) -> tuple[Parts, Profile]:
    """The rows that pass the test of a setting, and the profile with its counts made anew."""
    kept = Filtered(parts, keep)
    counts = filter(None, kept.map(_recount))
    if (first := next(counts, None)) is None:
        raise SettingError(f"{flag(setting)} leaves out every row of the data.", setting)
    found = reduce(_Recount.merge, counts, first)
    return kept, replace(
        profile,
        rows=found.rows,
        numbers=np.where(profile.numeric, found.filled, 0),
        words=np.where(profile.numeric, np.minimum(profile.words, found.filled // 2), found.filled),
        steps=found.steps,
        distinct=found.distinct,
        texts={index: +counts for index, counts in found.texts.items()},
    )


def _recount(part: Part, _: int) -> _Recount | None:
    if not part.rows:
        return None
    cells = np.array(part.cells())
    filled = np.count_nonzero(~np.isnan(cells), axis=1)
    spans = np.fmax.reduce(cells, axis=1) - np.fmin.reduce(cells, axis=1)
    steps, distinct = as_counters(cells, filled, spans)[1:]
    texts = {index: text_counts(column) for index, column in part.texts.items()}
    return _Recount(part.rows, filled, steps, distinct, texts)
