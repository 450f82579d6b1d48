"""Watch a document's files, and hand each new page to the server."""

import sys
import threading
import time
import webbrowser
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from watchfiles import watch

from reportgen.document import load
from reportgen.errors import InputError, ReportError
from reportgen.preview.builder import Builder, Built
from reportgen.preview.server import Server

_NOTICEABLE = 0.3  # Seconds after which the page says that a build is running.
_WORTH_ENDING = 2.0  # A shorter build is left to finish, since a new process loses the results.
_SETTLING = 0.2  # How long a save may take. An error is held back for as long.


def serve(
    source: str,
    options: Mapping[str, Any],
    *,
    port: int = 0,
    browse: bool = True,
    stop: threading.Event | None = None,
) -> None:
    """Serve on loopback until Ctrl-C, or until `stop` is set."""
    if not Path(source).is_file():
        load(source, options)
        raise InputError(f"There is no file {source}. Write a document with reportgen init.")
    preview = _Preview(Path(source).absolute(), options, port, stop or threading.Event())
    with preview.server as server, suppress(KeyboardInterrupt):
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            print(f"Previewing at {server.address} (Ctrl-C stops it).", file=sys.stderr)
            if browse:
                webbrowser.open(server.address)
            preview.follow()
        finally:
            preview.close()


class _Preview:
    def __init__(
        self, path: Path, options: Mapping[str, Any], port: int, stop: threading.Event
    ) -> None:
        self.server = Server(port, self.refresh)
        self._path, self._options, self._stop = path, options, stop
        self._builder, self._building = Builder(str(path), options), threading.Lock()
        self._folders, self._written = {path.parent}, set[Path]()

    def follow(self) -> None:
        """Each watch starts before its first build, so that no save falls between the two."""
        while not self._stop.is_set():
            folders = {folder for folder in self._folders if folder.is_dir()}
            for turn, saved in enumerate(_saves(folders, self._stop)):
                # A failed chunk that wrote a file would otherwise start itself again.
                if turn == 0 or {Path(name) for _, name in saved} - self._written:
                    self.refresh()
                if self._folders - folders:
                    break

    def refresh(self) -> None:
        with self._building:
            while not self._stop.is_set():
                if not (built := self._build()).is_stale:
                    self._folders = built.folders or self._folders
                    self._written = built.written if built.error else set()
                    if self.server.show(built.page, built.error, built.notes):
                        print(built.error or "\n".join([*built.notes, "Updated."]), file=sys.stderr)
                    return

    def close(self) -> None:
        self._stop.set()
        self.server.shutdown()
        with self._building:
            self._builder.close()

    def _build(self) -> Built:
        before = self._wording()

        def gives_up(seconds: float) -> bool:
            if seconds > _NOTICEABLE:
                self.server.show_running()
            return self._stop.is_set() or (seconds > _WORTH_ENDING and self._wording() != before)

        built = self._builder.build(gives_up)
        if built.error:
            time.sleep(_SETTLING)
            if self._wording() != before:
                return Built(is_stale=True)
        return built

    def _wording(self) -> list[object]:
        """The document, the chunks that it includes, and the modules beside it."""
        found: list[object] = []
        with suppress(ReportError, OSError):
            found += map(Path.read_bytes, [self._path, *sorted(self._path.parent.glob("*.py"))])
            found += [chunk.code for chunk in load(str(self._path), self._options).chunks]
        return found


def _saves(folders: set[Path], stop: threading.Event) -> Iterator[set[tuple[Any, str]]]:
    """The changes, a few times a second even when there are none."""
    return watch(
        *folders,
        recursive=False,
        step=20,
        rust_timeout=200,
        yield_on_timeout=True,
        stop_event=stop,
        ignore_permission_denied=True,
    )
