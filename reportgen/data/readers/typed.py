"""Read data whose columns have types: DataFrames, Parquet, and SPSS, Stata and SAS files."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.data import limits
from reportgen.data.arrays import to_arrow
from reportgen.data.columns.cells import as_text, is_text
from reportgen.data.columns.names import Columns, column_names
from reportgen.data.columns.notation import Notation, find_notation
from reportgen.data.readers.table import Block, RawRows, RawTable, rows_per_block
from reportgen.data.readers.text import not_a_table
from reportgen.errors import InputError
from reportgen.settings import Settings

if TYPE_CHECKING:
    from pandas import DataFrame, Series

LABELS = "variable_labels"  # The key of `DataFrame.attrs` under which a frame keeps them.
WEIGHT = "weight_variable"
PACKAGE_READERS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}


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
    head = frame.iloc[:2000, [kind.kind == "O" for kind in kinds.values()]].to_numpy().flat
    notation = find_notation((cell for cell in head if isinstance(cell, str)), settings.decimal)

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
        name, names, blocks, nominal=nominal, labels=labels, weight=frame.attrs.get(WEIGHT)
    )


def _from_series(series: "Series", notation: Notation) -> pa.Array:
    if series.dtype.name in ("float64", "int64"):
        return to_arrow(series.to_numpy())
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
    if pa.types.is_boolean(kind):
        return pc.if_else(column, "True", "False").fill_null("")
    try:
        return column.cast(pa.string()).fill_null("")
    except pa.ArrowException:  # Lists, structures and raw bytes.
        return pa.array(map(as_text, column.to_pylist()), pa.string())


def open_parquet(path: Path, settings: Settings) -> RawTable:
    """Stream a Parquet file, a few row groups at a time."""
    import pyarrow.parquet

    def batches() -> Iterator[Any]:
        try:
            with pyarrow.parquet.ParquetFile(path, pre_buffer=False) as file:
                yield file.schema_arrow
                size = rows_per_block(len(file.schema_arrow) or 1)
                yield from file.iter_batches(size, use_threads=False)
        except (pa.ArrowException, OSError):
            raise not_a_table(path.name, "it is a damaged or cut-off Parquet file") from None

    def parse(batch: pa.RecordBatch, start: int) -> RawRows:
        columns = [_from_arrow(column) for column in batch.columns]
        texts = (cell for it in columns if is_text(it) for cell in it[:200].to_pylist())
        notation = find_notation(texts, settings.decimal)
        lines = np.arange(len(batch)) + start + 1
        return RawRows(columns, lines, ("row", path.name), notation).without_empty_rows()

    def blocks() -> Iterator[Block]:
        start, stream = 0, batches()
        next(stream)
        for batch in stream:
            yield partial(parse, batch, start)
            start += len(batch)

    schema = next(batches())
    limits.check_columns(path.name, len(schema))
    names = column_names(schema.names)
    kinds = zip(names, schema.types, strict=True)
    nominal = frozenset(name for name, kind in kinds if pa.types.is_dictionary(kind))
    return RawTable(path.name, names, blocks, nominal=nominal)


def open_package_file(path: Path, suffix: str, settings: Settings) -> RawTable:
    """An SPSS, Stata or SAS file, with its variable labels and value labels."""
    try:
        import pyreadstat
    except ImportError:
        raise InputError(
            f"{path.name} needs the spss extra. Install it with: python -m pip install pyreadstat"
        ) from None
    options = {"encoding": settings.encoding}
    if suffix == ".sas7bdat":
        catalogs = [path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")]
        options["catalog_file"] = next((str(it) for it in catalogs if it.is_file()), None)
    try:
        frame, meta = getattr(pyreadstat, PACKAGE_READERS[suffix])(str(path), **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise not_a_table(path.name, f"it cannot be read as a {suffix} file ({error})") from None
    target = Columns(meta.column_names, path.name).find(settings.target or "")
    for column, labels in meta.variable_value_labels.items():
        measured = meta.variable_measure.get(column) in ("scale", "ordinal")
        category = not measured and frame[column].dropna().isin(labels).all()
        if category or meta.column_names.index(column) == target:
            frame[column] = frame[column].astype(object).replace(labels).astype("category")
    frame.attrs[LABELS] = {name: it for name, it in meta.column_names_to_labels.items() if it}
    if PACKAGE_READERS[suffix] == "read_sav":
        frame.attrs[WEIGHT] = _spss_weight(path, meta.variable_storage_width)
    return open_frame(frame, path.name, settings)


def _spss_weight(path: Path, widths: Mapping[str, int]) -> str | None:
    """pyreadstat does not report it. The header gives its place in a case, in units of 8 bytes."""
    with path.open("rb") as file:
        header = file.read(80)
    order: Literal["little", "big"] = "little" if header[64] else "big"
    wanted, place = int.from_bytes(header[76:], order), 1
    for name, width in widths.items():
        if place == wanted:
            return name
        extra_segments = (width - 1) // 252 if width > 256 else 0  # Each pads 252 bytes to 256.
        place += -(-(width + 4 * extra_segments) // 8)
    return None
