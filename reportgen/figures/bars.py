"""Horizontal bar charts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen.figures import marks, theme
from reportgen.figures.layout import fonts
from reportgen.figures.layout.grid import Panel, extent, lay_out
from reportgen.figures.layout.keys import Entry, class_legend, legend
from reportgen.figures.layout.scales import NameScale, NumberScale, around, number
from reportgen.figures.theme import LABEL_SIZE

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_PALE = "#b9c4cf"
_BENCHMARKS = {"Small": (0.01, (1, 1.5)), "Medium": (0.06, (4, 2)), "Large": (0.14, ())}


@theme.styled
def coefficients(
    standardized: np.ndarray, structure: np.ndarray, names: Sequence[str], functions: Sequence[str]
) -> Figure:
    """A panel per function, with both kinds of coefficient on one scale."""
    kinds = [
        ("Standardized coefficient", standardized, theme.NEUTRAL, -0.18),
        ("Structure coefficient", structure, _PALE, 0.18),
    ]
    scale = around("Coefficient", standardized, structure, [0])
    rows = NameScale(names)
    panels = [Panel(scale, replace(rows, labelled=k == 0), f) for k, f in enumerate(functions)]
    key = legend({}, *(Entry(name, _swatch(colour)) for name, _, colour, _ in kinds))
    figure, grid = lay_out(panels, _height(rows, 19), key, columns=2)
    for at, axes in enumerate(grid):
        for _, values, colour, shift in kinds:
            places = np.arange(len(names)) + shift
            marks.rectangles(axes, 0, values[:, at], places, 0.36, facecolors=colour)
        marks.uprights(axes, [0], color=theme.INK, linewidth=0.6)
        marks.rows_only(axes)
    return figure


@theme.styled
def effects(eta2: Sequence[float] | np.ndarray, names: Sequence[str]) -> Figure:
    """Each predictor's η², against Cohen's benchmarks."""
    values = np.nan_to_num(eta2)
    rows = NameScale(names)
    scale = NumberScale(0, max(values.max(), 0.14) * 1.14, "Share of variance between classes (η²)")
    looks = {
        name: {"color": theme.INK, "linewidth": 0.7, "linestyle": (0, dashes)}
        for name, (_, dashes) in _BENCHMARKS.items()
    }
    entries = [Entry(name, looks[name], f" ({at})") for name, (at, _) in _BENCHMARKS.items()]
    figure, (axes,) = lay_out([Panel(scale, rows)], _height(rows, 16), legend({}, *entries))
    marks.rectangles(axes, 0, values, np.arange(len(names)), 0.62, facecolors=_PALE)
    for name, (at, _) in _BENCHMARKS.items():
        marks.uprights(axes, [at], **looks[name])
    for row, value in enumerate(values):
        text = number(value, 3) if value >= 5e-4 else "< 0.001"
        # Values start beyond the last benchmark, so that no line runs through one.
        axes.text(max(value, 0.14) + scale.high / 70, row, text, size=LABEL_SIZE, va="center")
    marks.rows_only(axes)
    return figure


@theme.styled
def allocation(confusion: np.ndarray, classes: Sequence[str], shown: Sequence[int]) -> Figure:
    """Where the rows of each actual class went. Each bar starts with those classified rightly."""
    counts = np.asarray(confusion)[list(shown)]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    totals = shares.sum(axis=0)
    predicted = [int(k) for k in np.argsort(-totals, kind="stable") if totals[k]]
    rows = NameScale([classes[index] for index in shown], "Actual class")
    panel = Panel(NumberScale(0, 1.012, "Share predicted as each class", percent=True), rows)
    figure, (axes,) = lay_out([panel], _height(rows, 19), class_legend(classes, predicted))
    for row, index in enumerate(shown):
        order = [k for k in dict.fromkeys([index, *range(len(classes))]) if shares[row, k]]
        _stack(axes, row, order, shares[row, order])
    marks.rows_only(axes)
    return figure


def _height(rows: NameScale, pitch: float) -> float:
    return min(rows.length(float(np.clip(110 / len(rows.names), pitch, 40))), 360)


def _swatch(colour: str) -> dict[str, Any]:
    return {"color": colour, "linewidth": 6, "solid_capstyle": "butt"}


def _stack(axes: Axes, row: int, classes: Sequence[int], shares: np.ndarray) -> None:
    """One bar. A part with room for them shows its class's marker, and its share."""
    ends = np.cumsum(shares)
    colours = [theme.tint(index, 0.45) for index in classes]
    look = {"facecolors": colours, "edgecolors": "white", "linewidths": 0.6}
    marks.rectangles(axes, ends - shares, ends, row, 0.74, **look)
    point = axes.get_xlim()[1] / extent(axes)[0]
    for index, share, end, colour in zip(classes, shares, ends, colours, strict=True):
        text = f"{share:.0%}" if share == 1 else f"{min(share, 0.99):.0%}"
        room, text_width = share / point, fonts.width(text, LABEL_SIZE)
        worded = room > text_width + 13
        middle = end - share / 2
        if worded:
            marks.write_inside(axes, middle + 4.5 * point, row, text, colour, LABEL_SIZE)
        if room > 6:
            x = middle - worded * (text_width / 2 + 1) * point
            axes.plot([x], [row], **theme.symbol(index, 4.6))
