"""Tables in HTML. One that is too wide for the paper is split by columns."""

import re
import unicodedata
from collections.abc import Sequence
from html import escape
from itertools import groupby

from reportgen.blocks import Table
from reportgen.render.cells import Printed, abridgement, printed
from reportgen.render.markup import as_html

# Widths are in ems of the table's type, and follow the page and cell rules of style.css.
PAGE_WIDTH = 49.0
_GUTTER = 1.1
_LONGEST_WORD = 11.0
_WRAPPED_TEXT = 13.0
_SHORT = 16  # Rows.
_JOINT = re.compile(r"(?<=[^\W_]{3}[_.])(?=[^\W\d_])")  # Where a heading like petal_width may wrap.


def html(table: Table, name: str = "Table") -> str:
    """`name` is what a screen reader calls the table."""
    parts = split(printed(table))
    names = [f"{name}, part {n + 1}" for n in range(len(parts))] if len(parts) > 1 else [name]
    size = size_of([[column.heading, *column.cells] for column in max(parts, key=len)])
    pieces = [
        scrolling(f'<table class="numbers {size}">{rows(part)}</table>', each)
        for part, each in zip(parts, names, strict=True)
    ]
    note = abridgement(table)
    return "".join(pieces) + (f'<p class="note">{note}</p>\n' if note else "")


def size_of(columns: Sequence[Sequence[str]]) -> str:
    """The classes of a table: how much of the line it takes, and whether it stays on one page."""
    natural = sum(ems(max(column, key=len)) + 2 * _GUTTER for column in columns) / PAGE_WIDTH
    share = "half" if natural < 0.5 else "most" if natural < 0.7 else "whole"
    return share + (" short" if max(map(len, columns), default=0) <= _SHORT else "")


def scrolling(table: str, name: str) -> str:
    """On a narrow screen the table scrolls, also by keyboard, and the page does not."""
    return (
        f'<div class="scroll" tabindex="0" role="group" aria-label="{escape(name)}">{table}</div>\n'
    )


def split(columns: Sequence[Printed]) -> list[list[Printed]]:
    """As few parts as fit the page, about equally wide, each opening with the stubs."""
    stubs = [column for column in columns if column.stub]
    room = PAGE_WIDTH - sum(map(width, stubs))
    units: list[list[Printed]] = []
    for group, run in groupby((c for c in columns if not c.stub), lambda column: column.group):
        members = list(run)
        together = group and _needed(members) <= room
        units += [members] if together else [[column] for column in members]
    parts = _filled(units, room)
    while len(parts) > 1 and room > 1 and len(evener := _filled(units, room - 1)) == len(parts):
        parts, room = evener, room - 1
    return [stubs + part for part in parts]


def _filled(units: list[list[Printed]], room: float) -> list[list[Printed]]:
    parts: list[list[Printed]] = [[]]
    used = 0.0
    for unit in units:
        needed = _needed(unit)
        if parts[-1] and used + needed > room:
            parts.append([])
            used = 0
        parts[-1] += unit
        used += needed
    return parts


def _needed(unit: Sequence[Printed]) -> float:
    return max(sum(map(width, unit)), least_width([unit[0].group]))


def width(column: Printed) -> float:
    """What a column needs once its heading and its text have wrapped."""
    heading = min(
        max(_longest_word(_JOINT.sub(" ", column.heading)) * 1.06, ems(column.heading) / 4),
        _LONGEST_WORD,
    )
    if column.numeric:
        texts = [cell + pad for cell, pad in zip(column.cells, column.padding(), strict=True)]
        return max(heading, 0.5 * max(map(len, texts), default=0)) + _GUTTER
    return max(heading, min(max(map(ems, column.cells), default=0), _WRAPPED_TEXT)) + _GUTTER


def least_width(cells: Sequence[str]) -> float:
    """What a column of sentences needs with a word on each line."""
    return min(max(map(_longest_word, cells)), _LONGEST_WORD) + _GUTTER


def ems(text: str) -> float:
    """A generous estimate of how wide text is set."""
    return sum(
        1.0
        if letter in "MW@%" or unicodedata.east_asian_width(letter) in "WF"
        else 0.75
        if letter.isupper() or letter in "mw"
        else 0.3
        if letter in " .,:;()iljtfr"
        else 0.52
        for letter in text
    )


def _longest_word(text: str) -> float:
    return max(map(ems, text.split(" ")))


def wrappable(content: str, text: str) -> str:
    """Only a word too long for a column may break in the middle."""
    is_long = len(text) > _LONGEST_WORD and _longest_word(text) > _LONGEST_WORD
    return f'<span class="long">{content}</span>' if is_long else content


def rows(columns: Sequence[Printed]) -> str:
    """What goes inside the table element."""
    cells = zip(*map(_body_cells, columns), strict=True)
    body = "".join(f"<tr>{''.join(row)}</tr>\n" for row in cells)
    return f"{_head(columns)}\n<tbody>{body}</tbody>"


def _head(columns: Sequence[Printed]) -> str:
    spans = ""
    if any(column.group for column in columns):
        for group, run in groupby(columns, lambda column: column.group):
            span = f'colspan="{len(list(run))}"'
            label = f"<div>{wrappable(as_html(group), group)}</div>"
            spans += (
                f'<th scope="colgroup" align="center" {span}>{label}</th>'
                if group
                else f"<td {span}></td>"
            )
        spans = f'<tr class="groups">{spans}</tr>'
    headings = "".join(
        f'<th scope="col"{_alignment(column)}>{_heading(column.heading)}</th>'
        if column.heading
        else "<td></td>"
        for column in columns
    )
    return f"<thead>{spans}<tr>{headings}</tr></thead>"


def _heading(text: str) -> str:
    pieces = _JOINT.split(text)
    return wrappable("<wbr>".join(map(as_html, pieces)), " ".join(pieces))


def _alignment(column: Printed) -> str:
    return ' align="right"' if column.numeric else ""


def _body_cells(column: Printed) -> list[str]:
    cells = []
    for text, pad in zip(column.cells, column.padding(), strict=True):
        tag, scope = ("th", ' scope="row"') if column.stub and text else ("td", "")
        content = as_html(text) if column.numeric else wrappable(as_html(text), text)
        if pad:
            scope += f' data-pad="{pad}"'
        cells.append(f"<{tag}{scope}{_alignment(column)}>{content}</{tag}>")
    return cells
