"""WeasyPrint, kept offline and off the clock."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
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
    from weasyprint.text.fonts import FontConfiguration

    class Fetcher(weasyprint.URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: Any = None) -> Any:
            if (found := files(url)) is None:
                return super().fetch(url, headers)
            kind = {"Content-Type": MEDIA[found[0]]}
            return weasyprint.urls.URLFetcherResponse(url, found[1], kind)

    fonts = FontConfiguration()
    with _stopped_clock(), ExitStack() as stack:
        stack.callback(fonts.__del__)  # Its temporary folder would wait for a collection in vain.
        offline = Fetcher(allowed_protocols=["data"])
        page = weasyprint.HTML(string=html, url_fetcher=offline)
        return bytes(page.write_pdf(font_config=fonts, pdf_tags=True))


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
