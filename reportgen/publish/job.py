"""One report to make: a document and its data, from opening them to a draft of every file."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen import __version__
from reportgen.data.sources.source import Source, absolute, expanded, fetched
from reportgen.document.execute import reads
from reportgen.errors import InputError, ReportError
from reportgen.publish import files, gates, provenance
from reportgen.publish.manifest import Manifest
from reportgen.publish.provenance import Provenance
from reportgen.settings import PATH_SETTINGS, Settings

if TYPE_CHECKING:
    from pandas import DataFrame

    from reportgen.document import Document
    from reportgen.pipeline import Stage
    from reportgen.render.head_start import Watch
    from reportgen.results import Results


@dataclass(frozen=True)
class Draft:
    """What was written into a draft folder, but for its manifest."""

    manifest: Manifest
    results: Results | None
    notes: tuple[str, ...]
    failed: Mapping[str, str]  # Formats that were asked for and could not be written, and why.


@dataclass(frozen=True)
class Job:
    """Get one from `opened`."""

    document: Document
    required: tuple[gates.Gate, ...]
    sources: Mapping[str, Source]  # By setting: data, test and costs.
    inputs: Mapping[str, str | None]  # Checksums, taken before anything was read.

    @property
    def settings(self) -> Settings:
        return self.document.settings

    def analyse(
        self,
        stages: Sequence[Stage] = (),
        prepared: DataFrame | None = None,
        watch: Watch | None = None,
    ) -> Results:
        """Run the stock stages and then these, on the data or on a frame prepared from it."""
        from reportgen import pipeline
        from reportgen.data.dataset import read

        checksum = self.inputs.get("data") if prepared is None else None
        with self._rows(prepared) as source, read(source, self.settings, checksum) as dataset:
            return pipeline.run(
                dataset, self.settings, (*pipeline.STAGES, *stages), self.sources, watch
            )

    def frame(self) -> DataFrame:
        """The data as a chunk gets it."""
        from reportgen.data.frames import read_frame

        with self._rows(None) as source:
            return read_frame(source, self.settings)

    def draft(
        self, folder: Path, stages: Sequence[Stage] = (), origin: Provenance | None = None
    ) -> Draft:
        """Write every format into the empty `folder`. `origin` replaces our own provenance."""
        from reportgen.render import compose

        origin = origin or self.provenance()
        frames: list[DataFrame | None] = []

        def analyse(prepared: DataFrame | None, watch: Watch | None) -> Results:
            frames.append(prepared)
            return self.analyse(stages, prepared, watch)

        with self.steady(), reads.collected() as read:
            page = compose(self.document, analyse, self.frame, folder, extra={"provenance": origin})
            if page.results is not None:
                self._export(page.results, frames[0], folder)
        manifest = Manifest(
            command=origin.command,
            document=str(self.document.path) if self.document.path else None,
            settings=self._recorded_settings(),
            given=sorted(self.document.given - {*provenance.LOGISTICS, "format"}),
            names=self._names(),
            stages=[stage.name for stage in stages],
            versions=origin.versions,
            inputs=self.inputs,
            includes={str(path): files.checksum(path) for path in (*page.used, *read())},
            outputs={name: files.checksum(folder / name) or "" for name in files.names_in(folder)},
        )
        failed, notes = dict(page.failed), tuple(page.notes)
        by_default = (
            "format" not in self.document.given and self.settings.format == Settings().format
        )
        if by_default and "pdf" in failed:
            notes += (failed.pop("pdf"),)
        return Draft(manifest, page.results, notes, failed)

    def repeats(self, manifest: Manifest) -> bool:
        """Whether that build had the same content, settings and version. Names do not count."""
        return (
            manifest.versions.get("reportgen") == __version__
            and manifest.inputs == self.inputs
            and _without_paths(manifest.settings) == _without_paths(self._recorded_settings())
            and not manifest.changed_includes()
        )

    @contextmanager
    def steady(self) -> Iterator[None]:
        """Fail if an input changes meanwhile, which also explains a file that seemed cut off."""
        try:
            yield
        except InputError:
            self._require_unchanged()
            raise
        self._require_unchanged()

    def _require_unchanged(self) -> None:
        for role, now in _checksums(self.document, self.sources).items():
            if now != self.inputs[role]:
                name = self.sources[role].name if role in self.sources else "The document"
                raise ReportError(
                    f"{name} changed while it was being read, so nothing was published. "
                    "Run again once it is complete."
                )

    @contextmanager
    def _rows(self, prepared: DataFrame | None) -> Iterator[Source]:
        if "data" not in self.sources and prepared is None:
            raise InputError("The document names no data. Add `data: FILE` to its front matter.")
        if prepared is None:
            yield self.sources["data"]
        else:
            raw = self.sources.get("data")
            with fetched(prepared) as source:
                yield replace(source, name=f"{raw.name} (as prepared)") if raw else source

    def _export(self, results: Results, prepared: DataFrame | None, folder: Path) -> None:
        (folder / "results.json").write_bytes(results.to_json().encode())
        (folder / "model.json").write_bytes(results.model.to_json().encode())
        if "cases" in self.settings.format:
            from reportgen.model.predict import write_cases

            with self._rows(prepared) as source:
                write_cases(results.model, source, self.settings, folder / "cases.csv")

    def provenance(self) -> Provenance:
        names = {role: source.name for role, source in self.sources.items()}
        if self.settings.bibliography:
            names["bibliography"] = Path(self.settings.bibliography).name
        shown = replace(self.settings, **names)  # type: ignore[arg-type]
        given = set(self.document.given)
        source: str | None
        if self.document.path:
            source = self.document.path.name
        else:
            source = self.sources["data"].public and names["data"]
            given.discard("data")
        command = provenance.command(source, shown, given)
        return Provenance(command, provenance.analysis_settings(shown), provenance.versions())

    def _names(self) -> dict[str, str]:
        """Those that the report may show, and that a move of its folder may change."""
        names = {role: source.name for role, source in self.sources.items()}
        if self.document.path and not self.document.analyses:
            names["document"] = self.document.name
        return names

    def _recorded_settings(self) -> dict[str, Any]:
        chosen = provenance.chosen(self.settings)
        chosen |= {role: source.public for role, source in self.sources.items()}
        return {
            name: absolute(value) if name in PATH_SETTINGS else value
            for name, value in chosen.items()
            if value is not None
        }


@contextmanager
def opened(document: Document) -> Iterator[Job]:
    """Find or download the document's data."""
    settings = document.settings
    specs = {"data": document.data, "test": settings.test, "costs": settings.costs}
    with document.placing_faults("require"):
        required = gates.parse(settings.require)
    with ExitStack() as stack:
        sources = {}
        for role, spec in specs.items():
            if spec is not None:
                with document.placing_faults(role):
                    sources[role] = _without_outputs(stack.enter_context(fetched(spec)))
        with document.placing_faults():
            yield Job(document, required, sources, _checksums(document, sources))


def destination(document: Document) -> Path:
    return expanded(document.settings.out or f"output/{document.name}")


def _without_outputs(source: Source) -> Source:
    """A folder or pattern may take in the cases.csv that an earlier build wrote."""
    if len(source.files) < 2:
        return source
    records = {folder: Manifest.read(folder) for folder in {path.parent for path in source.files}}
    ours = {folder / name for folder, it in records.items() if it for name in it.outputs}
    return replace(source, files=tuple(it for it in source.files if it not in ours) or source.files)


def _checksums(document: Document, sources: Mapping[str, Source]) -> dict[str, str | None]:
    checksums: dict[str, str | None] = {role: source.checksum() for role, source in sources.items()}
    return checksums | ({"document": files.checksum(document.path)} if document.path else {})


def _without_paths(settings: Mapping[str, Any]) -> str:
    return json.dumps({name: v for name, v in settings.items() if name not in PATH_SETTINGS})
