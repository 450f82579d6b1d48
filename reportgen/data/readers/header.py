"""Find the table among the first rows of a file: titles, the header, units, then the data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import filterfalse, islice, pairwise

from reportgen.data import limits
from reportgen.data.columns.names import column_names, tidy
from reportgen.data.columns.notation import is_mark, is_number, read_number
from reportgen.errors import InputError

Row = Sequence[str]

_FOOTNOTE = re.compile(r"(data )?(sources?|notes?|quelle|fuente) ?: |\(\d+ rows?\)$", re.IGNORECASE)
_DASHES = re.compile(r":?-+:?")
_NO_READING = re.compile(r"[<>~≤≥#]|[-+]?inf|(n\.?d\.?|bdl|lod|err|error)$", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """Where the data starts, and which cells of a row belong to which column."""

    start: int  # The first row of data.
    width: int  # Cells in a row.
    kept: tuple[int, ...]  # Their positions, without columns that have no name and no values.
    names: tuple[str, ...]
    unnamed: frozenset[str]


def find_layout(
    rows: Sequence[Row], name: str, wanted: Sequence[str], first_unnamed: bool = False
) -> Layout:
    """`wanted` are names that the header should hold, which settle a doubt between two rows.

    With `first_unnamed`, a header that is one name short lacks the first.
    """
    filled = [index for index, row in enumerate(rows) if any(map(str.strip, row))]
    if not filled:
        raise InputError(f"{name} is empty.")
    body = _Body([rows[index] for index in filled])
    limits.check_columns(name, body.width)
    header = _find_header(rows, filled, body, {tidy(name).casefold() for name in wanted})
    if header is None:
        start = next((index for index in filled if not body.is_title(rows[index])), filled[0])
        cells = [""] * body.width
    else:
        below = (index for index in filled if index > header and not body.is_units(rows[index]))
        start = next(below, len(rows))
        data = [rows[index] for index in filled if index >= start]
        cells = _header_cells(rows[header], data, first_unnamed)
    kept = [
        position
        for position, cell in enumerate(cells)
        if cell.strip() or any(_cell(row, position) for row in rows[start:])
    ]
    names = column_names(cells)
    unnamed = [names[position] for position in kept if not cells[position].strip()]
    return Layout(
        start,
        len(cells),
        tuple(kept),
        tuple(names[position] for position in kept),
        frozenset(() if header is None else unnamed),
    )


def footnote_rows(rows: Sequence[Row]) -> int:
    """How many of the last rows are notes: lone texts after an empty row, or "Source: ..."."""
    count = 0
    for number, row in enumerate(reversed(rows), 1):
        cells = [cell.strip() for cell in row if cell.strip()]
        if not cells or (_FOOTNOTE.match(cells[0]) and not any(map(is_number, cells[2:]))):
            count = number
        elif len(cells) > 1 or not _is_word(cells[0]):
            break
    return count


def _cell(row: Row, position: int) -> str:
    return row[position].strip() if position < len(row) else ""


def _usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], width))


def _is_word(cell: str) -> bool:
    return not is_mark(cell) and not is_number(cell)


class _Body:
    """What rows of data look like in this table. Of a wide one, its two ends tell enough."""

    def __init__(self, rows: Sequence[Row]) -> None:
        lower = rows[len(rows) // 2 :][-100:]
        self.width = _usual_width(lower)
        lower = [row for row in lower if len(row) == self.width]
        self.numeric: list[int] = []
        self.texts: dict[int, Counter[str]] = {}
        for position in sorted({*range(self.width)[:25], *range(self.width)[-25:]}):
            cells = list(islice(filterfalse(is_mark, (row[position] for row in lower)), 15))
            if 2 * sum(map(is_number, cells)) > len(cells):
                self.numeric.append(position)
            elif cells:
                column = (row[position].strip() for row in rows if len(row) == self.width)
                self.texts[position] = Counter(filterfalse(is_mark, column))
        self.used = [*self.numeric, *self.texts]

    def numbers(self, row: Row) -> int:
        return sum(is_number(_cell(row, position)) for position in self.numeric)

    def words(self, row: Row) -> int:
        """Words where the data has numbers. A header may lack the name of the first column."""
        shifts = (0, 1) if len(row) == self.width - 1 else (0,)
        return max(
            sum(_is_word(_cell(row, at - shift)) for at in self.numeric if at >= shift)
            for shift in shifts
        )

    def shares_text(self, row: Row) -> bool:
        return any(texts[_cell(row, position)] > 1 for position, texts in self.texts.items())

    def is_data(self, row: Row) -> bool:
        return len(row) == self.width and 2 * self.numbers(row) > len(self.numeric)

    def is_title(self, row: Row) -> bool:
        filled = sum(bool(cell.strip()) for cell in row)
        remark = _cell(row, 0).startswith("#") and len(row) - self.width not in (0, 1)
        measured = len(row) == self.width and self.numbers(row) == filled
        sparse = 2 * filled <= len(self.used) and not measured
        return (remark or sparse) and not self.is_data(row) and not self.shares_text(row)

    def is_wordy(self, row: Row) -> bool:
        return 2 * self.words(row) >= len(self.numeric) > 0 and not self.is_title(row)

    def is_units(self, row: Row) -> bool:
        """Words or dashes above the numbers, with no reading among them and no label beside."""
        cells = [_cell(row, position) for position in self.numeric]
        beside = [cell for position in self.texts if _is_word(cell := _cell(row, position))]
        if any(map(is_number, cells)) or any(map(_NO_READING.match, cells)):
            return False
        if len(dashes := [*filter(None, cells)]) > 1 and all(map(_DASHES.fullmatch, dashes)):
            return all(map(_DASHES.fullmatch, beside))
        labelled = self.shares_text(row) or any(cell[-1].isdigit() for cell in beside)
        return any(map(_is_word, cells)) and not labelled and (len(cells) > 1 or not beside)


def _find_header(
    rows: Sequence[Row], filled: list[int], body: _Body, wanted: set[str]
) -> int | None:
    def holds_wanted(index: int) -> bool:
        return bool(wanted) and wanted <= {tidy(cell).casefold() for cell in rows[index]}

    above, run = [], 0
    for index in filled:
        run = run + 1 if body.is_data(rows[index]) else 0
        if run == 4:
            break
        if body.is_wordy(rows[index]) and not (run and body.shares_text(rows[index])):
            above.append(index)
    if above:

        def merit(index: int) -> tuple[int, ...]:
            names = {cell.strip() for cell in rows[index]} - {""}
            fits = abs(len(rows[index]) - body.width) <= 1
            plain = not _cell(rows[index], 0).startswith("#")
            return holds_wanted(index), fits, len(names), plain, index + 1 in filled

        return max(above, key=merit)
    first = next((index for index in filled if not body.is_title(rows[index])), filled[0])
    if not body.numeric:
        if body.texts and all(it[_cell(rows[first], at)] > 1 for at, it in body.texts.items()):
            return None
        return next(filter(holds_wanted, filled[: filled.index(first) + 5]), first)
    if body.shares_text(rows[first]):
        return None
    named = holds_wanted(first) and (len(wanted) > 1 or not is_number(min(wanted)))
    unmeasured = not body.numbers(rows[first]) and all(map(str.strip, rows[first]))
    return first if named or unmeasured or _numbers_are_names(rows[first], body) else None


def _numbers_are_names(row: Row, body: _Body) -> bool:
    """Whether a first row of mostly numbers is a header: wavelengths, years or 0, 1, 2."""
    cells = [cell.strip() for cell in row if cell.strip()]
    if len(cells) > 2 and cells == [str(number) for number in range(len(cells))]:
        return True
    if any(
        _is_word(cell) and cell[0].isalpha() for cell in (_cell(row, at) for at in body.numeric)
    ):
        return True
    values = [number[0] for cell in cells if (number := read_number(cell.replace(",", "."), "."))]
    steps = {later > earlier for earlier, later in pairwise(values)}
    above_labels = any(
        _is_word(_cell(row, position)) and texts[_cell(row, position)] == 1
        for position, texts in body.texts.items()
        if 3 * len(texts) <= texts.total()
    )
    even = len({round(later - earlier, 6) for earlier, later in pairwise(values)}) == 1
    return above_labels and len(steps) == 1 and (even or len(values) > 5)


def _header_cells(header: Row, data: Sequence[Row], first_unnamed: bool) -> list[str]:
    """One name for each cell of a row of data."""
    cells = list(header)
    width = _usual_width(data) if data else len(cells)
    if cells[0].strip() == "#" and len(cells) == width + 1:
        del cells[0]
    elif cells[0].startswith("# ") and not cells[0].startswith("# of "):
        cells[0] = cells[0][2:]  # As NumPy writes a header.
    if not any(cell.strip() for row in data for cell in row[len(cells) :]):
        while len(cells) > width and not cells[-1].strip():
            cells.pop()
        return cells + [""] * (width - len(cells))
    if width == len(cells) + 1 and (first_unnamed or len({row[0] for row in data}) == len(data)):
        return ["", *cells]  # R's write.table gives its row names no heading.
    return cells
