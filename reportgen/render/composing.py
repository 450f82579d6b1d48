"""Write a document in every format that was asked for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.document import Document
from reportgen.document.execute.analysis import Analysis
from reportgen.errors import InputError, ReportError
from reportgen.figures import Kind
from reportgen.progress import track
from reportgen.render.head_start import Analyse, with_head_start
from reportgen.render.pictures import Drawings

if TYPE_CHECKING:
    from pandas import DataFrame

    from reportgen.render.markdown.manuscript import Manuscript
    from reportgen.render.template.environment import Compiled
    from reportgen.results import Results


@dataclass(frozen=True)
class Format:
    """`module` has a function `write(job)`. `pictures` are the kinds of picture that it needs."""

    module: str
    pictures: tuple[Kind, ...] = ()


FORMATS = {
    "pdf": Format("pdf", ("svg",)),  # First, since it has the most to do while figures are drawn.
    "html": Format("html", ("svg",)),
    "docx": Format("docx", ("png",)),
    "md": Format("md", ("svg",)),
    "xlsx": Format("xlsx"),
    "figures": Format("figures", ("svg", "png")),
    "r": Format("r"),
}


@dataclass(frozen=True)
class Job:
    """What a format is written from, and the folder that it goes to."""

    document: Document
    manuscript: "Manuscript"
    analysis: Analysis
    drawings: Drawings
    folder: Path


@dataclass(frozen=True)
class Composed:
    """`used` has the author's files that were read or looked for. `failed` is by format."""

    results: "Results | None"
    used: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()
    failed: Mapping[str, str] = field(default_factory=dict)


def compose(
    document: Document,
    analyse: Analyse,
    frame: "Callable[[], DataFrame]",
    folder: Path,
    *,
    extra: Mapping[str, Any],
) -> Composed:
    """Run the chunks and the analysis, and write all formats but `json` and `cases`."""
    formats = {name: each for name, each in FORMATS.items() if name in document.settings.format}
    if "r" in formats and not document.analyses:
        raise InputError("The r format checks an analysis. Give `data` and `target`, or drop it.")
    kinds = tuple(dict.fromkeys(kind for each in formats.values() for kind in each.pictures))
    with Drawings(kinds) as drawings:
        compiled: Compiled = {}
        draws = kinds and document.analyses and (document.places_figures or "figures" in formats)
        eager = with_head_start(analyse, document, drawings, compiled) if draws else None
        analysis = analysis_of(document, eager or (lambda rows: analyse(rows, None)), frame)
        if not formats and not document.runs_code:
            return Composed(analysis.results())
        from reportgen.document.execute.kernel import Kernel
        from reportgen.render.markdown.manuscript import manuscript
        from reportgen.render.template.expansion import Expander

        run = Kernel(document.path.parent, analysis, kinds).run if document.path else None
        expander = Expander(document, analysis, drawings, run, compiled)
        job = Job(
            document, manuscript(expander, expander.expand(extra)), analysis, drawings, folder
        )
        results, failed = analysis.results(), _write(job, formats)
    return Composed(results, tuple(expander.files.used), (*analysis.notes, *expander.notes), failed)


def analysis_of(
    document: Document,
    analyse: "Callable[[DataFrame | None], Results]",
    frame: "Callable[[], DataFrame]",
) -> Analysis:
    return Analysis(
        analyse if document.analyses else None, None if document.data is None else frame
    )


def _write(job: Job, formats: Mapping[str, Format]) -> dict[str, str]:
    """A format that needs a missing program fails alone. The page stands in for a PDF."""
    failed = {}
    for name, each in track(formats.items(), "Writing"):
        try:
            import_module(f"reportgen.render.formats.{each.module}").write(job)
        except InputError:
            raise
        except ReportError as error:
            failed[name] = str(error)
    if "pdf" in failed and "html" not in formats:
        _write(job, {"html": FORMATS["html"]})
    return failed
