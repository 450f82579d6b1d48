"""How one variable at a time is distributed in each class."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from reportgen.figures import marks, off_scale, theme
from reportgen.figures.layout.grid import Panel, lay_out
from reportgen.figures.layout.keys import Entry, class_legend, legend
from reportgen.figures.layout.scales import NameScale, NumberScale, around
from reportgen.figures.points import Points

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_BLACK = {"linestyle": "none", "color": "black"}
_MEAN = Entry("Mean", {**_BLACK, "marker": "D", "ms": 3.2, "mew": 0.6, "mfc": "white"})
_MEDIAN = Entry("Median", {**_BLACK, "marker": "|", "ms": 8, "mew": 1.3})


@theme.styled
def qq(points: Points, plots: Sequence[tuple[str, Points]]) -> Figure:
    """A panel for each of the `quantiles.plots` of these points."""
    panels = [
        Panel(around(plot.axes[0], plot.x[:, 0]), around(plot.axes[1], plot.usual.x[:, 1]), heading)
        for heading, plot in plots
    ]
    beyond = off_scale.key(panels, [plot for _, plot in plots])
    key = class_legend(points.classes, points.present(), *beyond)
    height, columns = {1: (150, 1), 2: (135, 2), 3: (115, 3)}.get(len(plots), (74, 2))
    figure, grid = lay_out(panels, height, key, columns=columns, width=260)
    for axes, (_, plot) in zip(grid, plots, strict=True):
        marks.lines(axes, [[(end, end) for end in axes.get_xlim()]], zorder=1, **marks.REFERENCE)
        marks.dots(axes, plot, 3.3)
    return figure


@theme.styled
def histograms(points: Points, centroids: np.ndarray, shown: Sequence[int]) -> Figure:
    """A histogram per class and column, on common bins. Each is scaled to its own tallest bar."""
    rows = _rows(points, shown)
    values = points.rows(np.isin(points.y, shown)).usual.x
    panels = [
        Panel(around(name, values[:, at], centroids[shown, at]), replace(rows, labelled=at == 0))
        for at, name in enumerate(points.axes)
    ]
    height = rows.length(min(52, 250 / len(shown)))
    planes = [off_scale.in_rows(points, at, shown) for at in range(len(panels))]
    key = legend({}, marks.CENTROID, *off_scale.key(panels, planes))
    figure, grid = lay_out(panels, height, key, columns=2)
    bins = int(np.clip(2.2 * len(values) ** 0.5, 12, 64 / len(grid) ** 0.6))
    for at, axes in enumerate(grid):
        edges = np.linspace(*axes.get_xlim(), bins + 1)
        outlines = []
        for row, index in enumerate(shown):
            counts = np.histogram(points.of(index)[:, at], edges)[0]
            tops = np.pad(np.repeat(counts / max(counts.max(), 1), 2), 1)
            outlines.append(np.column_stack([np.repeat(edges, 2), row + 0.32 - 0.72 * tops]))
            marks.centroid(axes, index, centroids[index, at], row + 0.32, 6)
        marks.shapes(axes, outlines, **_filled(shown))
        off_scale.mark(axes, planes[at])
        marks.rows_only(axes)
    return figure


@theme.styled
def strip(
    points: Points, centroids: np.ndarray, cutoffs: Sequence[float], page: float = theme.WIDTH
) -> Figure:
    """One score, in a jittered row per class, with the centroids and the rule's cut-offs."""
    rows = NameScale(points.classes)
    panel = Panel(around(points.axes[0], points.usual.x, centroids, cutoffs), rows)
    cutoff = [Entry("Cut-off", marks.REFERENCE)] * bool(len(cutoffs))
    key = legend({}, marks.CENTROID, *cutoff, *off_scale.key([panel], [points]))
    height = min(rows.length(max(130 / len(rows.names), 12)), 320)
    figure, (axes,) = lay_out([panel], height, key, page=page)
    # Multiples of the golden ratio spread evenly, and need no random numbers.
    jitter = (np.arange(len(points.y)) * 0.6180339887 % 1 - 0.5) * 0.62
    marks.dots(axes, replace(points, x=np.column_stack([points.x, points.y + jitter])))
    marks.uprights(axes, cutoffs, zorder=3, **marks.REFERENCE)
    for index, place in enumerate(np.ravel(centroids)):
        marks.centroid(axes, index, place, index, min(7.5, max(height / len(rows.names), 3)))
    marks.rows_only(axes)
    return figure


@theme.styled
def boxes(points: Points, shown: Sequence[int]) -> Figure:
    """A panel per column, with a box per class."""
    samples = [[points.of(k)[:, at] for k in shown] for at in range(len(points.axes))]
    planes = [off_scale.in_rows(points, at, shown) for at in range(len(samples))]
    scales = [
        around(name, plane.usual.x[:, 0]) for name, plane in zip(points.axes, planes, strict=True)
    ]
    columns = 2 if len(samples) == 4 else 3
    return _box_grid(
        samples, scales, [""] * len(samples), _rows(points, shown), shown, columns, planes
    )


@theme.styled
def posteriors(points: Points, shown: Sequence[int]) -> Figure:
    """Every posterior in each actual class. Of more than four classes, only each one's own."""
    if len(points.classes) > 4:
        scale = NumberScale(-0.03, 1.03, "Posterior probability of the actual class")
        own = [points.of(index)[:, index] for index in shown]
        return _box_grid([own], [scale], [""], _rows(points, shown), shown, 1)
    every = range(len(points.classes))
    return _box_grid(
        [list(points.of(index).T) for index in shown],
        [NumberScale(-0.05, 1.05, "Posterior probability")] * len(shown),
        [f"Actual: {points.classes[index]}" for index in shown],
        NameScale(points.classes, "Posterior for"),
        every,
        2 if len(shown) == 4 else 3,
    )


def _rows(points: Points, shown: Sequence[int]) -> NameScale:
    return NameScale([points.classes[index] for index in shown])


def _filled(classes: Sequence[int]) -> dict[str, object]:
    return {
        "facecolors": [theme.tint(index, 0.45) for index in classes],
        "edgecolors": [theme.colour(index) for index in classes],
        "linewidths": 0.7,
    }


def _box_grid(
    samples: Sequence[Sequence[np.ndarray]],
    scales: Sequence[NumberScale],
    headings: Sequence[str],
    rows: NameScale,
    classes: Sequence[int],
    columns: int,
    planes: Sequence[Points] = (),
) -> Figure:
    """`planes` has each panel's rows, where some may be off the scale."""
    panels = [
        Panel(scale, replace(rows, labelled=at % columns == 0), heading)
        for at, (scale, heading) in enumerate(zip(scales, headings, strict=True))
    ]
    tiers = -(-len(panels) // columns)
    height = min(rows.length(np.clip(150 / tiers / len(classes), 12, 32)), 400 / tiers)
    beyond = off_scale.key(panels[: len(planes)], planes)
    figure, grid = lay_out(panels, height, legend({}, _MEDIAN, _MEAN, *beyond), columns=columns)
    for axes, group in zip(grid, samples, strict=True):
        _boxes(axes, group, classes)
    for axes, plane in zip(grid, planes, strict=False):
        off_scale.mark(axes, plane)
    return figure


def _boxes(axes: Axes, samples: Sequence[np.ndarray], classes: Sequence[int]) -> None:
    """Tukey's box plots, in a few artists for the panel where `Axes.bxp` makes seven a box."""
    from matplotlib.cbook import boxplot_stats

    marks.rows_only(axes)
    stats = {row: boxplot_stats(sample)[0] for row, sample in enumerate(samples) if len(sample)}
    whiskers = [[(box["whislo"], row), (box["whishi"], row)] for row, box in stats.items()]
    marks.lines(axes, whiskers, color=theme.INK, linewidth=0.7, zorder=1)
    q1, q3, means = ([box[name] for box in stats.values()] for name in ("q1", "q3", "mean"))
    look = _filled([classes[row] for row in stats])
    marks.rectangles(axes, q1, q3, list(stats), 0.6, zorder=2, **look)
    medians = [[(box["med"], row - 0.3), (box["med"], row + 0.3)] for row, box in stats.items()]
    marks.lines(axes, medians, color="black", linewidth=1.3, zorder=3)
    axes.plot(means, list(stats), zorder=4, **_MEAN.look)
    grain = np.ptp(axes.get_xlim()) / 150
    for row, box in stats.items():
        # Of outliers that would cover each other, one is enough.
        apart = box["fliers"][np.unique(box["fliers"] // grain, return_index=True)[1]]
        if len(apart):
            axes.plot(apart, [row] * len(apart), alpha=0.7, **theme.symbol(classes[row], 2.8))
