"""A column of cells as numbers, or as codes into its distinct texts."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.data.arrays import select, to_arrow, to_numpy
from reportgen.data.columns.notation import (
    DURATION,
    NUMBER_LIKE,
    USUAL_MARKS,
    Notation,
    hour,
    other_mark,
    plain_pattern,
    read_number,
    seconds,
)
from reportgen.data.hashing import text_numbers

_SERIAL = "^([A-Z].*[0-9]|[0-9]{3,}[A-Z]{1,2})$"
MOST_WORDS = 1000  # Different ones that are counted in a column.


@dataclass(frozen=True)
class Coded:
    """Cell `i` holds `texts[codes[i]]`. Texts are in the order of their first appearance."""

    codes: np.ndarray
    texts: list[str]


@dataclass(frozen=True)
class Numeric:
    """A column read as numbers. `values` is NaN where a cell is missing or odd."""

    values: np.ndarray
    words: int = 0  # Cells that are neither a number nor a mark for a missing one.
    odd: np.ndarray | None = None  # The words, and numbers that are infinite or in doubt.
    marks: frozenset[str] = frozenset()  # The marks that were met.
    codes: np.ndarray | None = None  # Of a column that is not plain numbers: equal for equal cells.
    texts: pa.Array | None = None  # What the codes stand for, trimmed.
    latest: float = np.nan  # Of durations: the largest `hour`.
    unit: str = ""  # The symbol or unit of its numbers, which is "s" for durations.
    serials: int = 0  # Different words such as CA 50614, which show that numbers are codes too.
    vocabulary: np.ndarray | None = None  # The hashes of its first different words.


def is_text(column: pa.Array) -> bool:
    """Readers give columns of strings, of floats or of integers, none of them with nulls."""
    return bool(pa.types.is_string(column.type))


def as_text(value: object) -> str:
    """A typed cell as a person would write it: 1 for 1.0, and nothing for NaN."""
    if isinstance(value, float):
        whole = value.is_integer() and abs(value) < 1e16
        return str(int(value)) if whole else "" if value != value else repr(float(value))
    return "" if value is None else str(value)


def coded(column: pa.Array) -> Coded:
    """The column as text, exactly as it was written."""
    encoded = column.dictionary_encode()
    return Coded(to_numpy(encoded.indices), list(map(as_text, encoded.dictionary.to_pylist())))


def numbers(column: pa.Array, notation: Notation, missing: tuple[str, ...] = ()) -> Numeric:
    """Read a column. `missing` adds to the usual marks, and may hold numbers such as -999."""
    found = _from_text(column, notation, missing) if is_text(column) else _from_typed(column)
    for mark in missing:
        code = read_number(mark, notation.decimal or ".") or read_number(mark, ".")
        if code and not code[1]:
            found = replace(found, values=np.where(found.values == code[0], np.nan, found.values))
    return found


def comparable(column: pa.Array, read: Numeric, largest: float) -> np.ndarray:
    """A number for each cell, equal only for equal cells, and NaN for a missing one.

    Words get a hash, and so do numbers with more digits than a float holds.
    """
    cells = read.values
    if read.odd is not None and read.texts is not None:
        cells = np.where(read.odd, text_numbers(read.texts)[read.codes], cells)
    if largest >= 2**53:
        exact = text_numbers(column.cast(pa.string()))
        cells = np.where(np.abs(read.values) >= 2**53, exact, cells)
    return cells


def _from_typed(column: pa.Array) -> Numeric:
    values = to_numpy(column).astype(float, copy=False)
    infinite = np.isinf(values)
    if infinite.any():
        return Numeric(np.where(infinite, np.nan, values), odd=infinite)
    return Numeric(values)


def _from_text(column: pa.Array, notation: Notation, missing: tuple[str, ...]) -> Numeric:
    values = all_plain(column, notation)
    if values is not None:
        return Numeric(values)
    encoded = column.dictionary_encode()
    codes, texts = to_numpy(encoded.indices), pc.utf8_trim_whitespace(encoded.dictionary)
    marks = "|".join(re.escape(mark).replace("\\ ", " ") for mark in (*USUAL_MARKS, *missing))
    marked = _matching(texts, f"(?i)^({marks})$")
    counts, latest = np.bincount(codes), np.nan
    values, doubtful, unit = _read_distinct(texts, counts, notation)
    if (timed := _durations(texts, counts, values)).any():
        durations = select(texts, timed).to_pylist()
        doubtful, unit, latest = np.abs(values) > 0, "s", max(map(hour, durations))
        values[timed] = list(map(seconds, durations))
    unusable = ~marked & (
        doubtful | np.isinf(values) | _matching(texts, "(?i)^[-+]?(inf(inity)?|∞)$")
    )
    words = np.isnan(values) & ~marked & ~unusable
    values[marked | unusable] = np.nan
    odd = (words | unusable)[codes]
    met = frozenset(select(texts, marked).to_pylist())
    count = int(words[codes].sum())
    different = select(texts, words)
    return Numeric(
        values[codes],
        count,
        odd if odd.any() else None,
        met,
        codes,
        texts,
        latest,
        unit,
        serials=int(_matching(different, _SERIAL).sum()),
        vocabulary=text_numbers(different[:MOST_WORDS]) if count else None,
    )


def _durations(texts: pa.Array, counts: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Which texts are durations: none where they are strays among numbers, or among ratios."""
    timed = _matching(texts, DURATION)
    if timed.any() and counts[timed].sum() >= counts[np.abs(values) > 0].sum():
        return np.asarray(timed & ~(_matching(texts, "^[0-9]+:[0-9]+$") & ~timed).any())
    return np.zeros_like(timed)


def all_plain(column: pa.Array, notation: Notation) -> np.ndarray | None:
    """The values, if every cell is a bare finite number. Most columns are, and this is quick."""
    if notation.decimal is None and notation.doubt == ".":
        return None
    if notation.decimal == ",":
        if pc.any(pc.match_substring(column, ".")).as_py():
            return None
        column = pc.replace_substring(column, ",", ".")
    try:
        if len(column) > 1000:  # A cast is slow to fail on a long column of words.
            column[:10].cast(pa.float64())
        values = to_numpy(column.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    return values if np.isfinite(values).all() else None


class _Distinct(NamedTuple):
    """The value of each distinct text, whether it is in doubt, and the usual unit."""

    values: np.ndarray
    doubtful: np.ndarray
    unit: str


def _read_distinct(texts: pa.Array, counts: np.ndarray, notation: Notation) -> _Distinct:
    mark = notation.decimal or "."
    usual = _read_with(texts, counts, mark)
    if not _matching(texts, re.escape(other_mark(mark)) if notation.decimal else "[.,]").any():
        return usual
    other = _read_with(texts, counts, other_mark(mark))
    ours, theirs = ~np.isnan(usual.values), ~np.isnan(other.values)
    only_ours, only_theirs = counts[ours & ~theirs].sum(), counts[theirs & ~ours].sum()
    both_ways = ours & theirs & (usual.values != other.values)
    if notation.decimal is not None:  # One column may be typed wholly with the other mark.
        switch = not only_ours and not both_ways.any() and only_theirs > counts[ours].sum() / 4
        return other if switch else usual
    read = other if only_theirs > only_ours else usual
    for sign in ".," if notation.doubt == "." or read is other else ",":
        has_sign = _matching(texts, re.escape(sign))
        if not (has_sign & (ours != theirs)).any():  # As 0.512 would settle 3.058.
            read = read._replace(doubtful=read.doubtful | (both_ways & has_sign))
    return read


def _read_with(texts: pa.Array, counts: np.ndarray, decimal: str) -> _Distinct:
    """Under one decimal mark. A value that is not in the usual unit is in doubt."""
    values = np.full(len(texts), np.nan)
    plain = _matching(texts, f"^{plain_pattern(decimal)}$")
    bare = pc.replace_substring(select(texts, plain), other_mark(decimal), "")
    values[plain] = to_numpy(pc.replace_substring(bare, ",", ".").cast(pa.float64()))
    rest = np.flatnonzero(~plain)
    rest = rest[_matching(texts.take(to_arrow(rest)), NUMBER_LIKE)]
    units = np.full(len(texts), "", dtype=object)
    tally = Counter({"": int(counts[plain & (values != 0)].sum())})
    for index, text in zip(rest, texts.take(to_arrow(rest)).to_pylist(), strict=True):
        if number := read_number(text, decimal):
            values[index], units[index] = number
            tally[number[1]] += counts[index]
    if len(tally) == 1:
        return _Distinct(values, np.zeros(len(texts), dtype=bool), "")
    unit = tally.most_common(1)[0][0]
    return _Distinct(values, (units != unit) & (np.abs(values) > 0), unit)


def _matching(texts: pa.Array, pattern: str) -> np.ndarray:
    return to_numpy(pc.match_substring_regex(texts, pattern))
