"""The record of a build: what went in, under which settings, and what came out."""

import os
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from reportgen.data.sources.source import is_url, relative
from reportgen.publish import files
from reportgen.settings import PATH_SETTINGS, with_paths

NAME = "manifest.json"


@dataclass(frozen=True)
class Manifest:
    """Paths are absolute in memory. On disk they are relative, so that a project can move."""

    command: str
    document: str | None
    settings: Mapping[str, Any]  # Those that differ from the defaults.
    given: list[str]  # Those that came as flags or keywords.
    names: Mapping[str, str]  # What the report calls its data and its document.
    stages: list[str]  # Stages that the caller added.
    versions: Mapping[str, str]
    inputs: Mapping[str, str | None]  # Checksums of the data, test, costs and document.
    includes: Mapping[str, str | None]  # The author's other files; None if looked for in vain.
    outputs: Mapping[str, str] = field(default_factory=dict)
    etag: str | None = None  # Of data from a web server.

    def write(self, draft: Path, folder: Path) -> None:
        """Write into `draft` the manifest for files that will end up in `folder`."""
        moved = self._with_paths(lambda path: relative(path, folder))
        (draft / NAME).write_bytes(files.stamped(asdict(moved)))

    @classmethod
    def read(cls, folder: Path, home: Path | None = None) -> "Manifest | None":
        """None unless the folder holds a sound manifest. Its paths start from `home`."""
        start = (home or folder).resolve()
        try:
            manifest = cls(**files.read_stamped(folder / NAME) or {})
            if manifest._is_sound():
                return manifest._with_paths(lambda path: os.path.normpath(start / path))
        except TypeError:
            pass
        return None

    def paths(self) -> list[Path]:
        """The files that the build read."""
        named = (self.settings.get(name) for name in PATH_SETTINGS)
        paths = self.document, *named, *self.includes
        return [Path(path) for path in paths if isinstance(path, str)]  # Lists are in `includes`.

    def changed_includes(self) -> list[str]:
        return [path for path, was in self.includes.items() if files.checksum(Path(path)) != was]

    def differs_in_format_alone(self, earlier: "Manifest") -> bool:
        def essence(build: Manifest) -> tuple[Any, ...]:
            settings = {name: value for name, value in build.settings.items() if name != "format"}
            same = build.command, build.inputs, build.versions, build.outputs.get("results.json")
            return files.json_bytes(settings), build.document, *same

        changed = earlier.stages or self.stages or earlier.changed_includes()
        return not changed and essence(earlier) == essence(self)

    def with_outputs_of(self, earlier: "Manifest", folder: Path) -> "Manifest":
        """With those files of an earlier build that the folder still holds unchanged."""
        gone = files.altered(folder, earlier.outputs)
        kept = {name: known for name, known in earlier.outputs.items() if name not in gone}
        outputs = dict(sorted({**kept, **self.outputs}.items()))
        return replace(self, outputs=outputs, includes={**earlier.includes, **self.includes})

    def _is_sound(self) -> bool:
        tables = self.settings, self.names, self.versions, self.inputs, self.includes, self.outputs
        shaped = all(isinstance(part, dict) for part in tables)
        shaped &= isinstance(self.given, list) and isinstance(self.stages, list)
        return shaped and all(map(_stays_inside, self.outputs))

    def _with_paths(self, move: Callable[[str], str]) -> "Manifest":
        settings = {
            name: with_paths(name, value, lambda path: path if is_url(path) else move(path))
            for name, value in self.settings.items()
        }
        includes = dict(sorted((move(path), known) for path, known in self.includes.items()))
        document = self.document and move(self.document)
        return replace(self, document=document, settings=settings, includes=includes)


def _stays_inside(name: str) -> bool:
    """Outputs get deleted when they go stale, so a manifest may name none outside its folder."""
    paths = PurePosixPath(name), PureWindowsPath(name)
    return all(path.parts and not path.anchor and ".." not in path.parts for path in paths)
