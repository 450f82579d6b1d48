"""`--counts`: every later pass sees the file with each row written out once per case."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TypeVar

import numpy as np

from reportgen.data import limits
from reportgen.data.scan import Part
from reportgen.data.spool import Parts

T = TypeVar("T")

_CELLS = 2_000_000  # Of one part of cases.


class Expanded:
    """Parts whose positions number the cases. A large count is spread over several parts."""

    def __init__(self, rows: Parts) -> None:
        counts = np.zeros(sum(rows.sizes))
        for positions, each in rows.map(_counts):
            counts[positions] = each
        limits.check_cases(counts.sum())
        self._rows, self._ends = rows, counts.astype(np.int64).cumsum()
        first_rows = np.cumsum([0, *rows.sizes])
        first_cases = np.append(0, self._ends)[first_rows]
        self._starts = dict(zip(first_rows.tolist(), first_cases.tolist(), strict=True))
        self.sizes: list[int] = np.diff(first_cases).tolist()

    def map(self, function: Callable[[Part, int], T], most: int | None = None) -> Iterator[T]:
        return chain.from_iterable(self._rows.map(partial(_on_cases, function, self._starts), most))

    def rows_of(self, cases: np.ndarray) -> np.ndarray:
        """The position of the row that each case comes from."""
        return np.searchsorted(self._ends, cases, side="right")


def cases_by_text(rows: Parts) -> dict[int, Counter[str]]:
    """For each text column, the cases that hold each text."""
    found: dict[int, Counter[str]] = defaultdict(Counter)
    for index, text, cases in chain.from_iterable(rows.map(_texts)):
        found[index][text] += cases
    return found


def _texts(part: Part, _: int) -> list[tuple[int, str, int]]:
    return [
        (index, text, int(cases))
        for index, column in part.texts.items()
        for text, cases in zip(column.texts, np.bincount(column.codes, part.weight), strict=False)
        if cases
    ]


def _counts(part: Part, first_row: int) -> tuple[np.ndarray, np.ndarray | None]:
    return part.positions(first_row), part.weight


def _on_cases(
    function: Callable[[Part, int], T], starts: dict[int, int], part: Part, first_row: int
) -> list[T]:
    assert part.weight is not None
    ends, found = part.weight.astype(np.int64).cumsum(), []
    total = int(part.weight.sum())
    step = max(_CELLS // (len(part.values) + len(part.others) + 1), 1)
    for at in range(0, total, step):
        rows = np.searchsorted(ends, np.arange(at, min(at + step, total)), side="right")
        cases = replace(part.take(rows), offsets=None, weight=None)
        found.append(function(cases, starts[first_row] + at))
    return found
