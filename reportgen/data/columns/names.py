"""Names of columns: tidied when read, matched when typed, and quoted in messages."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from reportgen.errors import SettingError, suggestion
from reportgen.settings import flag

_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\ufeff]")
_BREAKS = re.compile(r"\s*[\t-\r\u2028\u2029]\s*|\xa0")


def tidy(text: str) -> str:
    """`text` on one line, trimmed, in Unicode's composed form and without invisible marks."""
    if text.isascii() and text.isprintable():
        return text.strip()
    text = _BREAKS.sub(" ", _INVISIBLE.sub("", text))
    return unicodedata.normalize("NFC", text).strip().strip("\u200e\u200f").strip()


def column_names(cells: Sequence[str]) -> tuple[str, ...]:
    """Unique names: V3 for an unnamed third column, and `a (1)`, `a (2)` for a repeated one."""
    names = [tidy(cell) or f"V{position}" for position, cell in enumerate(cells, 1)]
    counts = Counter(names)
    taken = set(names)
    used: Counter[str] = Counter()
    for index, name in enumerate(names):
        while counts[name] > 1 and names[index] in taken:
            used[name] += 1
            names[index] = f"{name} ({used[name]})"
        taken.add(names[index])
    return tuple(names)


class Columns:
    """Finds columns by name: exactly, else ignoring case where that is unique."""

    def __init__(self, names: Sequence[str], table: str) -> None:
        self._names, self._table = names, table
        self._exact = {name: index for index, name in enumerate(names)}
        self._folded: dict[str, list[int]] = {}
        for index, name in enumerate(names):
            self._folded.setdefault(name.casefold(), []).append(index)

    def find(self, typed: str) -> int | None:
        """The position of the column, if there is exactly one."""
        name = tidy(typed)
        alike = self._folded.get(name.casefold(), [])
        return self._exact.get(name, alike[0] if len(alike) == 1 else None)

    def require(self, typed: str, setting: str = "", purpose: str = "") -> int:
        """The position of a column that this setting names, or that has another `purpose`."""
        index = self.find(typed)
        if index is not None:
            return index
        purpose = purpose or flag(setting)
        same = re.compile(re.escape(tidy(typed)) + r"( \(\d+\))?", re.IGNORECASE)
        alike = [name for name in self._names if same.fullmatch(name)]
        if len(alike) > 1:
            raise SettingError(
                f"{self._table} has several columns named {typed!r} ({purpose}). "
                f"They are told apart as {listed(alike)}.",
                setting,
            )
        hint = suggestion(typed, self._names) or f" Its columns are {listed(self._names, 12)}."
        raise SettingError(f"{self._table} has no column {typed!r} ({purpose}).{hint}", setting)


def quoted(text: str) -> str:
    """A user's text for a message: short, and harmless to a terminal."""
    return repr(text if len(text) <= 80 else text[:77] + "...")


def listed(texts: Iterable[str], most: int = 8) -> str:
    """'a', 'b' and 'c', or 'a', 'b' and 9 more."""
    items = [quoted(text) for text in texts]
    if len(items) > most:
        items[most - 1 :] = [f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def as_argument(*texts: str) -> str:
    """Names as they are typed after a flag that takes a list."""
    if all(re.fullmatch(r"[\w./+=-]+", text) for text in texts):
        return ",".join(texts)
    joined = ",".join(f'"{text}"' if "," in text else text for text in texts)
    return quoted(joined) if len(texts) == 1 else repr(joined)
