"""What is known of each column. Profiles of consecutive blocks merge into that of the file."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.data.columns.values import MOST_WORDS, Coded, Numeric, as_text
from reportgen.data.readers.table import RawRows

_SENTINELS = (-999.0, -999.9, -999.99, -9999.0, -99999.0)
_IF_REPEATED = (-99.0, 999.0, 9999.0, 99999.0)  # One of these alone may well be a measurement.


@dataclass(frozen=True)
class Cell:
    """One cell that a message may have to name."""

    column: int
    text: str
    where: str


@dataclass(frozen=True)
class Profile:
    """Arrays have one entry per column, and dictionaries are keyed by its position."""

    rows: int
    numbers: np.ndarray  # How many cells are usable numbers.
    unusable: np.ndarray  # Numbers that are infinite, in doubt or in another unit.
    words: np.ndarray
    low: np.ndarray
    high: np.ndarray
    whole: np.ndarray  # No number has a fraction.
    steps: np.ndarray  # How many whole numbers are one, or a fixed step, on from the last.
    distinct: np.ndarray  # No block repeats a value.
    pairs: dict[int, set[tuple[str, str]]]  # Text and label, where each block pairs them off.
    latest: np.ndarray  # NaN but for durations: their last hour, if they could be times of day.
    serials: np.ndarray  # Words such as CA 50614.
    vocabulary: dict[int, np.ndarray]  # The hashes of different words, up to MOST_WORDS.
    marks: frozenset[str]  # The marks met among numbers.
    odd: dict[int, Cell]  # The first cell that is neither usable nor missing.
    units: dict[int, tuple[str, Cell]]  # The symbol or unit of the numbers, and the first of them.
    sentinels: dict[int, Cell]  # The first -999 or the like, far from the other values.
    texts: dict[int, Counter[str]]  # Of the target and of text predictors.
    first_seen: dict[int, dict[str, str]]  # Where each of those texts first stands.
    last_words: tuple[Cell, ...]  # Words that stand once, first in one of the last labelled rows.
    open_ends: tuple[Cell, ...]  # The last cell of each file that stops without a line end.
    files: Counter[int]  # The rows of each file, by its position.
    absent: dict[int, int]  # The first file that lacks the column.

    @cached_property
    def numeric(self) -> np.ndarray:
        """Which columns are mostly numbers, and not codes of which many have no letter."""
        coded = self.whole & (self.serials >= np.maximum(5, self.numbers / 100))
        return np.asarray((self.numbers + self.unusable > self.words) & ~coded)

    @cached_property
    def empty(self) -> np.ndarray:
        return np.asarray(self.numbers + self.unusable + self.words == 0)

    @cached_property
    def mirrors(self) -> np.ndarray:
        """Which columns are text that maps one to one to the labels."""
        found = np.zeros(len(self.words), dtype=bool)
        for index, pairs in self.pairs.items():
            found[index] = all(len(set(side)) == len(pairs) for side in zip(*pairs, strict=True))
        return found

    def _changed_units(self, later: "Profile") -> Iterator[tuple[int, Cell]]:
        """A cell of each column whose numbers, other than zeros, go on in another unit."""
        for index, (_, cell) in (self.units | later.units).items():
            units = {it.units.get(index, ("",))[0] for it in (self, later)}
            sizes = (max(-it.low[index], it.high[index]) for it in (self, later))
            if len(units) > 1 and all(size > 0 for size in sizes):
                yield index, cell

    def _joined_vocabulary(self, later: "Profile") -> Iterator[tuple[int, np.ndarray]]:
        for index, words in later.vocabulary.items():
            yield index, np.union1d(self.vocabulary.get(index, words), words)[:MOST_WORDS]

    def merge(self, later: "Profile") -> "Profile":
        odd = later.odd | dict(self._changed_units(later))
        return Profile(
            self.rows + later.rows,
            self.numbers + later.numbers,
            self.unusable + later.unusable,
            self.words + later.words,
            np.fmin(self.low, later.low),
            np.fmax(self.high, later.high),
            self.whole & later.whole,
            self.steps + later.steps,
            self.distinct & later.distinct,
            {key: it | later.pairs[key] for key, it in self.pairs.items() if key in later.pairs},
            np.fmax(self.latest, later.latest),
            self.serials + later.serials,
            self.vocabulary | dict(self._joined_vocabulary(later)),
            self.marks | later.marks,
            self.odd | {key: cell for key, cell in odd.items() if key not in self.odd},
            later.units | self.units,
            later.sentinels | self.sentinels,
            {key: counts + later.texts[key] for key, counts in self.texts.items()},
            {key: later.first_seen[key] | seen for key, seen in self.first_seen.items()},
            self.last_words + later.last_words,
            self.open_ends + later.open_ends,
            self.files + later.files,
            later.absent | self.absent,
        )


def profile_of(
    raw: RawRows,
    read: Sequence[Numeric],
    values: np.ndarray,
    texts: Mapping[int, Coded],
    target: int | None,
) -> Profile:
    """`read` has every column as numbers, and `values` has their values, a row per column."""

    def cell(column: int, row: int) -> Cell:
        text = as_text(raw.columns[column][int(row)].as_py())
        return Cell(int(column), text, raw.where(row))

    numbers = len(raw) - np.count_nonzero(np.isnan(values), axis=1)
    words = np.array([column.words for column in read])
    odd = {index: it.odd for index, it in enumerate(read) if it.odd is not None}
    unusable = np.zeros_like(words)
    unusable[list(odd)] = [np.count_nonzero(cells) - words[index] for index, cells in odd.items()]
    low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    whole, steps, distinct = as_counters(values, numbers, high - low)
    labels = Coded(np.empty(0), []) if target is None else texts[target]
    pairs = {}
    for index, column in enumerate(read):
        if column.words and column.codes is not None:
            distinct[index] = column.codes[-1] == len(raw) - 1
            if column.texts is not None and np.array_equal(column.codes, labels.codes):
                pairs[index] = set(zip(column.texts.to_pylist(), labels.texts, strict=True))
    marked = [it for index, it in enumerate(read) if it.marks and index not in texts]
    return Profile(
        len(raw),
        numbers,
        unusable,
        words,
        low,
        high,
        whole,
        steps,
        distinct,
        pairs,
        np.array([column.latest for column in read]),
        np.array([column.serials for column in read]),
        {index: it.vocabulary for index, it in enumerate(read) if it.vocabulary is not None},
        frozenset().union(*(it.marks for it in marked if not it.words)),
        {index: cell(index, int(cells.argmax())) for index, cells in odd.items()},
        {
            index: (column.unit, cell(index, int((np.abs(column.values) > 0).argmax())))
            for index, column in enumerate(read)
            if column.unit
        },
        {index: cell(index, row) for index, row in _sentinels(values, low, high)},
        {index: text_counts(column) for index, column in texts.items()},
        {index: _first_seen(column, raw) for index, column in texts.items()},
        tuple(cell(0, row) for row in _lone_last_rows(read[0], texts, target)),
        () if raw.open_column is None else (cell(raw.open_column, len(raw) - 1),),
        Counter({raw.file: len(raw)}),
        dict.fromkeys(raw.absent, raw.file),
    )


def _sentinels(values: np.ndarray, low: np.ndarray, high: np.ndarray) -> Iterator[tuple[int, int]]:
    """The column and first row of each code for "missing" that lies far beyond the other values."""
    for extremes in low, high:
        for index in np.flatnonzero(np.isin(extremes, _SENTINELS + _IF_REPEATED)).tolist():
            code, coded = extremes[index], values[index] == extremes[index]
            likely = code in _SENTINELS or 2 <= coded.sum() <= len(coded) - 10
            if likely and not (values[index][~coded] / code > 1 / 4).any():
                yield index, int(coded.argmax())


def as_counters(
    values: np.ndarray, numbers: np.ndarray, spans: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Whether each column is whole numbers, how often it steps by one, and if it never repeats."""
    whole = ~(np.floor(values[:, :20]) < values[:, :20]).any(axis=1)
    steps, distinct = np.zeros_like(numbers), np.zeros_like(whole)
    for index in np.flatnonzero(whole & (numbers > 0)):
        column = values[index]
        whole[index] = not (np.floor(column) < column).any()
        gaps = np.diff(column)
        steps[index] = max(np.count_nonzero(gaps == 1), np.count_nonzero(gaps == -1))
        if len(gaps) > 8 and gaps[0] and (gaps == gaps[0]).all():
            steps[index] = len(gaps)
        if spans[index] + 1 >= numbers[index]:
            distinct[index] = (gaps > 0).all() or not (np.diff(np.sort(column)) == 0).any()
    return whole, steps, distinct


def _lone_last_rows(first: Numeric, texts: Mapping[int, Coded], target: int | None) -> list[int]:
    if first.codes is None or not first.words or not target:
        return []
    labels, counts = texts[target], np.bincount(first.codes)
    rows = range(len(first.codes))[-5:]
    return [
        it for it in rows if counts[first.codes[it]] == 1 and labels.texts[labels.codes[it]].strip()
    ]


def text_counts(column: Coded) -> Counter[str]:
    """The rows that hold each text."""
    counts: Counter[str] = Counter()
    rows = np.bincount(column.codes, minlength=len(column.texts))
    for text, count in zip(column.texts, rows.tolist(), strict=True):
        counts[text] += count
    return counts


def _first_seen(column: Coded, raw: RawRows) -> dict[str, str]:
    rows = np.searchsorted(np.maximum.accumulate(column.codes), np.arange(len(column.texts)))
    return {text: raw.where(row) for text, row in zip(column.texts, rows.tolist(), strict=True)}
