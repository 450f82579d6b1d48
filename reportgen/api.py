"""The one flow: load, read, analyse, render, publish.

`preview`, `refresh` and `verify` call the same steps. The heavy libraries load in the step that
needs them, so that a mistake is reported at once and a `refresh` with nothing to do stays quick.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from reportgen.document import load
from reportgen.document.execute import reads
from reportgen.errors import ReportError
from reportgen.options import Options
from reportgen.publish import gates, manifest
from reportgen.publish.folder import OutputFolder, held
from reportgen.publish.inputs import Inputs, destination, opened
from reportgen.publish.manifest import Manifest
from reportgen.publish.provenance import Provenance
from reportgen.render.length import Length, pages_at, words_in
from reportgen.render.renderer import Renderer
from reportgen.settings import Settings
from reportgen.steps.analysis import run_analysis, write_results
from reportgen.steps.chunks import start_chunks

if TYPE_CHECKING:
    from pandas import DataFrame

    from reportgen.pipeline import Stage
    from reportgen.results import Results


@dataclass(frozen=True)
class Draft:
    """What was written into a draft folder, but for its manifest."""

    manifest: Manifest
    results: Results | None
    notes: tuple[str, ...]
    failed: Mapping[str, str]  # Formats that were asked for and could not be written, and why.
    length: Length | None = None


@dataclass(frozen=True)
class Report:
    """A published build. `results` is None for a document that analyses nothing.

    `length` has the `words` and `pages` of a document of your own.
    """

    results: Results | None
    folder: Path
    files: tuple[Path, ...]
    notes: tuple[str, ...] = ()
    length: Length | None = None

    @classmethod
    def of(cls, draft: Draft, folder: Path, notes: Sequence[str]) -> Report:
        paths = tuple(folder / name for name in [*draft.manifest.outputs, manifest.NAME])
        return cls(draft.results, folder, paths, (*draft.notes, *notes), draft.length)


class Incomplete(ReportError):
    """A format could not be written. `report` holds the others, which were."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message)
        self.report = report


def build(
    source: str | Path | DataFrame, *, stages: Sequence[Stage] = (), **options: Unpack[Options]
) -> Report:
    """Write the report, and publish it in the folder `out`.

    Args:
        source: A data file, folder, glob, URL or DataFrame, or a document that names its data.
        stages: Stages of your own, which run after the stock ones.
        **options: The settings of the command line, such as `target="Species"`. They beat a
            document's front matter.

    Raises:
        InputError: The data, the document or a setting is wrong.
        CheckFailed: A gate of `require` is not met. Nothing is published.
        FolderBusy: Another run holds the folder.
    """
    document = load(source, options)
    with opened(document) as inputs, held(destination(document)) as folder:
        folder.check([manifest.NAME])
        scratch = folder.scratch("report")
        draft = write_draft(inputs, scratch, stages)
        gates.enforce(inputs.required, draft.results, draft.length)
        return _publish(draft, scratch, folder, keeps_formats=not document.runs_code)


def analyze(
    source: str | Path | DataFrame, *, stages: Sequence[Stage] = (), **options: Unpack[Options]
) -> Results:
    """The results that `build` would report. Writes nothing, and runs no chunks.

    Args:
        source: A data file, folder, glob, URL or DataFrame, or a document that names its data.
        stages: Stages of your own, which run after the stock ones.
        **options: The settings of the command line, such as `target="Species"`.
    """
    with opened(load(source, options)) as inputs, inputs.steady():
        results = run_analysis(inputs, stages)
    gates.enforce([gate for gate in inputs.required if not gate.is_length], results, None)
    return results


def write_draft(
    inputs: Inputs,
    folder: Path,
    stages: Sequence[Stage] = (),
    origin: Provenance | None = None,
    pages: int | None = None,
) -> Draft:
    """Write every format into the empty `folder`.

    `origin` and `pages` are those of an earlier build, and replace our own.
    """
    document, settings = inputs.document, inputs.document.settings
    results, length, failed = None, None, {}
    with (
        inputs.steady(),
        Renderer(settings.format, document.analyses) as renderer,
        reads.collected() as read_by_chunks,
    ):
        origin = origin or inputs.provenance()
        session = start_chunks(inputs, renderer, stages)
        prepared = renderer.prepare(document, session, origin)
        if document.analyses:
            cases = folder / "cases.csv" if "cases" in settings.format else None
            draw_early = renderer.drawings.order_all if settings.length == "full" else None
            results = run_analysis(inputs, stages, prepared, draw_early, cases)
            write_results(results, folder)
        gates_length = any(gate.is_length for gate in inputs.required)
        if renderer.formats or session or gates_length:
            rendering = renderer.render(document, session, results, origin, pages)
            failed = renderer.write(rendering, folder)
            if document.path or gates_length:
                length = Length(words_in(rendering.printed.parts["body"]), pages_at(folder))
    notes = renderer.notes
    if "pdf" in failed and "format" not in document.given and settings.format == Settings().format:
        notes.append(failed.pop("pdf"))  # Nobody asked for it, so its lack is no failure.
    used = [*renderer.files.used, *read_by_chunks()]
    record = inputs.manifest(origin, [stage.name for stage in stages], used, folder)
    return Draft(record, results, tuple(notes), failed, length)


def _publish(draft: Draft, scratch: Path, folder: OutputFolder, keeps_formats: bool) -> Report:
    """Asking for one more format does not cost the user those that are still current."""
    earlier, record = Manifest.read(folder.path), draft.manifest
    if earlier and keeps_formats and record.differs_in_format_alone(earlier):
        record = record.with_outputs_of(earlier, folder.path)
    failures = " ".join(draft.failed.values())
    if failures and earlier and earlier.outputs.keys() - record.outputs.keys():
        raise ReportError(f"{failures} The earlier report is unchanged.")
    record.write(scratch, folder.path)
    report = Report.of(draft, folder.path, folder.publish(scratch))
    if failures:
        raise Incomplete(failures, report)
    return report
