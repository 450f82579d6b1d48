"""Checksums and whole-file writes in an output folder."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any


def checksum(path: Path) -> str | None:
    """The SHA-256 of a file, or None where there is no file."""
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def names_in(folder: Path) -> list[str]:
    """Every file at any depth, spelt the same on all platforms."""
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def altered(folder: Path, checksums: Mapping[str, str]) -> list[str]:
    """The files that are gone or no longer have their checksum."""
    return [name for name, known in checksums.items() if checksum(folder / name) != known]


def flush(folder: Path) -> None:
    """Force a folder's files to disk, so that a rename cannot outlive them in a power cut."""
    for name in names_in(folder):
        with (folder / name).open("r+b") as file:
            os.fsync(file.fileno())


def json_bytes(value: Any) -> bytes:
    return (json.dumps(value, indent=2, allow_nan=False) + "\n").encode()


def stamped(content: Mapping[str, Any]) -> bytes:
    """A JSON file that `read_stamped` can tell from another program's file of the same name."""
    return json_bytes({"format": 1, "generator": "reportgen", **content})


def read_stamped(path: Path) -> dict[str, Any] | None:
    """The content given to `stamped`, or None if the file is absent, damaged or not ours."""
    try:
        content = json.loads(path.read_bytes()) if path.is_file() else None
    except ValueError:
        return None
    if not isinstance(content, dict):
        return None
    stamp = content.pop("format", None), content.pop("generator", None)
    return content if stamp == (1, "reportgen") else None
