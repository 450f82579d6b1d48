"""Which files a document's chunks read, so that a change to one counts as a change of input.

Libraries open their own files by absolute paths. So a file is the author's if its path is
relative, or is typed in the chunk.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from reportgen.document.chunks import Chunk

_WRITTEN: ContextVar[dict[Path, bool]] = ContextVar("whether each file opened was written to")
_CHUNK: ContextVar[Chunk | None] = ContextVar("the chunk that is running", default=None)


@contextmanager
def collected() -> Iterator[Callable[..., list[Path]]]:
    """Gives a function that lists the files that chunks have only read here, or else written."""
    written: dict[Path, bool] = {}
    token = _WRITTEN.set(written)
    try:
        yield lambda writes=False: [path for path, was in written.items() if was == writes]
    finally:
        _WRITTEN.reset(token)


@contextmanager
def running(chunk: Chunk) -> Iterator[None]:
    """Files opened here are this chunk's."""
    _listen()
    token = _CHUNK.set(chunk)
    try:
        yield
    finally:
        _CHUNK.reset(token)


def note(name: str | Path, writes: bool = False) -> None:
    """Count a file as opened by a chunk."""
    path, written = Path(os.path.normpath(Path(name).absolute())), _WRITTEN.get({})
    written[path] = writes or written.get(path, False)


@cache
def _listen() -> None:
    sys.addaudithook(_heard)  # Once, since a hook cannot be removed.


def _heard(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and (chunk := _CHUNK.get()) and not isinstance(arguments[0], int):
        name, flags = os.fsdecode(arguments[0]), arguments[2]
        if name != chunk.file and (name in chunk.code or not Path(name).is_absolute()):
            note(name, writes=bool(flags & (os.O_WRONLY | os.O_RDWR)))
