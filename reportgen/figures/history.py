"""A few measures of a refreshed report, run after run."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import numpy as np

from reportgen.figures import theme
from reportgen.figures.layout.grid import Panel, lay_out
from reportgen.figures.layout.keys import Entry, legend
from reportgen.figures.layout.scales import NumberScale, Ticks, around

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# By days per tick.
_PATTERNS = ((27, "%b %Y"), (0.99, "%d %b"), (0.1, "%H:%M\n%d %b"), (0, "%H:%M"))
_LABEL_ROOM = 40
_PUBLISHED = Entry("Published", {**theme.symbol(0, 4.5), "linestyle": "-"})
_REJECTED = Entry(
    "Stopped by a gate",
    {"color": theme.colour(5), "linestyle": "none", "marker": "x", "markersize": 5.5},
)
_BEYOND = Entry("Stopped, and off the scale", {**_REJECTED.look, "marker": "^"})


@dataclass(frozen=True)
class Measure:
    """One value per run, or None: a `share` from 0 to 1, a mean with its `sd`, or else a count."""

    name: str
    values: Sequence[float | None]
    share: bool
    sd: float | None = None


class _Dates(NumberScale):
    """A range of Matplotlib's day numbers."""

    def ticks(self, length: float, upright: bool) -> Ticks:
        from matplotlib import dates

        locator = dates.AutoDateLocator(UTC, minticks=3, maxticks=10)
        found = locator.tick_values(*dates.num2date([self.low, self.high], UTC))
        days = [day for day in found if self.low <= day <= self.high]
        step = days[1] - days[0]
        days = days[:: math.ceil(len(days) * _LABEL_ROOM / length)]
        if not self.labelled:
            return Ticks((self.low, self.high), days)
        pattern = next(pattern for least, pattern in _PATTERNS if step > least)
        labels = [day.strftime(pattern) for day in dates.num2date(days, UTC)]
        return Ticks((self.low, self.high), days, labels)


@theme.styled
def trends(
    times: Sequence[datetime],
    published: Sequence[bool],
    measures: Sequence[Measure],
    columns: int = 1,
) -> Figure:
    """A panel for each measure. Published runs are joined, and rejected ones stand apart."""
    from matplotlib.dates import date2num

    days, good = date2num(times), np.array(published)
    margin = max(0.03 * np.ptp(days), 3 / 1440)
    span = " to ".join(dict.fromkeys(f"{time:%Y-%m-%d}" for time in (min(times), max(times))))
    along = _Dates(days.min() - margin, days.max() + margin, f"Time of run ({span}, UTC)")
    series = [np.array(measure.values, float) for measure in measures]
    scales = [_scale(*pair, good) for pair in zip(measures, series, strict=True)]
    panels = [
        Panel(replace(along, labelled=at >= len(measures) - columns), scale, measure.name)
        for at, (measure, scale) in enumerate(zip(measures, scales, strict=True))
    ]
    inside = [np.clip(it, scale.low, scale.high) for it, scale in zip(series, scales, strict=True)]
    beyond = [] if np.array_equal(inside, series, equal_nan=True) else [_BEYOND]
    key = None if good.all() else legend({}, _PUBLISHED, _REJECTED, *beyond)
    figure, grid = lay_out(panels, 58, key, columns=columns)
    crowded = {"markersize": 2} if good.sum() > 90 else {}
    for axes, values, shown in zip(grid, series, inside, strict=True):
        for which, look in (
            (good, {**_PUBLISHED.look, **crowded}),
            (~good & (values == shown), _REJECTED.look),
            (values > shown, _BEYOND.look),
            (values < shown, {**_BEYOND.look, "marker": "v"}),
        ):
            axes.plot(days[which], shown[which], clip_on=False, **look)
    return figure


def _scale(measure: Measure, values: np.ndarray, good: np.ndarray) -> NumberScale:
    """So that noise looks flat, counts start at zero, shares span ten points and means two SDs.

    A wild mean of a rejected run is left off the scale.
    """
    if measure.sd is not None:
        usual = values[good & np.isfinite(values)]
        middle = np.median(usual) if len(usual) else np.nanmedian(values)
        near = values[good | (np.abs(values - middle) <= 5 * measure.sd)]
        return around("", near, [middle - measure.sd, middle + measure.sd])
    scale = around("", values, margin=0.1)
    if not measure.share:
        return NumberScale(0, scale.high * 1.05, whole=True)
    high = min(max(scale.high, (scale.low + scale.high) / 2 + 0.05, 0.1), 1)
    return NumberScale(max(min(scale.low, high - 0.1), 0), high, percent=True)
