"""Numbers as a journal prints them: real minus signs, no negative zero, a dash for none."""

import math
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from reportgen.figures.characters import RAISED

DASH = "—"
_SMALLEST, _LARGEST = -4, 8  # The powers of ten that are written out in full.
_NEGATED = {"<\xa0": ">\xa0−", ">\xa0": "<\xa0−"}


def _printer(write: Callable[..., str]) -> Callable[..., str]:
    """Deal with what is not a finite number, and with the sign."""

    @wraps(write)
    def printer(value: Any, *arguments: Any, **options: Any) -> str:
        if value is None or math.isnan(value):
            return DASH
        text = "∞" if math.isinf(value) else write(abs(value), *arguments, **options)
        if value >= 0 or not text.strip("0.%"):
            return text
        return _NEGATED[text[:2]] + text[2:] if text[:2] in _NEGATED else "−" + text

    return printer


def _power(value: float, digits: int) -> int:
    """The power of ten of the first digit, once rounded."""
    return int(f"{value:.{digits - 1}e}".partition("e")[2])


@_printer
def num(value: float, digits: int = 3) -> str:
    """Significant digits. The digits before the point are never rounded away."""
    power = _power(value, digits)
    if value == 0:
        return "0"
    if _SMALLEST <= power <= _LARGEST:
        return f"{value:,.{max(digits - 1 - power, 0)}f}"
    mantissa = f"{value:.{digits - 1}e}".partition("e")[0]
    return f"{mantissa}\xa0×\xa010{str(power).translate(RAISED)}"


@_printer
def fixed(value: float, decimals: int = 2) -> str:
    """A fixed number of decimals."""
    return f"{value:,.{decimals}f}" if value < 10 ** (_LARGEST + 1) else num(value)


@_printer
def count(value: float) -> str:
    """A whole number with thousands separators."""
    return f"{round(value):,}"


@_printer
def pct(value: float, decimals: int = 1) -> str:
    """A proportion as a percentage, which reads 0% or 100% only when it is."""
    shown, step = round(100 * value, decimals), 10.0**-decimals
    if shown == 0 and value > 1e-12:
        return f"<\xa0{step:.{decimals}f}%"
    if shown == 100 and value < 1 - 1e-12:
        return f">\xa0{100 - step:.{decimals}f}%"
    return f"{100 * value:,.{decimals}f}%"


@_printer
def probability(value: float) -> str:
    """A p-value without its letter, in APA style."""
    if value < 0.001:
        return "<\xa0.001"
    return ">\xa0.999" if value > 0.999 else f"{value:.3f}".removeprefix("0")


@_printer
def brief(value: float) -> str:
    """A number that was given no filter: up to six digits, and no trailing zeros."""
    digits = len(f"{value:.5e}".partition("e")[0].replace(".", "").rstrip("0"))
    return num(value, max(digits, 1))


def shared_decimals(values: Sequence[float | None], digits: int) -> int | None:
    """Decimals that suit a whole column, or None if its magnitudes are too far apart.

    The largest value gets its `digits` and at most two more; the smallest keeps at least two.
    """
    sizes = [abs(value) for value in values if value and math.isfinite(value)]
    if all(size == int(size) and size < 10 ** (_LARGEST + 1) for size in sizes):
        return 0
    largest, smallest = _power(max(sizes), digits), _power(min(sizes), digits)
    least = max(digits - 1 - largest, min(digits, 2) - 1 - smallest, 0)
    if least > max(digits - 1 - largest, 0) + 2 or smallest < _SMALLEST or largest > _LARGEST:
        return None
    return max(least, min(digits - 2 - smallest, digits + 1 - largest))


def to_step(value: float | None, step: float) -> str:
    """Rounded to the power of ten at or below `step`."""
    if not value or not math.isfinite(value):
        return num(value)
    decimals = -math.floor(math.log10(step))
    if -6 <= decimals <= 8:
        return fixed(value, max(decimals, 0))
    return num(value, min(max(math.floor(math.log10(abs(value))) + decimals + 1, 1), 15))
