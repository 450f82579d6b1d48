"""`verify`: check a report against its manifest, and against a rebuild from its sources."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from reportgen import __version__
from reportgen.api import write_draft
from reportgen.data.sources.source import Source, is_database, is_url
from reportgen.document import Document, load
from reportgen.errors import InputError
from reportgen.publish import banner, files, manifest
from reportgen.publish.banner import PAGE
from reportgen.publish.inputs import Inputs, opened
from reportgen.publish.manifest import Manifest
from reportgen.publish.provenance import LOGISTICS
from reportgen.render.length import pages_at
from reportgen.settings import PATH_SETTINGS, Settings
from reportgen.verify import differences, line_ends, releases

if TYPE_CHECKING:
    from reportgen.pipeline import Stage

REPORTS = (PAGE, "report.pdf", "report.docx")
NUMBERS = ("results.json", "model.json")
MOST_SHOWN = 10


@dataclass(frozen=True)
class Verification:
    """Sentences: what agrees, what does not, and what could not be checked."""

    confirmed: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, faults: list[str], otherwise: str) -> None:
        if len(faults) > MOST_SHOWN:
            faults[MOST_SHOWN:] = [f"... and {len(faults) - MOST_SHOWN:,} more like these."]
        self.differences.extend(faults)
        self.confirmed.extend([] if faults else [otherwise])


def verify(folder: Path, data: str | None, may_run: Callable[[Path], bool]) -> Verification:
    """`data` says where the data is now. `may_run` is asked before a document's chunks run."""
    record, outcome = _record(folder), Verification()
    apart = ", but for their line ends" * bool(files.altered(folder, record.outputs))
    outcome.add(
        list(_changed_outputs(folder, record)), f"The files are as they were written{apart}."
    )
    try:
        with (
            opened(_as_then(_document(record, data), record, folder)) as found,
            TemporaryDirectory() as scratch,
        ):
            inputs = _with_old_line_ends(found, record, Path(scratch))
            changes = list(_changed_inputs(inputs, record))
            same = "The inputs are those of the build"
            is_exact = found.checksums == record.inputs and not record.changed_includes()
            outcome.add(changes, f"{same}." if is_exact else f"{same}, but for their line ends.")
            document = inputs.document
            if document.path and document.runs_code and not may_run(document.path):
                raise InputError(
                    f"Rebuilding would run the Python chunks of {document.path}. "
                    "Read them, and if you trust them, add --run-code."
                )
            _rebuild(_renamed(inputs, record), record, folder, outcome)
    except InputError as error:
        if not outcome.differences:
            raise
        outcome.differences.append(f"The report was not rebuilt. {error}")
    return outcome


def _record(folder: Path) -> Manifest:
    record = Manifest.read(folder)
    if record is None:
        fault = "a damaged" if (folder / manifest.NAME).exists() else "no"
        raise InputError(f"{folder} has {fault} manifest.json. Give the output folder of a build.")
    return record


def _document(record: Manifest, data: str | None) -> Document:
    """The manifest may be a stranger's, so it has no say in where we write or what we join."""
    if own := [name for name in record.stages if name != "changes"]:
        raise InputError(f"Only the script that has the stage {own[0]!r} can rebuild this report.")
    options = {name: value for name, value in _options(record).items() if name not in LOGISTICS}
    options |= {"format": "html" if PAGE in record.outputs else "json"}
    options |= {"data": data} if data else {}
    if "data" in record.inputs and "data" not in {**record.settings, **options}:
        raise InputError("This report was built from a DataFrame, which the manifest cannot find.")
    if record.document is None and "data" not in options:
        raise InputError("manifest.json is damaged: it names neither data nor a document.")
    source = record.document or options.pop("data")
    document = load(source, options)
    _refuse_servers(document.settings, document.data if data is None else None)
    settings = replace(document.settings, scheduler=None)
    return replace(document, settings=settings, given=frozenset(record.given))


def _refuse_servers(settings: Settings, data: object) -> None:
    """A stranger's query must not run on a database of the stranger's choice."""
    further = (it for own in (settings.analyses or {}).values() for it in own.values())
    specs = data, settings.test, settings.costs, *further
    if any(is_database(it) and not str(it).startswith("sqlite") for it in specs):
        raise InputError(
            "Rebuilding would run the report's query on a database server. Read the query, and if "
            "you trust it, give the server's URL with --data. Only the data can come from a server."
        )


def _as_then(document: Document, record: Manifest, folder: Path) -> Document:
    """With the defaults of the release that built it."""
    if (results := _first_release_results(record, folder)) is None:
        return document
    defaults = releases.settings_of_first_release(results)
    then = Settings.parse(defaults)
    unset = {name: getattr(then, name) for name in defaults if name not in record.settings}
    unset["exclude"] = (*document.settings.exclude, *releases.unread_columns(results))
    return replace(document, settings=replace(document.settings, **unset))


def _first_release_results(record: Manifest, folder: Path) -> Any:
    is_first = record.versions.get("reportgen") == releases.FIRST
    return _unedited_results(record, folder) if is_first else None


def _unedited_results(record: Manifest, folder: Path) -> Any:
    path = folder / "results.json"
    return _json(path) if line_ends.is_same(path, record.outputs.get(path.name)) else None


def _options(record: Manifest) -> dict[str, Any]:
    """The flags of the build, and where its files are now. The rest is the document's to say."""
    values = vars(Settings()) | dict(record.settings)
    moved = [name for name in PATH_SETTINGS if not (record.document and is_url(values[name]))]
    wanted = [*record.given, *moved]
    return {name: value for name, value in values.items() if name in wanted and value is not None}


def _with_old_line_ends(inputs: Inputs, record: Manifest, scratch: Path) -> Inputs:
    """The report prints the data's checksum, so converted data is rebuilt from a restored copy."""
    checksums = dict(inputs.checksums)

    def restored(role: str, source: Source) -> Source:
        was = record.inputs.get(role)
        if checksums[role] != was and (copy := line_ends.restored(source, was, scratch / role)):
            checksums[role] = was
            return copy
        return source

    sources = {role: restored(role, source) for role, source in inputs.sources.items()}
    own = {
        name: {role: restored(f"{name}.{role}", source) for role, source in each.items()}
        for name, each in inputs.own.items()
    }
    return replace(inputs, sources=sources, own=own, checksums=checksums)


def _renamed(inputs: Inputs, record: Manifest) -> Inputs:
    """With the names of the first build, since a file or folder may have got another."""
    sources = {
        role: replace(source, name=record.names.get(role, source.name))
        for role, source in inputs.sources.items()
    }
    document = replace(inputs.document, name=record.names.get("document", inputs.document.name))
    return replace(inputs, document=document, sources=sources)


def _changed_outputs(folder: Path, record: Manifest) -> Iterator[str]:
    for name, checksum in record.outputs.items():
        if not line_ends.is_same(folder / name, checksum):
            fate = "was edited after the build" if (folder / name).exists() else "is missing"
            yield f"{name} {fate}."
    for name in REPORTS:
        if name not in record.outputs and (folder / name).exists():
            yield f"{name} was not written by this build."


def _changed_inputs(inputs: Inputs, record: Manifest) -> Iterator[str]:
    kinds = {"data": "The data", "test": "The test data", "costs": "The costs file"}
    sources = inputs.every_source()
    for role, now in inputs.checksums.items():
        was = record.inputs.get(role)
        is_converted = role == "document" and line_ends.is_same(Path(record.document or ""), was)
        if now != was and not is_converted:
            name = sources[role].name if role in sources else Path(record.document or "").name
            kind = kinds.get(role.rpartition(".")[2], "The document")
            yield f"{kind} changed after the build: {name}."
    for path in record.changed_includes():
        if line_ends.is_same(Path(path), record.includes[path]):
            continue
        fate = "changed" if Path(path).is_file() else "is missing"
        fate = fate if record.includes[path] else "is new"
        yield f"A file that the document uses {fate}: {Path(path).name}."


def _rebuild(inputs: Inputs, record: Manifest, folder: Path, outcome: Verification) -> None:
    # The page prints these two, which describe the first build and not this one.
    origin = replace(inputs.provenance(), command=record.command, versions=record.versions)
    numbers = {*NUMBERS, *(name for name in record.outputs if Path(name).name in NUMBERS)}
    with TemporaryDirectory() as scratch:
        rebuilt, stages = Path(scratch), _replayed(record, folder, outcome)
        write_draft(inputs, rebuilt, stages, origin, _pages(record, folder))
        stored = {name: _json(folder / name) for name in sorted(numbers, reverse=True)}
        if first := _first_release_results(record, folder):
            stored["results.json"] = releases.comparable(first)
            releases.trim_model(stored["model.json"] or {}, first)
            outcome.notes.append("Tests whose method has since been replaced were not compared.")
        for name, theirs in stored.items():
            if (ours := _json(rebuilt / name)) is not None or theirs is not None:
                faults = [f"{name}: {text}" for text in differences.in_values(theirs, ours)]
                outcome.add(faults, f"Every number in {name} was reproduced.")
        _compare_wording(record, folder, rebuilt, outcome)
    if unbuilt := {Path(name).parts[0] for name in record.outputs.keys() - {PAGE, *numbers}}:
        outcome.notes.append(f"Checked by checksum alone: {', '.join(sorted(unbuilt))}.")


def wording_note(record: Manifest) -> str:
    """Why the text cannot be compared, or nothing if it can."""
    if (version := record.versions.get("reportgen")) == __version__:
        return ""
    return f"Built by reportgen {version}, so the wording was not compared."


def _compare_wording(record: Manifest, folder: Path, rebuilt: Path, outcome: Verification) -> None:
    if note := wording_note(record):
        outcome.notes.append(note)
    elif (folder / PAGE).is_file() and (rebuilt / PAGE).is_file():
        faults = [f"{PAGE} {it}" for it in differences.in_pages(_page(folder), _page(rebuilt))]
        outcome.add(faults, f"The text of {PAGE} was reproduced.")


def _pages(record: Manifest, folder: Path) -> int | None:
    """Those of the PDF as handed in, since another computer may break its pages elsewhere."""
    is_unedited = files.checksum(folder / "report.pdf") == record.outputs.get("report.pdf")
    return pages_at(folder) if is_unedited and record.document else None


def _replayed(record: Manifest, folder: Path, outcome: Verification) -> list[Stage]:
    """What changed since the run before cannot be computed again without that run's data."""
    results = _unedited_results(record, folder)
    if not (record.stages and isinstance(results, dict) and results.get("changes")):
        return []
    from reportgen.stages import changes

    outcome.notes.append('"What changed" was taken as recorded, since it rests on earlier data.')
    return [changes.replayed(results["changes"])]


def _page(home: Path) -> str:
    return banner.removed((home / PAGE).read_bytes()).decode("utf-8", "replace")


def _json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
