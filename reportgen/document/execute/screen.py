"""What a chunk has shown so far: printed text, in order with the tables and figures."""

import io
import re
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

from reportgen.blocks import Figure, Picture, Table
from reportgen.document.execute import volatile
from reportgen.document.execute.outputs import Output, from_bundle, from_plotly
from reportgen.figures import Kind

_TERMINAL_CODES = re.compile(r"\x1b\[[\d;]*[A-Za-z]|[\x00-\x08\x0b-\x1f]")
_OVERWRITTEN = re.compile(r"^.*\r(?=[^\r\n])", re.MULTILINE)


class Screen(io.StringIO):
    """Stands in for standard output. `foreign` are pyplot's figures from before the chunk."""

    encoding = "utf-8"

    def __init__(self, kinds: tuple[Kind, ...]) -> None:
        super().__init__()
        self.foreign: set[int] = set()
        self.as_jupyter = False
        self._kinds = kinds
        self._shown: list[tuple[str | None, list[Output]]] = []  # Under their `display_id`.
        self._timings: list[str] = []
        self._names: Iterator[str] = (f"output-{number}" for number in count(1))
        self._is_clearing = False

    def take(self) -> tuple[list[Output], list[str]]:
        """The outputs, and the timings that were left out of them. The screen is then empty."""
        self._end_text()
        taken = [output for _, outputs in self._shown for output in outputs], self._timings
        self._shown, self._timings, self._is_clearing = [], [], False
        return taken

    def write(self, text: str) -> int:
        if self._is_clearing:
            self.clear()
        return super().write(text)

    def clear(self, wait: bool = False) -> None:
        """With `wait`, only once there is something new to show."""
        self._is_clearing = wait
        if not wait:
            self._end_text()
            self._shown = []

    def publish(
        self,
        forms: Mapping[str, Any],
        metadata: Mapping[str, Any],
        handle: str | None,
        is_update: bool,
    ) -> None:
        outputs = from_bundle(forms, metadata, next(self._names))
        if is_update:
            self._shown = [(it, outputs if it == handle else old) for it, old in self._shown]
        else:
            self._add(outputs, handle)

    def show_figures(self, *arguments: Any, **options: Any) -> None:
        """Stands in for `pyplot.show`. Jupyter draws no figure that has only its background."""
        figures = self._open_figures()
        if drawn := [it for it in figures if len(it.get_children()) > 1 or not self.as_jupyter]:
            self._add([self._picture(figure) for figure in drawn])
        self.close_figures()

    def show_plotly(self, figure: Any, *arguments: Any, config: Any = None, **options: Any) -> None:
        """Stands in for `plotly.io.show`, which would wait for a browser."""
        self._add([from_plotly(figure, next(self._names), config)])

    def close_figures(self) -> None:
        from matplotlib import pyplot

        for figure in self._open_figures():
            pyplot.close(figure)

    def own_outputs(self, value: Any) -> list[Output] | None:
        """For what the report sets in its own style. None leaves the value to IPython."""
        import matplotlib.figure
        import numpy as np
        import pandas as pd

        from reportgen.document.execute.frames import as_table

        if self.as_jupyter and isinstance(value, pd.Series | np.generic):
            return None
        if isinstance(value, pd.DataFrame | pd.Series):
            return [as_table(value, self.as_jupyter)]
        if isinstance(value, Table):
            return [value]
        if isinstance(value, Figure):
            return [Picture("", "", figure=value)]
        if isinstance(value, matplotlib.figure.Figure):
            return [self._picture(value)]
        if hasattr(type(value), "to_plotly_json") and hasattr(type(value), "show"):
            return [from_plotly(value, next(self._names))]
        if isinstance(value, np.generic):
            return [str(value)]
        return [] if _is_drawing(value) else None

    def _add(self, outputs: list[Output], handle: str | None = None) -> None:
        if self._is_clearing:
            self.clear()
        self._end_text()
        self._shown.append((handle, outputs))

    def _end_text(self) -> None:
        text = _TERMINAL_CODES.sub("", _OVERWRITTEN.sub("", self.getvalue()))
        text, timings = volatile.timings(volatile.steady(text))
        self._timings += timings
        if text := text.rstrip().lstrip("\n"):
            self._shown.append((None, [text]))
        self.seek(0)
        self.truncate()

    def _open_figures(self) -> list[Any]:
        from matplotlib import pyplot

        return [pyplot.figure(n) for n in pyplot.get_fignums() if n not in self.foreign]

    def _picture(self, figure: Any) -> Picture:
        """The figure is closed, so that it shows once."""
        from matplotlib import pyplot

        from reportgen.figures.output import encode

        picture = Picture("", "", files={kind: encode(figure, kind) for kind in self._kinds})
        pyplot.close(figure)
        return picture


def _is_drawing(value: Any) -> bool:
    """What a plotting call returns is of no interest: the figure itself is shown."""
    if isinstance(value, list | tuple) or (_library(value) == "numpy" and _holds_objects(value)):
        return any(map(_is_drawing, value))
    if isinstance(value, dict):
        return any(map(_is_drawing, value.values()))
    is_plot = _library(value) in ("matplotlib", "seaborn", "mpl_toolkits")
    return is_plot and not hasattr(value, "_repr_png_")


def _library(value: Any) -> str:
    return str(type(value).__module__).partition(".")[0]


def _holds_objects(array: Any) -> bool:
    return bool(getattr(array, "ndim", 0) and array.dtype == "object")
