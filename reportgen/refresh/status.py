"""status.json: how the last `refresh` went, for monitors."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, datetime, timedelta
from typing import Any

from reportgen.publish import files
from reportgen.publish.folder import OutputFolder, in_the_way

NAME = "status.json"


@dataclass(frozen=True)
class Status:
    """A run that is killed leaves the outcome `running`, with no exit code."""

    last_attempt: str = ""
    outcome: str = "running"
    exit_code: int | None = None
    reason: str | None = None
    last_success: str | None = None
    published_run: str | None = None
    report: str | None = None
    duration_seconds: float | None = None
    data_changed: str | None = None
    metrics: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: OutputFolder) -> "Status":
        """Refuses a file of that name that is not ours."""
        path = folder.path / NAME
        content = files.read_stamped(path)
        if content is None and os.path.lexists(path):
            raise in_the_way(path)
        known = {item.name for item in fields(cls)}
        return cls(**{name: value for name, value in (content or {}).items() if name in known})

    def write(self, folder: OutputFolder) -> None:
        folder.write(NAME, files.stamped(asdict(self)))


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def days_between(first: str, last: str) -> float:
    return (datetime.fromisoformat(last) - datetime.fromisoformat(first)) / timedelta(days=1)
