"""Which columns could hold the classes, and whether the chosen one does."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import islice

import pyarrow as pa

from reportgen.data import limits
from reportgen.data.columns.levels import as_numbers
from reportgen.data.columns.names import Columns, as_argument, listed, quoted, tidy
from reportgen.data.columns.notation import Notation, is_mark
from reportgen.data.columns.values import as_text, coded, numbers
from reportgen.data.readers.table import RawTable
from reportgen.errors import InputError

_FEW = 10  # More numeric labels than this must look like codes.
_TRANSPOSE = " If each case is a column, give --transpose."
_DATE = re.compile(
    r"\d{1,4}[-/. ](\d{1,2}|[A-Za-z]{3,9})[-/. ]\d{1,4}(?!\d)|[A-Z][a-z]{2,8} \d{1,2}, \d{4}"
)


def is_date(text: str) -> bool:
    """Whether `text` starts like 2026-03-01 or 1/3/26."""
    return bool(_DATE.match(text.strip()))


def infer_target(table: RawTable, barred: set[int]) -> int:
    """The only plausible grouping column. `barred` columns were given another role."""
    plausible = [index for index in plausible_targets(table) if index not in barred]
    plausible = [index for index in plausible if table.names[index] not in table.hidden]
    if len(plausible) == 1:
        return plausible[0]
    names = [table.names[index] for index in plausible]
    if names:
        head = next(table.parsed()).columns
        worded = (table.names[at] for at in plausible if numbers(head[at], Notation()).words)
        raise InputError(
            f"Several columns of {table.name} could hold the classes: {listed(names)}. "
            f"Choose one, as in --target {as_argument(next(worded, names[0]))}."
        )
    raise InputError(
        f"No column of {table.name} looks like classes. Name one with --target. "
        f"The columns are {listed(table.names, 12)}.{_TRANSPOSE}"
    )


def check_orientation(table: RawTable, target: str) -> None:
    """Refuse a table in which the target is the name of a row, and of no column."""
    if Columns(table.names, table.name).find(target) is None:
        for raw in islice(table.parsed(), 1):
            if tidy(target).casefold() in {
                tidy(it).casefold() for it in coded(raw.columns[0]).texts
            }:
                raise InputError(
                    f"{table.name} has no column {target!r} (--target), but a row starts with it. "
                    f"Its columns are {listed(table.names)}.{_TRANSPOSE}"
                )


def plausible_targets(table: RawTable, blocks: int | None = None) -> list[int]:
    """Columns with a few values that each recur, judged on the first `blocks` blocks."""
    tallies: dict[int, Counter[str]] = {index: Counter() for index in range(len(table.names))}
    rows = 0
    for raw in islice(table.parsed(), blocks):
        rows += len(raw)
        for index in list(tallies):
            if not _add(tallies[index], raw.columns[index]):
                del tallies[index]
    if not rows:
        raise table.no_rows()
    return [index for index, counts in tallies.items() if _is_plausible(counts, rows)]


def _add(tally: Counter[str], column: pa.Array) -> bool:
    """Count the cells of a column, unless it turns out to have too many values for classes."""
    values, counts = column.value_counts().flatten()
    if len(values) > 2 * limits.CLASSES:
        return False
    if len(values) > 4 * _FEW and len(values) > 0.9 * len(column):
        sample = as_numbers(map(as_text, values[:5].to_pylist()))
        if sample and not all(value.is_integer() for value in sample.values()):
            return False
    for value, count in zip(values.to_pylist(), counts.to_pylist(), strict=True):
        tally[tidy(as_text(value))] += count
    return len(tally) <= 2 * limits.CLASSES


def _is_plausible(cells: Counter[str], rows: int) -> bool:
    counts = {text: count for text, count in cells.items() if not is_mark(text) or text.isalpha()}
    filled = sum(counts.values())
    if not 2 <= len(counts) <= min(filled / 2, limits.CLASSES) or filled < rows / 4:
        return False
    labels = [text for text in counts if not is_mark(text)]
    values = as_numbers(labels)
    if values is None:
        numeric = sum(counts[text] for text in labels if as_numbers([text]))
        return 2 * numeric < filled and not all(map(is_date, labels))
    if len(labels) > _FEW:
        return _is_numbering(values) and min(counts.values()) > 2
    whole = all(value.is_integer() for value in values.values())
    return whole and len(labels) != 1 and 3 * len(counts) <= filled


def _is_numbering(values: Mapping[str, float]) -> bool:
    """Whether these are 0, 1, 2... or 1, 2, 3..., with few gaps."""
    whole = all(value.is_integer() for value in values.values())
    return whole and min(values.values()) in (0, 1) and max(values.values()) <= 1.1 * len(values)


def _is_measurement(counts: Mapping[str, int]) -> bool:
    values = as_numbers(counts)
    if not values:
        return False
    classes, rows = len(counts), sum(counts.values())
    whole = all(value.is_integer() for value in values.values())
    if classes <= _FEW:
        return classes > 2 and rows < (2 if whole else 3) * classes
    balanced = min(counts.values()) >= max(2, rows / classes / 4)
    if not whole:
        return not (balanced and classes <= 2 * _FEW)
    singles = sum(count == 1 for count in counts.values())
    coded = _is_numbering(values) or classes <= 2 * _FEW
    return not (balanced or (coded and singles <= classes / 4))


def check_classes(table: RawTable, target: int, counts: Mapping[str, int], blank: int) -> None:
    """Refuse labels that cannot be the classes of an analysis. `blank` rows have none."""
    classes, rows = len(counts), sum(counts.values())
    if classes < 2:
        found = f"only one class, {listed(counts)}" if counts else "no labels"
        fault = f"has {found}, and the analysis needs two or more classes"
    elif classes == rows <= blank and classes <= limits.CLASSES:
        raise InputError(
            f"Column {quoted(table.names[target])} has each of its {classes} labels once, and "
            f"{blank:,} rows without one. If a label stands for the rows below it, fill it down."
        )
    elif _is_measurement(counts):
        fault = f"looks like a measurement, with {classes:,} different numbers, not like classes"
    elif classes > limits.CLASSES:
        fault = f"has at least {classes:,} different labels, and the limit is {limits.CLASSES}"
    elif classes == rows or (classes > _FEW and 3 * classes > 2 * rows):
        fault = f"has {classes:,} labels on {rows:,} labelled rows, too few rows for each class"
    else:
        return
    others = [table.names[index] for index in plausible_targets(table, 5) if index != target]
    hint = f" Plausible targets: {listed(others)}. Choose with --target." if others else ""
    if 2 * sum(bool(re.search(r" \(\d+\)$", name)) for name in table.names) > len(table.names):
        hint = f" The header repeats its names, as a row of labels would.{_TRANSPOSE}"
    raise InputError(f"Column {quoted(table.names[target])} {fault}.{hint}")
