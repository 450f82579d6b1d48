"""Read a sheet of an Excel or OpenDocument workbook."""

import datetime
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from reportgen.data.columns.cells import as_text
from reportgen.data.columns.names import Columns, listed
from reportgen.data.columns.notation import Notation, find_notation
from reportgen.data.readers.header import Layout, find_layout, footnote_rows
from reportgen.data.readers.table import Block, RawRows, RawTable, rows_per_block
from reportgen.data.readers.text import not_a_table, open_bytes
from reportgen.data.readers.typed import mixed_column
from reportgen.errors import InputError, suggestion
from reportgen.settings import Settings


def open_workbook(path: Path, settings: Settings, wanted: Sequence[str]) -> RawTable:
    """The sheet that `--sheet` names, or else the only one that holds the data."""
    try:
        with open_bytes(path) as stream, CalamineWorkbook.from_filelike(stream) as book:
            names = _sheet_names(book, path.name, settings.sheet)
            grids = {name: _grid(book, name) for name in names}
    except PasswordError:
        raise InputError(f"{path.name} has a password. Save a copy without one.") from None
    except CalamineError as error:
        raise not_a_table(path.name, f"it cannot be opened as a workbook ({error})") from None
    grids = {name: grid for name, grid in grids.items() if grid[1]}
    if not grids:
        raise InputError(f"{path.name} is empty{' on that sheet' * bool(settings.sheet)}.")
    tables = {name: _table(path.name, *grid, settings, wanted) for name, grid in grids.items()}

    def merit(name: str) -> tuple[bool, bool]:
        columns, rows = Columns(tables[name].names, name), grids[name][1]
        holds_wanted = all(columns.find(column) is not None for column in wanted)
        numeric = sum(any(type(cell) in (int, float) for cell in row) for row in rows[:50])
        return holds_wanted, numeric > 2 and len(tables[name].names) > 1

    best = max(map(merit, tables))
    fitting = [name for name in tables if merit(name) == best]
    if len(fitting) > 1:
        raise InputError(f"{path.name} has the sheets {listed(fitting)}. Choose one with --sheet.")
    return tables[fitting[0]]


def _sheet_names(book: CalamineWorkbook, file: str, typed: str | None) -> list[str]:
    if typed is None:
        return [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
    names = book.sheet_names
    index = Columns(names, file).find(typed)
    if index is None and typed.isdecimal() and 1 <= int(typed) <= len(names):
        index = int(typed) - 1
    if index is None:
        hint = suggestion(typed, names) or f" Its sheets are {listed(names)}."
        raise InputError(f"{file} has no sheet {typed!r}.{hint}")
    return [names[index]]


def _grid(book: CalamineWorkbook, name: str) -> tuple[int, list[list[Any]]]:
    """The number of the first row in use, and the cells from there on."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # OpenDocument.
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), None
    rows: list[list[Any]] = sheet.to_python(preserve_errors=True, empty_as_none=True)
    top, left = sheet.start or (0, 0)
    for (first, column), (last, last_column) in merged or ():
        inside = 0 <= first - top < len(rows) and 0 <= column - left < len(rows[0])
        if inside and column == last_column:  # One label, merged down the rows of its class.
            for row in rows[first - top + 1 : last - top + 1]:
                if any(type(cell) in (int, float) for cell in row):
                    row[column - left] = rows[first - top][column - left]
    filled = any(cell is not None and str(cell).strip() for row in rows for cell in row)
    return top + 1, rows if filled else []


def _shown(cell: Any) -> Any:
    """Numbers as they are, and everything else as the spreadsheet shows it."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.date | datetime.time | datetime.timedelta):
        return str(cell)
    return cell.value if isinstance(cell, CellError) else cell


def _as_texts(rows: list[list[Any]]) -> list[list[str]]:
    return [[as_text(_shown(cell)) for cell in row] for row in rows]


def _table(
    name: str, first_row: int, rows: list[list[Any]], settings: Settings, wanted: Sequence[str]
) -> RawTable:
    head = rows[: max(12, 50_000 // len(rows[0]))]
    layout = find_layout(_as_texts(head), name, wanted)
    data = rows[layout.start :]
    if len(layout.kept) > 1:
        del data[len(data) - footnote_rows(_as_texts(data[-20:])) :]
    texts = (cell for row in data[:2000] for cell in row if isinstance(cell, str))
    parse = partial(_parse, name, layout, find_notation(texts, settings.decimal))

    def blocks() -> Iterator[Block]:
        size = rows_per_block(layout.width)
        for start in range(0, len(data), size):
            yield partial(parse, data[start : start + size], first_row + layout.start + start)

    return RawTable(name, layout.names, blocks, layout.unnamed)


def _parse(
    name: str, layout: Layout, notation: Notation, rows: list[list[Any]], first_row: int
) -> RawRows:
    cells = list(zip(*rows, strict=True))
    columns = [mixed_column(cells[position], notation, _shown) for position in layout.kept]
    lines = np.arange(first_row, first_row + len(rows))
    return RawRows(columns, lines, ("row", name), notation).without_empty_rows()
