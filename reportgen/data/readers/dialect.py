"""What separates the cells of a text file."""

import re
from dataclasses import dataclass

from reportgen.data.columns.notation import is_number
from reportgen.errors import SettingError

_NAMED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*$', re.IGNORECASE | re.MULTILINE)
_QUOTED = re.compile(r'"[^"]*"')
_NOT_DECIMAL = re.compile(r",(?!\d+( |$))|(?<!\d),|,\d+,|:\d+,")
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
    lines = [_QUOTED.sub("x", line.strip(" ")) for line in lines[:1000]]
    separator = _typed(given) if given else declared[1] if declared else _detect(lines)
    if separator != " ":
        return Dialect(separator, aligned=separator == "\t" and _tabs_align(lines)), head
    return Dialect("\t" if _gaps_are_wide(lines) else " ", aligned=True), head


def _typed(given: str) -> str:
    separator = _NAMED.get(given.lower(), given)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise SettingError(f"--sep takes one character, tab or space, not {given!r}.", "sep")
    return separator


def _detect(lines: list[str]) -> str:
    """The mark that cuts the most lines alike, header included. A tie goes by the numbers."""
    sample = lines[-40:]
    marks = [mark for mark in ";\t|, " if 2 * sum(mark in line for line in sample) > len(sample)]
    decimals_only = not any(_NOT_DECIMAL.search(line) for line in sample)
    if marks in ([], [","]) and _is_one_column(lines):
        return ";"
    if " " in marks and not (marks == [" "] or (marks == [",", " "] and decimals_only)):
        marks.remove(" ")
    scores = {
        mark: _regularity(" +" if mark == " " else re.escape(mark), lines)[0] for mark in marks
    }
    marks = [mark for mark in marks if scores[mark] == max(scores.values())]
    if " " in marks:
        return " "
    return max(marks, key=lambda mark: _in_numbers(mark, sample), default=",")


def _in_numbers(mark: str, lines: list[str]) -> int:
    """How many characters lie in cells that are numbers. A wrong mark cuts or joins them."""
    return sum(len(cell) for line in lines for cell in line[:500].split(mark) if is_number(cell))


def _regularity(gap: str, lines: list[str]) -> tuple[int, int]:
    """How many lines have the number of gaps that is usual in the last ones, and that number."""
    counts = [len(re.findall(gap, line)) for line in lines]
    usual = max(counts[-40:], key=counts[-40:].count, default=0)
    return counts.count(usual) if usual else 0, usual


def _tabs_align(lines: list[str]) -> bool:
    """Whether lines differ in their tabs, yet all have the same number of filled cells."""
    rows = [line.rstrip() for line in lines if "\t" in line.strip()]
    filled = {len(_GAP.findall(row.strip())) for row in rows}
    return len(filled) == 1 and len({row.count("\t") for row in rows}) > 1


def _gaps_are_wide(lines: list[str]) -> bool:
    """Whether two spaces always part the columns, so that one lies inside a name or a label."""
    narrow, wide = _regularity(r"[ \t]+", lines), _regularity(_GAP.pattern, lines)
    cramped = any(re.search(r"(^| )[-+]?[\d.,]+ [-+]?[\d.,]+( |$)", line) for line in lines[-40:])
    return wide != narrow and wide[0] >= narrow[0] and not cramped


def _is_one_column(lines: list[str]) -> bool:
    """One name above numbers, whose commas are then decimal marks."""
    numbers = (re.fullmatch(r"[-+]?\d+(,\d+)?|[^,\d]*", line) for line in lines[1:])
    return len(lines) > 1 and not re.search(r",|^\d", lines[0]) and all(numbers)
