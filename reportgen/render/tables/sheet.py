"""A table as a spreadsheet wants it: in one piece, with one row of headings and bare numbers."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal

from reportgen.blocks import Column, Table
from reportgen.figures.characters import LOWERED, printable
from reportgen.render.tables.cells import is_missing, shown_columns
from reportgen.render.tables.numbers import DASH
from reportgen.spreadsheets import inert

MOST_CELLS = 20_000
_PRINTED = re.compile(
    r"([-−]?(?:0?\.\d+|(?:0|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*)(?:\.\d+)?))"
    r"(?: × 10(⁻?[⁰¹²³⁴-⁹]{1,3}))?(%?)"
)


def is_whole(table: Table) -> bool:
    """A page keeps no rows of data that it does not print, and no huge matrix."""
    rows = len(table.columns[0].values) if table.columns else 0
    is_small = rows * len(table.columns) <= MOST_CELLS
    return not table.is_cut or (table.holds == "statistics" and is_small)


def of_table(table: Table) -> list[Sequence[str]]:
    """Its rows, the headings first. Percentages are proportions, as in the workbook."""
    whole = is_whole(table)
    columns = table.columns if whole else [table.columns[at] for at in shown_columns(table)]
    cells = [_cells(column, None if whole else table.shown_rows) for column in columns]
    return list(zip(*cells, strict=True))


def of_typed(columns: Sequence[Sequence[str]]) -> list[Sequence[str]]:
    """The rows of a table typed in Markdown. Its headings and first column are names."""
    cells = [
        [_text(heading), *map(_unprinted if at else _text, rest)]
        for at, (heading, *rest) in enumerate(columns)
    ]
    return list(zip(*cells, strict=True))


def _cells(column: Column, rows: Sequence[int] | None) -> list[str]:
    values, write = list(column.values), _text if column.kind == "text" else _number
    cells = [_text(": ".join(filter(None, [column.group, column.heading])))]
    for row in range(len(values)) if rows is None else rows:
        value = values[row]
        cells.append(_unprinted(column.texts.get(row, "")) if is_missing(value) else write(value))
    return cells


def _text(value: object) -> str:
    return inert(re.sub("[\u2068\u2069]", "", printable(str(value))).replace("\xa0", " "))


def _number(value: float) -> str:
    if math.isinf(value):
        return "Inf" if value > 0 else "-Inf"
    return f"{value:z.{15 if float(value).is_integer() else 10}g}"


def _unprinted(cell: str) -> str:
    """The number that a cell prints, or else its text."""
    text = _text(cell)
    if not (match := _PRINTED.fullmatch(text)):
        return "" if text == DASH else text
    digits, power, percent = match.groups("")
    bare = digits + (power and f"e{power.translate(LOWERED)}")
    bare = bare.replace(",", "").replace("−", "-")
    return str(Decimal(bare).scaleb(-2)) if percent else bare
