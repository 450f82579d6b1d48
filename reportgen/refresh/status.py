"""status.json: how the last `refresh` went, for monitors."""

import os
from datetime import UTC, datetime

from reportgen.publish import files
from reportgen.publish.folder import OutputFolder, in_the_way
from reportgen.refresh.history import Run

NAME = "status.json"


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def require_ours(folder: OutputFolder) -> None:
    path = folder.path / NAME
    if os.path.lexists(path) and files.read_stamped(path) is None:
        raise in_the_way(path)


def write(
    folder: OutputFolder,
    started: str,
    outcome: str,
    published: Run | None,
    exit_code: int | None = None,
    reason: str | None = None,
) -> None:
    """A run that is killed leaves the outcome `running`, with no exit code."""
    before = files.read_stamped(folder.path / NAME) or {}
    status = {
        "last_attempt": started,
        "outcome": outcome,
        "exit_code": exit_code,
        "reason": reason,
        "last_success": started if exit_code == 0 else before.get("last_success"),
        "published_run": published.name if published else None,
    }
    folder.write(NAME, files.stamped(status))
