"""The analysis behind a document. It runs once, at the first use of a result."""

import traceback
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from reportgen.document.chunks import Chunk
from reportgen.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

    from reportgen.results import Results


def is_from_analysis(error: BaseException) -> bool:
    """A crash in a stage is no fault of the line that first asked for a result."""
    frames = traceback.walk_tb(error.__traceback__)
    return any(frame.f_code is Analysis.results.__code__ for frame, _ in frames)


class Analysis:
    """Follows what chunks do to `df`, so that the author is told which rows were analysed."""

    def __init__(
        self,
        analyse: "Callable[[DataFrame | None], Results] | None",
        read: "Callable[[], DataFrame] | None",
    ) -> None:
        self._analyse, self._read = analyse, read
        self._results: Results | None = None
        self._as_read: Any = None
        self._current: Any = None
        self._changed_by: Chunk | None = None
        self.notes: list[str] = []
        self.asked = False

    def frame(self) -> "DataFrame | None":
        """The data as it was read, for a chunk to change at will."""
        if self._read is None:
            return None
        self._as_read = self._current = self._read()
        return self._as_read.copy(deep=False)

    def watch(self, df: Any, chunk: Chunk) -> None:
        """Take note of `df` as it stands in or after this chunk."""
        before = self._current
        if self._analyse is None or before is None:
            return
        is_frame = isinstance(df, type(self._as_read))
        if self._results is None:
            if not is_frame:
                raise InputError(
                    f"{chunk.place}: df is what will be analysed, but this chunk leaves no "
                    "DataFrame in it. Give the other value another name."
                )
            if not df.equals(before):
                self._current, self._changed_by = df.copy(deep=False), chunk
        elif is_frame and not df.loc[:, df.columns.isin(before.columns)].equals(before):
            self._current = None
            self.notes.append(
                f"{chunk.place}: this chunk changes df after the analysis has run, so the results "
                "do not reflect it. If they should, add '#| prepare: true' to the chunk; if not, "
                "use another name than df."
            )

    def results(self) -> "Results | None":
        """None for a plain literate report."""
        self.asked = True
        if self._results is None and self._analyse is not None:
            if self._changed_by is None:
                self._results = self._analyse(None)
            else:
                self._results = self._analyse(self._current)
                self.notes.append(
                    f"{self._changed_by.place}: the analysis uses df as this chunk left it, with "
                    f"{len(self._current):,} rows ({len(self._as_read):,} were read)."
                )
        return self._results
