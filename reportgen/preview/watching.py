"""Watch a document's files, and hand each new page to the server."""

import sys
import threading
import time
import traceback
import webbrowser
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from watchfiles import watch

from reportgen.document import load
from reportgen.document.loading import SUFFIXES
from reportgen.errors import InputError, ReportError
from reportgen.preview.drafting import Drafter
from reportgen.preview.server import Server
from reportgen.render.pictures import Drawings

_PROSE = (*SUFFIXES, ".bib", ".css", ".html")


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
    with Drawings(("svg",)) as drawings, suppress(KeyboardInterrupt):
        drafter = Drafter(str(Path(source).absolute()), options, drawings)
        preview = _Preview(drafter, port)
        with preview.server as server:
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            try:
                print(f"Previewing at {server.address} (Ctrl-C stops it).", file=sys.stderr)
                if browse:
                    webbrowser.open(server.address)
                preview.follow(stop or threading.Event())
            finally:
                server.shutdown()


class _Preview:
    def __init__(self, drafter: Drafter, port: int) -> None:
        self.server = Server(port, self.refresh)
        self._drafter = drafter
        self._building = threading.Lock()
        self._built_at = 0.0

    def follow(self, stop: threading.Event) -> None:
        """Each watch starts before its first build, so that no save falls between the two."""
        while not stop.is_set():
            folders = self._folders()
            for turn, paths in enumerate(_saves(folders, stop)):
                if paths or turn == 0:
                    self.refresh(paths)
                    if self._folders() != folders:
                        break

    def refresh(self, changed: Sequence[Path] = ()) -> None:
        with self._building:
            if any(map(self._may_feed_a_chunk, changed)):
                self._drafter.forget_chunks()
            page, error = None, ""
            try:
                page = self._drafter.page()
            except (ReportError, OSError) as fault:
                error = str(fault)
            except Exception:  # Our own bug must not end the author's session.
                error = traceback.format_exc()
            self._built_at = time.time()
            if self.server.show(page, error, self._drafter.notes):
                print(error or "\n".join([*self._drafter.notes, "Updated."]), file=sys.stderr)

    def _folders(self) -> set[Path]:
        """Also the folders inside the document's, where chunks often find their files."""
        with self._building:
            inner = (path for path in self._drafter.home.iterdir() if path.name[0] not in "._")
            return {folder for folder in {*self._drafter.folders, *inner} if folder.is_dir()}

    def _may_feed_a_chunk(self, path: Path) -> bool:
        """What the chunks wrote themselves is older than their page."""
        with suppress(OSError):
            is_new = max(path.stat().st_ctime, path.stat().st_mtime) > self._built_at
            return is_new and path.is_file() and path.suffix.lower() not in _PROSE
        return False


def _saves(folders: set[Path], stop: threading.Event) -> Iterator[list[Path]]:
    """The files that changed, a few times a second even when there are none."""
    for changes in watch(
        *folders,
        recursive=False,
        step=20,
        rust_timeout=200,
        yield_on_timeout=True,
        stop_event=stop,
        ignore_permission_denied=True,
    ):
        yield [Path(name) for _, name in changes]
