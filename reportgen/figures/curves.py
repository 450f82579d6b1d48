"""Values along a sequence: thresholds, rows or components."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen.figures import marks, off_scale, theme
from reportgen.figures.layout.grid import Panel, lay_out
from reportgen.figures.layout.keys import Entry, class_legend, legend
from reportgen.figures.layout.scales import NumberScale, around, number
from reportgen.figures.points import Points

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@theme.styled
def roc(
    curves: Sequence[tuple[np.ndarray, np.ndarray]],
    auc: Sequence[float | None],
    classes: Sequence[str],
    shown: Sequence[int],
) -> Figure:
    """Each class against the rest. A class without an area has no curve."""
    areas = np.array(auc, dtype=float)
    drawn = [index for index in shown if np.isfinite(areas[index])]
    entries = {
        k: Entry(
            classes[k], {**theme.symbol(k, 5), "linestyle": "-"}, f" (AUC {number(areas[k], 3)})"
        )
        for k in drawn
    }
    x = NumberScale(-0.02, 1.02, "False positive rate (1 − specificity)")
    y = NumberScale(-0.02, 1.02, "True positive rate (sensitivity)")
    figure, (axes,) = lay_out([Panel(x, y)], 150, legend(entries), width=190)
    marks.lines(axes, [[(0, 0), (1, 1)]], **marks.REFERENCE)
    for place, index in enumerate(drawn):
        false, true = (np.asarray(rate, dtype=float) for rate in curves[index])
        axes.plot(false, true, color=theme.colour(index))
        # Markers are staggered along the curves, so that those that coincide all show.
        # On a lone curve they would pass for thresholds.
        along = 0.4 + 0.6 * (np.arange(2) + (place + 0.5) / len(drawn))
        spots = (np.interp(along, false + true, rate) for rate in (false, true))
        axes.plot(*spots, zorder=3, visible=len(drawn) > 1, **theme.symbol(index, 4.6))
    return figure


@theme.styled
def calibration(groups: np.ndarray, positive: int) -> Figure:
    """A row per group: its mean posterior, its share of positive rows, and that share's limits."""
    x = NumberScale(-0.03, 1.03, "Mean posterior")
    y = NumberScale(-0.03, 1.03, "Share that is positive")
    figure, (axes,) = lay_out([Panel(x, y)], 140, width=180)
    marks.lines(axes, [[(0, 0), (1, 1)]], **marks.REFERENCE)
    limits = [[(stated, low), (stated, high)] for stated, _, low, high in groups]
    marks.lines(axes, limits, color=theme.colour(positive), linewidth=0.8)
    axes.plot(groups[:, 0], groups[:, 1], zorder=3, **theme.symbol(positive, 4.6))
    return figure


@theme.styled
def profile(points: Points) -> Figure:
    """Each standardized column against the rows, grouped by class, with the class means."""
    order = np.argsort(points.y, kind="stable")
    points = points.rows(order)
    x, y = points.x, points.y
    rows = np.arange(1, len(y) + 1)
    along = replace(around("Rows, grouped by class", rows, margin=0.01), whole=True)
    scale = around("z-score", points.usual.x, margin=0.08)
    last = len(points.axes) - 1
    panels = [
        Panel(replace(along, labelled=at == last), scale, name)
        for at, name in enumerate(points.axes)
    ]
    mean = Entry("Class mean", {"color": "black", "linewidth": 0.9})
    planes = [replace(points, x=np.column_stack([rows, column])) for column in x.T]
    key = class_legend(points.classes, points.present(), mean, *off_scale.key(panels, planes))
    figure, grid = lay_out(panels, max(130 / len(panels), 29), key)
    spans = [np.flatnonzero(y == index) for index in points.present()]
    for axes, plane in zip(grid, planes, strict=True):
        marks.dots(axes, plane, 2.9)
        levels = [(span, plane.x[span, 1].mean()) for span in spans]
        means = [[(span[0] + 0.5, level), (span[-1] + 1.5, level)] for span, level in levels]
        marks.lines(axes, means, zorder=3, **mean.look)
    return figure


@theme.styled
def scree(eigenvalues: Sequence[float] | np.ndarray) -> Figure:
    """The variances of the components of a correlation matrix, with Kaiser's line at 1."""
    count = len(eigenvalues)
    x = NumberScale(0.5, count + 0.5, "Component", whole=True)
    y = NumberScale(0, 1.08 * max(*eigenvalues, 1), "Variance (eigenvalue)")
    key = legend({}, Entry("Variance of one standardized predictor", marks.REFERENCE))
    figure, (axes,) = lay_out([Panel(x, y)], 125, key, width=min(150 + 22 * count, 400))
    marks.lines(axes, [[(x.low, 1), (x.high, 1)]], **marks.REFERENCE)
    look: dict[str, Any] = {
        "marker": "o" if count <= 60 else "",
        "markeredgewidth": 0,
        "markersize": 4.5,
    }
    axes.plot(np.arange(1, count + 1), eigenvalues, color=theme.NEUTRAL, clip_on=False, **look)
    return figure
