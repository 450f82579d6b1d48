"""Take out of a chunk's output what differs from run to run, so that a rebuild is the same."""

import re

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]{6,}")
_SUMMARY_CLOCK = re.compile(  # The two lines of a statsmodels summary, as text or HTML.
    r"(\bDate:(?:\s|</?t[hd]>)+)(\w{3}, \d\d \w{3} \d{4})(?=(?s:.){0,300}\bTime:)"
    r"|(\bTime:(?:\s|</?t[hd]>)+)(\d\d:\d\d:\d\d)"
)
_TIMING = re.compile(r"^(?:CPU times: |Wall time: |\S+ \S+ (?:±|\+-) \S+ \S+ per loop ).*\n?", re.M)
_RANDOM = re.compile(r"(?<![0-9a-f])[0-9a-f]{8}(-?)(?:[0-9a-f]{4}\1){3}[0-9a-f]{12}(?![0-9a-f])")


def steady(text: str) -> str:
    """Without memory addresses, or the moment at which a model was fitted."""
    text = _ADDRESS.sub("", text)
    if not any(match[2] for match in _SUMMARY_CLOCK.finditer(text)):
        return text
    return _SUMMARY_CLOCK.sub(lambda it: (it[1] or it[3]) + "-".rjust(len(it[2] or it[4])), text)


def timings(text: str) -> tuple[str, list[str]]:
    """The text without what `%time` and `%timeit` print, and those lines."""
    return _TIMING.sub("", text), [line.strip() for line in _TIMING.findall(text)]


def with_steady_ids(html: str, name: str) -> str:
    """Libraries give the outermost element a random id, from which they make the others."""
    if first := re.search(r"""\bid=["']([\w-]{6,})["']""", html):
        html = re.sub(rf"""(?<=[#"']){re.escape(first[1])}(?![a-zA-Z0-9])""", name, html)
    known: dict[str, str] = {}

    def renamed(tag: re.Match[str]) -> str:
        return known.setdefault(tag[0], f"{name}-{len(known)}")

    return re.sub(rf"(?<=[a-z][_-]){_RANDOM.pattern}", renamed, html)
