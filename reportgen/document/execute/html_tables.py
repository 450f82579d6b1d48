"""The tables in a library's HTML, read into tables that every format can set."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import takewhile

from reportgen.blocks import Column, Table

_NUMBER = re.compile(r"[-−+]?(\d{1,3}(,\d{3})+|\d*)\.?\d+(e[-+]?\d+)?", re.IGNORECASE)
_NO_NUMBER = {"", "nan", "NaN", "null", "None", "NA", "…", "..."}
_MOST_SPAN = 1000


@dataclass
class _Cell:
    is_heading: bool = False
    across: int = 1
    down: int = 1
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join("".join(self.pieces).split())


@dataclass
class _Grid:
    rows: list[list[_Cell]] = field(default_factory=list)
    head: int = 0  # The rows in its thead.


def read(html: str) -> list[str | Table]:
    """Each table, with its caption and any other words as the text before or after it."""
    reader = _TableParser()
    reader.feed(html)
    reader.close()
    found = ([it.text] if isinstance(it, _Cell) else _parts(it) for it in reader.parts)
    return [part for parts in found for part in parts if part]


class _TableParser(HTMLParser):
    """A table within a cell is read as that cell's text."""

    def __init__(self) -> None:
        super().__init__()
        self._words = self._cell = _Cell()
        self.parts: list[_Cell | _Grid] = [self._words]
        self._grid, self._depth, self._in_head, self._in_style = _Grid(), 0, False, False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._depth += tag == "table"
        self._in_style = tag == "style"
        if self._depth != 1 or tag in ("br", "p", "div", "li"):
            self._cell.pieces.append(" " * (tag in ("br", "p", "div", "li", "td", "th")))
        elif tag == "table":
            self._grid = _Grid()
            self.parts.append(self._grid)
        elif tag in ("thead", "tbody", "tfoot"):
            self._in_head = tag == "thead"
        elif tag == "tr":
            self._grid.rows.append([])
            self._grid.head += self._in_head
        elif tag in ("td", "th") and self._grid.rows:
            spans = (dict(attrs).get(name) or "" for name in ("colspan", "rowspan"))
            across, down = (min(int(it), _MOST_SPAN) or 1 if it.isdecimal() else 1 for it in spans)
            self._cell = _Cell(tag == "th", across, down)
            self._grid.rows[-1].append(self._cell)

    def handle_endtag(self, tag: str) -> None:
        self._in_style = False
        self._in_head &= tag not in ("thead", "table")
        if tag == "table" and self._depth:
            self._depth -= 1
            if not self._depth:
                self._words = self._cell = _Cell()
                self.parts.append(self._words)

    def handle_data(self, data: str) -> None:
        if not self._in_style:
            self._cell.pieces.append(data)


def _laid_out(grid: _Grid) -> list[list[_Cell]]:
    """A cell stands in each place that it spans."""
    places: dict[tuple[int, int], _Cell] = {}
    for y, row in enumerate(grid.rows):
        x = 0
        for cell in row:
            while (y, x) in places:
                x += 1
            down = range(y, min(y + cell.down, len(grid.rows)))
            places |= {(j, i): cell for j in down for i in range(x, x + cell.across)}
    width = max((x + 1 for _, x in places), default=0)
    return [[places.get((y, x), _Cell()) for x in range(width)] for y in range(len(grid.rows))]


def _parts(grid: _Grid) -> list[str | Table]:
    """Rows at either end that are one cell across the table are its title and its notes."""
    rows = _laid_out(grid)
    if not any(cell.text for row in rows for cell in row):
        return []
    titles = list(takewhile(_is_one_cell, rows[: max(grid.head - 1, 0)]))
    notes = list(takewhile(_is_one_cell, rows[: grid.head : -1]))[::-1]
    table = _table(rows[len(titles) : len(rows) - len(notes)], grid.head - len(titles))
    return [*(row[0].text for row in titles), table, *(row[0].text for row in notes)]


def _is_one_cell(row: list[_Cell]) -> bool:
    return len(row) > 1 and row[0] is row[-1]


def _table(rows: list[list[_Cell]], head: int) -> Table:
    head = head or int(all(cell.is_heading or not cell.text for cell in rows[0]))
    body = rows[head:]
    columns = [_column(rows[:head], body, x) for x in range(len(rows[0]))]
    named = (all(row[x].is_heading or not row[x].text for row in body) for x in range(len(columns)))
    return Table(columns, stub=min(len(list(takewhile(bool, named))), len(columns) - 1))


def _column(head: list[list[_Cell]], body: list[list[_Cell]], x: int) -> Column:
    above = [cell for cell in {id(row[x]): row[x] for row in head}.values() if cell.text]
    group = ": ".join(cell.text for cell in above if cell.across > 1)
    own = [cell for cell in above if cell.across == 1]
    is_typed = len(own) == 2 and own[0].is_heading and not own[1].is_heading  # As polars has it.
    heading = f"{own[0].text} ({own[1].text})" if is_typed else " ".join(it.text for it in own)
    texts = ["" if x and row[x] is row[x - 1] else row[x].text for row in body]
    filled = [text for text in texts if text not in _NO_NUMBER]
    is_label = any(row[x].is_heading and row[x].text for row in body)
    if is_label or not filled or not all(map(_NUMBER.fullmatch, filled)):
        return Column(heading, texts, "text", group=group)
    plain = (text.replace(",", "").replace("−", "-") for text in texts)
    values = [None if text in _NO_NUMBER else float(text) for text in plain]
    typeset = {row: re.sub(r"^-", "−", text) for row, text in enumerate(texts)}
    return Column(heading, values, group=group, texts=typeset)
