"""Read a document before and after its analysis, and write it in each format.

Jinja and Markdown load on first use, so that the second process gets its start before them.
"""

import sys
from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.blocks import Interactive
from reportgen.data.columns.names import listed
from reportgen.document import Document
from reportgen.document.execute.kernel import ResultsNeeded
from reportgen.document.execute.session import Session
from reportgen.document.files import Files
from reportgen.errors import InputError, ReportError
from reportgen.figures import Kind
from reportgen.parallel import Task
from reportgen.progress import track
from reportgen.render.formats.weasy import Pdf, Printer
from reportgen.render.language import language
from reportgen.render.length import PAGES, WORDS, pages_in, words_in
from reportgen.render.pictures import Drawings

if TYPE_CHECKING:
    from reportgen.document.execute.preparation import Prepared
    from reportgen.render.markdown.manuscript import Manuscript
    from reportgen.render.template.expansion import Expander
    from reportgen.results import Results

FORMATS: dict[str, tuple[Kind, ...]] = {
    "html": ("svg",),
    "docx": ("png",),
    "md": ("svg",),
    "xlsx": (),
    "figures": ("svg", "png"),
    "r": (),
    "pdf": ("svg",),  # Last, since it is printed while the others are written.
}
"""The kinds of picture that each format needs. Its module in `formats` has a function `write`."""
_TEXTS = ("html", "pdf", "docx", "md")


@dataclass(frozen=True)
class Rendering:
    """What every format is written from. `variants` has the formats whose text differs."""

    manuscript: "Manuscript"
    results: "Results | None"
    drawings: Drawings
    printer: Printer
    variants: Mapping[str, "Manuscript"] = field(default_factory=dict)
    pdf: Task[Pdf] | None = None  # Once its printing has begun.

    @property
    def printed(self) -> "Manuscript":
        """The variant whose words and pages are counted."""
        return self.variants.get("pdf", self.manuscript)


class Renderer(ExitStack):
    """Keeps the drawn figures for as long as it is open.

    `files` has the author's files that the latest reading used or looked for.
    """

    def __init__(self, formats: Collection[str], analyses: bool) -> None:
        super().__init__()
        self.formats = [name for name in FORMATS if name in formats]
        if "r" in formats and not analyses:
            raise InputError(
                "The r format checks an analysis. Give `data` and `target`, or drop it."
            )
        kinds = tuple(dict.fromkeys(kind for name in self.formats for kind in FORMATS[name]))
        self.drawings = self.enter_context(Drawings(kinds))
        self.files = Files(None)
        self.notes: list[str] = []
        if kinds and analyses:
            self.drawings.warm_up()
        prints_apart = "pdf" in formats and "weasyprint" not in sys.modules
        self._printer = Printer(self.drawings.worker if prints_apart else None)

    def prepare(
        self, document: Document, session: Session | None, provenance: object
    ) -> "Prepared | None":
        """Run the chunks above the first use of a result. Gives `df`, if they changed it."""
        if session is None:
            return None
        session.rewind()
        self.read_to_first_result(document, session, provenance)
        return session.prepared

    def read_to_first_result(
        self, document: Document, session: Session, provenance: object
    ) -> None:
        if document.analyses:
            with suppress(ResultsNeeded):
                self._expander(document, None, session).expand(provenance)

    def render(
        self,
        document: Document,
        session: Session | None,
        results: "Results | None",
        provenance: object,
        pages: int | None = None,
    ) -> Rendering:
        """Run the remaining chunks, and fill in, parse and number the whole document.

        `pages` is the length of its PDF, if that is known.
        """
        if session and results:
            session.resume(results)
        expander = self._expander(document, results, session)
        markdown = expander.expand(provenance)
        if session:
            session.finish()
        self.notes = [*(session.notes if session else ()), *expander.notes, *document.notes]
        is_static = {"pdf", "docx", "md"}.intersection(self.formats)
        if is_static and any(isinstance(block, Interactive) for block in expander.placed):
            self.notes.append("Only HTML holds an interactive figure. Other formats say so.")

        def counted(words: int, pages: int) -> Rendering:
            text, number = markdown, language(document.settings.lang).number
            for mark, value in (WORDS, words), (PAGES, pages):
                text = text.replace(str(mark), number(f"{value:,}"))
            with document.placing_faults():
                variants = self._parsed(text, expander)
            first = next(iter(variants.values()))
            return Rendering(first, results, self.drawings, self._printer, variants)

        words = words_in(counted(0, 0).printed.parts["body"]) if str(WORDS) in markdown else 0
        if pages or str(PAGES) not in markdown:
            return counted(words, pages or 0)
        return _paginated(lambda pages: counted(words, pages))

    def write(self, rendering: Rendering, folder: Path) -> dict[str, str]:
        """Gives the formats that failed for want of a program. The page stands in for a PDF."""
        failed = {}
        if "figures" not in self.formats:
            self.drawings.keep_only(rendering.manuscript.placed)
        if "pdf" in self.formats and not rendering.pdf:
            rendering = _printing(rendering)
        for name in track(self.formats, "Writing"):
            try:
                _write(name, rendering, folder)
            except InputError:
                raise
            except ReportError as error:
                failed[name] = str(error)
        if "pdf" in failed and "html" not in self.formats:
            _write("html", rendering, folder)
        is_printed = "pdf" in self.formats and "pdf" not in failed
        if is_printed and rendering.pdf and (boxes := rendering.pdf.result().boxes):
            self.notes.append(
                f"The PDF has boxes in place of {listed(boxes)}, since no font here has them. "
                "Install one that does, such as Noto, and build again."
            )
        return failed

    def _parsed(self, markdown: str, expander: "Expander") -> dict[str, "Manuscript"]:
        """One manuscript, or one for each format if the text depends on that."""
        from reportgen.render.markdown.extensions.edition import Edition
        from reportgen.render.markdown.manuscript import manuscript

        document, variants = expander.document, {}
        for name in [name for name in _TEXTS if name in self.formats] or ["html"]:
            edition = Edition(
                expander.files, document.flavour, name, language(document.settings.lang)
            )
            variants[name] = manuscript(markdown, expander.placed, edition, document.settings)
            self.notes = [*dict.fromkeys([*self.notes, *edition.notes])]
            if not edition.depends_on_format:
                break
        return variants

    def _expander(
        self, document: Document, results: "Results | None", session: Session | None
    ) -> "Expander":
        from reportgen.render.template.expansion import Expander

        expander = Expander(document, results, self.drawings, session)
        self.files = expander.files
        return expander


def _printing(rendering: Rendering) -> Rendering:
    from reportgen.render.formats import pdf

    return replace(rendering, pdf=pdf.start(rendering))


def _paginated(render: Callable[[int], Rendering]) -> Rendering:
    """Print a document that gives its own number of pages, until that number is true."""
    tried = [1]
    while True:
        rendering = _printing(render(tried[-1]))
        assert rendering.pdf
        if (pages := pages_in(rendering.pdf.result().content)) == tried[-1]:
            return rendering
        if pages in tried[1:]:
            raise InputError("Printing {{ pages }} changes the number of pages. Reword its line.")
        tried.append(pages)


def _write(name: str, rendering: Rendering, folder: Path) -> None:
    rendering = replace(rendering, manuscript=rendering.variants.get(name, rendering.manuscript))
    import_module(f"reportgen.render.formats.{name}").write(rendering, folder)
