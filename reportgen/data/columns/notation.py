"""How numbers and missing values are written in a cell."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from operator import countOf

from reportgen.data.columns.names import quoted
from reportgen.errors import InputError

# In a column of numbers these mean "missing", in any case.
USUAL_MARKS = (
    *("", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "null", "none", "missing", "<na>", "\\n"),
    *("#n/a", "#na", "#nv", "#null!", "?", ".", "..", "*", "-", "--", "---", "–", "—"),
)

UNSAVED = "a formula with no saved value"  # What a reader puts in such a cell of a workbook.

DURATION = r"^[0-9]{1,4}(:[0-5][0-9]){1,2}([.,][0-9]+)?$"
_CLOCK = re.compile(r"(?=\d\d:|.*:.*:)([01]?\d|2[0-3]):.*")

_UNITS = (
    "[%‰$€£¥₹]|°[CF]?|[nµμumcdk]?m[23²³]?|[nµμumk]?g|[µμumcd]?[lL]|m?s|sec|min|h|in|ft|lbs?|oz"
    "|ppm|ppb|[kM]?Hz|[mk]?[VW]|[hkM]?Pa|mmHg|bpm|kcal|k?m/[sh]|m?g/d?[lL]|USD|EUR|GBP|CHF"
)
_SPACES = " \xa0\u2009\u202f"
_SIGNS = "-+−–－"
_MONEY = "$€£¥₹"

# A quick first sieve: whatever `read_number` accepts passes it, and dates and words do not.
NUMBER_LIKE = (
    f"^[{_SIGNS}({_MONEY}{_SPACES}]*[0-9０-９.,．][0-9０-９.,．，'’{_SPACES}]*([eE][{_SIGNS}]?[0-9]+)?"
    f"[-){_SPACES}]*({_UNITS}|％)?[)\\x00]*$"
)


def plain_pattern(decimal: str) -> str:
    """A number with this decimal mark, and perhaps the other mark between its thousands."""
    point, group = (r"\.", ",") if decimal == "." else (",", r"\.")
    whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+"
    if decimal == ".":
        whole += r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"  # Lakhs and crores.
    return rf"[-+]?(?:(?:{whole})(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][-+]?[0-9]+)?"


_PLAIN = {decimal: re.compile(plain_pattern(decimal)) for decimal in ".,"}
_BOTH_WAYS = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_SPACED = re.compile(rf"[1-9][0-9]{{0,2}}(?:['’{_SPACES}][0-9]{{3}})+(?:[.,][0-9]*)?")
_DRESSED = re.compile(
    rf"(?P<before>[-+(]?)(?P<money>[{_MONEY}]?)\s*(?P<sign>[-+(]?)(?P<digits>[0-9.,].*?)"
    rf"(?P<after>[-)]?)\s*(?P<unit>{_UNITS})?(?P<close>\)?)"
)
_NARROW = str.maketrans(
    {wide: unicodedata.normalize("NFKC", wide) for wide in "０１２３４５６７８９．，％－"}
    | {"−": "-", "–": "-", "\0": ""}
)
_SIGN_OF = {"": 1.0, "+": 1.0, "-": -1.0, "()": -1.0}
_LIKELY, _CERTAIN = 1, 2
_VARIED = 20  # A measurement has more different values than this, and a list of answers seldom.


@dataclass(frozen=True)
class Notation:
    """The decimal mark of a table. While it is unknown, `doubt` may be one or a separator."""

    decimal: str | None = None
    doubt: str = ","


def read_number(text: str, decimal: str) -> tuple[float, str] | None:
    """The value and the unit of a cell such as `1,234.5`, `(12)`, `45 %` or `−3 cm`."""
    parts = _DRESSED.fullmatch(text.translate(_NARROW).strip())
    if not parts:
        return None
    sign = _SIGN_OF.get("".join(parts.group("before", "sign", "after", "close")))
    digits = parts["digits"]
    if _SPACED.fullmatch(digits):
        digits = re.sub(r"[^0-9.,]", "", digits)
    if sign is None or not _PLAIN[decimal].fullmatch(digits):
        return None
    digits = digits.replace(other_mark(decimal), "").replace(",", ".")
    return sign * float(digits), parts["money"] + (parts["unit"] or "")


def seconds(text: str) -> float:
    """The length of a DURATION, which is `mm:ss` or `h:mm:ss`."""
    parts = reversed(text.replace(",", ".").split(":"))
    return float(sum(float(part) * 60**place for place, part in enumerate(parts)))


def hour(text: str) -> float:
    """The hour of a DURATION that could be a time of day, and otherwise infinity.

    9:30 counts as 0, since it is as likely to be minutes and seconds.
    """
    if re.fullmatch(r"\d:\d\d", text):
        return 0
    return float(clock[1] if (clock := _CLOCK.fullmatch(text)) else "inf")


def other_mark(mark: str) -> str:
    """The comma for the point, and the point for the comma."""
    return "," if mark == "." else "."


def is_number(text: str) -> bool:
    """Whether `text` is a number with either decimal mark."""
    return bool(read_number(text, ".") or read_number(text, ","))


def reads_both_ways(text: str) -> bool:
    """Whether `text` is a number such as 1,234 or 1.234, whose value depends on the notation."""
    return bool(_BOTH_WAYS.fullmatch(text))


def is_mark(text: str) -> bool:
    """Whether `text` is one of the usual marks for a missing number."""
    return text.strip().lower() in USUAL_MARKS


def find_notation(
    rows: Sequence[Sequence[object]], decimal: str | None, separator: str = ""
) -> Notation:
    """Let the cells that can be read in only one way decide the decimal mark.

    Semicolons come from places that group thousands with points, so there `1.234` is in doubt.
    """
    if decimal:
        return Notation(decimal)
    votes: Counter[str] = Counter()
    for marks in map(_possible_marks, _with_a_mark(chain.from_iterable(rows))):
        if len(marks) == 1:
            votes.update(marks)
        if votes.total() >= 300:
            break
    if votes["."] == votes[","]:
        return Notation(None, "." if separator == ";" else ",")
    mark = max(votes, key=votes.__getitem__)
    grouped = _with_a_mark(chain.from_iterable(rows), other_mark(mark))
    if any(len(_possible_marks(cell)) == 2 for cell in grouped):
        return _proven_notation(rows, separator)
    return Notation(mark)


def _with_a_mark(cells: Iterable[object], marks: str = ".,") -> Iterator[str]:
    return (it for it in cells if isinstance(it, str) and (marks[0] in it or marks[-1] in it))


def _possible_marks(cell: str) -> str:
    return "".join(mark for mark in ".," if read_number(cell, mark))


def _proven_notation(rows: Sequence[Sequence[object]], separator: str) -> Notation:
    """To read 3.058 as thousands takes more than cells like 1,2, which may be lists of answers."""
    columns = [{it for it in cells if isinstance(it, str)} for cells in zip_longest(*rows)]
    found = [{it: _possible_marks(it) for it in cells if not is_mark(it)} for cells in columns]
    numeric = [it for it in found if 5 * countOf(it.values(), "") <= len(it)]
    point, comma = (_evidence(numeric, mark, len(rows)) for mark in ".,")
    if separator == ",":
        point = max(point, _LIKELY)
    return Notation(None, ".") if point == comma else Notation("." if point > comma else ",")


def _evidence(columns: list[dict[str, str]], mark: str, rows: int) -> int:
    """For one decimal mark. Each column has its different cells, with the marks that they allow.

    1.234,5 makes it certain, as 0.512 does among cells like 3.058. Variety makes it likely.
    """
    telling: set[str] = set()
    for column in columns:
        own = {cell for cell, marks in column.items() if marks == mark}
        settles = own and any(mark in cell and len(marks) == 2 for cell, marks in column.items())
        if settles or any(other_mark(mark) in cell for cell in own):
            return _CERTAIN
        telling |= own
    return _LIKELY if len(telling) > min(_VARIED, rows) else 0


def unsaved_formulas(column: str, where: str = "", remedy: str = "") -> InputError:
    """The refusal of a column that has an UNSAVED cell."""
    return InputError(
        f"Column {quoted(column)} has {UNSAVED}{where}. Open the workbook in Excel or "
        f"LibreOffice and save it{remedy}."
    )
