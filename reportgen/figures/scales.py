"""What an axis shows, numbers or names, and the ticks that fit along a given length."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.figures import fonts, labels
from reportgen.figures.theme import LABEL_SIZE, LEADING, PAD, TICK

LINE = LEADING * LABEL_SIZE
NAME_WIDTH = 132.0
OVERHANG = 11.0  # How far a tick label may reach past the end of its axis.

_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Ticks:
    """An axis ready to draw. `notes` say how to turn a label back into the value."""

    limits: tuple[float, float]
    positions: Sequence[float] = ()
    labels: Sequence[str] = ()
    notes: Sequence[str] = ()
    turned: bool = False

    def depth(self, upright: bool) -> float:
        """The room that ticks and labels take beside the axis."""
        measure = fonts.width if upright or self.turned else fonts.height
        return TICK + PAD + max((measure(label, LABEL_SIZE) for label in self.labels), default=0)


@dataclass(frozen=True)
class Numbers:
    """A range of numbers. Without `labelled` it has ticks only, as beside a neighbour's labels."""

    low: float
    high: float
    title: str = ""
    labelled: bool = True
    whole: bool = False
    percent: bool = False

    def ticks(self, length: float, upright: bool) -> Ticks:
        """As many round numbers as fit, up to one for each 45 points or so."""
        for most in range(min(max(round(length / (30 if upright else 45)), 3), 8), 0, -1):
            ticks = self._ticks(most, length, upright)
            gap = np.diff(ticks.positions).min(initial=math.inf) / (self.high - self.low) * length
            if gap >= (LINE if upright else labels.widest(ticks.labels, LABEL_SIZE) + 5):
                break
        return ticks if self.labelled else Ticks(ticks.limits, ticks.positions)

    def _ticks(self, most: int, length: float, upright: bool) -> Ticks:
        from matplotlib.ticker import MaxNLocator

        offset = _offset(self.low, self.high)
        power = exponent(max(abs(self.low - offset), abs(self.high - offset)))
        unit = 0.01 if self.percent else 10.0**power
        low, high = (self.low - offset) / unit, (self.high - offset) / unit
        locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=self.whole, min_n_ticks=2)
        values = np.asarray(locator.tick_values(low, high))
        decimals = max(0, -math.floor(math.log10(values[1] - values[0]) + 1e-6))
        kept = {}
        for value in values:
            label = number(value, decimals) + "%" * self.percent
            to_end = min(value - low, high - value) / (high - low) * length
            reach = 0 if upright else fonts.width(label, LABEL_SIZE) / 2 - OVERHANG
            if to_end >= max(reach, -1e-6):
                kept[float(np.clip(value * unit + offset, self.low, self.high))] = label
        notes = [times_ten(power)] * bool(power)
        notes += [f"{offset:+,.15g}".replace("-", "−")] * bool(offset)
        return Ticks((self.low, self.high), list(kept), list(kept.values()), notes)


@dataclass(frozen=True)
class Names:
    """Named places at 0, 1, 2..., from the top or the left."""

    names: Sequence[str]
    title: str = ""
    labelled: bool = True

    def length(self, pitch: float) -> float:
        """The height for these rows at `pitch` each, or at two lines if a name needs them."""
        wraps = not labels.fits_unbroken(self.names, NAME_WIDTH, 1, LABEL_SIZE)
        return len(self.names) * max(pitch, 2 * LINE + 3 if wraps else 0)

    def ticks(self, length: float, upright: bool) -> Ticks:
        """Every name where there is room, else every second, third and so on."""
        count = len(self.names)
        limits = (count - 0.5, -0.5) if upright else (-0.5, count - 0.5)
        if not self.labelled:
            return Ticks(limits)
        pitch = length / count
        if not upright and self.lie_flat(length):
            return Ticks(limits, range(count), labels.fit(self.names, pitch - 3, 3, LABEL_SIZE))
        every = math.ceil(LINE / pitch)
        lines = min(max(int((pitch - 1) / LINE), 1), 3)
        width = NAME_WIDTH if upright else 0.65 * NAME_WIDTH
        fitted = labels.fit(self.names, width, lines, LABEL_SIZE)
        first = every // 2
        return Ticks(limits, range(first, count, every), fitted[first::every], turned=not upright)

    def lie_flat(self, length: float) -> bool:
        """Whether the names fit side by side under an axis of this length."""
        return labels.fits_unbroken(self.names, length / len(self.names) - 3, 3, LABEL_SIZE)


def around(title: str, *values: np.ndarray | Sequence[float], margin: float = 0.05) -> Numbers:
    """A range that holds all finite `values`, also when there are none or all are equal."""
    joined = np.concatenate([np.ravel(part) for part in values])
    finite = joined[np.isfinite(joined)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    spread = high - low > 1e-13 * abs(high)
    pad = margin * (high - low) if spread else abs(high) / 10 or 1.0
    return Numbers(low - pad, high + pad, title)


def number(value: float, decimals: int) -> str:
    """A number with a real minus sign, and none on a zero."""
    return f"{value:z,.{decimals}f}".replace("-", "−")


def exponent(magnitude: float) -> int:
    """The power of a thousand to take out of numbers of this size, as a power of ten."""
    return 0 if 1e-2 <= magnitude < 1e5 else 3 * math.floor(math.log10(magnitude) / 3)


def times_ten(power: int) -> str:
    """A factor such as ×10⁻⁹."""
    return "×10" + str(power).translate(_SUPERSCRIPT)


def _offset(low: float, high: float) -> float:
    """A round number to subtract when the values differ only in their late digits."""
    if max(abs(low), abs(high)) < 2000 * (high - low):
        return 0.0
    return round((low + high) / 2, -math.ceil(math.log10(high - low)) - 1)
