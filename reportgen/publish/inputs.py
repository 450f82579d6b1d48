"""What a build is made from: a document and its data, opened and checksummed."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen import __version__
from reportgen.data.sources.source import Source, absolute, expanded, fetched, is_database, is_url
from reportgen.document import Document
from reportgen.errors import InputError, ReportError
from reportgen.publish import files, gates, provenance
from reportgen.publish.manifest import Manifest
from reportgen.publish.provenance import Provenance
from reportgen.settings import Settings, with_paths

if TYPE_CHECKING:
    from reportgen.document.execute.preparation import Prepared


class InputChanged(ReportError):
    """A file was saved in the middle of a build."""


@dataclass(frozen=True)
class Inputs:
    """Get them from `opened`."""

    document: Document
    required: tuple[gates.Gate, ...]
    sources: Mapping[str, Source]  # By setting: data, test and costs.
    checksums: Mapping[str, str | None]  # Taken before anything was read.
    own: Mapping[str, dict[str, Source]] = field(default_factory=dict)  # By further analysis.

    @property
    def settings(self) -> Settings:
        return self.document.settings

    def further(self, name: str) -> Inputs:
        """Those of one of the `analyses`."""
        settings = self.settings.further(name)
        kept = {
            role: it
            for role, it in self.sources.items()
            if role == "data" or getattr(settings, role)
        }
        return Inputs(replace(self.document, settings=settings), (), kept | self.own[name], {})

    def every_source(self) -> dict[str, Source]:
        """With the files that only a further analysis names, as in `small.test`."""
        own = {f"{name}.{role}": it for name, each in self.own.items() for role, it in each.items()}
        return {**self.sources, **own}

    def _analyses(self, called: Callable[[Source], str | None]) -> dict[str, Any] | None:
        """The setting, with each file as it may be published."""
        return self.settings.analyses and {
            name: typed | {role: called(it) for role, it in self.own[name].items()}
            for name, typed in self.settings.analyses.items()
        }

    def manifest(
        self, origin: Provenance, stages: list[str], used: Iterable[Path], folder: Path
    ) -> Manifest:
        """The record of a build that `used` these further files, and wrote those in `folder`."""
        return Manifest(
            command=origin.command,
            document=_resolved(str(self.document.path)) if self.document.path else None,
            settings=self._recorded_settings(),
            given=sorted(self.document.given - {*provenance.LOGISTICS, "format"}),
            names=self._names(),
            stages=stages,
            versions=origin.versions,
            inputs=self.checksums,
            includes={str(path): files.checksum(path) for path in used},
            outputs={name: files.checksum(folder / name) or "" for name in files.names_in(folder)},
            etag=self.sources["data"].etag if "data" in self.sources else None,
        )

    def repeats(self, manifest: Manifest) -> bool:
        """Whether that build had the same content, settings and version. Names do not count."""
        return (
            manifest.versions.get("reportgen") == __version__
            and manifest.inputs == self.checksums
            and _without_data(manifest.settings) == _without_data(self._recorded_settings())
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
        sources = self.every_source()
        for role, now in _checksums(self.document, sources).items():
            if now != self.checksums[role]:
                name = sources[role].name if role in sources else "The document"
                raise InputChanged(
                    f"{name} changed while it was being read, so nothing was published. "
                    "Run again once it is complete."
                )

    def rows(self, prepared: Prepared | None) -> Source:
        """The data, or the frame that chunks prepared from it."""
        if "data" not in self.sources:
            raise InputError("The document names no data. Add `data: FILE` to its front matter.")
        return prepared.source(self.sources["data"]) if prepared else self.sources["data"]

    def provenance(self) -> Provenance:
        names = {role: _as_typed(source) for role, source in self.sources.items()}
        for name in "bibliography", "csl", "reference_doc":
            names[name] = with_paths(name, getattr(self.settings, name), lambda it: Path(it).name)
        shown = replace(self.settings, **names, analyses=self._analyses(_as_typed))  # type: ignore[arg-type]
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
        chosen["analyses"] = self._analyses(lambda it: it.public)
        return {
            name: with_paths(name, value, _resolved)
            for name, value in chosen.items()
            if value is not None
        }


@contextmanager
def opened(document: Document, data: Source | None = None) -> Iterator[Inputs]:
    """Find or download the document's inputs, but for `data` if that is given."""
    settings = document.settings
    with document.placing_faults("require"):
        required = gates.parse(settings.require)
    with ExitStack() as stack:

        def fetch(spec: Any, query: str | None, setting: str) -> Source:
            query = query if is_database(spec) or setting == "data" else None
            with document.placing_faults(setting):
                return _without_outputs(stack.enter_context(fetched(spec, query)))

        specs = {"data": document.data, "test": settings.test, "costs": settings.costs}
        sources = {
            role: data if data and role == "data" else fetch(spec, settings.query, role)
            for role, spec in specs.items()
            if spec is not None
        }
        own = {
            name: {
                role: fetch(typed.get(role, spec), typed.get("query", settings.query), "analyses")
                for role, spec in specs.items()
                if role in typed or ("query" in typed and is_database(spec))
            }
            for name, typed in (settings.analyses or {}).items()
        }
        inputs = Inputs(document, required, sources, {}, own)
        with document.placing_faults():
            checksums = _checksums(document, inputs.every_source())
            _check_test_sheet(settings, checksums)
            yield replace(inputs, checksums=checksums)


def unchanged_data(document: Document, earlier: Manifest | None) -> Source | None:
    """The data of an earlier build, without its file, if its web server says that it is current."""
    url = document.data
    if not (earlier and earlier.etag and is_url(url)) or is_database(url):
        return None
    from reportgen.data.sources.download import is_unchanged, public_url

    known = Source(earlier.names["data"], public_url(str(url)), digest=earlier.inputs["data"])
    return known if is_unchanged(str(url), earlier.etag) else None


def _as_typed(source: Source) -> str:
    """What a command calls it, without folders and credentials."""
    if not is_database(source.public):
        return source.name
    return str(with_paths("data", source.public, lambda it: it if is_url(it) else source.name))


def _check_test_sheet(settings: Settings, checksums: Mapping[str, str | None]) -> None:
    if settings.test_sheet and not settings.test:
        raise InputError("--test-sheet needs --test, even if that is the same workbook.")
    same_file = "test" in checksums and checksums["test"] == checksums.get("data")
    if same_file and settings.sheet and not settings.test_sheet:
        raise InputError(
            f"--test is the training file, so the sheet {settings.sheet!r} would be scored as if "
            "it were new. Name the sheet of the test rows with --test-sheet."
        )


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


def _without_data(settings: Mapping[str, Any]) -> str:
    """The files that have a checksum may go by any name."""
    return json.dumps({k: it for k, it in settings.items() if k not in ("data", "test", "costs")})


def _resolved(spec: str) -> str:
    """A path as a manifest gives it back, so that the two can be compared."""
    if is_url(spec):
        return spec
    path = Path(absolute(spec))
    return os.path.normpath(path.parent.resolve() / path.name)
