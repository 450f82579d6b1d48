"""The web server of a preview. It serves one page, and no file."""

import json
import os
import secrets
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from html import escape
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit

from reportgen.document.files import STOCK
from reportgen.errors import InputError
from reportgen.render.formats.html import standalone

_PATIENCE = 25  # Seconds for which a request for news is held open.


class Server(ThreadingHTTPServer):
    """`/` is the page, brought up to date first. `/next/<version>` waits for a newer one."""

    allow_reuse_address = os.name != "nt"  # On Windows it would let two previews share a port.

    def __init__(self, port: int, refresh: Callable[[], None]) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise InputError(
                f"Cannot use port {port}: {error.strerror}. Leave out --port."
            ) from None
        self.refresh = refresh
        self.address = f"http://127.0.0.1:{self.server_address[1]}/"
        self._changed = threading.Condition()
        self._state: tuple[str, str, Sequence[str]] = (standalone("Preview", ""), "", ())
        self._version, self._is_running = secrets.token_hex(8), False

    def show(self, page: str | None, error: str = "", notes: Sequence[str] = ()) -> bool:
        """An error is laid over the last good page. Returns whether anything is new."""
        with self._changed:
            state = page or self._state[0], error, notes
            is_new = state != self._state
            if is_new or self._is_running:
                self._state = state
                self._announce(is_running=False)
            return is_new

    def show_running(self) -> None:
        """Until the next `show`, the page says that a build is under way."""
        with self._changed:
            if not self._is_running:
                self._announce(is_running=True)

    def _announce(self, is_running: bool) -> None:
        self._version, self._is_running = secrets.token_hex(8), is_running
        self._changed.notify_all()

    def page(self, newer_than: str | None = None) -> str | None:
        """None if nothing newer came in time."""
        with self._changed:
            if not self._changed.wait_for(lambda: self._version != newer_than, _PATIENCE):
                return None
            (page, error, notes), version = self._state, self._version
            running = '<p role="status">Building…</p>' * self._is_running
        messages = "".join(f"<p>{escape(note)}</p>" for note in notes)
        messages = messages and f'<div>{messages}<button type="button">Close</button></div>'
        if error:
            messages = f'<p role="alert">{escape(error)}</p>'
        script = (STOCK / "preview.js").read_text(encoding="utf-8")
        added = (
            f'<aside id="preview" data-version={json.dumps(version)}>{messages}{running}</aside>'
        )
        head, end, tail = page.rpartition("</body>")
        return f"{head}{added}<script>{script}</script>{end}{tail}"


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        path = urlsplit(self.path).path
        # Another site can point its own name at this machine, but the Host header gives it away.
        if self.headers.get("Host", "").partition(":")[0] not in ("127.0.0.1", "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif path == "/":
            refresh = threading.Thread(target=self.server.refresh, daemon=True)
            refresh.start()
            # A browser need not wait for a slow build, since the page brings itself up to date.
            refresh.join(1 if self.headers.get("Sec-Fetch-Mode") == "navigate" else None)
            self._send(self.server.page())
        elif path.startswith("/next/"):
            self._send(self.server.page(newer_than=path.removeprefix("/next/")))
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def _send(self, page: str | None) -> None:
        with suppress(ConnectionError):  # The tab was closed while it waited.
            self.send_response(HTTPStatus.OK if page else HTTPStatus.NO_CONTENT)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Cache-Control", "no-store")
            self.end_headers()
            self.wfile.write((page or "").encode())

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal is kept for the document's own messages."""
