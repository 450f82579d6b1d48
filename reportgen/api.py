"""`build` and `analyze`: a document or a data set in, a published report or its results out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.document import load
from reportgen.errors import ReportError
from reportgen.publish import files, gates, manifest
from reportgen.publish.folder import held
from reportgen.publish.job import Draft, destination, opened
from reportgen.publish.manifest import Manifest

if TYPE_CHECKING:
    from pandas import DataFrame

    from reportgen.pipeline import Stage
    from reportgen.results import Results


@dataclass(frozen=True)
class Report:
    """A published build. `results` is None for a document that analyses nothing."""

    results: Results | None
    folder: Path
    files: tuple[Path, ...]
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, draft: Draft, folder: Path, notes: Sequence[str]) -> Report:
        names = [*draft.manifest.outputs, manifest.NAME]
        paths = tuple(folder / name for name in names)
        return cls(draft.results, folder, paths, (*draft.notes, *notes))


class Incomplete(ReportError):
    """A format could not be written. `report` holds the others, which were."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message)
        self.report = report


def build(
    source: str | Path | DataFrame, *, stages: Sequence[Stage] = (), **options: Any
) -> Report:
    """Write the report for a data file, folder, glob, URL, DataFrame or document.

    Keywords are the settings of the command line. `stages` run after the stock ones.
    """
    document = load(source, options)
    with opened(document) as job, held(destination(document)) as folder:
        folder.check([manifest.NAME])
        scratch = folder.scratch("report")
        draft = job.draft(scratch, stages)
        gates.enforce(job.required, draft.results)
        earlier = Manifest.read(folder.path)
        record = draft.manifest
        if earlier and not document.runs_code and _differs_in_format_alone(earlier, record):
            record = _together(earlier, record, folder.path)
        if draft.failed and earlier and earlier.outputs.keys() - record.outputs.keys():
            raise ReportError(
                " ".join([*draft.failed.values(), "The earlier report is unchanged."])
            )
        record.write(scratch, folder.path)
        report = Report.of(draft, folder.path, folder.publish(scratch))
    if draft.failed:
        raise Incomplete(" ".join(draft.failed.values()), report)
    return report


def analyze(
    source: str | Path | DataFrame, *, stages: Sequence[Stage] = (), **options: Any
) -> Results:
    """The results that `build` would report. Writes nothing, and runs no chunks."""
    with opened(load(source, options)) as job, job.steady():
        results = job.analyse(stages)
    gates.enforce(job.required, results)
    return results


def _differs_in_format_alone(earlier: Manifest, latest: Manifest) -> bool:
    def essence(build: Manifest) -> tuple[Any, ...]:
        settings = {name: value for name, value in build.settings.items() if name != "format"}
        same = build.command, build.inputs, build.versions, build.outputs.get("results.json")
        return files.json_bytes(settings), build.document, *same

    own_stages = earlier.stages or latest.stages
    return not own_stages and essence(earlier) == essence(latest) and not earlier.changed_includes()


def _together(earlier: Manifest, latest: Manifest, folder: Path) -> Manifest:
    """Asking for one more format should not cost the user those that are still current."""
    gone = files.altered(folder, earlier.outputs)
    kept = {name: known for name, known in earlier.outputs.items() if name not in gone}
    outputs = dict(sorted({**kept, **latest.outputs}.items()))
    return replace(latest, outputs=outputs, includes={**earlier.includes, **latest.includes})
