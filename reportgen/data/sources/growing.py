"""Read a text file as it stood at the start, however much is appended to it meanwhile.

Readers open a file several times, by its path. `as_it_stood` ends each reading at the same byte.
"""

import io
import os
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

SETTLING = 1.0  # Seconds without a write, after which a last line with no line end is whole.
_TEXT = re.compile(r"\.(csv|tsv|tab|txt|dat|data|prn|log|jsonl|ndjson)", re.IGNORECASE)
_LENGTHS: ContextVar[Mapping[Path, int]] = ContextVar("lengths")


def lengths(paths: Iterable[Path]) -> dict[Path, int]:
    """How much there is to read of each text file, without a line that is still being written."""
    readable = (path for path in paths if os.access(path, os.R_OK))
    return {path: _length(path) for path in readable if _TEXT.fullmatch(path.suffix)}


@contextmanager
def pinned(sizes: Mapping[Path, int]) -> Iterator[None]:
    """Inside, these files end after so many bytes. A file that is pinned already stays so."""
    token = _LENGTHS.set({path.resolve(): it for path, it in sizes.items()} | {**_LENGTHS.get({})})
    try:
        yield
    finally:
        _LENGTHS.reset(token)


def pinned_length(path: Path) -> int | None:
    return _LENGTHS.get({}).get(path.resolve())


def as_it_stood(path: Path, file: io.BufferedReader) -> io.BufferedReader:
    """The newly opened `file`, up to its pinned length."""
    length = pinned_length(path)
    return file if length is None else io.BufferedReader(_Start(file, length))


def is_torn(path: Path) -> bool:
    """Whether what was taken for the last line has since been continued."""
    if not (length := pinned_length(path)):
        return False
    with path.open("rb") as file:
        file.seek(length - 1)
        return re.fullmatch(rb"[^\r\n]{2}", file.read(2)) is not None


def _length(path: Path) -> int:
    with path.open("rb") as file:
        found = os.fstat(file.fileno())
        start = file.seek(max(0, found.st_size - (1 << 20)))
        tail = file.read(found.st_size - start)
        if b"\n" not in tail or tail.endswith(b"\n"):
            return found.st_size
        time.sleep(max(0, SETTLING - abs(time.time() - found.st_mtime)))
        return start + tail.rindex(b"\n") + 1 if file.read(1) else found.st_size


class _Start(io.RawIOBase):
    def __init__(self, file: io.BufferedReader, length: int) -> None:
        self._file, self._left = file, length

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._file.readinto(memoryview(buffer)[: self._left])
        self._left -= count
        return count
