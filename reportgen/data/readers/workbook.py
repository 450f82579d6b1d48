"""Read a sheet of an Excel or OpenDocument workbook."""

import struct
import zipfile
import zlib
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from reportgen.data import limits
from reportgen.data.columns.names import Columns, listed
from reportgen.data.columns.notation import UNSAVED
from reportgen.data.readers.cell_grid import CellGrid, grid_table
from reportgen.data.readers.outline import CHOOSE_SHEET, Outline, eager_outlines, lazy_outlines
from reportgen.data.readers.table import RawTable, SheetError, named_sheet
from reportgen.data.readers.text import not_a_table, uncompressed
from reportgen.errors import InputError
from reportgen.settings import Settings

_FEW_NUMBERS = 20  # A sheet with fewer is not worth laying out up to a far stray cell.
_WIDE_AREA, _LARGEST_AREA = 100_000, 20_000_000  # Of a nearly empty sheet, in cells.
_ALL_AREAS = 50_000_000  # Of those that are read one after another.
_FAULTS = (CalamineError, OSError, ParseError, struct.error, zipfile.BadZipFile, zlib.error)


def open_workbook(path: Path, settings: Settings, wanted: Sequence[str]) -> RawTable:
    """The sheet that `--sheet` names, or else the only one that holds the data.

    Only the best sheet so far stays in memory while the next is read.
    """
    best, merits = None, dict[str, tuple[bool, bool]]()
    with closing(_grids(path, settings.sheet)) as grids:
        for name, grid in grids:
            if grid.rows:
                table = grid_table(path.name, grid, settings, wanted)
                merits[name] = _merit(name, table, grid, wanted)
                best = table if merits[name] == max(merits.values()) else best
                del table
            del grid
    if best is None:
        raise InputError(f"{path.name} is empty{' on that sheet' * bool(settings.sheet)}.")
    fitting = [name for name in merits if merits[name] == max(merits.values())]
    if len(fitting) > 1:
        raise SheetError(f"{path.name} has the sheets {listed(fitting)}. Choose one with --sheet.")
    return best


def _merit(name: str, table: RawTable, grid: CellGrid, wanted: Sequence[str]) -> tuple[bool, bool]:
    columns = Columns(table.names, name)
    holds_wanted = all(columns.find(column) is not None for column in wanted)
    numeric = sum(any(type(cell) in (int, float) for cell in row) for row in grid.rows[:50])
    return holds_wanted, numeric > 2 and len(table.names) > 1


def _grids(path: Path, typed: str | None) -> Generator[tuple[str, CellGrid], None, None]:
    try:
        with uncompressed(path) as plain, plain.open("rb") as stream:
            known = eager_outlines(plain)
            _check_cells(known, path.name, avoidable=False)
            _check_strays(known, path.name, _LARGEST_AREA, avoidable=False)
            with CalamineWorkbook.from_filelike(stream) as book:
                found = lazy_outlines(plain, _sheet_names(book, path.name, typed), path.name)
                sheets = _without_notes({name: known.get(name, it) for name, it in found.items()})
                _check_cells(sheets, path.name, avoidable=len(sheets) > 1)
                _check_strays(sheets, path.name, _ALL_AREAS, avoidable=len(sheets) > 1)
                yield from ((name, _grid(book, name, outline)) for name, outline in sheets.items())
    except _FAULTS as error:  # Given a stream, calamine does not tell these causes apart.
        why = f"it has a password, is damaged or is no workbook ({error})"
        raise not_a_table(path.name, why) from None


def _sprawls(sheet: Outline) -> bool:
    """Whether its rectangle is large and nearly empty, or has too many empty cells to lay out."""
    return sheet.area > max(_WIDE_AREA, min(50 * sheet.cells, sheet.cells + _LARGEST_AREA))


def _without_notes(sheets: dict[str, Outline]) -> dict[str, Outline]:
    """Sheets with few numbers and a far stray cell are passed over, unless there is no other."""
    notes = [n for n, it in sheets.items() if _sprawls(it) and it.numbers < _FEW_NUMBERS]
    return {name: it for name, it in sheets.items() if name not in notes} or sheets


def _check_cells(sheets: dict[str, Outline], file: str, avoidable: bool) -> None:
    cells = sum(it.cells for it in sheets.values())
    limits.check_loaded(file, cells, limits.LOADED_CELLS, "cells", CHOOSE_SHEET * avoidable)


def _check_strays(sheets: dict[str, Outline], file: str, most: int, avoidable: bool) -> None:
    """Nearly empty sheets count together, or many of them would take minutes and gigabytes."""
    areas = {name: it.area for name, it in sheets.items() if _sprawls(it)}
    name = max(areas, key=areas.__getitem__, default="")
    if areas and (areas[name] > _LARGEST_AREA or sum(areas.values()) > most):
        others = f", and is one of {len(areas)} such sheets" * (len(areas) > 1)
        other = ", or choose another sheet with --sheet" * avoidable
        raise SheetError(
            f"The sheet {name!r} of {file} has stray cells as far as row "
            f"{max(sheets[name].rows) + 1:,} and column {max(sheets[name].columns) + 1:,}{others}. "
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
