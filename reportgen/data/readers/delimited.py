"""Read text whose cells are separated by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from reportgen.data import limits
from reportgen.data.columns.names import quoted
from reportgen.data.columns.notation import Notation, find_notation, is_number
from reportgen.data.columns.values import as_text
from reportgen.data.readers.cell_grid import CellGrid, grid_table
from reportgen.data.readers.dialect import Dialect, find_dialect
from reportgen.data.readers.header import Layout, find_layout, footnote_rows
from reportgen.data.readers.table import Block, RawRows, RawTable, blank, rows_per_block
from reportgen.data.readers.text import find_encoding, not_a_table, open_text
from reportgen.errors import InputError
from reportgen.settings import Settings

_MARKUP = re.compile(r"""\s*(<[?!]|<html|<table|<svg|\{\s*["\\]|\[\s*[\[{]|%PDF)""", re.IGNORECASE)
_END_MARKS = ("```", "\x1a")


def open_delimited(path: Path, settings: Settings, wanted: Sequence[str]) -> RawTable:
    """Learn from the first lines how the file is written."""
    encoding = find_encoding(path, settings.encoding)
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_LENGTH))
    with open_text(path, encoding) as stream:
        head = _read_lines(stream, 1 << 16, path.name)
        while head.count("\n") < 12 and (more := _read_lines(stream, 1 << 18, path.name)):
            head += more
    head = head.removeprefix("\ufeff")
    if _MARKUP.match(head):
        raise not_a_table(path.name, f"it starts with {quoted(head.strip()[:20])}")
    dialect, head = find_dialect(head, settings.sep)
    if settings.transpose:
        grid = CellGrid.of(_all_records(path, encoding, dialect), path.name, dialect.separator)
        return grid_table(path.name, grid, settings, wanted)
    records = list(islice(_records(dialect.prepare(head), dialect, 1, path.name), 2000))
    rows = [cells for _, cells in records]
    layout = find_layout(rows, path.name, wanted, (settings.target or "").upper() == "V1")
    data = rows[layout.start :]
    last, whole = layout.kept[-1], [row for row in data if len(row) == layout.width]
    hashed = 2 * sum(row[0].startswith("#") for row in whole) > len(whole)  # As order numbers are.
    reader = _Reader(
        path,
        encoding,
        dialect,
        layout,
        find_notation(data, settings.decimal, dialect.separator),
        first_line=records[layout.start][0] if data else head.count("\n") + 2,
        last_is_filled=2 * sum(any(row[last : last + 1]) for row in data) > len(data),
        remarks=_END_MARKS if hashed else ("#", *_END_MARKS),
        numbers=max((sum(map(is_number, row[:50])) for row in data[:5]), default=0),
    )
    first = ["".join(row[at : at + 1]) for row in data[:1] for at in layout.kept]
    return RawTable(
        path.name,
        layout.names,
        reader.blocks,
        layout.unnamed,
        glance=lambda most: (first, reader.count(most)),
    )


def _all_records(path: Path, encoding: str, dialect: Dialect) -> Iterator[list[str]]:
    with open_text(path, encoding) as stream:
        line = 1
        while text := _read_lines(stream, 1 << 20, path.name).removeprefix("\ufeff"):
            for _, cells in _records(dialect.prepare(text), dialect, line, path.name):
                if cells[:1] != ["sep="]:
                    yield cells
            line += text.count("\n")


def _read_lines(stream: IO[str], size: int, name: str) -> str:
    """About `size` characters, up to a line end that is not inside quotes."""
    pieces = [stream.read(size)]
    quotes = pieces[0].count('"') if '"' in pieces[0] else 0
    for _ in range(1000):  # A lone quote, as in 5", must not draw in the rest of the file.
        pieces.append(stream.readline(limits.LINE_LENGTH))
        if len(pieces[-1]) == limits.LINE_LENGTH:
            raise not_a_table(name, f"it has a line of over {limits.LINE_LENGTH:,} characters")
        quotes += pieces[-1].count('"')
        if quotes % 2 == 0 or not pieces[-1]:
            break
    return "".join(pieces)


def _records(text: str, dialect: Dialect, line: int, name: str) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row, with the number of the line on which it starts."""
    reader = csv.reader(io.StringIO(text), delimiter=dialect.separator, skipinitialspace=True)
    start = line
    try:
        for cells in reader:
            yield start, cells
            start = line + reader.line_num
    except csv.Error:
        raise InputError(
            f"A cell on line {start} of {name} never ends. Close its quote, or give --sep."
        ) from None


@dataclass(frozen=True)
class _Reader:
    path: Path
    encoding: str
    dialect: Dialect
    layout: Layout
    notation: Notation
    first_line: int
    last_is_filled: bool  # If so, empty cells after the last column cannot hide a shifted row.
    remarks: tuple[str, ...]  # What a line that is no row may start with.
    numbers: int  # How many a row has, among its first cells.

    def count(self, most: int) -> int:
        """The rows that have a digit, up to `most`."""
        with open_text(self.path, self.encoding) as stream:
            lines = iter(partial(stream.readline, limits.LINE_LENGTH), "")
            rows = filter(re.compile("[0-9]").search, islice(lines, self.first_line - 1, None))
            return sum(1 for _ in islice(rows, most))

    def blocks(self) -> Iterator[Block]:
        size = 7 * self.layout.width * rows_per_block(self.layout.width)
        with open_text(self.path, self.encoding) as stream:
            for _ in range(self.first_line - 1):
                stream.readline()
            line = self.first_line
            text = _read_lines(stream, size, self.path.name).removeprefix("\ufeff")
            while text:
                following = _read_lines(stream, size, self.path.name)
                if len(following) < 4000:  # The end of the file, which may hold footnotes.
                    text, following = self._without_footnotes(text + following), ""
                count = text.count("\n") + (not text.endswith("\n"))
                yield partial(self._parse, text, np.arange(line, line + count))
                line, text = line + count, following

    def _without_footnotes(self, text: str) -> str:
        if len(self.layout.kept) < 2:
            return text
        lines = text.removesuffix("\n").rsplit("\n", 20)
        last = [self.dialect.prepare(line[:1000]) for line in lines[1:]]
        rows = [next(_records(line, self.dialect, 0, ""), (0, []))[1] for line in last]
        if self.dialect.aligned and any(map(is_number, chain.from_iterable(rows))):
            rows = [row if any(map(is_number, row)) else [" ".join(row)] for row in rows]
        notes = footnote_rows(rows)
        kept = "\n".join(lines[: len(lines) - notes]) + "\n" if notes else text
        return text if notes and kept.count('"') % 2 else kept

    def _parse(self, text: str, lines: np.ndarray) -> RawRows:
        open_ended = not text.endswith("\n")
        text = self.dialect.prepare(text)
        if open_ended:
            self._check_last_line(text[text.rfind("\n") + 1 :], lines[-1])
        columns = self._regular(text, len(lines))
        if columns is None:
            columns, lines = self._irregular(text, int(lines[0]))
        for position in sorted(set(range(self.layout.width)) - set(self.layout.kept)):
            for row in np.flatnonzero(~blank(columns[position]))[:1]:
                value = quoted(as_text(columns[position][row].as_py()))
                raise self._fault(lines[row], f"has {value} in a column that has no name")
        kept = [columns[position] for position in self.layout.kept]
        stops_in_data = open_ended and self.layout.kept[-1] == self.layout.width - 1
        open_column = len(kept) - 1 if stops_in_data else None
        raw = RawRows(kept, lines, ("line", self.path.name), self.notation, open_column)
        return raw.without_empty_rows()

    def _check_last_line(self, text: str, line: int) -> None:
        before, _, after = text.rpartition('"')
        if text.count('"') % 2 and after and before[-1:] in ("", self.dialect.separator):
            raise self._fault(line, f"is cut off inside the quoted cell {quoted(after)}")

    def _regular(self, text: str, lines: int) -> list[pa.Array] | None:
        """The columns, if every line is one full row. Arrow reads such text ten times as fast."""
        if '"' in text and f'{self.dialect.separator} "' in text:
            return None
        content = text.encode()
        types = dict.fromkeys(map(str, range(self.layout.width)), pa.string())
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(content),
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=len(content) + 1, column_names=list(types)
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.dialect.separator, ignore_empty_lines=False
                ),
                pyarrow.csv.ConvertOptions(column_types=types, check_utf8=False),
            )
        except pa.ArrowInvalid:
            return None
        return table.combine_chunks().to_batches()[0].columns if len(table) == lines else None

    def _irregular(self, text: str, first_line: int) -> tuple[list[pa.Array], np.ndarray]:
        """Text with remarks, padding, cells of several lines, or a fault to be named."""
        rows, lines = [], []
        for line, cells in _records(text, self.dialect, first_line, self.path.name):
            remark = len(cells) != self.layout.width and "".join(cells[:1]).startswith(self.remarks)
            if any(map(str.strip, cells)) and not remark:
                rows.append(self._fitted(cells, line))
                lines.append(line)
        columns = zip(*rows, strict=True) if rows else [()] * self.layout.width
        return [pa.array(cells, pa.string()) for cells in columns], np.array(lines, dtype=int)

    def _fitted(self, cells: list[str], line: int) -> list[str]:
        width, needed = self.layout.width, self.layout.kept[-1] + 1
        for cell in cells:
            if "\n" in cell and self._holds_rows(cell):
                raise self._fault(line, "opens a quote that it does not close")
        if len(cells) == width:
            return cells
        if len(cells) >= needed and self.last_is_filled and not "".join(cells[needed:]).strip():
            return cells[:needed] + [""] * (width - needed)
        shape = f"has {len(cells)} cell{'s' * (len(cells) != 1)} where the table has {needed}"
        found = quoted(self.dialect.separator.join(cells))
        if len(cells) < width:
            raise self._fault(line, f"{shape}, so it may be cut off: {found}")
        remedy = "a cell that holds the separator needs quotes"
        if line == self.first_line and len(cells) == width + 1 and not is_number(cells[0]):
            remedy = f"the first column needs a name or --target V1, or {remedy}"
        raise self._fault(line, f"{shape}, so {remedy}: {found}")

    def _holds_rows(self, cell: str) -> bool:
        """Whether a cell of several lines is really a run of rows behind a stray quote."""
        separator, gaps = self.dialect.separator, self.layout.width - 1
        breaks = cell.strip().count("\n")
        numbers = sum(map(is_number, cell.replace("\n", separator).split(separator)))
        return (
            cell.count(separator) >= max(gaps, 1) * breaks and 2 * numbers > self.numbers * breaks
        )

    def _fault(self, line: int, what: str) -> InputError:
        return InputError(
            f"Line {line} of {self.path.name} {what}. Mend or remove that line. If the separator "
            f"is not {self.dialect.separator!r}, give --sep."
        )
