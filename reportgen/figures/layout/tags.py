"""Names written inside a panel, beside what they name and clear of each other."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from reportgen.figures import marks, theme
from reportgen.figures.layout import fonts, grid, labels
from reportgen.figures.theme import LABEL_SIZE

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BACKING = {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 0.8}
_DIRECTIONS = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1))
_GAPS = (0.5, 10, 20, 32)
_MOST_LED = 30  # Among more markers, lines would be a tangle.


def beside(axes: Axes, places: Mapping[str, np.ndarray], radius: float) -> None:
    """Name markers of this `radius`, in the order given.

    One with no free side is named from further off, with a line, or failing that not at all.
    """
    panel = np.array(grid.extent(axes))
    spots = _to_points(axes, np.array(list(places.values())))
    taken, leaders = np.hstack([spots - radius, spots + radius]), []
    gaps = np.repeat(_GAPS if len(spots) <= _MOST_LED else _GAPS[:1], len(_DIRECTIONS))[:, None]
    directions = np.resize(_DIRECTIONS, (len(gaps), 2))
    for text, spot in zip(labels.fit(list(places), 84, 1, LABEL_SIZE), spots, strict=True):
        half = np.array([fonts.width(text, LABEL_SIZE), fonts.height(text, LABEL_SIZE)]) / 2 + 0.5
        centres = spot + directions * (half + radius + gaps)
        low, high = centres - half, centres + half
        covers = ((low[:, None] < taken[:, 2:]) & (high[:, None] > taken[:, :2])).all(axis=2)
        free = ~covers.any(axis=1) & ((low > 0) & (high < panel)).all(axis=1)
        for at in np.flatnonzero(free)[:1]:
            _write(axes, centres[at] / panel, text, "center")
            taken = np.vstack([taken, [*low[at], *high[at]]])
            if at >= len(_DIRECTIONS):
                leaders.append([spot / panel, spot.clip(low[at], high[at]) / panel])
    marks.lines(axes, leaders, transform=axes.transAxes, zorder=3, color=theme.INK, linewidth=0.6)


def in_margins(axes: Axes, tips: np.ndarray, names: Sequence[str], clear: float) -> None:
    """Name `tips` to the left and right of a central band `2 * clear` wide, with a line to each."""
    panel = np.array(grid.extent(axes))
    spots = _to_points(axes, tips)
    texts = labels.fit(names, panel[0] / 2 - clear - 8, 2, LABEL_SIZE)
    pitch = max(fonts.height(text, LABEL_SIZE) for text in texts) + 3
    leaders = []
    for sign, side in ((1, "left"), (-1, "right")):
        order = [
            k for k in np.argsort(spots[:, 1], kind="stable") if (tips[k, 0] >= 0) == (sign > 0)
        ]
        for k, y in zip(order, _spread(spots[order, 1], pitch, panel[1]), strict=True):
            end = np.array([panel[0] / 2 + sign * (clear + 3), y])
            leaders.append([spots[k] / panel, end / panel])
            _write(axes, np.add(end, (sign * 2, 0)) / panel, texts[k], side)
    look = {"color": theme.INK, "linewidth": 0.5, "linestyle": (0, (1, 2))}
    marks.lines(axes, leaders, transform=axes.transAxes, zorder=3, **look)


def _spread(heights: np.ndarray, pitch: float, limit: float) -> np.ndarray:
    """Ascending heights, moved apart to `pitch` and kept between 0 and `limit`."""
    steps = pitch * np.arange(len(heights))
    slack = heights - steps
    level = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    return np.asarray(level.clip(pitch / 2, limit - pitch * (len(heights) - 0.5)) + steps)


def _to_points(axes: Axes, places: np.ndarray) -> np.ndarray:
    return np.asarray(axes.transLimits.transform(places) * grid.extent(axes))


def _write(axes: Axes, at: np.ndarray, text: str, side: str) -> None:
    look = {"size": LABEL_SIZE, "ha": side, "va": "center", "bbox": _BACKING, "zorder": 5}
    axes.text(at[0], at[1], text, look, transform=axes.transAxes)
