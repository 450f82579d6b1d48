"""What an axis shows, numbers or names, and the ticks that fit along a given length."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.figures.characters import RAISED
from reportgen.figures.layout import fonts, labels
from reportgen.figures.theme import LABEL_SIZE, LEADING, PAD, TICK

LINE = LEADING * LABEL_SIZE
NAME_WIDTH = 132.0
OVERHANG = 11.0  # How far a tick label may reach past the end of its axis.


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
class NumberScale:
    """A range of numbers. Without `labelled` it has ticks only, as beside a neighbour's labels."""

    low: float
    high: float
    title: str = ""
    labelled: bool = True
    whole: bool = False
    percent: bool = False

    def ticks(self, length: float, upright: bool) -> Ticks:
        """Round numbers at a comfortable distance, or closer if that leaves fewer than three."""
        offset = _offset(self.low, self.high)
        power = exponent(max(abs(self.low - offset), abs(self.high - offset)))
        unit = 0.01 if self.percent else 10.0**power
        low, high = (self.low - offset) / unit, (self.high - offset) / unit
        chosen: dict[float, str] = {}
        for step, last_resort in _steps(high - low):
            if last_resort and len(chosen) >= 2:
                continue
            found = self._multiples(step, low, high, math.inf if upright else length)
            gap = step / (high - low) * length
            least = LINE if upright else labels.widest(list(found.values()), LABEL_SIZE) + 6
            roomy = gap >= max(least + 12, length / 8)
            if gap < least or (len(chosen) >= 3 and not roomy) or (self.whole and step < 1):
                break
            chosen = found
        positions = [min(max(at * unit + offset, self.low), self.high) for at in chosen]
        notes = [times_ten(power)] * bool(power)
        notes += [f"{offset:+,.15g}".replace("-", "−")] * bool(offset)
        texts = list(chosen.values()) if self.labelled else []
        return Ticks((self.low, self.high), positions, texts, notes)

    def _multiples(self, step: float, low: float, high: float, length: float) -> dict[float, str]:
        """Labels by value, without those that would reach too far past an end of the axis."""
        decimals = max(0, -math.floor(math.log10(step) + 1e-6))
        found = {}
        for count in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1):
            value = count * step
            label = number(value, decimals) + "%" * self.percent
            reach = (fonts.width(label, LABEL_SIZE) / 2 - OVERHANG + 1) / length
            if min(value - low, high - value) / (high - low) >= reach - 1e-6:
                found[value] = label
        return found


@dataclass(frozen=True)
class NameScale:
    """Named places at 0, 1, 2..., from the top or the left."""

    names: Sequence[str]
    title: str = ""
    labelled: bool = True
    numbered: bool = False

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
        widest = labels.widest(self.names, LABEL_SIZE)
        flat = not upright and labels.fits_unbroken(self.names, pitch - 4, 3, LABEL_SIZE)
        turned = not (upright or flat or widest < 1.1 * LINE)
        if upright or turned:
            every, lines = math.ceil(LINE / pitch), min(max(int((pitch - 1) / LINE), 1), 3)
            fitted = self._fit(0.65 * NAME_WIDTH if turned else NAME_WIDTH, lines)
        else:
            every = 1 if flat else math.ceil((widest + 1) / pitch)
            fitted = self._fit(pitch - 4 if flat else widest, 3)
        first = every // 2
        return Ticks(limits, range(first, count, every), fitted[first::every], turned=turned)

    def _fit(self, width: float, lines: int) -> list[str]:
        fitted = labels.fit(self.names, width, lines, LABEL_SIZE)
        if self.numbered:
            return [f"{labels.fenced(name)} [{at}]" for at, name in enumerate(fitted, 1)]
        return fitted


def around(title: str, *values: np.ndarray | Sequence[float], margin: float = 0.05) -> NumberScale:
    """A range that holds all finite `values`, also when there are none or all are equal."""
    joined = np.concatenate([np.ravel(part) for part in values])
    finite = joined[np.isfinite(joined)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    spread = high - low > 1e-13 * abs(high)
    pad = margin * (high - low) if spread else abs(high) / 10 or 1.0
    return NumberScale(low - pad, high + pad, title)


def number(value: float, decimals: int) -> str:
    """A number with a real minus sign, and none on a zero."""
    return f"{value:z,.{decimals}f}".replace("-", "−")


def exponent(magnitude: float) -> int:
    """The power of a thousand to take out of numbers of this size, as a power of ten."""
    return 0 if 1e-2 <= magnitude < 1e5 else 3 * math.floor(math.log10(magnitude) / 3)


def times_ten(power: int) -> str:
    """A factor such as ×10⁻⁹."""
    return "×10" + str(power).translate(RAISED)


def _steps(span: float) -> list[tuple[float, bool]]:
    """Distances between ticks, from the widest to the closest, and which are not very round."""
    top = math.ceil(math.log10(span))
    powers = range(top, top - 3, -1)
    return [(digit * 10.0**power, digit in (3, 4)) for power in powers for digit in (5, 4, 3, 2, 1)]


def _offset(low: float, high: float) -> float:
    """A round number to subtract when the values differ only in their late digits."""
    if max(abs(low), abs(high)) < 2000 * (high - low):
        return 0.0
    return round((low + high) / 2, -math.ceil(math.log10(high - low)) - 1)
