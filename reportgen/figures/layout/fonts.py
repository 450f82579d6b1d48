"""Which fonts a text needs, and how much room it takes in them."""

from __future__ import annotations

import functools
import unicodedata
from typing import TYPE_CHECKING

from reportgen.figures.theme import FONT, LEADING

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from matplotlib.ft2font import FT2Font

# Room for the other font of the stack, in which some words are a little wider.
_SLACK = 1.03


def cover(figure: Figure) -> None:
    """Give each text the installed fonts for characters that the report's font lacks."""
    from matplotlib.category import StrCategoryFormatter
    from matplotlib.text import Text

    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if isinstance(axis.get_major_formatter(), StrCategoryFormatter):
            axis.get_majorticklabels()  # These get their text only when asked for.
    for text in figure.findobj(Text):
        if not text.get_text().isascii():
            needed = [name for name in map(_family, text.get_text()) if name and name != FONT]
            text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *needed])))


def shapes(text: str) -> bool:
    """Whether the letters change their form or order in context, and fonts here can show them."""
    return (
        not text.isascii()
        and any(
            unicodedata.bidirectional(char) in ("R", "AL") or unicodedata.category(char)[0] == "M"
            for char in text
        )
        and all(map(_family, text))
    )


def width(text: str, size: float) -> float:
    """The width of the longest line, without the cost of laying it out."""
    return _SLACK * size * max(sum(map(_advance, line)) for line in text.split("\n"))


def height(text: str, size: float) -> float:
    """The height of all lines. No text takes no room."""
    return LEADING * size * len(text.splitlines())


@functools.cache
def _advance(char: str) -> float:
    """A character's width in ems. One that no font here has may get a full em in a browser."""
    from matplotlib.ft2font import LoadFlags

    family = _family(char)
    if family is None:
        return 1.15
    font = _font(family)
    font.set_size(100, 72)
    return font.load_char(ord(char), LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / 100


@functools.cache
def _family(char: str) -> str | None:
    if _font(FONT).get_char_index(ord(char)):
        return FONT
    if unicodedata.category(char) == "Cc":
        return None
    return next((name for name in _installed() if _font(name).get_char_index(ord(char))), None)


@functools.cache
def _installed() -> list[str]:
    """Families with a regular face, sans-serif first, in an order that no listing can change."""
    from matplotlib.font_manager import fontManager

    names = {
        font.name
        for font in fontManager.ttflist
        if font.style == "normal" and font.weight == 400 and "Last" not in font.name
    }
    return sorted(names, key=lambda name: ("Sans" not in name, "Mono" in name, name))


def _font(family: str) -> FT2Font:
    from matplotlib.font_manager import FontProperties, findfont, get_font

    return get_font(findfont(FontProperties(family=[family])))
