"""What separates the cells of a text file."""

import re
from dataclasses import dataclass

from reportgen.errors import InputError

_NAMED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*$', re.IGNORECASE | re.MULTILINE)
_GAP = re.compile(r"[ \t]{2,}|\t")


@dataclass(frozen=True)
class Dialect:
    """With `aligned`, a run of spaces stands for one separator."""

    separator: str
    aligned: bool = False

    def prepare(self, text: str) -> str:
        """The text with one separator between cells, and the same number of lines."""
        if not self.aligned:
            return text
        lines = (line.strip(" \t") for line in text.split("\n"))
        return _GAP.sub(self.separator, "\n".join(lines))


def find_dialect(head: str, given: str | None) -> tuple[Dialect, str]:
    """The dialect, and `head` with Excel's `sep=` line left empty."""
    if declared := _SEP_LINE.match(head):
        head = head[declared.end() :]
    lines = [line for line in head.split("\n") if line.strip()]
    sample = lines[len(lines) // 2 :][:20] if len(lines) > 40 else lines[-20:]
    separator = _typed(given) if given else declared[1] if declared else _detect(sample)
    if separator != " ":
        return Dialect(separator), head
    # Where two spaces always part the columns, a single one lies inside a name or a label.
    widths = {len(_GAP.split(line.strip())) for line in sample}
    wide = len(widths) == 1 and widths != {1} and not re.search(r"\d [-+]?\d", "\n".join(sample))
    return Dialect("\t" if wide else " ", aligned=True), head


def _typed(given: str) -> str:
    separator = _NAMED.get(given.lower(), given)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise InputError(f"--sep takes one character, tab or space, not {given!r}.")
    return separator


def _detect(lines: list[str]) -> str:
    sample = "\n".join(lines)[:20_000]
    present = [mark for mark in ",;\t| " if 2 * sum(mark in line for line in lines) > len(lines)]
    if len(present) < 2:
        return present[0] if present else ","
    import clevercsv

    dialect = clevercsv.Detector().detect(sample, delimiters=present)
    return dialect.delimiter if dialect and dialect.delimiter else present[0]
