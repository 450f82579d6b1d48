"""A DataFrame from a chunk, as a table in the report's style with the digits that pandas shows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from reportgen.blocks import Column, NotebookTable, Table

_NAMES = "precision float_format chop_threshold max_rows min_rows max_columns max_colwidth width"
_IN_NOTEBOOKS = {"display.max_columns": 20}  # In a terminal it depends on the window's width.
_DECIMAL = re.compile(r"-?\d+\.\d+")


def display_options() -> dict[str, Any]:
    """Those in force."""
    return {f"display.{name}": pd.get_option(f"display.{name}") for name in _NAMES.split()}


def using(options: Mapping[str, Any]) -> Any:
    """A context with these display options, after which the earlier ones hold again."""
    chosen = display_options() | _IN_NOTEBOOKS | dict(options)
    pairs: list[Any] = [part for pair in chosen.items() for part in pair]
    return pd.option_context(*pairs)


def as_table(frame: Any, as_jupyter: bool = False) -> Table:
    """A long or wide frame shows both of its ends. Jupyter labels every row, and prints NaN."""
    most, least = pd.get_option("display.max_rows"), pd.get_option("display.min_rows")
    rows = _ends(len(frame), most, min(least or most or 0, most or 0))
    is_labelled = as_jupyter or rows is not None or not _is_plain(frame)
    if isinstance(frame, pd.Series):
        frame = frame.to_frame("Value" if frame.name is None else frame.name)
    stubs = [
        Column("" if name is None else str(name), _texts(frame.index.get_level_values(at)), "text")
        for at, name in enumerate(frame.index.names if is_labelled else [])
    ]
    most = pd.get_option("display.max_columns")
    chosen = _ends(frame.shape[1], most, most)
    shown = range(len(frame)) if rows is None else rows
    fill = _as_printed if as_jupyter else _in_our_style
    columns = [fill(*_headings(key, frame.columns.names), it, shown) for key, it in frame.items()]
    if as_jupyter and frame.columns.nlevels > 1:
        stubs, columns = _with_levels(stubs, columns, frame.columns)
    return (NotebookTable if as_jupyter else Table)(
        stubs + columns,
        stub=len(stubs),
        shown_rows=rows,
        shown_columns=None if chosen is None else [len(stubs) + at for at in chosen],
        holds="data",
    )


def _ends(count: int, most: int | None, kept: int) -> list[int] | None:
    if not most or count <= most:
        return None
    return [*range(max(kept // 2, 1)), *range(count - kept // 2, count)]


def _is_plain(frame: Any) -> bool:
    """Whether the index is only the position. In a Series or a matrix, even that is a label."""
    index = frame.index
    return (
        isinstance(frame, pd.DataFrame)
        and isinstance(index, pd.RangeIndex)
        and (index.start, index.step, index.name) == (0, 1, None)
        and not any(frame.columns.names)
        and not pd.api.types.is_integer_dtype(frame.columns)
    )


def _headings(key: Any, axes: Sequence[Any]) -> tuple[str, str]:
    """A column's own heading, and the one that it shares with its neighbours."""
    *outer, heading = map(str, key if isinstance(key, tuple) else [key])
    pairs = zip(axes, outer, strict=False)
    groups = [f"{axis}: {label}" if axis and label else label for axis, label in pairs]
    return heading, ", ".join(filter(None, [*groups, str(axes[-1] or "")]))


def _with_levels(
    stubs: list[Column], columns: list[Column], axis: Any
) -> tuple[list[Column], list[Column]]:
    """The names of the outer levels stand over the row labels, and the last over the headings."""
    *outer, last = ("" if name is None else str(name) for name in axis.names)
    return [*stubs[:-1], replace(stubs[-1], levels=tuple(outer))], [
        replace(column, levels=(*map(str, key[:-1]), last))
        for column, key in zip(columns, axis, strict=True)
    ]


def _as_printed(heading: str, group: str, values: pd.Series, shown: Sequence[int]) -> Column:
    cells = zip(shown, values.iloc[list(shown)], strict=True)
    gaps = {row: str(it).replace("nan", "NaN") for row, it in cells if pd.isna(it) is True}
    if not pd.api.types.is_any_real_numeric_dtype(values):
        lists = [row for row in shown if isinstance(values.iloc[row], list | tuple)]
        texts = _mixed(values, shown) | _printed(values, lists) | gaps
        return Column(heading, _texts(values), "text", group=group, texts=texts)
    texts = {row: re.sub(r"^-", "−", text) for row, text in _printed(values, shown).items()}
    return Column(heading, values.astype("float64").tolist(), group=group, texts=texts | gaps)


def _in_our_style(heading: str, group: str, values: pd.Series, shown: Sequence[int]) -> Column:
    if not pd.api.types.is_any_real_numeric_dtype(values):
        return Column(heading, _texts(values), "text", group=group, texts=_mixed(values, shown))
    numbers = values.astype("float64")
    if "year" in heading.lower() and numbers.dropna().isin(range(1000, 3000)).all():
        return Column(heading, _texts(numbers.astype("Int64")), "text", group=group)
    texts = {row: _typeset(text) for row, text in _printed(values, shown).items()}
    return Column(heading, numbers.tolist(), group=group, texts=texts)


def _printed(values: pd.Series, shown: Sequence[int]) -> dict[int, str]:
    """By row, as pandas prints those that are shown and not missing."""
    part = values.iloc[list(shown)].reset_index(drop=True)
    lines = part.to_string(index=False).split("\n") if len(part) else []
    rows = zip(shown, lines, part.isna(), strict=True)
    return {row: line.strip() for row, line, is_missing in rows if not is_missing}


def _mixed(values: pd.Series, shown: Sequence[int]) -> dict[int, str]:
    """Dates, and numbers among text, as `describe` gives them. Text itself is never cut."""
    cells = zip(shown, values.iloc[list(shown)], strict=True)
    others = [row for row, cell in cells if isinstance(cell, float | pd.Timestamp | pd.Timedelta)]
    return _printed(values, others)


def _typeset(number: str) -> str:
    """A whole number may be a code, so only decimals get commas."""
    if _DECIMAL.fullmatch(number) and pd.get_option("display.float_format") is None:
        number = re.sub(r"(?<=\d)(?=(\d{3})+\.)", ",", number)
    return re.sub(r"^-", "−", number)


def _texts(values: Any) -> list[str | None]:
    if values.dtype.kind == "M":
        values = values.astype(str).where(values.notna())  # Without a midnight on every date.
    elif values.dtype.kind == "f":
        printed = _printed(pd.Series(values), range(len(values)))
        return [printed.get(row) for row in range(len(values))]
    return [None if pd.isna(value) is True else str(value) for value in values]
