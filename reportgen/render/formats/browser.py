"""Print the page with an installed Chrome, Edge or Chromium."""

import io
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from pypdf import PdfReader, PdfWriter

from reportgen.errors import ReportError
from reportgen.render.formats import html as page
from reportgen.render.formats.body import Writer
from reportgen.render.markdown.manuscript import Manuscript
from reportgen.render.pictures import Drawings

_COMMANDS = ("google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome")
_EDGE = ("microsoft-edge", "microsoft-edge-stable", "msedge")
_ON_MACOS = ("Google Chrome", "Microsoft Edge", "Chromium")
_ON_WINDOWS = (
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "Chromium/Application/chrome.exe",
)
_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--no-first-run",
    "--disable-extensions",
    "--disable-sync",
    "--disable-component-update",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--use-mock-keychain",
    "--password-store=basic",
    "--no-pdf-header-footer",
    "--generate-pdf-document-outline",
)
_SECONDS = 180


def find() -> str | None:
    """The first browser on the PATH, or in the place where its installer puts it."""
    roots = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
    installed = [f"{root}/{path}" for root in roots for path in _ON_WINDOWS] + [
        os.path.expanduser(f"{root}/{name}.app/Contents/MacOS/{name}")  # noqa: PTH111
        for root in ("/Applications", "~/Applications")
        for name in _ON_MACOS
    ]
    return next(filter(None, map(shutil.which, [*_COMMANDS, *_EDGE, *installed])), None)


def printed(manuscript: Manuscript, drawings: Drawings) -> bytes:
    """A browser cannot number a table of contents, so a first printing finds the pages."""
    program = find()
    if program is None:
        raise ReportError(
            "No PDF was written: install Chrome, Edge or Chromium, or the Pango library "
            "(apt install libpango-1.0-0 libpangoft2-1.0-0, or brew install pango)."
        )
    writer = Writer(manuscript, drawings, "print")
    writer.pages = {heading.id: 0 for heading in manuscript.outline}
    pdf = _print(program, page.html(writer))
    if any(token.type == "contents" for token in manuscript.parts["body"]):
        writer.pages = {
            unquote(name.removeprefix("/")): (pdf.get_destination_page_number(place) or 0) + 1
            for name, place in pdf.named_destinations.items()
        }
        pdf = _print(program, page.html(writer))
    undated, content = PdfWriter(clone_from=pdf), io.BytesIO()
    undated.metadata = {
        "/Title": manuscript.title,
        "/Author": ", ".join(manuscript.settings.author),
    }
    undated.write(content)
    return content.getvalue()


def _print(program: str, html: str) -> PdfReader:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        source, target = Path(scratch, "report.html"), Path(scratch, "report.pdf")
        source.write_bytes(html.encode())
        # Chromium's sandbox refuses to start as root.
        as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        paths = f"--user-data-dir={Path(scratch, 'profile')}", f"--print-to-pdf={target}"
        command = [program, *_FLAGS, *as_root, *paths, source.as_uri()]
        if reason := _failure(command, target):
            raise ReportError(
                f"No PDF was written: {Path(program).name} could not print it ({reason}). "
                "Install the Pango library, or print report.html from your browser."
            )
        return PdfReader(io.BytesIO(target.read_bytes()))


def _failure(command: list[str], target: Path) -> str:
    """Wait for the file. Chrome may stay once it is written, and Edge may leave before."""
    deadline = time.monotonic() + _SECONDS
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet) as process:
        try:
            while True:
                status = process.poll()
                if target.is_file() and target.read_bytes().rstrip().endswith(b"%%EOF"):
                    return ""
                if status:
                    return f"it ended with status {status}"
                if time.monotonic() > deadline:
                    return f"it did not finish in {_SECONDS} seconds"
                time.sleep(0.05)
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(2)
            process.kill()
