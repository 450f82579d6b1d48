"""A DataFrame from a chunk, as a table in the report's style."""

from typing import Any

import pandas as pd

from reportgen.blocks import Column, Table

_MOST_ROWS, _MOST_COLUMNS = 60, 40


def as_table(frame: Any) -> Table:
    """The index names the rows unless it is only their position."""
    if isinstance(frame, pd.Series):
        frame = frame.to_frame("Value" if frame.name is None else frame.name)
    index = frame.index
    is_position = index.names == [None] and pd.api.types.is_integer_dtype(index)
    stubs = [
        Column("" if name is None else str(name), _texts(index.get_level_values(level)), "text")
        for level, name in enumerate([] if is_position else index.names)
    ]
    columns = stubs + [_column(name, values) for name, values in frame.items()]
    return Table(
        columns,
        stub=len(stubs),
        shown_rows=range(20) if len(frame) > _MOST_ROWS else None,
        shown_columns=range(len(stubs) + _MOST_COLUMNS) if frame.shape[1] > _MOST_COLUMNS else None,
    )


def _column(name: Any, values: pd.Series) -> Column:
    *groups, heading = map(str, name if isinstance(name, tuple) else [name])
    group = ", ".join(groups)
    if not pd.api.types.is_any_real_numeric_dtype(values):
        return Column(heading, _texts(values), "text", group=group)
    numbers = values.astype("float64")
    present = numbers.dropna()
    if "year" in heading.lower() and present.isin(range(1000, 3000)).all():
        return Column(heading, _texts(numbers.astype("Int64")), "text", group=group)
    # Measurements typed with a decimal or two print as they were typed.
    for decimals in range(4):
        if (present.round(decimals) == present).all():
            return Column(heading, numbers.tolist(), "fixed", decimals, group)
    return Column(heading, numbers.tolist(), group=group)


def _texts(values: Any) -> list[str | None]:
    return [None if pd.isna(value) is True else str(value) for value in values]
