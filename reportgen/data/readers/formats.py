"""Open a source, whatever its format, as one table."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import pyarrow as pa

from reportgen.data.columns.names import Columns, column_names, listed
from reportgen.data.readers.cell_grid import CellGrid, grid_table
from reportgen.data.readers.delimited import open_delimited
from reportgen.data.readers.packages import PACKAGE_READERS, open_package_file
from reportgen.data.readers.table import Block, RawRows, RawTable
from reportgen.data.readers.text import ZIP, open_bytes
from reportgen.data.readers.typed import open_frame, open_parquet
from reportgen.data.sources.source import Source, partitions
from reportgen.errors import InputError
from reportgen.settings import Settings

_SIGNATURES = {
    ZIP + b"|\xd0\xcf\x11\xe0": ".xlsx",
    b"PAR1\x15": ".parquet",
    rb"\$FL[23]": ".sav",
    b"<stata_dta>": ".dta",
    rb"\0{12}\xc2\xea\x81\x60": ".sas7bdat",
    rb"HEADER RECORD\*{7}LIB": ".xpt",
    rb"RD[XAB][23]\r?\n|X\n\0\0\0|A\r?\n[23]\r?\n\d{6}\r?\n": ".rds",
    rb'(\xef\xbb\xbf)?((```|//|/\*|#).*\n)*\s*(\[\s*)?\{\s*"': ".json",
}
_MEND = "Mend that file, or choose the files with a pattern such as 'folder/2026-*.csv'."


def open_source(source: Source, settings: Settings, wanted: Sequence[str] = ()) -> RawTable:
    """The rows of all files, under the columns of the first.

    The header is looked for by the names `wanted`, or else by the target's. Every file must have
    the `wanted` columns. Where one lacks another, its cells are blank and marked `absent`.
    """
    if source.frame is not None:
        if settings.transpose and not source.prepared:
            raise InputError("--transpose turns a file. Turn a DataFrame yourself, with its .T.")
        return open_frame(source.frame, "the DataFrame", settings)
    keys = (*source.keys, *wanted, settings.target or "")
    first = _with_folders(_open_file(source.files[0], settings, wanted), source.files[0], keys)

    def blocks() -> Iterator[Block]:
        yield from first.blocks()
        for number, path in enumerate(source.files[1:], 1):
            yield from blocks_like(first.names, path, number, settings, wanted)

    return replace(first, blocks=blocks)


def _format(path: Path) -> str:
    """The content decides where it can, since extensions often mislead."""
    with open_bytes(path) as stream:
        magic = stream.read(512)
    signed = (kind for signature, kind in _SIGNATURES.items() if re.match(signature, magic))
    suffix = Path(re.sub(r"\.(gz|bz2|xz|zip)$", "", path.name.lower())).suffix
    return next(signed, suffix if suffix in (".arff", *PACKAGE_READERS) else "")


def _open_file(path: Path, settings: Settings, wanted: Sequence[str]) -> RawTable:
    wanted = wanted or (() if settings.target is None else (settings.target,))
    kind = _format(path)
    if kind == ".xlsx":
        from reportgen.data.readers.workbook import open_workbook

        return open_workbook(path, settings, wanted)
    table = _open_typed(path, kind, settings)
    if table is None:
        return open_delimited(path, settings, wanted)
    if settings.transpose:
        columns = ([it.to_pylist() for it in raw.columns] for raw in table.parsed())
        rows = (list(row) for block in columns for row in zip(*block, strict=True))
        grid = CellGrid.of(chain([list(table.names)], rows), path.name)
        return grid_table(path.name, grid, settings, wanted)
    return table


def _open_typed(path: Path, kind: str, settings: Settings) -> RawTable | None:
    """pandas loads only for the formats that need it."""
    if kind == ".parquet":
        return open_parquet(path, settings)
    if kind in PACKAGE_READERS:
        return open_package_file(path, kind, settings)
    if kind == ".rds":
        from reportgen.data.readers.r_data import open_r_data

        return open_r_data(path, settings)
    if kind in (".json", ".arff"):
        from reportgen.data.readers.records import open_arff, open_json

        return (open_json if kind == ".json" else open_arff)(path, settings)
    return None


def _with_folders(table: RawTable, path: Path, keys: Collection[str]) -> RawTable:
    """A folder such as `kind=oak` gives a column, if it is one of `keys` that the file lacks."""
    asked, columns = {key.casefold() for key in keys}, Columns(table.names, table.name)
    added = {
        key: value
        for key, value in partitions(path).items()
        if key.casefold() in asked and columns.find(key) is None
    }
    if not added:
        return table

    def parse(block: Block) -> RawRows:
        raw = block()
        constants = [pa.repeat(pa.scalar(it, pa.string()), len(raw)) for it in added.values()]
        return replace(raw, columns=[*raw.columns, *constants])

    return replace(
        table,
        names=(*table.names, *added),
        blocks=lambda: (partial(parse, block) for block in table.blocks()),
        nominal=table.nominal | set(added),
        glance=None,
    )


def blocks_like(
    names: Sequence[str], path: Path, number: int, settings: Settings, wanted: Sequence[str] = ()
) -> Iterator[Block]:
    """The blocks of a folder's file of this `number`, under the columns `names` of the first."""
    table = _with_folders(_open_file(path, settings, wanted), path, names)
    columns, width = Columns(table.names, table.name), len(table.names)
    if width != len(names) and table.names == column_names([""] * width):
        raise InputError(
            f"{table.name} has {width} columns where the first file has {len(names)}, and no "
            f"header to match them by. {_MEND}"
        )
    if lacking := [name for name in wanted if columns.find(name) is None]:
        raise lacks_columns(table.name, lacking)
    found = [columns.find(name) for name in names]
    order = [width if index is None else index for index in found]

    def parse(block: Block) -> RawRows:
        raw = block()
        blank = pa.repeat(pa.scalar("", pa.string()), len(raw))
        padded = replace(raw, columns=[*raw.columns, blank], file=number, absent=(width,))
        return padded.select(order)

    return (partial(parse, block) for block in table.blocks())


def lacks_columns(file: str, names: Sequence[str], remedy: str = "") -> InputError:
    """The refusal of a folder's file that lacks columns in use."""
    return InputError(f"{file} lacks {listed(names)}, which the analysis uses. {remedy}{_MEND}")
