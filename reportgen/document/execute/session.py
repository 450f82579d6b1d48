"""A document's chunks, each run once however often the document is read.

The first reading stops where a result is needed, and leaves the data for the analysis. The second
has the results, and replays what has run. A preview reads again after every save.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.document.chunks import Chunk
from reportgen.document.execute.kernel import Kernel, Ran, ResultsNeeded
from reportgen.errors import InputError, ReportError
from reportgen.figures import Kind

if TYPE_CHECKING:
    from pandas import DataFrame

    from reportgen.document.execute.preparation import Prepared, Rehearsal
    from reportgen.results import Results


class Diverged(ReportError):
    """The chunks, or the place of the first result among them, are no longer as recorded."""


@dataclass(frozen=True)
class _Step:
    recipe: tuple[Any, ...]
    ran: Ran


class Session:
    """`awaited` are the names that the analysis will give, if there is one.

    Once a session `is_complete` it only replays.
    """

    def __init__(
        self,
        folder: Path,
        df: "DataFrame | None",
        kinds: tuple[Kind, ...],
        awaited: Collection[str],
        rehearsal: "Rehearsal | None" = None,
    ) -> None:
        self.is_complete = False
        self._kernel = Kernel(folder, df, kinds, awaited)
        self._raw, self._df, self._rehearsal = df, df if awaited else None, rehearsal
        self._change: tuple[str, DataFrame] | None = None  # The last before the analysis.
        self._warnings: list[str] = []
        self._steps: list[_Step] = []
        self._position = 0
        self._has_results = False
        self._analysed_at: int | None = None
        self._waited_at: int | None = None

    @cached_property
    def prepared(self) -> "Prepared | None":
        """`df` as it goes into the analysis, if a chunk changed it. Ask after the first reading."""
        if self._change is None or self._raw is None:
            return None
        from reportgen.document.execute.preparation import Prepared

        return Prepared.of(self._change[0], self._raw, self._change[1], self._rehearsal)

    @property
    def notes(self) -> list[str]:
        return [*([self.prepared.note] if self.prepared else []), *self._warnings]

    def abandon(self) -> "DataFrame":
        """Drop what is left of a chunk that waits for the results. Gives `df` as it stands."""
        self._kernel.abandon()
        return self._kernel.df  # type: ignore[no-any-return]

    def rewind(self) -> None:
        """Read from the top again, without the results."""
        self._position, self._has_results = 0, False

    def resume(self, results: "Results") -> None:
        """Read from the top again, with them."""
        if self._analysed_at not in (None, self._position):
            raise Diverged
        self._kernel.provide({**results.facts, **results.analyses, "results": results})
        self._analysed_at, self._position, self._has_results = self._position, 0, True

    def finish(self) -> None:
        if self._position < len(self._steps):
            raise Diverged
        self.is_complete = True

    def run(self, chunk: Chunk) -> Ran:
        recipe = chunk.code, chunk.fig_width, chunk.fig_height, chunk.warning, chunk.error
        if self._position == len(self._steps):
            if self.is_complete:
                raise Diverged
            self._steps.append(_Step(recipe, self._execute(chunk)))
        step = self._steps[self._position]
        if step.recipe != recipe:
            raise Diverged
        if self._position == self._waited_at and not self._has_results:
            raise ResultsNeeded
        self._position += 1
        return step.ran

    def _execute(self, chunk: Chunk) -> Ran:
        try:
            ran = self._kernel.run(chunk)
        except ResultsNeeded:
            self._waited_at = self._position
            self._follow_df(chunk)
            raise
        self._follow_df(chunk)
        return ran

    def _follow_df(self, chunk: Chunk) -> None:
        """Tell the author which rows were analysed, and when a change comes too late."""
        df, before = self._kernel.df, self._df
        if before is None:
            return
        is_frame = isinstance(df, type(before))
        if self._has_results:
            if is_frame and not df.loc[:, df.columns.isin(before.columns)].equals(before):
                self._df = None
                self._warnings.append(
                    f"{chunk.place}: this chunk changes df after the analysis has run, so the "
                    "results do not reflect it. If they should, add '#| prepare: true' to the "
                    "chunk; if not, use another name than df."
                )
        elif not is_frame:
            raise InputError(
                f"{chunk.place}: df is what will be analysed, but this chunk leaves no "
                "DataFrame in it. Give the other value another name."
            )
        elif not df.equals(before):
            self._df = df.copy()
            self._change = chunk.place, self._df
