"""Build the page again and again, redoing only what the last change touched."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.data.sources.source import fetched
from reportgen.document import load
from reportgen.document.execute import reads
from reportgen.errors import InputError
from reportgen.preview.replay import Diverged, Recording
from reportgen.publish.files import checksum
from reportgen.publish.job import Job, opened
from reportgen.render.composing import analysis_of
from reportgen.render.formats import html as page
from reportgen.render.formats.body import Writer
from reportgen.render.markdown.manuscript import manuscript
from reportgen.render.pictures import Drawings
from reportgen.render.template.environment import Compiled
from reportgen.render.template.expansion import Expander

if TYPE_CHECKING:
    from pandas import DataFrame

    from reportgen.results import Results

_FOR_THE_PAGE = {
    *("title", "subtitle", "author", "student_number", "course", "date", "abstract", "credit"),
    *("paper", "code", "bibliography", "out", "format"),
}


class Drafter:
    """The data's checksum is read for every page, so no result outlives its data.

    `folders` are those that hold a file which the latest page drew on.
    """

    def __init__(self, source: str, options: Mapping[str, Any], drawings: Drawings) -> None:
        self._source, self._options, self._drawings = source, options, drawings
        self.home = Path(source).parent
        self.folders = {self.home}
        self.notes: list[str] = []
        self._job: Job
        self._basis: Any = None
        self._recording: Recording | None = None
        self._analysed: tuple[Any, Results] | None = None
        self._compiled: Compiled = {}
        self._read: dict[Path, str | None] = {}  # The checksums of the files that chunks read.

    def forget_chunks(self) -> None:
        """Run the chunks again for the next page: a file that they may read has changed."""
        self._recording = None

    def page(self) -> str:
        document = load(self._source, self._options)
        if not document.text.content:  # As it is for a moment while some editors save it.
            raise InputError(f"{document.text.name} is empty.")
        named = document.data, document.settings.test, document.settings.costs
        self.folders |= {Path(spec).absolute().parent for spec in named if isinstance(spec, str)}
        with opened(document) as self._job, self._job.steady():
            self.folders |= {f.parent for each in self._job.sources.values() for f in each.files}
            inputs = {role: found for role, found in self._job.inputs.items() if role != "document"}
            basis = (
                {k: v for k, v in vars(document.settings).items() if k not in _FOR_THE_PAGE},
                inputs,
            )
            if any(checksum(path) != known for path, known in self._read.items()):
                self.forget_chunks()
            if basis == self._basis and self._recording and self._recording.is_whole:
                with suppress(Diverged):
                    return self._written(self._recording)
            self._basis, self._read = basis, {}
            analysis = analysis_of(document, self._analyse, self._job.frame)
            self._recording = Recording(self.home, analysis)
            return self._written(self._recording)

    def _written(self, recording: Recording) -> str:
        recording.rewind()
        job = self._job
        expander = Expander(
            job.document, recording.analysis, self._drawings, recording.run, self._compiled
        )
        try:
            with reads.collected() as read:
                markdown = expander.expand({"provenance": job.provenance()})
            self.folders |= {path.parent for path in read()}
            self._read |= {path: checksum(path) for path in read()}
            recording.finish()
            self.notes = [*recording.analysis.notes, *expander.notes]
            return page.html(Writer(manuscript(expander, markdown), self._drawings))
        finally:
            self.folders |= {path.parent for path in expander.files.used}

    def _analyse(self, prepared: "DataFrame | None") -> "Results":
        key = [self._basis]
        if prepared is not None:
            with fetched(prepared) as source:
                key.append(source.checksum())
        if self._analysed is None or self._analysed[0] != key:
            self._drawings.forget()
            self._analysed = key, self._job.analyse(prepared=prepared)
        return self._analysed[1]
