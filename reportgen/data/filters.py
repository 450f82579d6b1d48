"""Leave rows out of every later pass. The others keep their numbers."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from reportgen.data.columns.profile import Profile, text_counts
from reportgen.data.scan import Part
from reportgen.data.spool import Parts
from reportgen.errors import SettingError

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


def numbered(numbers: Sequence[int], rows: int) -> Without:
    """The test of `--drop-rows`, which counts from 1."""
    if max(numbers) > rows:
        raise SettingError(
            f"--drop-rows names row {max(numbers):,}, but the data has {rows:,}. "
            "Rows are counted from 1, without the header.",
            "drop_rows",
        )
    if len(numbers) == rows:
        raise SettingError("--drop-rows names every row of the data.", "drop_rows")
    unwanted = np.zeros(rows, dtype=bool)
    unwanted[np.array(numbers) - 1] = True
    return Without.marked(unwanted)


def filtered(parts: Parts, profile: Profile, keep: RowTest) -> tuple[Parts, Profile]:
    """The rows that pass, and the profile with its counts of rows, numbers and texts made anew."""
    kept = Filtered(parts, keep)
    rows, gaps = 0, np.zeros_like(profile.numbers)
    texts: dict[int, Counter[str]] = {index: Counter() for index in profile.texts}
    for part_rows, part_gaps, part_texts in kept.map(_counts):
        rows, gaps = rows + part_rows, gaps + part_gaps
        for index, counts in part_texts.items():
            texts[index] += counts
    numbers = np.where(profile.numeric, rows - gaps, 0)
    words = np.where(profile.numeric, np.minimum(profile.words, numbers - 1), rows - gaps)
    return kept, replace(profile, rows=rows, numbers=numbers, words=words.clip(0), texts=texts)


def _counts(part: Part, _: int) -> tuple[int, np.ndarray, dict[int, Counter[str]]]:
    gaps = np.array([np.count_nonzero(np.isnan(cells)) for cells in part.cells()])
    return part.rows, gaps, {index: text_counts(it) for index, it in part.texts.items()}
