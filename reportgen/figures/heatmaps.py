"""Matrices as grids of coloured cells."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from reportgen.figures import marks, theme
from reportgen.figures.layout import labels
from reportgen.figures.layout.grid import Panel, extent, lay_out
from reportgen.figures.layout.keys import ColourBar
from reportgen.figures.layout.scales import NAME_WIDTH, NameScale, exponent, number, times_ten
from reportgen.figures.theme import LABEL_SIZE, LEADING, WIDTH

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_STEPS = np.linspace(0, 1, 21)
_SIZES = (LABEL_SIZE, 7.0, 6.3)
_MOST_CELLS = 900


@theme.styled
def matrices(
    matrices: np.ndarray, titles: Sequence[str], names: Sequence[str], scale: str
) -> Figure:
    """Square matrices on one diverging scale. Columns carry the numbers of the named rows."""
    count, side = len(matrices), len(names)
    numbers = [str(at) for at in range(1, side + 1)]
    rows = NameScale(names, numbered=True)
    columns = 2 if count == 4 else min(count, 3)
    tiers = math.ceil(count / columns)
    panels = [
        Panel(NameScale(numbers), replace(rows, labelled=at % columns == 0), title)
        for at, title in enumerate(titles)
    ]
    height = min(rows.length(np.clip(100 / side, 13, 26)), 330 / tiers)
    return _diverging(np.asarray(matrices), panels, height, scale, columns, max(44 * side, 110))


@theme.styled
def grid(matrix: np.ndarray, rows: Sequence[str], columns: Sequence[str], scale: str) -> Figure:
    """One matrix on a diverging scale."""
    panel = Panel(NameScale(columns), NameScale(rows))
    height = NameScale(rows).length(np.clip(130 / len(rows), 16, 26))
    return _diverging(np.asarray([matrix]), [panel], height, scale, 1, 80 * len(columns))


@theme.styled
def confusion(matrix: np.ndarray, classes: Sequence[str]) -> Figure:
    """Counts with actual classes as rows, shaded by their share of the row."""
    counts = np.asarray(matrix)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    key = ColourBar("Share of the actual class", _shades(_STEPS), ["0%", "25%", "100%"])
    panel = Panel(NameScale(classes, "Predicted class"), NameScale(classes, "Actual class"))
    height = min(NameScale(classes).length(max(115 / len(classes), 20)), 300)
    figure, (axes,) = lay_out(
        [panel], height, key, width=min(72 * len(classes), WIDTH - NAME_WIDTH)
    )
    # On a square-root scale the errors, which are small shares, can be told apart.
    colours = _shades(np.where(counts > 0, np.maximum(np.sqrt(shares), 0.05), 0))
    many = counts.size > 150
    texts = np.array([["" if many and n == 0 else f"{n:,.0f}" for n in row] for row in counts])
    _cells(axes, colours, counts > 0 if many else np.ones_like(counts, bool))
    _print(axes, colours, [texts])
    return figure


def _diverging(
    matrices: np.ndarray,
    panels: Sequence[Panel],
    height: float,
    title: str,
    columns: int,
    width: float,
) -> Figure:
    known = np.isfinite(matrices)
    largest = float(np.abs(matrices[known]).max(initial=0)) or 1.0
    power = exponent(largest)
    values, limit = np.where(known, matrices, 0) / 10.0**power, _round_up(largest / 10.0**power)
    ends = [f"{value:,g}".replace("-", "−") for value in (-limit, 0, limit)]
    key = ColourBar(
        f"{title} ({times_ten(power)})" if power else title, _hues(2 * _STEPS - 1), ends
    )
    figure, grid = lay_out(panels, height, key, columns=columns, width=width)
    decimals = max(2 - math.floor(math.log10(largest / 10.0**power)), 0)
    decimals -= decimals > 2
    choices = [
        np.where(known, np.vectorize(_cell, [object])(values, places, brief), "")
        for places in range(decimals, max(decimals - 2, -1), -1)
        for brief in (False, True)
    ]
    # Where no number fits, a minus sign still tells the two hues apart in black and white.
    choices.append(np.where(values < -limit / 20, "−", ""))
    for at, axes in enumerate(grid):
        colours = _hues(values[at] / limit)
        _cells(axes, colours, known[at])
        _print(axes, colours, choices, at)
    return figure


def _cell(value: float, decimals: int, brief: bool) -> str:
    text = number(value, decimals)
    return re.sub(r"^(−?)0\.", r"\1.", text) if brief else text


def _round_up(value: float) -> float:
    unit = 10.0 ** math.floor(math.log10(value))
    return next(s * unit for s in (1, 1.5, 2, 3, 4, 5, 6, 8, 10) if s * unit >= value * (1 - 1e-9))


def _hues(signed: np.ndarray) -> np.ndarray:
    return _colours("RdBu_r", 0.5 + 0.42 * signed)


def _shades(shares: np.ndarray) -> np.ndarray:
    return _colours("Blues", 0.02 + 0.86 * shares)


def _colours(scale: str, places: np.ndarray) -> np.ndarray:
    from matplotlib import colormaps

    return np.asarray(colormaps[scale](places))


def _cells(axes: Axes, colours: np.ndarray, filled: np.ndarray) -> None:
    rows, columns = np.nonzero(filled)
    across, down = np.array(extent(axes)) / filled.shape[::-1]
    gap = 0.8 if min(across, down) > 6 else 0
    half = (1 - gap / across) / 2
    look = {"facecolors": colours[filled], "rasterized": len(rows) > _MOST_CELLS}
    marks.rectangles(axes, columns - half, columns + half, rows, 1 - gap / down, **look)
    axes.tick_params(tick1On=False)
    axes.spines[:].set(visible=not filled.all(), color=theme.FAINT)


def _print(
    axes: Axes, colours: np.ndarray, choices: Sequence[np.ndarray], panel: int | None = None
) -> None:
    """Write the first of the `choices` whose texts fit the cells of every panel."""
    across, down = np.array(extent(axes)) / colours.shape[1::-1]
    for texts in choices:
        unit_width = labels.widest(list(set(texts.flat)), 1)
        for size in _SIZES:
            if unit_width * size <= across - 2.5 and LEADING * size <= down:
                for (row, column), text in np.ndenumerate(texts if panel is None else texts[panel]):
                    if text:
                        marks.write_inside(axes, column, row, text, colours[row, column], size)
                return
