"""What the analysis could use and does not: text columns, and predictors that have a log."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.data import limits
from reportgen.data.columns.candidates import Candidates, Dropped
from reportgen.data.columns.levels import NO_LABEL
from reportgen.data.columns.roles import is_category
from reportgen.data.columns.values import coded, comparable, numbers
from reportgen.data.hashing import among
from reportgen.data.readers.table import RawRows
from reportgen.data.scan import Part
from reportgen.data.spool import Parts
from reportgen.errors import InputError


@dataclass(frozen=True)
class Spare:
    """The scan keeps a hash of every cell, so a text column can be tried without reading again."""

    columns: Candidates
    parts: Parts
    dropped: Sequence[Dropped]

    def lowest(self, column: str) -> float:
        return float(self.columns.profile.low[self.columns.plan.position[column]])

    def texts(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """A number for each level, in these ascending rows, of each text column without gaps."""
        names = self.columns.plan.names
        unused = {it.column for it in self.dropped if it.reason == "text"}
        if not unused:
            return {}
        head = next(self.columns.table.parsed())
        indices = [at for at, name in enumerate(names) if name in unused]
        known = {at: levels for at in indices if (levels := self._known(head, at))}
        if not known:
            return {}
        cells, gaps = zip(*self.parts.map(partial(_cells, list(known), rows)), strict=True)
        found = {}
        for at, column, has_gaps in zip(known, np.hstack(cells), np.any(gaps, 0), strict=True):
            values, inverse = np.unique(column, return_inverse=True)
            if len(values) <= limits.LEVELS and (_GAP in known[at] or not has_gaps):
                codes = [known[at].get(it, -1 - place) for place, it in enumerate(values.tolist())]
                found[names[at]] = np.array(codes)[inverse]
        return found

    def _known(self, head: RawRows, index: int) -> dict[float, int]:
        """The level of each hash in the first block, or nothing if the column is of no use."""
        cells, plan = head.columns[index], self.columns.plan
        if not is_category(plan.names[index], cells):
            return {}
        column = coded(cells)
        texts = [column.texts[code] for code in column.codes.tolist()]
        try:
            levels = self.columns.levels_of(index, Counter(texts))
        except InputError:
            return {}
        if NO_LABEL in levels.index.values():
            return {}
        hashes = comparable(cells, numbers(cells, head.notation, plan.missing(index) or ()), 0)
        keys = np.nan_to_num(hashes, nan=_GAP).tolist()
        return {key: levels.index[text] for key, text in zip(keys, texts, strict=True)}


_GAP = -np.finfo(float).max
"""Stands for a word such as None, which is a gap among numbers but may be a level of a text."""


def _cells(
    indices: list[int], rows: np.ndarray, part: Part, first_row: int
) -> tuple[np.ndarray, list[bool]]:
    every = part.cells()
    wanted = among(part.positions(first_row), rows)
    cells = np.array([every[index][wanted] for index in indices])
    return np.nan_to_num(cells, nan=_GAP), [np.isnan(every[it]).any() for it in indices]
