"""Tables in HTML."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby, takewhile, zip_longest

from reportgen.blocks import NotebookTable, StyledTable, Table
from reportgen.render.markup import as_html
from reportgen.render.tables import widths
from reportgen.render.tables.cells import Printed, abridgement, printed

SHORT = 14  # A table of no more rows than this is kept on one page.
_UNITS = re.compile(r"(?<= )\([\w/–-]{1,14}\)$")
_DARKEST = 0.4  # The opacity of a full shade, on which text is still easy to read.
_SHARES = {0.5: "half", 0.75: "most", 1.0: "whole"}


def html(
    table: Table, name: str = "Table", fixed: bool = False, continued: str = "continued"
) -> str:
    """`name` is what a screen reader calls it. `fixed` widths spare a PDF measuring each cell."""
    if isinstance(table, StyledTable):
        return scrolling(f'<div class="styled">{table.html}</div>', name)
    whole = printed(table)
    is_crowded = widths.is_crowded(whole)
    scrolls = isinstance(table, NotebookTable) and not fixed
    parts = [whole] if is_crowded or scrolls else widths.split(whole)
    needs = [widths.of_columns(part) for part in parts]
    share = max(map(widths.share_of_line, needs))
    pieces = []
    for number, (part, need) in enumerate(zip(parts, needs, strict=True), 1):
        if part:
            kind = f"numbers{' fixed' * fixed} {size(share, len(part[0].cells) <= SHORT)}"
            kind += " crowded" * is_crowded
            kind += " cases" * (table.holds == "cases")
            columns = colgroup(widths.shared_out(need, share)) if fixed else ""
            label = f"{name}, part {number}" if len(parts) > 1 else name
            pieces += [f'<p class="note continued">{name}, {continued}</p>'] * (number > 1)
            pieces.append(scrolling(f'<table class="{kind}">{columns}{rows(part)}</table>', label))
    note = abridgement(table)
    return "".join(pieces) + (f'<p class="note">{note}</p>\n' if note else "")


def size(share: float, is_short: bool) -> str:
    """The classes for how much of the line a table takes, and whether it stays on one page."""
    return _SHARES[share] + " short" * is_short


def colgroup(shares: Sequence[float]) -> str:
    columns = "".join(f'<col style="width:{int(1000 * share) / 10}%">' for share in shares)
    return f"<colgroup>{columns}</colgroup>"


def scrolling(table: str, name: str) -> str:
    """On a narrow screen the table scrolls, also by keyboard, and the page does not."""
    return (
        f'<div class="scroll" tabindex="0" role="group" aria-label="{escape(name)}">{table}</div>\n'
    )


def wrappable(content: str, text: str) -> str:
    """Only a word too long for a column may break in the middle, and units never do."""
    content = _UNITS.sub(r'<span class="units">\g<0></span>', content)
    is_long = len(text) > widths.LONGEST_WORD and widths.longest_word(text) > widths.LONGEST_WORD
    return f'<span class="long">{content}</span>' if is_long else content


def rows(columns: Sequence[Printed]) -> str:
    """What goes inside the table element."""
    lines = map(_joined, zip(*map(_body_cells, columns), strict=True))
    body = "".join(map("{}{}</tr>\n".format, _row_tags(columns[0]), lines))
    return f"{_head(columns)}\n<tbody>{body}</tbody>"


def _joined(cells: Sequence[str]) -> str:
    """The blanks above a diagonal become one cell, since a PDF's time follows its cells."""
    blanks = len(list(takewhile('<td align="right"></td>'.__eq__, reversed(cells))))
    return "".join(cells[: len(cells) - blanks]) + f'<td colspan="{blanks}"></td>' * bool(blanks)


def _row_tags(first: Printed) -> Iterator[str]:
    """A short group of rows is kept on the page of its name, which only its first row has."""
    for is_unnamed, run in groupby(first.stub and not cell for cell in first.cells):
        length = len(list(run))
        yield from ['<tr class="unnamed">' if is_unnamed and length < SHORT else "<tr>"] * length


def _head(columns: Sequence[Printed]) -> str:
    levels = zip_longest(*(column.levels or [column.group] for column in columns), fillvalue="")
    spans = "".join(_spans(labels) for labels in levels if any(labels))
    headings = "".join(
        f'<th scope="col"{_alignment(column)}>{_heading(column.heading)}</th>'
        if column.heading
        else "<td></td>"
        for column in columns
    )
    if not any(column.group or column.heading for column in columns):
        return ""
    return f"<thead>{spans}<tr>{headings}</tr></thead>"


def _spans(labels: Sequence[str]) -> str:
    cells = []
    for group, run in groupby(labels):
        span = f'colspan="{len(list(run))}"'
        label = f"<div>{wrappable(as_html(group), group)}</div>"
        cells.append(
            f'<th scope="colgroup" align="center" {span}>{label}</th>'
            if group
            else f"<td {span}></td>"
        )
    return f'<tr class="groups">{"".join(cells)}</tr>'


def _heading(text: str) -> str:
    pieces = widths.JOINT.split(text)
    return wrappable("<wbr>".join(map(as_html, pieces)), " ".join(pieces))


def _alignment(column: Printed) -> str:
    return ' align="right"' if column.numeric else ""


def _body_cells(column: Printed) -> list[str]:
    cells = []
    for row, (text, pad) in enumerate(zip(column.cells, column.padding(), strict=True)):
        tag, scope = ("th", ' scope="row"') if column.stub and text else ("td", "")
        content = as_html(text) if column.numeric else wrappable(as_html(text), text)
        if pad:
            scope += f' data-pad="{pad}"'
        if column.shades and column.shades[row]:
            scope += f' style="background:rgba(0,114,178,{_DARKEST * column.shades[row]:.2f})"'
        cells.append(f"<{tag}{scope}{_alignment(column)}>{content}</{tag}>")
    return cells
