"""The `xlsx` format: every table whole, one to a sheet, with its numbers unrounded."""

import io
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from itertools import groupby, zip_longest
from pathlib import Path
from typing import Any

from markdown_it.tree import SyntaxTreeNode
from xlsxwriter import Workbook

from reportgen.blocks import Column, Table
from reportgen.errors import ReportError
from reportgen.render.formats.figures import free_name
from reportgen.render.markdown.parsing import columns_of, plain
from reportgen.render.renderer import Rendering
from reportgen.render.tables.cells import is_missing

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_NAME = 1_048_576, 16_384, 31
_HELD_CELLS = 500_000  # Past these, each row goes to a temporary file once it is written.
_TYPED_NUMBER = re.compile(r"[-−]?(?:0|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*)(?:\.(\d+))?(%?)")


@dataclass(frozen=True)
class _Sheet:
    """`number` is the table's in the report, if it stands there."""

    name: str
    table: Table
    number: str = ""
    caption: str = ""


def write(rendering: Rendering, folder: Path) -> None:
    sheets = list(_sheets(rendering))
    names = ["Contents", "History"]  # Excel keeps the second for itself.
    for sheet in sheets:
        names.append(free_name(sheet.name, names, _LONGEST_NAME))
    content = io.BytesIO()
    cells = sum(len(column.values) for sheet in sheets for column in sheet.table.columns)
    with Workbook(
        content, {"constant_memory" if cells > _HELD_CELLS else "in_memory": True}
    ) as book:
        book.set_properties({"title": rendering.manuscript.title, "created": datetime(2000, 1, 1)})
        style = cache(lambda **traits: book.add_format(traits))
        contents = book.add_worksheet("Contents")
        contents.write_row(0, 0, ["Sheet", "In the report", "Caption"], style(bold=True, bottom=1))
        for column, width in enumerate([32, 14, 100]):
            contents.set_column(column, column, width)
        for row, (name, sheet) in enumerate(zip(names[2:], sheets, strict=True), 1):
            contents.write_url(row, 0, f"internal:'{name}'!A1", string=name)
            contents.write_string(row, 1, sheet.number)
            contents.write_string(row, 2, sheet.caption)
            _fill(book.add_worksheet(name), sheet.table, style)
    (folder / "tables.xlsx").write_bytes(content.getvalue())


def _sheets(rendering: Rendering) -> Iterator[_Sheet]:
    """The document's tables in its order, then the analysis's tables that it leaves out."""
    results = rendering.results
    stock = dict(results.tables) if results else {}
    is_english = rendering.manuscript.language.decimal == "."
    names = {id(table): name for name, table in stock.items()}
    for node in SyntaxTreeNode(rendering.manuscript.parts["body"]).walk():
        block = rendering.manuscript.placed[node.meta["index"]] if node.type == "placed" else None
        table = _typed(node, is_english) if node.type == "table" else block
        if not isinstance(table, Table) or (id(table) in names and names[id(table)] not in stock):
            continue
        stock.pop(names.get(id(table), ""), None)
        if node.parent is None or node.parent.type != "exhibit":
            yield _Sheet(names.get(id(table), "table"), table)
        else:
            meta, caption = node.parent.meta, _bare(plain(node.parent[0].to_tokens()))
            name = names.get(id(table), meta["id"].removeprefix("tbl-"))
            yield _Sheet(name, table, _bare(meta["name"]), caption)
    yield from (_Sheet(name, table) for name, table in stock.items())


def _bare(text: str) -> str:
    return re.sub("[\u2068\u2069]", "", text).replace("\xa0", " ")


def _typed(node: SyntaxTreeNode, is_english: bool) -> Table:
    """A table typed in Markdown. Past the first, a column of nothing but numbers is numeric.

    With a decimal comma, 1,234 may be the author's number or a stock one, so it stays text.
    """
    columns: list[Column] = []
    for heading, *cells in (map(_bare, column) for column in columns_of(node)):
        found = [_TYPED_NUMBER.fullmatch(cell) for cell in cells if cell not in ("", "—")]
        signs = {match[2] if match else None for match in found}
        is_ambiguous = not is_english and re.search("[.,]", "".join(cells))
        if not columns or is_ambiguous or signs not in ({""}, {"%"}):
            columns.append(Column(heading, cells, "text"))
            continue
        scale = "e-2" if signs == {"%"} else ""
        digits = [re.sub("[,%—]", "", cell).replace("−", "-") for cell in cells]
        values = [float(each + scale) if each else None for each in digits]
        decimals = max(len(match[1] or "") for match in found if match)
        columns.append(Column(heading, values, "percent" if scale else "fixed", decimals))
    return Table(columns)


def _fill(sheet: Any, table: Table, style: Any) -> None:
    """Row by row, which is the order that a large workbook needs. Too many columns become rows."""
    columns = table.columns
    top = 2 if any(column.group for column in columns) else 1
    starts = {next(run)[0] for _, run in groupby(enumerate(columns), lambda it: it[1].group)}
    lines = [_cells(it, at in starts, style)[2 - top :] for at, it in enumerate(columns)]
    for index, column in enumerate(columns[:_MOST_COLUMNS]):
        texts = [column.heading, *(column.values if column.kind == "text" else ())]
        sheet.set_column(index, index, min(max(11, *(len(str(t)) for t in texts)) + 2, 60))
    rows = lines if len(columns) > _MOST_COLUMNS else zip_longest(*lines)
    for row, cells in enumerate(rows):
        for index, cell in enumerate(cells):
            if cell:
                _write(sheet, row, index, *cell)
    sheet.freeze_panes(top, table.stub)


def _cells(column: Column, starts_group: bool, style: Any) -> list[tuple[Any, Any] | None]:
    """Its group, its heading and its values, each with a format. An empty cell is None."""
    side, shape = (
        "left" if column.kind == "text" else "right",
        style(num_format=_number_format(column)),
    )
    cells: list[tuple[Any, Any] | None] = [
        (column.group, style(bold=True, left=1)) if starts_group and column.group else None,
        (column.heading, style(bold=True, bottom=1, align=side)),
    ]
    for value in column.values:
        if is_missing(value):
            cells.append(None)
        else:
            is_text = column.kind == "text" or not math.isfinite(value)
            cells.append((str(value) if is_text else float(value), shape))
    return cells


def _write(sheet: Any, row: int, column: int, value: Any, shape: Any) -> None:
    """Text is written as text, so that =1+1 is no formula."""
    if row >= _MOST_ROWS or column >= _MOST_COLUMNS:
        raise ReportError(
            f"No workbook was written: the table {sheet.name} is larger than a sheet can be. "
            "Leave xlsx out of --format."
        )
    if isinstance(value, str):
        # XlsxWriter takes a string of this shape for formatted text, in raw XML.
        is_like_xml = value.startswith("<r>") and value.endswith("</r>")
        sheet.write_string(row, column, value + " " * is_like_xml, shape)
    else:
        sheet.write_number(row, column, value, shape)


def _number_format(column: Column) -> str:
    decimals = "." + "0" * column.digits if column.digits else ""
    formats = {"text": "@", "count": "#,##0", "fixed": f"0{decimals}", "percent": f"0{decimals}%"}
    return formats.get(column.kind, "General")
