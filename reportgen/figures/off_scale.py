"""Gross outliers do not set a figure's axes. One that falls outside is shown on the edge."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen.figures import theme
from reportgen.figures.layout.grid import Panel
from reportgen.figures.layout.keys import Entry
from reportgen.figures.layout.scales import NumberScale
from reportgen.figures.points import Points

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LOOK = {"linestyle": "none", "markersize": 5.5, "markerfacecolor": "white", "markeredgewidth": 1.1}


def key(panels: Iterable[Panel | None], planes: Iterable[Points]) -> list[Entry]:
    """The legend's entry, if a gross outlier of any plane lies outside its panel."""
    pairs = zip(filter(None, panels), planes, strict=True)
    beyond = any(_outside(panel, plane) for panel, plane in pairs)
    return [Entry("Off the scale", {**_LOOK, "marker": ">", "color": theme.INK})] * beyond


def _outside(panel: Panel, points: Points) -> bool:
    if points.gross is None:
        return False
    return any(
        ((values < scale.low) | (values > scale.high)).any()
        for scale, values in zip((panel.x, panel.y), points.x[points.gross].T, strict=False)
        if isinstance(scale, NumberScale)
    )


def mark(axes: Axes, points: Points) -> None:
    """A hollow arrowhead on the edge, in the class's colour, pointing to each row outside."""
    if points.gross is None:
        return
    far = points.rows(points.gross)
    low, high = np.sort([axes.get_xlim(), axes.get_ylim()]).T
    edge = np.clip(far.x[:, :2], low, high)
    across, up = ((far.x[:, :2] - edge) / (high - low)).T
    heads = np.array(["<", ">", "v", "^"])[np.argmax([-across, across, -up, up], axis=0)]
    outside = (across != 0) | (up != 0)
    for index, head in sorted(set(zip(far.y[outside], heads[outside], strict=True))):
        places = edge[outside & (far.y == index) & (heads == head)]
        look: dict[str, Any] = {**_LOOK, "marker": str(head), "color": theme.colour(index)}
        axes.plot(*places.T, clip_on=False, zorder=3, **look)


def in_rows(points: Points, column: int, shown: Iterable[int]) -> Points:
    """One column as a plane, for a panel that gives a row to each class `shown`."""
    row = np.full(len(points.classes), -1)
    for at, index in enumerate(shown):
        row[index] = at
    plane = replace(points, x=np.column_stack([points.x[:, column], row[points.y]]))
    return plane.rows(row[points.y] >= 0)
