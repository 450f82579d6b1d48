"""How wide a table's columns must be, and where to split a table that is too wide for the paper.

Widths are in ems of the table's type, and follow the page and cell rules of style.css.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from reportgen.render.tables.cells import Printed

PAGE = 49.0
LONGEST_WORD = 11.0
JOINT = re.compile(r"(?<=[^\W_]{3}[_.])(?=[^\W\d_])")  # Where a heading like petal_width may wrap.
_GUTTER = 1.2
_TEXT_INDENT = 0.6
_WRAPPED_TEXT = 13.0
_BOLD = 1.08
_CROWDED_TYPE = 0.85


@lru_cache(maxsize=4096)
def ems(text: str) -> float:
    """A generous estimate of how wide text is set."""
    return sum(map(_letter, text))


def _letter(letter: str) -> float:
    if letter in " .,:;()iljtf":
        return 0.32
    if letter in "MW@%—" or unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    if letter.isdigit():
        return 0.5
    return 0.78 if letter.isupper() or letter in "mw−<>×" else 0.55


def longest_word(text: str) -> float:
    return max(map(ems, text.split(" ")))


class Need(NamedTuple):
    """A column's width with everything wrapped, with only its heading wrapped, and with neither."""

    least: float
    rows: float
    liked: float


def of_sentences(cells: Sequence[str]) -> Need:
    """For a typed column, which can go down to a word on each line."""
    least = min(max(map(longest_word, cells)), LONGEST_WORD) + _GUTTER
    liked = max(least, min(ems(max(cells, key=len)), PAGE) + _GUTTER)
    return Need(least, max(least, min(liked, _WRAPPED_TEXT)), liked)


def of_columns(columns: Sequence[Printed]) -> list[Need]:
    """The columns of a group are together as wide as the longest word of its name."""
    needs = []
    for group, run in groupby(columns, lambda column: column.group):
        own = [_of_column(column) for column in run]
        name = min(longest_word(group) * _BOLD, LONGEST_WORD) + _GUTTER
        lack = max(name - sum(need.least for need in own), 0) / len(own)
        needs += [Need(*(max(width, need.least + lack) for width in need)) for need in own]
    return needs


def _of_column(column: Printed) -> Need:
    heading = ems(column.heading) * _BOLD
    word = longest_word(JOINT.sub(" ", column.heading)) * _BOLD
    wrapped = min(max(word, heading / 4), LONGEST_WORD)
    texts = [cell + pad for cell, pad in zip(column.cells, column.padding(), strict=True)]
    cells = max(map(ems, texts), default=0)
    on_two_lines = min(max([cells * 0.6, *map(longest_word, texts)]), _WRAPPED_TEXT)
    least = max(wrapped, cells if column.numeric else on_two_lines)
    rows = max(least, min(cells, PAGE / 3))
    gutter = _GUTTER if column.numeric else _GUTTER + _TEXT_INDENT
    return Need(least + gutter, rows + gutter, min(max(rows, heading, cells), PAGE) + gutter)


def share_of_line(needs: Sequence[Need]) -> float:
    """Tables come in three widths, so that a page of them looks even."""
    wanted = sum(need.liked + _GUTTER / 2 for need in needs) / PAGE
    return 0.5 if wanted < 0.5 else 0.75 if wanted < 0.75 else 1.0


def shared_out(needs: Sequence[Need], share: float) -> list[float]:
    """Each column's part of a table that takes this share of the line. Lesser needs come first."""
    line = share * PAGE
    steps = [[0.0] * len(needs), *zip(*needs, strict=True), [need.liked + line for need in needs]]
    low, high = next(pair for pair in pairwise(steps) if sum(pair[1]) > line)
    part = (line - sum(low)) / (sum(high) - sum(low))
    return [(less + (more - less) * part) / line for less, more in zip(low, high, strict=True)]


def is_crowded(columns: Sequence[Printed]) -> bool:
    """Whether smaller type, and only that, keeps a table in one piece."""
    return PAGE < _least(columns) <= PAGE / _CROWDED_TYPE


def split(columns: Sequence[Printed]) -> list[list[Printed]]:
    """As few parts as fit the page, about equally wide, each opening with the stubs."""
    stubs = [column for column in columns if column.stub]
    room = PAGE - _least(stubs)
    units: list[tuple[list[Printed], float]] = []
    for group, run in groupby((c for c in columns if not c.stub), lambda column: column.group):
        members = list(run)
        is_kept = group and _least(members) <= room
        units += (
            [(members, _least(members))]
            if is_kept
            else [([c], _of_column(c).least) for c in members]
        )
    parts = _filled(units, room)
    while len(parts) > 1 and room > 1 and len(evener := _filled(units, room - 1)) == len(parts):
        parts, room = evener, room - 1
    return [stubs + part for part in parts]


def _least(columns: Sequence[Printed]) -> float:
    return sum(need.least for need in of_columns(columns))


def _filled(units: list[tuple[list[Printed], float]], room: float) -> list[list[Printed]]:
    parts: list[list[Printed]] = [[]]
    used = 0.0
    for columns, width in units:
        if parts[-1] and used + width > room:
            parts.append([])
            used = 0
        parts[-1] += columns
        used += width
    return parts
