"""Build the page again and again, redoing only what the last change touched."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib import invalidate_caches
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.document import load
from reportgen.document.execute import reads
from reportgen.document.execute.session import Diverged, Session
from reportgen.document.loading import SUFFIXES
from reportgen.errors import InputError
from reportgen.publish.inputs import Inputs, opened
from reportgen.render.formats import html
from reportgen.render.formats.body import Writer
from reportgen.render.renderer import Renderer
from reportgen.settings import ANALYSIS_SETTINGS
from reportgen.steps.analysis import run_analysis
from reportgen.steps.chunks import start_chunks

if TYPE_CHECKING:
    from reportgen.document.execute.preparation import Prepared
    from reportgen.results import Results

_PROSE = (*SUFFIXES, ".bib", ".css", ".html")


class Pages:
    """The data's checksum is read for every page, so no result outlives its data."""

    def __init__(self, source: str, options: Mapping[str, Any], renderer: Renderer) -> None:
        self._source, self._options, self.renderer = source, options, renderer
        self._home = Path(source).parent
        self._folders = {self._home}
        self.written: set[Path] = set()  # By the chunks, for the latest page.
        self._read_by_chunks: set[Path] = set()
        self._session: Session | None = None
        self._session_basis: Any = None
        self._analysed: tuple[Any, Results] | None = None

    def folders(self) -> set[Path]:
        """Those that a page drew on, and those inside the document's, where chunks often look.

        For one that does not exist yet, it is the nearest above it that does.
        """
        inner = (path for path in self._home.iterdir() if path.name[0] not in "._")
        lines = ((folder, *folder.parents) for folder in self._folders)
        existing = {next(filter(Path.is_dir, line), self._home) for line in lines}
        return existing | set(filter(Path.is_dir, inner))

    def latest(self) -> str:
        document = load(self._source, self._options)
        if not document.text.content:  # As it is for a moment while some editors save it.
            raise InputError(f"{document.text.name} is empty.")
        named = document.data, document.settings.test, document.settings.costs
        self._follow(Path(spec).absolute() for spec in named if isinstance(spec, str))
        with opened(document) as inputs, inputs.steady():
            self._follow(file for source in inputs.every_source().values() for file in source.files)
            is_whole = self._session and self._session.is_complete
            if is_whole and self._session_basis == (_basis(inputs), self._saves()):
                with suppress(Diverged):
                    return self._page(inputs)
            if self._session:
                self._session.abandon()
            invalidate_caches()  # A module that was missing may be there now.
            self._session = start_chunks(inputs, self.renderer)
            try:
                return self._page(inputs)
            finally:
                self._session_basis = _basis(inputs), self._saves()

    def _page(self, inputs: Inputs) -> str:
        document, renderer, provenance = inputs.document, self.renderer, inputs.provenance()
        with reads.collected() as read:
            try:
                prepared = renderer.prepare(document, self._session, provenance)
                results = self._results(inputs, prepared) if document.analyses else None
                rendering = renderer.render(document, self._session, results, provenance)
                renderer.drawings.keep_only(rendering.manuscript.placed)
                return html.html(Writer(rendering.manuscript, rendering.drawings))
            finally:
                self._read_by_chunks.update(read())
                self.written = set(read(writes=True))
                self._follow([*read(), *renderer.files.used])

    def _results(self, inputs: Inputs, prepared: "Prepared | None") -> "Results":
        basis = [_basis(inputs), prepared and prepared.checksums()]
        if self._analysed is None or self._analysed[0] != basis:
            self._analysed = basis, run_analysis(inputs, prepared=prepared)
        return self._analysed[1]

    def _follow(self, files: Iterable[Path]) -> None:
        self._folders |= {file.parent for file in files}

    def _saves(self) -> dict[Path, tuple[int, int, int]]:
        """When each file that a chunk may read was saved. A library can open one unobserved."""
        near = (file for folder in self.folders() for file in folder.glob("[!.]*[!~]"))
        saves = {}
        for file in self._read_by_chunks.union(f for f in near if f.suffix.lower() not in _PROSE):
            with suppress(OSError):
                if file.is_file():
                    saves[file] = (
                        (state := file.stat()).st_size,
                        state.st_mtime_ns,
                        state.st_ctime_ns,
                    )
        return saves


def _basis(inputs: Inputs) -> Any:
    """All that the results depend on."""
    settings = inputs.document.settings
    chosen = [getattr(settings, name) for name in (*ANALYSIS_SETTINGS, "class_names", "labels")]
    return chosen, {role: inputs.checksums[role] for role in inputs.every_source()}
