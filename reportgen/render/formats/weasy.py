"""WeasyPrint, kept offline and off the clock."""

import io
import logging
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import partial
from typing import Any, NamedTuple

from reportgen.parallel import Task, Worker

Resources = Mapping[str, tuple[str, bytes]]
"""The media type and the bytes behind each address of a page."""


class Pdf(NamedTuple):
    content: bytes
    boxes: str = ""  # The characters that no font has.


class Printer:
    """WeasyPrint in the worker, if one is given, which loads it while the report is being made."""

    def __init__(self, worker: Worker | None) -> None:
        self._submit: Callable[[Callable[[], Any]], Task[Any]] = worker.submit if worker else Task
        self._is_available = self._submit(is_available)

    @property
    def is_available(self) -> bool:
        return self._is_available.result()

    def start(self, html: str, resources: Resources) -> Task[Pdf]:
        return self._submit(partial(printed, html, resources))


def is_available() -> bool:
    """False without Pango, in which case importing it also prints a paragraph of advice."""
    try:
        with redirect_stdout(io.StringIO()):
            import weasyprint  # noqa: F401
    except (ImportError, OSError):
        return False
    return True


def printed(html: str, resources: Resources) -> Pdf:
    import weasyprint
    from weasyprint.text.fonts import FontConfiguration

    class Fetcher(weasyprint.URLFetcher):  # type: ignore[misc]
        def fetch(self, url: str, headers: Any = None) -> Any:
            if url not in resources:
                return super().fetch(url, headers)
            media, content = resources[url]
            return weasyprint.urls.URLFetcherResponse(url, content, {"Content-Type": media})

    fonts = FontConfiguration()
    with _stopped_clock(), _missing_glyphs() as boxes, ExitStack() as stack:
        stack.callback(fonts.__del__)  # Its temporary folder would wait for a collection in vain.
        offline = Fetcher(allowed_protocols=["data"])
        page = weasyprint.HTML(string=html, url_fetcher=offline)
        content = page.write_pdf(font_config=fonts, pdf_tags=True)
    return Pdf(content, "".join(dict.fromkeys(boxes)))


@contextmanager
def _missing_glyphs() -> Iterator[list[str]]:
    """WeasyPrint names them only in its log."""
    found: list[str] = []

    def noted(record: logging.LogRecord) -> bool:
        if named := re.match(r'\.notdef glyph .*: "(.)"', record.getMessage()):
            found.append(named[1])
        return True

    logger = logging.getLogger("weasyprint")
    logger.addFilter(noted)
    try:
        yield found
    finally:
        logger.removeFilter(noted)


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
