"""The runs of `refresh`, one folder each under `runs/`. Anything else there is left alone."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from reportgen.publish import files, manifest
from reportgen.publish.folder import OutputFolder, in_the_way
from reportgen.publish.manifest import Manifest

RUNS = "runs"
RECORD = "run.json"
SNAPSHOT = "census.npz"
_NAME = re.compile(r"([0-9]+)_.+")

Outcome = Literal["published", "rejected", "failed"]


@dataclass(frozen=True)
class Run:
    """What run.json holds. A run is `rejected` by a gate, or `failed` before it had a report."""

    number: int
    started: str
    outcome: Outcome
    reasons: list[str] = field(default_factory=list)
    metrics: Mapping[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"{self.number:05}_{self.started.replace(':', '')}"


@dataclass(frozen=True)
class History:
    folder: OutputFolder

    def names(self) -> list[str]:
        """The folders that are named like runs. Oldest first by number: a clock can be set back."""
        parent = self.folder.path / RUNS
        names = os.listdir(parent) if parent.is_dir() else ()  # noqa: PTH208
        found = filter(None, map(_NAME.fullmatch, names))
        return [name[0] for name in sorted(found, key=lambda name: int(name[1]))]

    def runs(self) -> list[Run]:
        return list(filter(None, map(self._run, self.names())))

    def latest(self, *outcomes: Outcome) -> Run | None:
        """The newest run, or the newest with one of these outcomes. Older ones are not read."""
        runs = filter(None, map(self._run, reversed(self.names())))
        return next((run for run in runs if not outcomes or run.outcome in outcomes), None)

    def home(self, run: Run) -> Path:
        return self.folder.path / RUNS / run.name

    def manifest(self, run: Run | None) -> Manifest | None:
        return Manifest.read(self.home(run)) if run else None

    def next_number(self) -> int:
        return last.number + 1 if (last := self.latest()) else 1

    def add(self, run: Run, draft: Path) -> None:
        """Take over a folder of files as a run. It appears whole or not at all."""
        parent = self.folder.path / RUNS
        if os.path.lexists(parent) and not parent.is_dir():
            raise in_the_way(parent)
        (draft / RECORD).write_bytes(files.stamped(asdict(run)))
        files.flush(draft)
        parent.mkdir(exist_ok=True)
        draft.rename(self.home(run))

    def prune(self, keep: int) -> None:
        """Delete all but the newest runs, the published one, and any that hold others' files."""
        published = self.latest("published")
        for run in self.runs()[:-keep]:
            if run != published and not self._has_guests(run):
                # Moved out first, so that a kill leaves no half of a run.
                self.home(run).rename(self.folder.scratch("pruned") / run.name)

    def _run(self, name: str) -> Run | None:
        with suppress(AttributeError, TypeError, ValueError):
            run = Run(**files.read_stamped(self.folder.path / RUNS / name / RECORD) or {})
            return run if run.name == name else None
        return None

    def _has_guests(self, run: Run) -> bool:
        record = self.manifest(run)
        ours = {RECORD, SNAPSHOT, manifest.NAME, *(record.outputs if record else ())}
        others = set(files.names_in(self.home(run))) - ours
        return any(not Path(name).name.startswith(".") for name in others)
