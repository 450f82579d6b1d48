"""Refuse a value that a transform has no image for, such as a zero under a log."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from reportgen.data.batches import Encoder
from reportgen.data.columns.names import quoted
from reportgen.data.columns.transforms import KINDS
from reportgen.data.readers.table import RawTable
from reportgen.data.scan import Part
from reportgen.data.spool import Parts
from reportgen.errors import SettingError


def check_ranges(table: RawTable, names: Sequence[str], parts: Parts, encoder: Encoder) -> None:
    """`names` are those of the encoder's columns."""
    if not encoder.transforms:
        return
    for step, column, row, value in filter(None, parts.map(partial(_first_fault, encoder))):
        kind = encoder.transforms[step][0]
        earlier = [name for name, columns in encoder.transforms[:step] if column in columns]
        after = f" after {' and '.join(earlier)}" if earlier else ""
        remedy = "Correct the row, or leave it out."
        if value == 0 and not earlier and kind in ("log", "clr"):
            remedy = "If zeros are real, use log1p or sqrt. If they are gaps, give --missing 0."
        raise SettingError(
            f"--transform {kind} needs {KINDS[kind].needs}, but column {quoted(names[column])} "
            f"has {value:g}{after} on {table.where(row, parts.sizes)}. {remedy}",
            "transform",
        )


def _first_fault(encoder: Encoder, part: Part, start: int) -> tuple[int, int, int, float] | None:
    for step, (columns, values, undefined) in enumerate(encoder.transformed(part)[1]):
        if undefined.any():
            row, at = np.argwhere(undefined.T)[0]
            return step, int(columns[at]), int(part.positions(start)[row]), values[at, row]
    return None
