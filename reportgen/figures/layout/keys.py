"""The legend or colour bar above a figure's panels, whose size is known before it is drawn."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen.figures import theme
from reportgen.figures.layout import fonts, labels
from reportgen.figures.layout.scales import LINE
from reportgen.figures.theme import LABEL_SIZE, WIDTH

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from matplotlib.transforms import Transform

_HANDLE = 17.0
_GAP = 11.0
_MARGINS = 4.0
_ROWS = 5
_MOST_ROWS = 8
_BAR = 150.0


@dataclass(frozen=True)
class Entry:
    """A name beside a sample of its line or marker. The `note` after it is never shortened."""

    name: str
    look: Mapping[str, Any] = field(default_factory=dict)
    note: str = ""


@dataclass(frozen=True)
class Legend:
    """Entries with their fitted text and their place, from the legend's top left corner."""

    cells: Sequence[tuple[Entry, str, float, float]]
    width: float
    height: float

    def draw(self, figure: Figure, left: float, top: float) -> None:
        from matplotlib.lines import Line2D

        for entry, text, across, down in self.cells:
            x, y = left + across, top - down
            if entry.look:
                xs = [x, x + 6.5, x + 13]
                figure.add_artist(
                    Line2D(xs, [y] * 3, markevery=[1], transform=_points(figure), **entry.look)
                )
            _write(figure, x + _HANDLE, y, text, "left")


@dataclass(frozen=True)
class ColourBar:
    """Steps of colour from left to right, with `marks` spread evenly under them."""

    title: str
    colours: np.ndarray
    marks: Sequence[str]
    height: float = 10 + LINE

    @property
    def width(self) -> float:
        return fonts.width(self._title, LABEL_SIZE) + _GAP + _BAR + self._overhang

    @property
    def _title(self) -> str:
        return labels.fit(
            [self.title], WIDTH - _MARGINS - _GAP - _BAR - self._overhang, 1, LABEL_SIZE
        )[0]

    @property
    def _overhang(self) -> float:
        return labels.widest(self.marks, LABEL_SIZE) / 2

    def draw(self, figure: Figure, left: float, top: float) -> None:
        from matplotlib.collections import PolyCollection

        end = left + self.width - self._overhang
        starts = np.linspace(end - _BAR, end, len(self.colours), endpoint=False)
        # Each step runs on under the next, so that no seam shows between them.
        steps = [[(x, top - 1), (end, top - 1), (end, top - 8), (x, top - 8)] for x in starts]
        figure.add_artist(
            PolyCollection(steps, facecolors=self.colours, linewidths=0, transform=_points(figure))
        )
        _write(figure, end - _BAR - _GAP, top - 4.5, self._title, "right")
        for x, mark in zip(np.linspace(end - _BAR, end, len(self.marks)), self.marks, strict=True):
            _write(figure, x, top - 10 - LINE / 2, mark, "center")


def class_legend(
    classes: Sequence[str], shown: Sequence[int], *extras: Entry, page: float = WIDTH
) -> Legend:
    """The marker of each class in `shown`. If there are too many, the first ones are named."""
    return legend({k: Entry(classes[k], theme.symbol(k, 5.5)) for k in shown}, *extras, page=page)


def legend(classes: Mapping[int, Entry], *extras: Entry, page: float = WIDTH) -> Legend:
    """One row where that fits, else columns with the `extras` under them.

    `classes` come most important first.
    """
    entries = [classes[k] for k in sorted(classes)]
    line = page - _MARGINS
    if (together := _row([*entries, *extras])).width <= line:
        return together
    upper = _row(entries)
    if upper.width > line:
        upper = _table(classes, line)
    lower = _row(extras)
    cells = [(entry, text, x, y + upper.height + 1) for entry, text, x, y in lower.cells]
    height = upper.height + (lower.height + 1 if extras else 0)
    return Legend([*upper.cells, *cells], max(upper.width, lower.width), height)


def _row(entries: Sequence[Entry]) -> Legend:
    texts = [_noted(labels.one_line(entry.name), entry) for entry in entries]
    lefts = np.cumsum([0, *(_HANDLE + fonts.width(text, LABEL_SIZE) + _GAP for text in texts)])
    cells = [(e, text, x, LINE / 2) for e, text, x in zip(entries, texts, lefts, strict=False)]
    return Legend(cells, lefts[-1] - _GAP, LINE)


def _table(classes: Mapping[int, Entry], line: float) -> Legend:
    """Few rows, at the price of shortening names. Of too many classes, three rows are named."""
    entries = [classes[k] for k in sorted(classes)]
    widest = max(_row([entry]).width for entry in entries) + _GAP
    whole, most = (int((line + _GAP) // width) for width in (widest, min(widest, 115)))
    if len(entries) > min(most * _MOST_ROWS, 50):
        columns = min(most, 6)
        named = sorted(list(classes)[: 3 * columns - 1])
        others = Entry(f"{len(classes) - len(named)} others")
        return _columns([*(classes[k] for k in named), others], columns, line)
    columns = max(whole, min(math.ceil(len(entries) / _ROWS), most), 2)
    return _columns(entries, math.ceil(len(entries) / math.ceil(len(entries) / columns)), line)


def _columns(entries: Sequence[Entry], columns: int, line: float) -> Legend:
    rows = math.ceil(len(entries) / columns)
    note = labels.widest([entry.note for entry in entries], LABEL_SIZE)
    room = (line + _GAP) / columns - _HANDLE - _GAP - note
    names = labels.fit([entry.name for entry in entries], room, 2 if rows <= 3 else 1, LABEL_SIZE)
    texts = [_noted(name, entry) for name, entry in zip(names, entries, strict=True)]
    across = _HANDLE + labels.widest(texts, LABEL_SIZE) + _GAP
    down = max(fonts.height(text, LABEL_SIZE) for text in texts) + 2
    cells = [
        (entry, text, across * (at % columns), down * (at // columns + 0.5))
        for at, (entry, text) in enumerate(zip(entries, texts, strict=True))
    ]
    return Legend(cells, across * columns - _GAP, down * rows)


def _noted(name: str, entry: Entry) -> str:
    return labels.fenced(name) + entry.note if entry.note else name


def _points(figure: Figure) -> Transform:
    from matplotlib.transforms import Affine2D

    return Affine2D().scale(1 / 72) + figure.dpi_scale_trans


def _write(figure: Figure, x: float, y: float, text: str, side: str) -> None:
    figure.text(x, y, text, size=LABEL_SIZE, ha=side, va="center", transform=_points(figure))
