"""The one flow: load, read, analyse, render, publish.

`preview`, `refresh` and `verify` call the same steps. The heavy libraries load in the step that
needs them, so that a mistake is reported at once and a `refresh` with nothing to do stays quick.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from reportgen.document import load
from reportgen.document.execute import reads
from reportgen.document.execute.session import Session
from reportgen.errors import InputError, ReportError, SettingError
from reportgen.options import Options
from reportgen.publish import gates, manifest
from reportgen.publish.folder import OutputFolder, held
from reportgen.publish.inputs import Inputs, destination, opened
from reportgen.publish.manifest import Manifest
from reportgen.publish.provenance import Provenance
from reportgen.render.length import Length, pages_at, words_in
from reportgen.render.renderer import Renderer
from reportgen.settings import Settings

if TYPE_CHECKING:
    from pandas import DataFrame

    from reportgen.blocks import Figure
    from reportgen.data.sources.source import Source
    from reportgen.document.execute.preparation import Prepared, Rehearsal
    from reportgen.fitting.study import Study
    from reportgen.pipeline import Stage
    from reportgen.results import Results

RESERVED = (
    *("results", "settings", "provenance", "tables", "figures", "words", "pages"),
    *("table", "figure", "section", "compare", "compared", "contents", "references", "see"),
)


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
    gates.enforce(gates.on_the_analysis(inputs.required), results, None)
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
            _export(results, folder)
        is_limited = len(gates.on_the_analysis(inputs.required)) < len(inputs.required)
        if renderer.formats or session or is_limited:
            rendering = renderer.render(document, session, results, origin, pages)
            failed = renderer.write(rendering, folder)
            if document.path or is_limited:
                length = Length(words_in(rendering.printed.parts["body"]), pages_at(folder))
    notes = renderer.notes
    if "pdf" in failed and "format" not in document.given and settings.format == Settings().format:
        notes.append(failed.pop("pdf"))  # Nobody asked for it, so its lack is no failure.
    used = [*renderer.files.used, *read_by_chunks()]
    record = inputs.manifest(origin, [stage.name for stage in stages], used, folder)
    return Draft(record, results, tuple(notes), failed, length)


def start_chunks(
    inputs: Inputs, renderer: Renderer, stages: Sequence[Stage] = ()
) -> Session | None:
    """A session for the document's chunks, with the data in `df`. None if it has none to run."""
    document = inputs.document
    if not (document.path and document.runs_code):
        return None
    df, awaited = None, []
    if document.data is not None:
        from reportgen.data.frames import read_frame

        df = read_frame(inputs.sources["data"], document.settings)
    if document.analyses:
        from reportgen.pipeline import STAGES

        awaited = ["results", "verdicts", "changes", *(stage.name for stage in (*STAGES, *stages))]
        awaited += inputs.own
    rehearsal = None
    if df is not None and awaited and "test" in inputs.sources:
        rehearsal = _rehearse(inputs, renderer, document.path.parent, df, awaited)
    return Session(document.path.parent, df, renderer.drawings.kinds, awaited, rehearsal)


def _rehearse(
    inputs: Inputs, renderer: Renderer, folder: Path, df: DataFrame, awaited: Sequence[str]
) -> Rehearsal:
    """It comes before the real run, so that the files which the chunks write end up as theirs."""
    from reportgen.data.frames import read_frame
    from reportgen.data.new_rows import on_test_sheet
    from reportgen.document.execute.preparation import Rehearsal

    with on_test_sheet(inputs.settings) as reading:
        rehearsal = Rehearsal.on(df, read_frame(inputs.sources["test"], reading))
    session = Session(folder, rehearsal.before, (), awaited)
    try:
        renderer.read_to_first_result(inputs.document, session, inputs.provenance())
    except InputError as error:
        return replace(rehearsal, fault=str(error))
    return replace(rehearsal, after=session.abandon())


def run_analysis(
    inputs: Inputs,
    stages: Sequence[Stage] = (),
    prepared: Prepared | None = None,
    watch: Callable[[Mapping[str, Figure]], None] | None = None,
    cases: Path | None = None,
) -> Results:
    """Read the data, or the frame prepared from it, and run the stock stages and then these.

    `cases` is where to write each row's predictions.
    """
    from reportgen import pipeline
    from reportgen.data.dataset import read

    settings = inputs.document.settings
    checksum = inputs.checksums.get("data") if prepared is None else None
    source, sources = inputs.rows(prepared), inputs.sources
    with read(source, settings, checksum) as dataset:
        if prepared:
            dataset, sources = prepared.applied(dataset, sources)
        export = partial(_write_cases, source, cases) if cases else None
        every_stage = (*pipeline.STAGES, *stages)
        results = pipeline.run(dataset, settings, every_stage, sources, watch, export)
    for name, own in inputs.own.items():
        if name in results or name in RESERVED:
            raise SettingError(f"An analysis cannot be named {name!r}, as a result is.", "analyses")
        further = inputs.further(name)
        if prepared and "test" in own and "data" not in own:
            message = f"Chunks prepare only the document's own test rows. Remove {name}'s `test`."
            raise SettingError(message, "analyses")
        try:
            results.analyses[name] = run_analysis(further, (), None if "data" in own else prepared)
        except InputError as error:
            raise SettingError(f"In the analysis {name!r}: {error}", "analyses") from None
    return results


def _export(results: Results, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "results.json").write_bytes(results.to_json().encode())
    (folder / "model.json").write_bytes(results.model.to_json().encode())
    for name, further in results.analyses.items():
        _export(further, folder / "analyses" / name)


def _write_cases(source: Source, path: Path, study: Study) -> None:
    from reportgen.fitting.tally import validated_rows
    from reportgen.model.cases import ValidatedRows
    from reportgen.model.predict import write_cases

    validated = ValidatedRows(study.classes, validated_rows(study.rule, study.dataset))
    write_cases(study.model, source, study.settings, path, validated, study.dataset.private)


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
