"""Reuse what the chunks showed while only the prose around them changes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.document.chunks import Chunk
from reportgen.document.execute.analysis import Analysis
from reportgen.document.execute.kernel import Kernel, Ran
from reportgen.errors import ReportError


class Diverged(ReportError):
    """The chunks, or the point at which the analysis runs, are no longer as recorded."""


@dataclass(frozen=True)
class _Step:
    recipe: tuple[Any, ...]
    asked_before: bool
    asked_after: bool
    ran: Ran


class Recording:
    """Runs the chunks the first time through the document, and plays them back after that."""

    def __init__(self, folder: Path, analysis: Analysis) -> None:
        self.analysis = analysis
        self.is_whole = False
        self._kernel = Kernel(folder, analysis, ("svg",))
        self._steps: list[_Step] = []
        self._position = 0

    def rewind(self) -> None:
        self._position, self.analysis.asked = 0, False

    def run(self, chunk: Chunk) -> Ran:
        asked = self.analysis.asked
        recipe = chunk.code, chunk.fig_width, chunk.fig_height, chunk.warning
        if not self.is_whole:
            ran = self._kernel.run(chunk)
            self._steps.append(_Step(recipe, asked, self.analysis.asked, ran))
        if self._position == len(self._steps):
            raise Diverged
        step = self._steps[self._position]
        if (step.recipe, step.asked_before) != (recipe, asked):
            raise Diverged
        self._position, self.analysis.asked = self._position + 1, step.asked_after
        return step.ran

    def finish(self) -> None:
        if self._position < len(self._steps):
            raise Diverged
        self.analysis.results()
        self.is_whole = True
