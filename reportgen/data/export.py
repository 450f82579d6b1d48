"""Write columns as CSV in which text stays text when a spreadsheet opens it."""

import codecs
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.data.arrays import text_bytes
from reportgen.data.columns.notation import Notation
from reportgen.data.columns.values import all_plain, is_text
from reportgen.errors import InputError, ReportError
from reportgen.spreadsheets import FORMULA, HARMLESS


@contextmanager
def opened(path: Path | None, inputs: Sequence[Path]) -> Iterator[IO[bytes]]:
    """A CSV file that appears whole or not at all, or else standard output."""
    if path is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if path.exists() and any(map(path.samefile, inputs)):
        raise InputError(f"--out {path} would replace the data itself. Choose another name.")
    if path.suffix.lower() not in (".csv", ".txt", "") or (path.exists() and not path.is_file()):
        raise InputError(
            f"--out takes the name of a CSV file, such as predicted.csv, not {path}. "
            "Without it, rows go to standard output."
        )
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as sink:
                sink.write(codecs.BOM_UTF8)  # Without it Excel shows accents as two characters.
                yield sink
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ReportError(f"Cannot write {path.name}: {error.strerror}.") from None


def header(names: Sequence[str]) -> bytes:
    """The first line."""
    return (",".join(_cells(pa.array(names, pa.string())).to_pylist()) + "\n").encode()


def lines(columns: Sequence[pa.Array]) -> pa.Buffer:
    """A line for each row, with numbers unrounded, and nulls and NaN as empty cells."""
    cells = [_cells(column) for column in columns]
    options = {"null_handling": "replace"}
    cells[-1] = pc.binary_join_element_wise(cells[-1], "\n", "", **options)
    joined = pc.binary_join_element_wise(*cells, ",", **options)
    return joined.buffers()[2].slice(0, pc.sum(pc.binary_length(joined), min_count=0).as_py())


def _cells(column: pa.Array) -> pa.Array:
    if pa.types.is_boolean(column.type):
        return pc.if_else(column, "TRUE", "FALSE")
    if not is_text(column):
        if pa.types.is_floating(column.type) and pc.any(gaps := pc.is_nan(column)).as_py():
            column = pc.if_else(gaps, None, column)
        return column.cast(pa.string())
    if not _may_need_care(column):
        return column
    risky = pc.and_not(
        pc.match_substring_regex(column, FORMULA), pc.match_substring_regex(column, HARMLESS)
    )
    column = pc.if_else(risky, pc.binary_join_element_wise("'", column, ""), column)
    wrapped = pc.binary_join_element_wise('"', pc.replace_substring(column, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(column, '[,;"\t\r\n]'), wrapped, column)


def _may_need_care(column: pa.Array) -> bool:
    """One look at all the bytes, which most columns pass."""
    view, starts = text_bytes(column)
    content = view.tobytes()
    first = np.frombuffer(content + b"0", np.uint8)[starts].tobytes()
    if any(byte in content for byte in b',;"\t\r\n'):
        return True
    return any(byte in first for byte in b"=@+- ") and all_plain(column, Notation(".")) is None
