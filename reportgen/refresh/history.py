"""The runs of `refresh`, one folder each under `runs/`. Anything else there is left alone."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from reportgen.publish import files
from reportgen.publish.folder import OutputFolder, in_the_way
from reportgen.publish.manifest import Manifest

RUNS = "runs"
RECORD = "run.json"
SNAPSHOT = "census.npz"  # The name in histories since 0.1.0.
PRUNED = "pruned.json"
_NAME = re.compile(r"([0-9]+)_.+")

Outcome = Literal["published", "rejected", "failed", "stale"]


@dataclass(frozen=True)
class Run:
    """What run.json holds. A run is `rejected` by a gate, or `failed` before it had a report.

    `stale` notes a check that found the data too old. `levels` has the mean of the run's new rows
    and the standard deviation, by predictor. A fault has `ended` once a check finds that the data
    is the published run's again.
    """

    number: int
    started: str
    outcome: Outcome
    reasons: list[str] = field(default_factory=list)
    metrics: Mapping[str, Any] = field(default_factory=dict)
    levels: Mapping[str, list[float]] = field(default_factory=dict)
    data_changed: str | None = None
    accepted: bool = False
    ended: str | None = None

    @property
    def name(self) -> str:
        return f"{self.number:05}_{self.started.replace(':', '')}"


@dataclass(frozen=True)
class History:
    folder: OutputFolder

    @property
    def path(self) -> Path:
        return self.folder.path / RUNS

    def names(self) -> list[str]:
        """The folders that are named like runs. Oldest first by number: a clock can be set back."""
        names = os.listdir(self.path) if self.path.is_dir() else ()  # noqa: PTH208
        found = filter(None, map(_NAME.fullmatch, names))
        return [name[0] for name in sorted(found, key=lambda name: int(name[1]))]

    def runs(self) -> list[Run]:
        return list(filter(None, map(self._run, self.names())))

    def latest(self, *outcomes: Outcome) -> Run | None:
        """The newest run, or the newest with one of these outcomes. Older ones are not read."""
        runs = filter(None, map(self._run, reversed(self.names())))
        return next((run for run in runs if not outcomes or run.outcome in outcomes), None)

    def standing(self) -> Run | None:
        """The newest run, if it is a fault that has not ended."""
        last = self.latest()
        return last if last and last.outcome != "published" and not last.ended else None

    def pruned(self) -> list[Run]:
        """The runs whose folders `--keep` has deleted."""
        records = files.read_stamped(self.path / PRUNED) or {}
        return [Run(**record) for record in records.get("runs", ())]

    def is_lost(self) -> bool:
        """Whether the folder holds a report from `refresh`, and the history no published run."""
        record = Manifest.read(self.folder.path)
        return bool(record and "changes" in record.stages and not self.latest("published"))

    def names_shown(self) -> list[str]:
        """The columns and classes that the published results name."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            data = json.loads((self.folder.path / "results.json").read_bytes())["data"]
            dropped = (it["column"] for it in data["dropped"])
            return [data["target"], *data["classes"], *data["predictors"], *dropped]
        return []

    def home(self, run: Run) -> Path:
        return self.path / run.name

    def manifest(self, run: Run | None) -> Manifest | None:
        return Manifest.read(self.home(run)) if run else None

    def next_number(self) -> int:
        return last.number + 1 if (last := self.latest()) else 1

    def add(self, run: Run, draft: Path) -> None:
        """Take over a folder of files as a run. It appears whole or not at all."""
        if os.path.lexists(self.path) and not self.path.is_dir():
            raise in_the_way(self.path)
        (draft / RECORD).write_bytes(files.stamped(asdict(run)))
        files.flush(draft)
        self.path.mkdir(exist_ok=True)
        draft.rename(self.home(run))

    def amend(self, run: Run) -> None:
        self.folder.write(f"{RUNS}/{run.name}/{RECORD}", files.stamped(asdict(run)))

    def _run(self, name: str) -> Run | None:
        with suppress(AttributeError, TypeError, ValueError):
            run = Run(**files.read_stamped(self.path / name / RECORD) or {})
            return run if run.name == name else None
        return None
