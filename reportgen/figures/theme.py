"""The look that all figures share. Lengths throughout the package are in points."""

import functools
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

WIDTH = 468.0
PHONE_WIDTH = 312.0  # On a screen of 390 pixels, labels then measure 9.
FONT = "DejaVu Sans"  # It comes with Matplotlib, so text measures the same on every machine.
FONT_STACK = (FONT, "Verdana")  # For readers on Windows and macOS: its widths are nearly the same.
TITLE_SIZE = 9.0
LABEL_SIZE = 8.0
LEADING = 1.25
TICK = 3.0
PAD = 3.0

INK = "#222222"
GREY = "#777777"
FAINT = "#d9d9d9"
NEUTRAL = "#5b6b7c"

# From the palettes of Okabe and Ito and of Paul Tol. The first three also differ in lightness.
_FIRST = "#0072b2 #e69f00 #882255 #009e73 #56b4e9 #d55e00 #cc79a7 #444444"
# No palette of more is safe for all eyes, so markers differ too, and plots name the classes.
_FURTHER = "#332288 #999933 #ee3377 #8c510a #66c61c #9955ee #00c5c0 #14532d"
COLOURS = (*_FIRST.split(), *_FURTHER.split())
FEW_CLASSES = 8
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">", "*", "p", "d", "h")

_STYLE: dict[Any, Any] = {
    "axes.edgecolor": INK,
    "axes.labelcolor": INK,
    "axes.labelsize": TITLE_SIZE,
    "axes.linewidth": 0.6,
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": TITLE_SIZE,
    "figure.autolayout": True,  # Constrained layout would break on a call of `tight_layout`.
    "figure.figsize": (WIDTH / 72, 3.5),
    "font.sans-serif": FONT_STACK,
    "font.size": TITLE_SIZE,
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    "legend.fontsize": LABEL_SIZE,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "svg.fonttype": "none",
    "svg.hashsalt": "reportgen",
    "text.color": INK,
    "text.hinting": "no_hinting",
    **{
        f"{axis}tick.{name}": value
        for axis in "xy"
        for name, value in {
            "color": INK,
            "labelsize": LABEL_SIZE,
            "major.pad": PAD,
            "major.size": TICK,
            "major.width": 0.6,
        }.items()
    },
}

FIXED_LAYOUT = {"figure.autolayout": False}


@contextmanager
def style(changes: Mapping[str, Any] | None = None) -> Iterator[None]:
    """Draw in the report's style, whatever the caller's settings, and restore those after."""
    import matplotlib

    current, defaults = matplotlib.rcParams, matplotlib.rcParamsDefault
    # Reading the backend would choose one. Setting only what differs is much the fastest.
    changed = [name for name in defaults if name != "backend" and current[name] != defaults[name]]
    settings: dict[Any, Any] = {name: defaults[name] for name in changed}
    settings.update(_STYLE, **(changes or {}))
    with matplotlib.rc_context(settings):
        yield


def styled(draw: Callable[P, T]) -> Callable[P, T]:
    """Make a drawing function independent of the settings in force where it is called."""

    @functools.wraps(draw)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
        # Labels come from the data, where `$` is a dollar sign.
        with style({**FIXED_LAYOUT, "text.parse_math": False}):
            return draw(*args, **kwargs)

    return wrapper


def colour(index: int) -> str:
    """The colour of a class."""
    return COLOURS[index % len(COLOURS)]


def tint(index: int, strength: float) -> tuple[float, ...]:
    """The colour of a class mixed with white, which at strength 0 is all that is left."""
    return tuple(1 - strength * (1 - part) for part in _rgb(index))


def shade(index: int) -> tuple[float, ...]:
    """The colour of a class, dark enough for a line to show on the class's own points."""
    return tuple(0.72 * part for part in _rgb(index))


def _rgb(index: int) -> list[float]:
    return [part / 255 for part in bytes.fromhex(colour(index)[1:])]


def symbol(index: int, size: float) -> dict[str, Any]:
    """The line properties that mark a class. No two of the first 208 classes share them."""
    marker = MARKERS[index % len(MARKERS)]
    return {
        "color": colour(index),
        "linestyle": "none",
        "marker": marker,
        "markersize": size * {"s": 0.88, "D": 0.8, "o": 1, "*": 1.45}.get(marker, 1.12),
        "markerfacecolor": colour(index),
        "markeredgewidth": 0,
    }
