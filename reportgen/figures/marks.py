"""The marks that several figures share: points by class, centroids, ellipses, lines and bars."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen.figures import off_scale, theme
from reportgen.figures.layout.keys import Entry
from reportgen.figures.points import Points

if TYPE_CHECKING:
    from matplotlib.axes import Axes

REFERENCE = {"color": theme.GREY, "linewidth": 0.8, "linestyle": (0, (4, 2.5))}
GREYED: dict[str, Any] = {"markerfacecolor": "#b0b0b0"}
_OUTLINED = {"markeredgecolor": "black", "markeredgewidth": 1.0}
CENTROID = Entry("Centroid", {**theme.symbol(0, 7), **_OUTLINED, "markerfacecolor": "#aaaaaa"})

_RADIUS_90 = math.sqrt(-2 * math.log(1 - 0.9))  # Of a standard bivariate normal.


def dots(
    axes: Axes, points: Points, size: float = 4.2, strength: float = 1.0, **changes: Any
) -> None:
    """The first two columns, by class. The more points, the smaller and lighter they are."""
    from reportgen.figures.spots import Spots

    axes.add_artist(Spots(points))
    crowding = min(max(len(points.y) / 150, 1), 16)
    for index in points.present():
        rows = points.of(index)
        # A rare class keeps its weight, so that it can be found among the others.
        own = min(crowding, max(len(rows) / 8, 1))
        look = theme.symbol(index, size / own**0.16) | changes
        alpha = strength * 0.85 / own**0.17
        axes.plot(rows[:, 0], rows[:, 1], alpha=alpha, zorder=2, **look)
    off_scale.mark(axes, points)


def centroid(axes: Axes, index: int, x: float, y: float, size: float = 7.5) -> None:
    """A class's marker, outlined. At full size a white rim lifts it from its points."""
    look = {**theme.symbol(index, size), **_OUTLINED}
    if size > 7:
        halo = {"markeredgecolor": "white", "markeredgewidth": 3.2}
        axes.plot([x], [y], zorder=4, clip_on=False, **{**look, **halo})
    axes.plot([x], [y], zorder=4, clip_on=False, **look)


def ellipses(points: Points) -> dict[int, np.ndarray]:
    """Outlines that hold 90% of a normal distribution fitted to each class of 3 rows or more."""
    angle = np.linspace(0, 2 * np.pi, 61)
    outlines, usual = {}, points.usual
    for index in usual.present():
        rows = usual.of(index)
        if len(rows) >= 3:
            mean, sd = rows.mean(axis=0), rows.std(axis=0, ddof=1)
            z = (rows - mean) / np.where(sd > 0, sd, 1)
            shift = np.arccos(np.clip((z[:, 0] * z[:, 1]).sum() / (len(rows) - 1), -1, 1))
            circle = np.column_stack([np.cos(angle), np.cos(angle + shift)])
            outlines[index] = mean + _RADIUS_90 * sd * circle
    return outlines


def lines(axes: Axes, segments: Iterable[Sequence[Any] | np.ndarray], **look: Any) -> None:
    """Many lines of one look, as a single artist."""
    gap = np.full((1, 2), np.nan)
    joined = np.concatenate([gap, *(part for segment in segments for part in (segment, gap))])
    axes.plot(joined[:, 0], joined[:, 1], solid_capstyle="butt", **look)


def uprights(axes: Axes, places: Iterable[float], **look: Any) -> None:
    """Vertical lines across the whole panel."""
    low, high = axes.get_ylim()
    lines(axes, [[(x, low), (x, high)] for x in places], **look)


def rectangles(axes: Axes, left: Any, right: Any, middle: Any, height: float, **look: Any) -> None:
    """Horizontal bars, as a single artist."""
    left, right, middle = np.broadcast_arrays(left, right, middle)
    low, high = middle - height / 2, middle + height / 2
    corners = np.array([[left, low], [right, low], [right, high], [left, high]])
    shapes(axes, corners.transpose(2, 0, 1), **look)


def shapes(axes: Axes, outlines: Any, **look: Any) -> None:
    """Closed shapes, as a single artist."""
    from matplotlib.collections import PolyCollection

    axes.add_collection(PolyCollection(outlines, **{"linewidths": 0, **look}), autolim=False)


def write_inside(axes: Axes, x: float, y: float, text: str, ground: Any, size: float) -> None:
    """Text in black or white, whichever reads better on the `ground` colour."""
    light = np.dot(np.asarray(ground[:3]) ** 2.2, (0.2126, 0.7152, 0.0722)) > 0.2
    axes.text(x, y, text, size=size, ha="center", va="center", color="black" if light else "white")


def rows_only(axes: Axes) -> None:
    """Take the line and ticks off an axis of names."""
    axes.spines["left"].set_visible(False)
    axes.yaxis.set_tick_params(tick1On=False)
