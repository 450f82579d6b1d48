"""Names made to fit: wrapped first, then shortened so that different names stay different."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from reportgen.figures.characters import RIGHT_TO_LEFT, printable
from reportgen.figures.layout import fonts

# A line may end after a space, an underscore, or a mark that joins two words.
# A unit in brackets stays whole.
_WORDS = re.compile(r"(?>\([^()]{1,14}\)|.)+?(?:[ _]+|(?<=\w{3})[-/.](?=[^\W\d]{3})|$)")
_LEFT_TO_RIGHT = "\u200e"


def fit(names: Sequence[str], width: float, lines: int, size: float) -> list[str]:
    """Each name in at most `lines` lines of `width`."""
    whole = {name: one_line(name) for name in names}
    short = {name: _shorten(text, width, lines, size) for name, text in whole.items()}
    for group in _clashes(short):
        shared = _shared_length([whole[name] for name in group])
        for name in group:
            short[name] = _from_difference(whole[name], shared, width, lines, size)
    for group in _clashes(short):
        for number, name in enumerate(group, 1):
            short[name] = _shorten(whole[name], width, lines, size, f" #{number}")
    return [short[name] for name in names]


def fits_unbroken(names: Sequence[str], width: float, lines: int, size: float) -> bool:
    """Whether wrapping between words is enough for every name."""
    return all(
        len(_wrap(text, width, lines, size)) <= lines
        and all(fonts.width(word.rstrip(), size) <= width for word in _WORDS.findall(text))
        for text in map(one_line, names)
    )


def fenced(name: str) -> str:
    """Marks around each line of a right-to-left name, so that what is beside it keeps its side."""
    if RIGHT_TO_LEFT.search(name):
        return "\n".join(_LEFT_TO_RIGHT + line + _LEFT_TO_RIGHT for line in name.split("\n"))
    return name


def widest(texts: Sequence[str], size: float) -> float:
    """The width of the widest text."""
    return max((fonts.width(text, size) for text in texts), default=0)


def one_line(name: str) -> str:
    """Printable, with single spaces."""
    return " ".join(printable(name).split())


def _shared_length(texts: Sequence[str]) -> int:
    """How many characters all the texts start with."""
    first, last = min(texts), max(texts)
    return next((at for at, char in enumerate(first) if char != last[at]), len(first))


def _clashes(short: dict[str, str]) -> list[list[str]]:
    counts = Counter(short.values())
    groups = defaultdict(list)
    for name, text in short.items():
        if counts[text] > 1:
            groups[text].append(name)
    return list(groups.values())


def _from_difference(text: str, shared: int, width: float, lines: int, size: float) -> str:
    """Give up some of the first `shared` characters, to show the word in which names differ."""
    word = max((m.start() for m in _WORDS.finditer(text) if m.start() <= shared), default=0)
    room = _fitting(text, width, size) * lines
    start = word if shared - word < room // 2 else max(shared - room // 4, 0)
    for head in range(min(start, room), min(start, room // 4) - 1, -1):
        wrapped = _wrap(f"{text[:head].rstrip()}…{text[start:]}", width, lines, size)
        if len(wrapped) <= lines:
            return "\n".join(wrapped)
    return _shorten(f"{text[: min(start, room // 4)].rstrip()}…{text[start:]}", width, lines, size)


def _shorten(text: str, width: float, lines: int, size: float, ending: str = "") -> str:
    wrapped = _wrap(text + ending, width, lines, size)
    if len(wrapped) <= lines:
        return "\n".join(wrapped)
    kept, rest = wrapped[: lines - 1], text
    for line in kept:
        rest = rest.removeprefix(line).lstrip()
    room = width - fonts.width("…" + ending, size)
    return "\n".join([*kept, f"{rest[: _fitting(rest, room, size)].rstrip()}…{ending}"])


def _wrap(text: str, width: float, most: int, size: float) -> list[str]:
    """The lines of the text, or at least the first `most` and one more."""
    lines = [""]
    for word in (match[0] for match in _WORDS.finditer(text)):
        if lines[-1] and fonts.width((lines[-1] + word).rstrip(), size) > width:
            lines.append("")
        lines[-1] += word
        while (cut := _fitting(lines[-1], width, size)) < len(lines[-1].rstrip()):
            lines[-1:] = [lines[-1][:cut], lines[-1][cut:]]
        if len(lines) > most:
            break
    return [line.strip() for line in lines]


def _fitting(text: str, width: float, size: float) -> int:
    """How many leading characters fit. Never none, so that wrapping always advances."""
    for count, char in enumerate(text):
        width -= fonts.width(char, size)
        if width < -1e-9:
            return max(count, 1)
    return len(text)
