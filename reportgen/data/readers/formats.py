"""Open a source, whatever its format, as one table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from reportgen.data.columns.names import Columns, listed
from reportgen.data.readers.delimited import open_delimited
from reportgen.data.readers.table import Block, RawTable, selected
from reportgen.data.readers.text import ZIP, open_bytes
from reportgen.data.readers.typed import (
    PACKAGE_READERS,
    open_frame,
    open_package_file,
    open_parquet,
)
from reportgen.data.sources.source import Source
from reportgen.errors import InputError
from reportgen.settings import Settings

_SIGNATURES = {
    ZIP: ".xlsx",
    b"\xd0\xcf\x11\xe0": ".xlsx",
    b"PAR1\x15": ".parquet",
    b"$FL2": ".sav",
    b"$FL3": ".sav",
    b"<stata_dta>": ".dta",
}


def open_source(source: Source, settings: Settings, wanted: Sequence[str] = ()) -> RawTable:
    """The rows of all files, under the columns of the first.

    The header is looked for by the names `wanted`, or else by the target's.
    """
    if source.frame is not None:
        return open_frame(source.frame, "the DataFrame", settings)
    first = _open_file(source.files[0], settings, wanted)

    def blocks() -> Iterator[Block]:
        yield from first.blocks()
        for path in source.files[1:]:
            yield from blocks_like(first.names, first.name, path, settings, wanted)

    return replace(first, blocks=blocks)


def _open_file(path: Path, settings: Settings, wanted: Sequence[str]) -> RawTable:
    """The content decides the format where it can, since extensions often mislead."""
    wanted = wanted or (() if settings.target is None else (settings.target,))
    with open_bytes(path) as stream:
        magic = stream.read(16)
    signed = (kind for signature, kind in _SIGNATURES.items() if magic.startswith(signature))
    kind = next(signed, None)
    if kind == ".xlsx":
        from reportgen.data.readers.workbook import open_workbook

        return open_workbook(path, settings, wanted)
    if kind == ".parquet":
        return open_parquet(path, settings)
    if (suffix := kind or path.suffix.lower()) in PACKAGE_READERS:
        return open_package_file(path, suffix, settings)
    return open_delimited(path, settings, wanted)


def blocks_like(
    names: Sequence[str], model: str, path: Path, settings: Settings, wanted: Sequence[str] = ()
) -> Iterator[Block]:
    """The blocks of a file, with its columns in the order `names` of the file `model`."""
    table = _open_file(path, settings, wanted)
    columns = Columns(table.names, table.name)
    found = {name: columns.find(name) for name in names}
    order = [index for index in found.values() if index is not None]
    lacking = [name for name, index in found.items() if index is None]
    extra = [table.names[index] for index in sorted(set(range(len(table.names))) - set(order))]
    if lacking or extra:
        faults = [
            f"{verb} {listed(it)}" for verb, it in (("lacks", lacking), ("adds", extra)) if it
        ]
        raise InputError(
            f"{table.name} does not have the columns of {model}: it {' and '.join(faults)}. "
            "Mend that file, or choose the files with a pattern such as 'folder/2026-*.csv'."
        )
    return (partial(selected, block, order) for block in table.blocks())
