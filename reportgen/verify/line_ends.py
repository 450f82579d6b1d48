"""Recognise a file that differs only by its line ends, which Git converts between systems."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from reportgen.data.sources.source import Source
from reportgen.publish import files

_ENDS = (b"\n", b"\r\n")


def is_same(path: Path, checksum: str | None) -> bool:
    """Whether the file has this checksum, as it is or with the other line ends."""
    if files.checksum(path) == checksum:
        return True
    return path.is_file() and any(_checksum(path, end) == checksum for end in _ENDS)


def restored(source: Source, checksum: str | None, folder: Path) -> Source | None:
    """A copy in `folder` with the line ends that give this checksum, if any do."""
    copies = tuple(folder.joinpath(*path.resolve().parts[1:]) for path in source.files)
    for end in _ENDS:
        for path, copy in zip(source.files, copies, strict=True):
            copy.parent.mkdir(parents=True, exist_ok=True)
            with copy.open("wb") as file:
                file.writelines(_converted(path, end))
        if (candidate := replace(source, files=copies)).checksum() == checksum:
            return candidate
    return None


def _checksum(path: Path, end: bytes) -> str:
    digest = hashlib.sha256()
    for block in _converted(path, end):
        digest.update(block)
    return digest.hexdigest()


def _converted(path: Path, end: bytes) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            block += file.read(1) if block.endswith(b"\r") else b""
            yield block.replace(b"\r\n", b"\n").replace(b"\n", end)
