"""Rows as points in a plane."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen.figures import marks, off_scale, theme
from reportgen.figures.layout import tags
from reportgen.figures.layout.grid import Panel, lay_out
from reportgen.figures.layout.keys import Entry, class_legend
from reportgen.figures.layout.scales import NumberScale, around
from reportgen.figures.points import Points

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_HEIGHT = 185.0
_CIRCLES = (1, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01)
_MOST_RINGS = 150


@theme.styled
def scores(points: Points, centroids: np.ndarray | None, page: float = theme.WIDTH) -> Figure:
    """Two scores, with each class's 90% normal ellipse and, if given, its centroid."""
    outlines = marks.ellipses(points)
    extras, reach = ([], []) if centroids is None else ([marks.CENTROID], [centroids])
    panels = [_plane(points, *outlines.values(), *reach)]
    extras += off_scale.key(panels, [points])
    key = class_legend(points.classes, points.present(), *extras, page=page)
    figure, (axes,) = lay_out(panels, _HEIGHT, key, page=page)
    marks.dots(axes, points)
    _outline(axes, outlines)
    if centroids is not None:
        _centroids(axes, points, centroids)
    else:
        _name_clouds(axes, points)
    return figure


@theme.styled
def pairs(points: Points, pairs: Sequence[tuple[int, int]]) -> Figure:
    """A panel for each pair of columns, with 90% normal ellipses."""
    planes = [points.columns(pair) for pair in pairs]
    outlines = [marks.ellipses(plane) for plane in planes]
    panels = [_plane(p, *o.values()) for p, o in zip(planes, outlines, strict=True)]
    height = {1: _HEIGHT, 2: 155, 3: 120}.get(len(pairs), 110)
    key = class_legend(points.classes, points.present(), *off_scale.key(panels, planes))
    figure, grid = lay_out(panels, height, key, columns=3 if len(pairs) == 3 else 2)
    for axes, plane, outline in zip(grid, planes, outlines, strict=True):
        marks.dots(axes, plane, 4.2 if len(pairs) == 1 else 3.4)
        _outline(axes, outline)
    if len(pairs) == 1:
        _name_clouds(grid[0], planes[0])
    return figure


@theme.styled
def matrix(points: Points) -> Figure:
    """Every pair of two or more columns once, as the lower triangle of a grid."""
    side = len(points.axes) - 1
    scales = [around(name, points.usual.x[:, at]) for at, name in enumerate(points.axes)]
    cells = [(x, y) for y in range(1, side + 1) for x in range(side)]
    panels = [
        Panel(replace(scales[x], labelled=y == side), replace(scales[y], labelled=x == 0))
        if x < y
        else None
        for x, y in cells
    ]
    planes = [points.columns((x, y)) for x, y in cells if x < y]
    key = class_legend(points.classes, points.present(), *off_scale.key(panels, planes))
    figure, grid = lay_out(panels, {1: _HEIGHT, 2: 120}.get(side, 70), key, columns=side)
    for axes, plane in zip(grid, planes, strict=True):
        marks.dots(axes, plane, 4.2 if side == 1 else 3.1)
    return figure


@theme.styled
def biplot(points: Points, arrows: np.ndarray, names: Sequence[str]) -> Figure:
    """Two scores, and each predictor's correlations with them as an arrow in a circle.

    Both axes have the same scale, so that angles are true, and names stand clear of the points.
    The circle marks a correlation of 1, or a smaller one if all the arrows are short.
    """
    half, radius = np.array([205.0, 105.0]), 100.0
    longest = np.hypot(*arrows.T).max()
    limit = min((r for r in _CIRCLES if r >= longest), default=1)
    arrows = arrows / limit
    to_data = np.abs(points.usual.x).max() / radius or 1.0
    x, y = (
        NumberScale(-end, end, name) for end, name in zip(half * to_data, points.axes, strict=True)
    )
    scale = Entry(f"Correlation of {limit:g}", marks.REFERENCE)
    key = class_legend(
        points.classes, points.present(), scale, *off_scale.key([Panel(x, y)], [points])
    )
    figure, (axes,) = lay_out([Panel(x, y)], 2 * half[1], key, width=2 * half[0])
    marks.dots(axes, points, 3.4, strength=0.6)
    angle = np.linspace(0, 2 * np.pi, 91)
    circle = np.column_stack([np.cos(angle), np.sin(angle)])
    marks.lines(axes, [circle * radius * to_data], zorder=3, **marks.REFERENCE)
    outlines = [_arrow(tip * radius) * to_data for tip in arrows]
    marks.shapes(axes, outlines, facecolors=theme.INK, zorder=4)
    tags.in_margins(axes, arrows * radius * to_data, names, radius)
    return figure


@theme.styled
def territories(
    points: Points, centroids: np.ndarray, extent: Sequence[float], regions: np.ndarray
) -> Figure:
    """The part of the plane that the rule gives to each class. Row 0 of `regions` is lowest."""
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    x0, x1, y0, y1 = extent
    panel = Panel(NumberScale(x0, x1, points.axes[0]), NumberScale(y0, y1, points.axes[1]))
    extras = marks.CENTROID, *off_scale.key([panel], [points])
    key = class_legend(points.classes, points.present(), *extras)
    figure, (axes,) = lay_out([panel], _HEIGHT, key)
    for index in np.unique(regions):
        borders = [Path(line, closed=True) for line in _borders(regions == index, extent)]
        look = {"facecolor": theme.tint(index, 0.16), "edgecolor": theme.GREY, "linewidth": 0.7}
        axes.add_artist(PathPatch(Path.make_compound_path(*borders), zorder=1, **look))
    marks.dots(axes, points, 3.6)
    _centroids(axes, points, centroids)
    return figure


@theme.styled
def fit(points: Points, wrong: np.ndarray) -> Figure:
    """A score against the posterior of the actual class, with a ring around each error.

    Many rings would be a blot, so then the other rows are grey instead.
    """
    is_crowded = wrong.sum() > _MOST_RINGS
    ring: dict[str, Any] = {"linestyle": "none", "marker": "o", "mfc": "none", "color": "black"}
    entry = Entry("Misclassified", {**ring, "markersize": 7, "markeredgewidth": 0.7})
    if is_crowded:
        entry = Entry("Classified correctly", {**theme.symbol(0, 5.5), **marks.GREYED})
    scale = around(points.axes[0], points.usual.x[:, 0])
    panel = Panel(scale, NumberScale(-0.04, 1.04, points.axes[1]))
    extras = *[entry] * bool(wrong.any()), *off_scale.key([panel], [points])
    key = class_legend(points.classes, points.present(), *extras)
    figure, (axes,) = lay_out([panel], 170, key)
    if is_crowded:
        marks.dots(axes, points.rows(~wrong), **marks.GREYED)
        marks.dots(axes, points.rows(wrong))
    else:
        marks.dots(axes, points)
        size, weight = (7, 0.7) if wrong.sum() <= 60 else (5.2, 0.4)
        axes.plot(*points.x[wrong].T, zorder=2, markersize=size, markeredgewidth=weight, **ring)
    return figure


def _plane(points: Points, *more: np.ndarray) -> Panel:
    """A panel that holds the points, and `more` coordinates."""
    x, y = np.concatenate([points.usual.x, *more]).T
    return Panel(around(points.axes[0], x, margin=0.04), around(points.axes[1], y, margin=0.04))


def _outline(axes: Axes, outlines: dict[int, np.ndarray]) -> None:
    colours = [theme.shade(index) for index in outlines]
    weight = 1.0 if len(outlines) <= 8 else 0.5 if len(outlines) <= 30 else 0.3
    look = {"facecolors": "none", "edgecolors": colours, "linewidths": weight}
    marks.shapes(axes, list(outlines.values()), zorder=3, **look)


def _centroids(axes: Axes, points: Points, centroids: np.ndarray) -> None:
    """Mark each centroid, and name it too where a legend is hard to match."""
    present = points.present()
    size = 7.5 if len(present) <= 30 else 5
    for index in present:
        marks.centroid(axes, index, centroids[index, 0], centroids[index, 1], size)
    if len(points.classes) > theme.FEW_CLASSES:
        tags.beside(axes, {points.classes[k]: centroids[k] for k in present}, size / 2)


def _name_clouds(axes: Axes, points: Points) -> None:
    """Of many classes, each is named at the mean of its points."""
    if len(points.classes) > theme.FEW_CLASSES:
        usual = points.usual
        means = np.zeros((len(points.classes), 2))
        for index in usual.present():
            means[index] = usual.of(index).mean(axis=0)
        _centroids(axes, usual, means)


def _arrow(tip: np.ndarray) -> np.ndarray:
    """The outline of an arrow from the origin."""
    length = float(np.hypot(*tip))
    neck = max(length - 6, 0)
    half = np.array([0.5j, neck + 0.5j, neck + 2.2j])
    outline = np.array([*half, length, *half[::-1].conj()]) * np.exp(1j * np.arctan2(*tip[::-1]))
    return np.column_stack([outline.real, outline.imag])


def _borders(inside: np.ndarray, extent: Sequence[float]) -> list[np.ndarray]:
    """Closed outlines of a region of the grid, smoothed so that its cells do not show as steps."""
    from contourpy import contour_generator

    share = np.pad(inside.astype(float), 4, mode="edge")
    for _ in range(2):
        share = (share[:-2] + share[1:-1] + share[2:]).T / 3
    # Outlines close in a frame of zeros, which lies beyond the edges of the panel.
    outlines = contour_generator(z=np.pad(share, 1)).lines(0.5)
    x0, x1, y0, y1 = extent
    cell = np.array([x1 - x0, y1 - y0]) / (np.array(inside.shape[::-1]) - 1)
    thinned = (np.vstack([outline[:-1:3], outline[:1]]) for outline in map(np.asarray, outlines))
    return [(outline - 3) * cell + (x0, y0) for outline in thinned]
