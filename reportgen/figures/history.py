"""A few measures of a refreshed report, run after run."""

from __future__ import annotations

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
_PUBLISHED = Entry("Published", {**theme.symbol(0, 4.5), "linestyle": "-"})
_REJECTED = Entry(
    "Stopped by a gate",
    {"color": theme.colour(5), "linestyle": "none", "marker": "x", "markersize": 5.5},
)


@dataclass(frozen=True)
class Measure:
    """One value per run, or None. A `share` runs from 0 to 1; anything else is a count."""

    name: str
    values: Sequence[float | None]
    share: bool


class _Dates(NumberScale):
    """A range of Matplotlib's day numbers."""

    def ticks(self, length: float, upright: bool) -> Ticks:
        from matplotlib import dates

        locator = dates.AutoDateLocator(UTC, minticks=3, maxticks=10)
        found = locator.tick_values(*dates.num2date([self.low, self.high], UTC))
        days = [day for day in found if self.low <= day <= self.high]
        if not self.labelled:
            return Ticks((self.low, self.high), days)
        step = days[1] - days[0]
        pattern = next(pattern for least, pattern in _PATTERNS if step > least)
        labels = [day.strftime(pattern) for day in dates.num2date(days, UTC)]
        return Ticks((self.low, self.high), days, labels)


@theme.styled
def trends(
    times: Sequence[datetime], published: Sequence[bool], measures: Sequence[Measure]
) -> Figure:
    """A panel for each measure. Published runs are joined, and rejected ones stand apart."""
    from matplotlib.dates import date2num

    days, good = date2num(times), np.array(published)
    margin = max(0.03 * np.ptp(days), 3 / 1440)
    span = " to ".join(dict.fromkeys(f"{time:%Y-%m-%d}" for time in (min(times), max(times))))
    along = _Dates(days.min() - margin, days.max() + margin, f"Time of run ({span}, UTC)")
    panels = [
        Panel(replace(along, labelled=measure is measures[-1]), _scale(measure), measure.name)
        for measure in measures
    ]
    key = None if good.all() else legend({}, _PUBLISHED, _REJECTED)
    figure, grid = lay_out(panels, 58, key)
    for axes, measure in zip(grid, measures, strict=True):
        values = np.array(measure.values, float)
        crowded = {"markersize": 2} if good.sum() > 90 else {}
        axes.plot(days[good], values[good], clip_on=False, **{**_PUBLISHED.look, **crowded})
        axes.plot(days[~good], values[~good], clip_on=False, **_REJECTED.look)
    return figure


def _scale(measure: Measure) -> NumberScale:
    """Counts start at zero, and shares span ten points at least, so that noise looks flat."""
    scale = around("", np.array(measure.values, float), margin=0.1)
    if not measure.share:
        return NumberScale(0, scale.high * 1.05, whole=True)
    high = min(max(scale.high, (scale.low + scale.high) / 2 + 0.05, 0.1), 1)
    return NumberScale(max(min(scale.low, high - 0.1), 0), high, percent=True)
