"""Where a report departs from its rebuild, beyond the rounding that differs between computers."""

import math
import re
from collections.abc import Iterator
from decimal import Decimal
from html.parser import HTMLParser
from typing import Any

TOLERANCE = 1e-6
NOISE = 1e-9  # What is zero in theory comes out as this or less, times its neighbours' size.

_P_VALUE = re.compile(r"[._]p(\[\d+\])*$")
_NUMBER = re.compile(r"(−?(?:\d[\d,]*(?:\.\d+)?|\.\d+))(?:\s×\s10([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+))?")
_CLOCK = re.compile(  # As a chunk prints the present, by `datetime.now` or `time.ctime`.
    r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d(\.\d+)?)?|datetime\.datetime\([\d, ]{16,}"
    r"|(\w{3} \w{3} [ \d]\d )?\b\d\d?:\d\d:\d\d(\.\d+)?"
)
_PLAIN = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ",")


def in_values(theirs: Any, ours: Any, path: str = "", scale: float = 0.0) -> Iterator[str]:
    """One sentence for each differing value of two JSON documents."""
    if isinstance(theirs, dict) and isinstance(ours, dict):
        for key in theirs:  # A later release may have more names.
            yield from in_values(theirs[key], ours.get(key), f"{path}.{key}".lstrip("."))
    elif isinstance(theirs, list) and isinstance(ours, list) and len(theirs) == len(ours):
        scale = scale or max(map(abs, _floats(ours)), default=0.0)
        if theirs != ours:
            for index, item in enumerate(theirs):
                yield from in_values(item, ours[index], f"{path}[{index}]", scale)
    elif not _same(theirs, ours, 0 if _P_VALUE.search(path) else NOISE * (scale or 1e-3)):
        yield f"{path or 'the content'} is {_brief(theirs)}, but a rebuild gives {_brief(ours)}."


def in_pages(theirs: str, ours: str) -> Iterator[str]:
    """A sentence on the first place where two pages read differently, if there is one."""
    first, second = _Text(theirs).tokens(), _Text(ours).tokens()
    for index, pair in enumerate(zip([*first, ""], [*second, ""], strict=False)):
        if not _reads_same(*pair):
            around = slice(max(index - 6, 0), index + 5)
            there, here = " ".join(first[around]), " ".join(second[around])
            yield f"reads {there!r}, but a rebuild reads {here!r}."
            return


def _floats(value: Any) -> Iterator[float]:
    if isinstance(value, list):
        for item in value:
            yield from _floats(item)
    elif isinstance(value, float):
        yield value


def _same(theirs: Any, ours: Any, slack: float) -> bool:
    if isinstance(ours, float) and type(theirs) in (int, float):
        return math.isclose(theirs, ours, rel_tol=TOLERANCE, abs_tol=slack + 1e-300)
    return bool(theirs == ours)


def _brief(value: Any) -> str:
    text = "absent" if value is None else repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def _reads_same(theirs: str, ours: str) -> bool:
    """A value on the edge between two roundings may print either way; a count may not."""
    if theirs == ours:
        return True
    numbers = [_NUMBER.fullmatch(token) for token in (theirs, ours)]
    values = [Decimal(f"{n[1]}e{n[2] or 0}".translate(_PLAIN)) for n in numbers if n]
    if len(values) < 2:
        return False
    last_digit = Decimal(1).scaleb(min(int(value.as_tuple().exponent) for value in values))
    rounded = "." in theirs and "." in ours and abs(values[0] - values[1]) <= last_digit
    return rounded or max(map(abs, values)) < NOISE


class _Text(HTMLParser):
    """What a reader reads. Figures are left out, since their ticks depend on the fonts."""

    UNREAD = ("script", "style", "svg")

    def __init__(self, page: str) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.depth = 0
        self.feed(page)

    def tokens(self) -> list[str]:
        words = re.compile(rf"{_NUMBER.pattern}|[^\s\d−]+|−")
        return [match[0] for match in words.finditer(_CLOCK.sub("(time)", " ".join(self.parts)))]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.depth += tag in self.UNREAD

    def handle_endtag(self, tag: str) -> None:
        self.depth = max(self.depth - (tag in self.UNREAD), 0)

    def handle_data(self, data: str) -> None:
        if not self.depth:
            self.parts.append(data)
