"""Read a sheet of an Excel or OpenDocument workbook."""

import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from reportgen.data.columns.names import Columns, listed
from reportgen.data.columns.notation import UNSAVED
from reportgen.data.readers.grid import CellGrid, grid_table
from reportgen.data.readers.outline import Outline, excel_outlines, open_document_outlines
from reportgen.data.readers.table import RawTable, SheetError, named_sheet
from reportgen.data.readers.text import not_a_table, uncompressed
from reportgen.errors import InputError
from reportgen.settings import Settings

_FEW_NUMBERS = 20  # A sheet with fewer is not worth laying out up to a far stray cell.
_WIDE_AREA, _LARGEST_AREA = 100_000, 10_000_000  # Of a nearly empty sheet, in cells.


def open_workbook(path: Path, settings: Settings, wanted: Sequence[str]) -> RawTable:
    """The sheet that `--sheet` names, or else the only one that holds the data."""
    grids = {name: grid for name, grid in _grids(path, settings.sheet).items() if grid.rows}
    if not grids:
        raise InputError(f"{path.name} is empty{' on that sheet' * bool(settings.sheet)}.")
    tables = {name: grid_table(path.name, grid, settings, wanted) for name, grid in grids.items()}

    def merit(name: str) -> tuple[bool, bool]:
        columns, rows = Columns(tables[name].names, name), grids[name].rows
        holds_wanted = all(columns.find(column) is not None for column in wanted)
        numeric = sum(any(type(cell) in (int, float) for cell in row) for row in rows[:50])
        return holds_wanted, numeric > 2 and len(tables[name].names) > 1

    best = max(map(merit, tables))
    fitting = [name for name in tables if merit(name) == best]
    if len(fitting) > 1:
        raise SheetError(f"{path.name} has the sheets {listed(fitting)}. Choose one with --sheet.")
    return tables[fitting[0]]


def _grids(path: Path, typed: str | None) -> dict[str, CellGrid]:
    try:
        with uncompressed(path) as plain, plain.open("rb") as stream:
            known = open_document_outlines(plain)
            _check_strays(known, path.name, avoidable=False)  # calamine lays out all its sheets.
            with CalamineWorkbook.from_filelike(stream) as book:
                found = excel_outlines(plain, _sheet_names(book, path.name, typed))
                sheets = _without_notes({name: known.get(name, it) for name, it in found.items()})
                _check_strays(sheets, path.name, avoidable=len(sheets) > 1)
                return {name: _grid(book, name, outline) for name, outline in sheets.items()}
    except PasswordError:
        raise InputError(f"{path.name} has a password. Save a copy without one.") from None
    except (CalamineError, ParseError, zipfile.BadZipFile, zlib.error) as error:
        raise not_a_table(path.name, f"it cannot be opened as a workbook ({error})") from None


def _without_notes(sheets: dict[str, Outline]) -> dict[str, Outline]:
    """Sheets with few numbers and a far stray cell are passed over, unless there is no other."""
    notes = [n for n, it in sheets.items() if it.sprawls(_WIDE_AREA) and it.numbers < _FEW_NUMBERS]
    return {name: it for name, it in sheets.items() if name not in notes} or sheets


def _check_strays(sheets: dict[str, Outline], file: str, avoidable: bool) -> None:
    for name, outline in sheets.items():
        if outline.sprawls(_LARGEST_AREA):
            other = ", or choose another sheet with --sheet" * avoidable
            raise SheetError(
                f"The sheet {name!r} of {file} has stray cells as far as row "
                f"{max(outline.rows) + 1:,} and column {max(outline.columns) + 1:,}. "
                f"Delete the rows and columns beyond its table{other}."
            )


def _sheet_names(book: CalamineWorkbook, file: str, typed: str | None) -> list[str]:
    if typed is None:
        return [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
    return [named_sheet(book.sheet_names, typed, file, "sheet")]


def _grid(book: CalamineWorkbook, name: str, outline: Outline) -> CellGrid:
    """The cells from the first row and column in use."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # OpenDocument.
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), None
    rows: list[list[Any]] = sheet.to_python(preserve_errors=True, empty_as_none=True)
    top, left = sheet.start or (0, 0)
    for at, column in outline.unsaved:
        if 0 <= at - top < len(rows) and 0 <= column - left < len(rows[0]):
            rows[at - top][column - left] = UNSAVED
    for (first, column), (last, last_column) in merged or ():
        inside = 0 <= first - top < len(rows) and 0 <= column - left < len(rows[0])
        if inside and column == last_column:  # One label, merged down the rows of its class.
            for row in rows[first - top + 1 : last - top + 1]:
                if any(type(cell) in (int, float) for cell in row):
                    row[column - left] = rows[first - top][column - left]
    filled = any(cell is not None and str(cell).strip() for row in rows for cell in row)
    hidden = frozenset(outline.hidden_rows), frozenset(outline.hidden_columns)
    return CellGrid(rows if filled else [], top, left, *hidden)
