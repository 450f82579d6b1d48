"""The conditions of `--where`. They are parsed, and never evaluated as code."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from reportgen import parsers
from reportgen.data.arrays import to_arrow
from reportgen.data.columns.levels import as_numbers
from reportgen.data.columns.names import Columns, quoted, tidy
from reportgen.data.columns.notation import is_mark, reads_both_ways
from reportgen.data.columns.values import as_text, coded, numbers
from reportgen.data.readers.table import RawRows, RawTable
from reportgen.errors import SettingError

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_OPERATOR = re.compile(r"[<>=!]=|[<>=]|\s(not\s+)?in\s")
_JOINED = re.compile(r"(\s(and|or)\s|[&|]).*([<>=]|\sin\s)", re.IGNORECASE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class Condition:
    """`operator` is `in`, `not in` or an order, which has one value: a number or a date."""

    column: int
    name: str
    operator: str
    values: tuple[str, ...]

    def test(self, raw: RawRows, missing: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
        """Which rows meet it, and which have no value to judge by."""
        cells, wanted = raw.columns[self.column], as_numbers(self.values)
        if wanted is None:
            return self._test_texts(raw, missing)
        read = numbers(cells, raw.notation, missing)
        odd = np.zeros(len(raw), dtype=bool) if read.odd is None else read.odd
        blank, limits = np.isnan(read.values) & ~odd, list(wanted.values())
        if self.operator not in _ORDERS:
            return (np.isin(read.values, limits) == (self.operator == "in")) & ~blank, blank
        self._check(raw, odd, "a number")
        return _ORDERS[self.operator](read.values, limits[0]), blank

    def _test_texts(self, raw: RawRows, missing: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
        cells = coded(raw.columns[self.column])
        texts = [tidy(text) for text in cells.texts]
        named = np.array([text in self.values for text in texts])
        blank = np.array([it in missing or (is_mark(it) and it.lower() != "none") for it in texts])
        blank &= ~named
        if self.operator in _ORDERS:
            dated = np.array([bool(_DATE.match(text)) for text in texts])
            self._check(raw, (~dated & ~blank)[cells.codes], "a date such as 2024-12-31")
            met = np.array([_ORDERS[self.operator](text[:10], self.values[0]) for text in texts])
        else:
            met = named == (self.operator == "in")
        return (met & ~blank)[cells.codes], blank[cells.codes]

    def _check(self, raw: RawRows, odd: np.ndarray, kind: str) -> None:
        if odd.any():
            row = int(odd.argmax())
            text = as_text(raw.columns[self.column][row].as_py())
            raise SettingError(
                f"--where compares column {quoted(self.name)} with {kind}, but it has "
                f"{quoted(text)} on {raw.where(row)}. Correct the cell, or add it to --missing.",
                "where",
            )


def find_conditions(
    typed: Sequence[str], table: RawTable, strict: bool = True
) -> tuple[Condition, ...]:
    """Unless `strict`, a condition on a column that the table lacks is passed over."""
    found = (_condition(text, table, strict) for text in typed)
    return tuple(condition for condition in found if condition)


def _condition(typed: str, table: RawTable, strict: bool) -> Condition | None:
    columns = Columns(table.names, table.name)
    splits = [(_bare(typed[: it.start()]), it) for it in _OPERATOR.finditer(typed)]
    if not splits or _JOINED.search(typed, splits[0][1].end()):
        raise _malformed(typed)
    name, found = next((it for it in splits if columns.find(it[0]) is not None), splits[0])
    if not strict and columns.find(name) is None:
        return None
    sign, rest = " ".join(found[0].split()), typed[found.end() :].strip()
    listed = sign.endswith("in")
    values = parsers.names(re.sub(r"^[(\[](.*)[)\]]$", r"\1", rest)) if listed else (rest,)
    values = tuple(map(_bare, values))
    ordered = all(map(_DATE.fullmatch, values)) or as_numbers(values)
    if not (values and all(values)) or (sign in _ORDERS and not ordered):
        raise _malformed(typed)
    if "," in values[0] and reads_both_ways(values[0]):
        whole, fraction = values[0].replace(",", ""), values[0].replace(",", ".")
        raise SettingError(f"In --where, write {values[0]} as {whole} or {fraction}.", "where")
    sign = {"=": "in", "==": "in", "!=": "not in"}.get(sign, sign)
    column = columns.require(name, "where")
    return Condition(column, table.names[column], sign, values)


def _bare(text: str) -> str:
    return re.sub(r"""^(["'`])(.*)\1$""", r"\2", tidy(text))


def _malformed(typed: str) -> SettingError:
    return SettingError(
        f'--where takes one comparison, such as "mass < 400", "day >= 2024-01-31", "sex == male" '
        f'or "site in A,B", not {quoted(typed)}. Repeat --where for each further one.',
        "where",
    )


def blanked(raw: RawRows, keep: np.ndarray) -> RawRows:
    """The other rows lose their cells, so that nothing in them is checked or counted."""
    if keep.all():
        return raw
    rows = to_arrow(np.where(keep, np.arange(len(raw)), len(raw)))
    columns = [_with_blank(column).take(rows) for column in raw.columns]
    return replace(raw, columns=columns, open_column=raw.open_column if keep[-1] else None)


def _with_blank(column: pa.Array) -> pa.Array:
    if pa.types.is_floating(column.type):
        return pa.concat_arrays([column, to_arrow(np.array([np.nan])).cast(column.type)])
    return pa.concat_arrays([column.cast(pa.string()), pa.array([""], pa.string())])
