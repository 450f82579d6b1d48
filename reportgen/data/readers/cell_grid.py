"""A table from cells that are all in memory: a sheet, or a file with its cases in columns."""

import datetime
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from python_calamine import CellError

from reportgen.data import limits
from reportgen.data.columns.notation import Notation, find_notation
from reportgen.data.columns.values import as_text
from reportgen.data.readers.header import Layout, find_layout, footnote_rows
from reportgen.data.readers.table import Block, RawRows, RawTable, rows_per_block
from reportgen.data.readers.typed import mixed_column
from reportgen.errors import InputError
from reportgen.settings import Settings


@dataclass(frozen=True)
class CellGrid:
    """Rows of equal length. `top` and `left` place them in the file, counting from 0 as the
    hidden rows and columns do.
    """

    rows: list[list[Any]]
    top: int = 0
    left: int = 0
    hidden_rows: frozenset[int] = frozenset()
    hidden_columns: frozenset[int] = frozenset()
    separator: str = ""
    unit: str = "row"  # What a row of the grid is in the file.

    @classmethod
    def of(cls, records: Iterable[list[Any]], name: str, separator: str = "") -> "CellGrid":
        """Lines of any length, of which those with a single cell are titles and notes."""
        rows, cells = [], 0
        for row in records:
            limits.check_transposed(name, cells := cells + len(row))
            if len(row) > 1:
                rows.append(row)
        if not rows:
            raise InputError(f"{name} has no columns for --transpose to turn into rows.")
        width = Counter(map(len, rows)).most_common(1)[0][0]
        rows = [it for it in rows if len(it) == width or not str(it[0]).startswith(("#", "!"))]
        if len(rows[0]) == width - 1:  # R's write.table gives its row names no heading.
            rows[0].insert(0, "")
        for row in rows:
            if len(row) != width:
                raise InputError(
                    f"The line of {name} that starts with {str(row[0])[:40]!r} has {len(row)} "
                    f"cells where the table has {width}. Mend or remove that line."
                )
        return cls(rows, separator=separator)

    def transposed(self) -> "CellGrid":
        """Without titles and notes, which have a single cell."""
        kept = [at for at, row in enumerate(self.rows) if _filled(row) > 1] or [0]
        hidden = frozenset(new for new, at in enumerate(kept) if at + self.top in self.hidden_rows)
        rows = [list(cells) for cells in zip(*(self.rows[at] for at in kept), strict=True)]
        return CellGrid(rows, self.left, 0, self.hidden_columns, hidden, self.separator, "column")


def _filled(row: list[Any]) -> int:
    return len(row) - row.count(None) - row.count("")


def grid_table(name: str, grid: CellGrid, settings: Settings, wanted: Sequence[str]) -> RawTable:
    """Find the table among the cells, after turning them if `--transpose` asks for it."""
    if settings.transpose:
        grid = grid.transposed()
    head = grid.rows[: max(12, 50_000 // len(grid.rows[0]))]
    layout = find_layout(_as_texts(head), name, wanted)
    data, first = grid.rows[layout.start :], grid.top + layout.start
    if len(layout.kept) > 1:
        del data[len(data) - footnote_rows(_as_texts(data[-20:])) :]
    notation = find_notation(data[:2000], settings.decimal, grid.separator)
    parse = partial(_parse, (grid.unit, name), layout, notation)

    def blocks() -> Iterator[Block]:
        size = rows_per_block(layout.width)
        for start in range(0, len(data), size):
            yield partial(parse, data[start : start + size], first + start + 1)

    columns = zip(layout.kept, layout.names, strict=True)
    hidden = (data[at - first] for at in grid.hidden_rows if 0 <= at - first < len(data))
    return RawTable(
        name,
        layout.names,
        blocks,
        layout.unnamed,
        hidden=frozenset(it for at, it in columns if at + grid.left in grid.hidden_columns),
        hidden_rows=sum(map(bool, map(_filled, hidden))),
    )


def _shown(cell: Any) -> Any:
    """Numbers as they are, and everything else as the spreadsheet shows it."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.timedelta) and cell.days > 0:
        hours, rest = str(cell - datetime.timedelta(cell.days)).split(":", 1)
        return f"{24 * cell.days + int(hours)}:{rest}"
    if isinstance(cell, datetime.date | datetime.time | datetime.timedelta):
        return str(cell)
    return cell.value if isinstance(cell, CellError) else cell


def _as_texts(rows: list[list[Any]]) -> list[list[str]]:
    return [[as_text(_shown(cell)) for cell in row] for row in rows]


def _parse(
    place: tuple[str, str], layout: Layout, notation: Notation, rows: list[list[Any]], first: int
) -> RawRows:
    cells = list(zip(*rows, strict=True))
    columns = [mixed_column(cells[position], notation, _shown) for position in layout.kept]
    lines = np.arange(first, first + len(rows))
    return RawRows(columns, lines, place, notation).without_empty_rows()
