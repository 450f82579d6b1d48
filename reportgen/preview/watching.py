"""Watch a document's files, and hand each new page to the server."""

import sys
import threading
import traceback
import webbrowser
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from watchfiles import watch

from reportgen.document import load
from reportgen.errors import InputError, ReportError
from reportgen.preview.pages import Pages
from reportgen.preview.server import Server
from reportgen.render.renderer import Renderer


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
    with Renderer(["html"], analyses=True) as renderer, suppress(KeyboardInterrupt):
        preview = _Preview(Pages(str(Path(source).absolute()), options, renderer), port)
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
    def __init__(self, pages: Pages, port: int) -> None:
        self.server = Server(port, self.refresh)
        self._pages = pages
        self._building = threading.Lock()

    def follow(self, stop: threading.Event) -> None:
        """Each watch starts before its first build, so that no save falls between the two."""
        while not stop.is_set():
            folders = self._folders()
            for turn, saved in enumerate(_saves(folders, stop)):
                if saved or turn == 0:
                    self.refresh()
                    if self._folders() != folders:
                        break

    def refresh(self) -> None:
        with self._building:
            page, error = None, ""
            try:
                page = self._pages.latest()
            except (ReportError, OSError) as fault:
                error = str(fault)
            except Exception:  # Our own bug must not end the author's session.
                error = traceback.format_exc()
            notes = self._pages.renderer.notes
            if self.server.show(page, error, notes):
                print(error or "\n".join([*notes, "Updated."]), file=sys.stderr)

    def _folders(self) -> set[Path]:
        with self._building:
            return self._pages.folders()


def _saves(folders: set[Path], stop: threading.Event) -> Iterator[Collection[object]]:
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
