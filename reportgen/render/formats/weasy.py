"""WeasyPrint, kept offline and off the clock."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

from reportgen.render.pictures import MEDIA

Lookup = Callable[[str], tuple[str, bytes] | None]
"""Gives the suffix and bytes behind an address, or None for one that it does not know."""


def is_available() -> bool:
    """False without Pango, in which case importing it also prints a paragraph of advice."""
    try:
        with redirect_stdout(io.StringIO()):
            import weasyprint  # noqa: F401
    except (ImportError, OSError):
        return False
    return True


def printed(html: str, files: Lookup) -> bytes:
    import weasyprint

    class Fetcher(weasyprint.URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: Any = None) -> Any:
            if (found := files(url)) is None:
                return super().fetch(url, headers)
            kind = {"Content-Type": MEDIA[found[0]]}
            return weasyprint.urls.URLFetcherResponse(url, found[1], kind)

    with _stopped_clock():
        offline = Fetcher(allowed_protocols=["data"])
        return bytes(weasyprint.HTML(string=html, url_fetcher=offline).write_pdf(pdf_tags=True))


@contextmanager
def _stopped_clock() -> Iterator[None]:
    """fontTools stamps each font that it saves with the time, unless this variable gives one."""
    before = os.environ.get("SOURCE_DATE_EPOCH")
    os.environ["SOURCE_DATE_EPOCH"] = "946684800"
    try:
        yield
    finally:
        del os.environ["SOURCE_DATE_EPOCH"]
        os.environ.update({} if before is None else {"SOURCE_DATE_EPOCH": before})
