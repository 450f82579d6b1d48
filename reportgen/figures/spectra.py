"""Curves against the numbers that head the columns, such as wavelengths."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from reportgen.figures import marks, theme
from reportgen.figures.layout.grid import Panel, lay_out
from reportgen.figures.layout.keys import Entry, Legend, legend
from reportgen.figures.layout.scales import NumberScale, around

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_GAP = 5
"""A step this many times the usual one is a band that was cut out, and breaks the line."""


@theme.styled
def means(
    positions: np.ndarray,
    class_means: np.ndarray,
    overall: np.ndarray,
    classes: Sequence[str],
    shown: Sequence[int],
) -> Figure:
    """The class means, and under them their differences, which the first panel often hides."""
    curves = class_means[list(shown)], class_means[list(shown)] - overall
    scales = [around("Class mean", curves[0]), around("Less the overall mean", curves[1])]
    key = legend({k: Entry(classes[k], {**theme.symbol(k, 5), "linestyle": "-"}) for k in shown})
    figure, grid = _stacked(positions, scales, ["", ""], 105, key)
    _zero(grid[1], positions)
    for axes, rows in zip(grid, curves, strict=True):
        for place, (index, values) in enumerate(zip(shown, rows, strict=True)):
            _curve(axes, positions, values, theme.colour(index))
            spots = ((np.arange(4) + (place + 0.5) / len(shown)) / 4 * len(positions)).astype(int)
            axes.plot(positions[spots], values[spots], zorder=3, **theme.symbol(index, 4.6))
    return figure


@theme.styled
def coefficients(
    positions: np.ndarray, standardized: np.ndarray, structure: np.ndarray, functions: Sequence[str]
) -> Figure:
    """A panel for each function and kind, since the two kinds differ much in size."""
    kinds = {"Standardized": standardized, "Structure": structure}
    drawn = [(it, kind, kinds[kind][:, m]) for m, it in enumerate(functions) for kind in kinds]
    scales = [around(kind, values, [0]) for _, kind, values in drawn]
    headings = [name if kind == "Standardized" else "" for name, kind, _ in drawn]
    figure, grid = _stacked(positions, scales, headings, 85 if len(drawn) == 2 else 65)
    for axes, (_, _, values) in zip(grid, drawn, strict=True):
        _zero(axes, positions)
        _curve(axes, positions, values, theme.NEUTRAL)
    return figure


@theme.styled
def effects(positions: np.ndarray, eta2: np.ndarray) -> Figure:
    """The share of each predictor's variance that lies between classes."""
    scale = NumberScale(0, max(eta2.max(), 0.14) * 1.08, "Between classes (η²)")
    figure, (axes,) = _stacked(positions, [scale], [""], 115)
    _curve(axes, positions, eta2, theme.NEUTRAL)
    return figure


def _stacked(
    positions: np.ndarray,
    scales: Sequence[NumberScale],
    headings: Sequence[str],
    height: float,
    key: Legend | None = None,
) -> tuple[Figure, list[Axes]]:
    along = around("Column heading", positions, margin=0.01)
    panels = [
        Panel(replace(along, labelled=at == len(scales)), scale, heading)
        for at, (scale, heading) in enumerate(zip(scales, headings, strict=True), 1)
    ]
    return lay_out(panels, height, key)


def _zero(axes: Axes, positions: np.ndarray) -> None:
    marks.lines(axes, [[(positions[0], 0), (positions[-1], 0)]], **marks.REFERENCE)


def _curve(axes: Axes, positions: np.ndarray, values: np.ndarray, colour: str) -> None:
    steps = np.abs(np.diff(positions))
    wide = np.flatnonzero(steps > max(_GAP * np.median(steps), np.ptp(positions) / 50)) + 1
    broken = (np.insert(it, wide, np.nan) for it in (positions, values))
    axes.plot(*broken, color=colour, linewidth=0.9)
