"""A table's values as the text that a page prints."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Any

from reportgen.blocks import Column, Name, NotebookTable, StyledTable, Table
from reportgen.figures.characters import printable
from reportgen.render.markup import isolated
from reportgen.render.tables import numbers

_AFTER_UNITS = re.compile(r"[^\d.]*[\d,]*(.*)")


@dataclass(frozen=True)
class Printed:
    """One column. A `stub` names the rows, and is repeated when a wide table is split."""

    heading: str
    group: str
    cells: Sequence[str]
    numeric: bool
    stub: bool
    shades: Sequence[float] | None = None
    levels: tuple[str, ...] = ()

    def padding(self) -> list[str]:
        """What each cell lacks on its right for the decimal points to line up."""
        tails = [_AFTER_UNITS.sub(r"\1", cell, count=1) for cell in self.cells]
        longest = max(tails, key=len, default="") if self.numeric else ""
        return [
            "" if cell in ("", numbers.DASH, "NaN", "...") else longest[len(tail) :]
            for cell, tail in zip(self.cells, tails, strict=True)
        ]


def shown_columns(table: Table) -> list[int]:
    every = range(len(table.columns))
    shown = every if table.shown_columns is None else table.shown_columns
    stubs = every[: table.stub]
    return [*stubs, *(index for index in shown if index not in stubs)]


def printed(table: Table) -> list[Printed]:
    """The rows and columns that a page shows."""
    indices = shown_columns(table)
    chosen = _with_decimals([_rows(table.columns[index], table.shown_rows) for index in indices])
    columns, is_notebooks = [], isinstance(table, NotebookTable)
    for index, column in zip(indices, chosen, strict=True):
        cells = _cells(column)
        rows = table.shown_rows or range(len(cells))
        if table.symmetric:  # One matrix, or several below each other.
            side, at = len(table.columns) - table.stub, index - table.stub
            cells = [cell * (row % side >= at) for row, cell in zip(rows, cells, strict=True)]
        if column.texts:
            cells = [_text(column.texts.get(*pair)) for pair in zip(rows, cells, strict=True)]
        if index == 0 and table.stub > 1 and column.kind == "text" and not is_notebooks:
            cells = _without_repeats(cells)
        heading, group = _text(column.heading), _text(column.group)
        is_numeric, levels = column.kind != "text", tuple(map(_text, column.levels))
        columns.append(
            Printed(heading, group, cells, is_numeric, index < table.stub, column.shades, levels)
        )
    return _nested(_with_dots(columns, table), table.stub) if is_notebooks else columns


def _with_dots(columns: list[Printed], table: Table) -> list[Printed]:
    """Between the two ends that are shown."""
    if table.shown_columns is not None:
        at = table.stub + (len(table.shown_columns) + 1) // 2
        dots = ["..."] * len(columns[0].cells)
        columns.insert(at, replace(columns[at - 1], heading="...", cells=dots, numeric=False))
    if table.shown_rows is None:
        return columns
    at = (len(table.shown_rows) + 1) // 2
    return [replace(it, cells=[*it.cells[:at], "...", *it.cells[at:]]) for it in columns]


def _nested(columns: list[Printed], stubs: int) -> list[Printed]:
    """As pandas has it, an outer row label is left out while it and those before it repeat."""
    nested = list(columns)
    for at in range(stubs - 1):
        keys = zip(*(column.cells for column in columns[: at + 1]), strict=True)
        cells = ["" if key == above else key[-1] for above, key in pairwise([(), *keys])]
        nested[at] = replace(columns[at], cells=cells)
    return nested


def abridgement(table: Table) -> str:
    """A sentence on what the page leaves out, or nothing when it shows all."""
    if isinstance(table, StyledTable):
        return table.words
    rows = len(table.columns[0].values) if table.columns else 0
    columns = len(table.columns) - table.stub
    if isinstance(table, NotebookTable):
        return f"{rows} rows × {columns} columns" * table.is_cut
    shown_rows = rows if table.shown_rows is None else len(table.shown_rows)
    shown_columns = columns
    if table.shown_columns is not None:
        shown_columns = sum(index >= table.stub for index in table.shown_columns)
    parts = [
        f"{shown:,} of {total:,} {what}"
        for shown, total, what in [(shown_rows, rows, "rows"), (shown_columns, columns, "columns")]
        if shown < total
    ]
    return f"Showing {' and '.join(parts)}." if parts else ""


def is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _rows(column: Column, rows: Sequence[int] | None) -> Column:
    def chosen(each: Any) -> list[Any]:
        values = list(each)
        return values if rows is None else [values[row] for row in rows]

    steps, shades = (None if it is None else chosen(it) for it in (column.steps, column.shades))
    return replace(column, values=chosen(column.values), steps=steps, shades=shades)


def _with_decimals(columns: list[Column]) -> list[Column]:
    """The same decimals across columns of one heading or group, or failing that down each."""
    headings = Counter(column.heading for column in columns)
    families: dict[Any, list[int]] = defaultdict(list)
    for at, column in enumerate(columns):
        if column.kind == "number" and column.steps is None:
            is_whole = all(
                float(value).is_integer() for value in column.values if not is_missing(value)
            )
            name = column.heading if headings[column.heading] > 1 else (column.group, is_whole)
            families[name, column.digits].append(at)
    settled = list(columns)
    for (_, digits), members in families.items():
        shared = numbers.shared_decimals([v for at in members for v in columns[at].values], digits)
        for at in members:
            own = numbers.shared_decimals(columns[at].values, digits) if shared is None else shared
            if own is not None:
                settled[at] = replace(columns[at], kind="fixed", digits=own)
    return settled


def _cells(column: Column) -> list[str]:
    values = column.values
    match column.kind:
        case "number" if column.steps is not None:
            return list(map(numbers.to_step, values, column.steps))
        case "number":
            return [numbers.num(value, column.digits) for value in values]
        case "count":
            return [numbers.count(value) for value in values]
        case "fixed":
            return [numbers.fixed(value, column.digits) for value in values]
        case "percent":
            return [numbers.pct(value, column.digits) for value in values]
        case "p":
            return [numbers.probability(value) for value in values]
    return [numbers.DASH if is_missing(value) else _text(value) for value in values]


def _text(value: Any) -> str:
    return isolated(printable(value.short if isinstance(value, Name) else str(value)))


def _without_repeats(cells: list[str]) -> list[str]:
    """Name each run of rows once, if the rows are grouped by this column."""
    runs = [(cell, len(list(run))) for cell, run in groupby(cells)]
    if len(runs) > len(Counter(cells)):
        return cells
    return [text for cell, length in runs for text in [cell, *[""] * (length - 1)]]
