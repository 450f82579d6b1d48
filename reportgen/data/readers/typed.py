"""Read data whose columns have types: DataFrames and Parquet."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.data import limits
from reportgen.data.arrays import to_arrow
from reportgen.data.columns.names import column_names, tidy
from reportgen.data.columns.notation import Notation, find_notation
from reportgen.data.columns.values import as_text, is_text
from reportgen.data.readers.table import Block, RawRows, RawTable, rows_per_block
from reportgen.data.readers.text import not_a_table, uncompressed
from reportgen.errors import InputError
from reportgen.settings import Settings

if TYPE_CHECKING:
    from pandas import DataFrame, Series

LABELS = "variable_labels"  # The key of `DataFrame.attrs` under which a frame keeps them.
WEIGHT = "weight_variable"
HIDDEN, HIDDEN_ROWS = "hidden_columns", "hidden_rows"
_TEXT_BYTES = 1 << 23  # In a block of a Parquet file.


def mixed_column(
    cells: Sequence[Any], notation: Notation, shown: Callable[[Any], Any] = lambda cell: cell
) -> pa.Array:
    """Floats if every cell is a number or None. Else text, with numbers in its notation."""
    kinds = set(map(type, cells)) - {type(None)}
    if kinds <= {int, float}:
        return to_arrow(np.array(cells, dtype=float))
    if kinds == {str}:
        return pa.array(cells, pa.string()).fill_null("")
    point = notation.decimal or "."
    texts = [
        as_text(cell).replace(".", point) if isinstance(cell, float) else as_text(shown(cell))
        for cell in cells
    ]
    return pa.array(texts, pa.string())


def open_frame(frame: "DataFrame", name: str, settings: Settings) -> RawTable:
    """Every row of a frame counts, empty or not, so that results line up with its index."""
    if any(frame.index.names) and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()
    if frame.columns.empty:
        raise InputError(f"{name} is empty.")
    limits.check_columns(name, frame.shape[1])
    names = column_names(
        [" ".join(map(str, key)) if isinstance(key, tuple) else str(key) for key in frame.columns]
    )
    kinds = dict(zip(names, frame.dtypes, strict=True))
    head = frame.iloc[:2000, [kind.kind == "O" for kind in kinds.values()]].to_numpy()
    notation = find_notation(head.tolist(), settings.decimal)

    def parse(start: int, size: int) -> RawRows:
        rows = frame.iloc[start : start + size]
        columns = [_from_series(series, notation) for _, series in rows.items()]
        return RawRows(columns, np.arange(len(rows)) + start + 1, ("row", name), notation)

    def blocks() -> Iterator[Block]:
        size = rows_per_block(len(names))
        return (partial(parse, start, size) for start in range(0, len(frame), size))

    nominal = frozenset(column for column, kind in kinds.items() if kind.name == "category")
    labels = {key: it for key, it in frame.attrs.get(LABELS, {}).items() if key in kinds}
    return RawTable(
        name,
        names,
        blocks,
        nominal=nominal,
        labels=labels,
        weight=frame.attrs.get(WEIGHT),
        orders={column: _order(kinds[column].categories) for column in nominal},
        hidden=frozenset(frame.attrs.get(HIDDEN, ())),
        hidden_rows=frame.attrs.get(HIDDEN_ROWS, 0),
    )


def _order(categories: Iterable[Any]) -> tuple[str, ...]:
    """None if they are merely sorted as text, which puts 10 before 2."""
    names = tuple(tidy(as_text(it)) for it in categories)
    return () if list(names) == sorted(names) else names


def _from_series(series: "Series", notation: Notation) -> pa.Array:
    if series.dtype.name in ("float64", "int64"):
        return to_arrow(series.to_numpy())
    if series.dtype.kind == "m":
        return to_arrow(series.dt.total_seconds().to_numpy(float, na_value=np.nan))
    if series.dtype.kind in "iufb" or series.dtype.name in ("str", "string"):
        sparse: Any = getattr(series, "sparse", None)
        return _from_arrow(pa.array(sparse.to_dense() if sparse else series))
    return mixed_column(series.astype(object).where(series.notna(), None).tolist(), notation)


def _from_arrow(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    kind = column.type
    if pa.types.is_dictionary(kind):
        return _from_arrow(column.dictionary_decode())
    if pa.types.is_integer(kind) and not column.null_count:
        return column
    if pa.types.is_float32(kind) or pa.types.is_decimal(kind):
        column = column.cast(pa.string())  # 5.1 was typed, not 5.099999904632568.
        return column.cast(pa.float64()).fill_null(np.nan)
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        return column.cast(pa.float64(), safe=False).fill_null(np.nan)
    if pa.types.is_duration(kind):
        ticks = _from_arrow(column.cast(pa.int64()).cast(pa.float64(), safe=False))
        return pc.divide(ticks, {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}[kind.unit])
    if pa.types.is_boolean(kind):
        return pc.if_else(column, "True", "False").fill_null("")
    try:
        return column.cast(pa.string()).fill_null("")
    except pa.ArrowException:  # Lists, structures and raw bytes.
        return pa.array([as_text(cell.as_py()) for cell in column], pa.string())


def _batch_rows(file: Any) -> int:
    """Fewer where the cells are long texts or lists."""
    columns, stored = len(file.schema_arrow) or 1, file.metadata
    size = sum(stored.row_group(at).total_byte_size for at in range(stored.num_row_groups))
    beyond_numbers = size // (stored.num_rows or 1) - 16 * columns
    return int(min(rows_per_block(columns), _TEXT_BYTES // max(beyond_numbers, 1) + 1))


def open_parquet(path: Path, settings: Settings) -> RawTable:
    """Stream a Parquet file, a few row groups at a time."""
    import pyarrow.parquet

    def batches() -> Iterator[Any]:
        try:
            with (
                uncompressed(path) as plain,
                pyarrow.parquet.ParquetFile(plain, pre_buffer=False) as file,
            ):
                yield file.schema_arrow
                yield from file.iter_batches(_batch_rows(file), use_threads=False)
        except (pa.ArrowException, OSError):
            raise not_a_table(path.name, "it is a damaged or cut-off Parquet file") from None

    def parse(batch: pa.RecordBatch, start: int) -> RawRows:
        columns = [_from_arrow(column) for column in batch.columns]
        texts = (it[:200].to_pylist() for it in columns if is_text(it))
        notation = find_notation(list(zip(*texts, strict=True)), settings.decimal)
        lines = np.arange(len(batch)) + start + 1
        return RawRows(columns, lines, ("row", path.name), notation).without_empty_rows()

    def blocks() -> Iterator[Block]:
        start, stream = 0, batches()
        next(stream)
        for batch in stream:
            yield partial(parse, batch, start)
            start += len(batch)

    stream = batches()
    schema = next(stream)
    limits.check_columns(path.name, len(schema))
    names = column_names(schema.names)
    kinds = zip(names, schema.types, strict=True)
    nominal = frozenset(name for name, kind in kinds if pa.types.is_dictionary(kind))
    graded = [at for at, kind in enumerate(schema.types) if getattr(kind, "ordered", False)]
    head = next(stream, None) if graded else None
    orders = {names[at]: _order(head[at].dictionary.to_pylist()) for at in graded if head}
    return RawTable(path.name, names, blocks, nominal=nominal, orders=orders)
