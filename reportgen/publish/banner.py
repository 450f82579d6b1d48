"""The note at the top of a run's page in the history, which the published page lacks."""

import re

PAGE = "report.html"
_START = re.compile(rb"<main\b[^>]*>|\Z")
_BANNER = re.compile(rb"<!-- reportgen run -->.*?<!-- /reportgen run -->", re.DOTALL)


def added(page: bytes, html: str) -> bytes:
    banner = f"<!-- reportgen run -->{html}<!-- /reportgen run -->".encode()
    return _START.sub(lambda start: start[0] + banner, page, count=1)


def removed(page: bytes) -> bytes:
    return _BANNER.sub(b"", page, count=1)
