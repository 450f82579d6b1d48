"""Panels in a grid, with margins computed from their text.

Matplotlib's layout engines draw a figure to measure it, which more than doubles its cost.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from reportgen.figures.layout import fonts, labels
from reportgen.figures.layout.keys import ColourBar, Legend
from reportgen.figures.layout.scales import OVERHANG, NameScale, NumberScale, Ticks
from reportgen.figures.theme import LEADING, PAD, TITLE_SIZE, WIDTH

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

_EDGE = 2.0
_ABOVE = 7.0


@dataclass(frozen=True)
class Panel:
    """Two axes, and a heading that tells the panel from its neighbours."""

    x: NumberScale | NameScale
    y: NumberScale | NameScale
    heading: str = ""


@dataclass(frozen=True)
class _Side:
    """One axis of a panel with its fitted text."""

    ticks: Ticks
    title: str
    upright: bool

    @property
    def to_title(self) -> float:
        return self.ticks.depth(self.upright) + PAD

    @property
    def depth(self) -> float:
        if not (self.title or self.ticks.labels):
            return PAD
        return self.to_title + fonts.height(self.title, TITLE_SIZE)


def lay_out(
    panels: Sequence[Panel | None],
    height: float,
    key: Legend | ColourBar | None = None,
    *,
    columns: int = 1,
    width: float = WIDTH,
    page: float = WIDTH,
) -> tuple[Figure, list[Axes]]:
    """A figure and the axes of its panels, row by row. None leaves a place empty.

    Each panel is `height` tall, and `width` wide or as wide as the `page` allows.
    """
    from matplotlib.figure import Figure

    places = [divmod(at, columns) for at, panel in enumerate(panels) if panel]
    drawn = [panel for panel in panels if panel]
    row_of, column_of = zip(*places, strict=True)

    titles = [scale.title for panel in drawn for scale in (panel.x, panel.y)]
    ys = _sides([panel.y for panel in drawn], titles, height, upright=True)
    reach = OVERHANG if isinstance(drawn[0].x, NumberScale) else 0
    lefts = _largest([max(side.depth, reach) for side in ys], column_of)
    width = min(width, (page - 2 * _EDGE - sum(lefts)) / len(lefts) - OVERHANG)
    xs = _sides([panel.x for panel in drawn], titles, width, upright=False)
    headings = labels.fit([panel.heading for panel in drawn], width + OVERHANG - 4, 2, TITLE_SIZE)
    aboves = _largest([_ABOVE + fonts.height(text, TITLE_SIZE) for text in headings], row_of)
    belows = _largest([side.depth for side in xs], row_of)

    grid_width = sum(lefts) + len(lefts) * (width + OVERHANG)
    key_height = key.height + PAD if key else 0
    full_width = _whole_pixels(max(grid_width, key.width if key else 0) + 2 * _EDGE)
    full_height = _whole_pixels(
        key_height + sum(aboves + belows) + len(aboves) * height + 2 * _EDGE
    )
    figure = Figure((full_width / 72, full_height / 72), dpi=72)
    start = (full_width - grid_width) / 2
    if key:
        middle = start + (lefts[0] + grid_width - OVERHANG) / 2
        left = max(min(middle - key.width / 2, full_width - _EDGE - key.width), _EDGE)
        key.draw(figure, left, full_height - _EDGE)

    for (row, column), x, y, heading in zip(places, xs, ys, headings, strict=True):
        left = start + sum(lefts[: column + 1]) + column * (width + OVERHANG)
        down = _EDGE + key_height + sum(aboves[: row + 1]) + sum(belows[:row]) + (row + 1) * height
        axes = figure.add_axes(
            (left / full_width, 1 - down / full_height, width / full_width, height / full_height)
        )
        axes.set(xlim=x.ticks.limits, ylim=y.ticks.limits)
        axes.set_title(heading, loc="left", y=1, pad=PAD, va="bottom")
        _dress(axes.xaxis, x, (0.5, -x.to_title / height))
        _dress(axes.yaxis, y, ((fonts.height(y.title, TITLE_SIZE) - lefts[column]) / width, 0.5))
    return figure, figure.axes


def extent(axes: Axes) -> tuple[float, float]:
    """The width and height of a panel."""
    return axes.bbox.width, axes.bbox.height


def _whole_pixels(length: float) -> float:
    """Round up to three points, which are four pixels in a browser, so that none is resampled."""
    return 3 * math.ceil(length / 3 - 1e-6)


def _sides(
    scales: Sequence[NumberScale | NameScale], titles: Sequence[str], length: float, upright: bool
) -> list[_Side]:
    """Titles are shortened with all `titles` of the figure in view, so that all stay distinct."""
    fitted = dict(zip(titles, labels.fit(titles, length + 8, 2, TITLE_SIZE), strict=True))
    sides = []
    for scale in scales:
        ticks = scale.ticks(length, upright)
        title = _annotated(fitted[scale.title], ticks.notes, length + 8) if scale.labelled else ""
        sides.append(_Side(ticks, title, upright))
    return sides


def _annotated(title: str, notes: Sequence[str], width: float) -> str:
    """The title and its notes, on as few lines as hold them whole."""
    if not notes:
        return title
    note = f"({' '.join(notes)})"
    choices = [f"{labels.fenced(title)} {note}", f"{title}\n{note}", "\n".join([title, *notes])]
    fitting = (text for text in choices if fonts.width(text, TITLE_SIZE) <= width)
    return next(fitting, choices[-1]).strip()


def _largest(values: Sequence[float], groups: Sequence[int]) -> list[float]:
    """The largest value in each row or column."""
    pairs = list(zip(values, groups, strict=True))
    return [max(v for v, at in pairs if at == group) for group in range(max(groups) + 1)]


def _dress(axis: Axis, side: _Side, title_at: tuple[float, float]) -> None:
    ticks = side.ticks
    if ticks.turned:
        axis.set_tick_params(labelrotation=90)
    if not ticks.labels:
        axis.set_tick_params(label1On=False)
    axis.set_ticks(ticks.positions, ticks.labels or None)
    axis.set_label_text(side.title, linespacing=LEADING)
    axis.set_label_coords(*title_at)
