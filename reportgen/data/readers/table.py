"""What every reader gives: named columns, in blocks of rows that can be parsed side by side."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.data.arrays import select, to_numpy
from reportgen.data.columns.names import Columns, listed, tidy
from reportgen.data.columns.notation import Notation
from reportgen.data.columns.values import as_text, is_text
from reportgen.errors import InputError, ReportError, suggestion


@dataclass(frozen=True)
class RawRows:
    """Consecutive rows. A column holds strings, floats or integers, and no nulls."""

    columns: list[pa.Array]
    lines: np.ndarray  # The number under which a person finds each row in the file.
    place: tuple[str, str]  # Such as ("line", "iris.csv").
    notation: Notation
    open_column: int | None = None  # The column in which the file stops without a line end.
    file: int = 0  # Its position among the files of a folder.
    absent: tuple[int, ...] = ()  # The columns that this file lacks, which are blank here.

    def __len__(self) -> int:
        return len(self.lines)

    def where(self, row: int) -> str:
        """Such as "line 141 of iris.csv"."""
        return f"{self.place[0]} {self.lines[row]} of {self.place[1]}"

    def select(self, order: Sequence[int]) -> "RawRows":
        """Only these columns, in this order."""
        open_column = order.index(self.open_column) if self.open_column in order else None
        absent = tuple(at for at, it in enumerate(order) if it in self.absent)
        columns = [self.columns[it] for it in order]
        return replace(self, columns=columns, open_column=open_column, absent=absent)

    def slice(self, start: int, size: int) -> "RawRows":
        """Up to `size` rows."""
        return replace(
            self,
            columns=[column.slice(start, size) for column in self.columns],
            lines=self.lines[start : start + size],
            open_column=self.open_column if start + size >= len(self) else None,
        )

    def only(self, keep: np.ndarray) -> "RawRows":
        """The rows that are marked."""
        return replace(
            self,
            columns=[select(column, keep) for column in self.columns],
            lines=self.lines[keep],
            open_column=self.open_column if keep[-1:].all() else None,
        )

    def without_empty_rows(self) -> "RawRows":
        """Rows of nothing but separators and spaces are not data."""
        empty = np.ones(len(self), dtype=bool)
        for column in self.columns:
            empty &= blank(column)
            if not empty.any():
                return self
        return self.only(~empty)


Block = Callable[[], RawRows]


def selected(block: Block, order: Sequence[int]) -> RawRows:
    """The rows of `block`, with only these columns."""
    return block().select(order)


@dataclass(frozen=True)
class RawTable:
    """One file, sheet or frame. Its blocks depend on the data alone, never on the machine."""

    name: str
    names: tuple[str, ...]
    blocks: Callable[[], Iterator[Block]]
    unnamed: frozenset[str] = frozenset()  # Columns whose cell in the header is empty.
    nominal: frozenset[str] = frozenset()  # Columns that the format declares to be categories.
    labels: Mapping[str, str] = field(default_factory=dict)  # Variable labels that it stores.
    weight: str | None = None  # The column by which the format says that cases are weighted.
    orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # Of declared categories.
    hidden: frozenset[str] = frozenset()  # Columns that a workbook does not show.
    hidden_rows: int = 0
    # For a text file: its first row, and a count of its rows up to some number, without parsing.
    glance: Callable[[int], tuple[Sequence[str], int]] | None = None

    def parsed(self) -> Iterator[RawRows]:
        """The blocks that have rows, parsed in turn."""
        return filter(len, (block() for block in self.blocks()))

    def no_rows(self) -> InputError:
        """The refusal of a table without data."""
        return InputError(f"{self.name} has a header but no rows of data.")

    def where(self, row: int, sizes: Sequence[int]) -> str:
        """Where a person finds one of the rows read. `sizes` counts each block's rows."""
        at = int(np.searchsorted(np.cumsum(sizes), row, side="right"))
        return next(islice(self.blocks(), at, None))().where(row - sum(sizes[:at]))

    def texts(self, column: int, rows: Sequence[int], sizes: Sequence[int]) -> list[str]:
        """A few cells of a column, parsing only their blocks. `sizes` counts each block's rows."""
        found: dict[int, str] = {}
        wanted, start = set(map(int, rows)), 0
        for size, block in zip(sizes, self.blocks(), strict=False):
            if inside := [row for row in wanted if start <= row < start + size]:
                cells = block().columns[column]
                if len(cells) == size:
                    found |= {row: tidy(as_text(cells[row - start].as_py())) for row in inside}
            start += size
            if len(found) == len(wanted):
                return [found[row] for row in rows]
        raise ReportError(f"{self.name} changed while it was being read. Run again.")


class SheetError(InputError):
    """It is not clear which of a file's tables is meant."""


def named_sheet(names: Sequence[str], typed: str, file: str, kind: str) -> str:
    """The one of a file's tables that `--sheet` gives by name or by number."""
    index = Columns(names, file).find(typed)
    if index is None and typed.isdecimal() and 1 <= int(typed) <= len(names):
        index = int(typed) - 1
    if index is None:
        hint = suggestion(typed, names) or f" Its {kind}s are {listed(names)}."
        raise SheetError(f"{file} has no {kind} {typed!r} (--sheet).{hint}")
    return names[index]


def blank(column: pa.Array) -> np.ndarray:
    """Which cells hold nothing."""
    if is_text(column):
        return ~to_numpy(pc.binary_length(pc.utf8_trim_whitespace(column))).astype(bool)
    return np.asarray(np.isnan(to_numpy(column)))


def rows_per_block(columns: int) -> int:
    """Enough rows that the work on each column outweighs the cost of starting it."""
    return max(500_000 // columns, min(4_000, 4_200_000 // columns))
