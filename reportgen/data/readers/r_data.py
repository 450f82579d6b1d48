"""Read a data frame that R saved with `saveRDS` or `save`."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reportgen.data.columns.names import listed
from reportgen.data.readers.table import RawTable, SheetError, named_sheet
from reportgen.data.readers.text import check_length, extra, not_a_table, open_bytes
from reportgen.data.readers.typed import LABELS, open_frame
from reportgen.data.readers.value_labels import apply_value_labels
from reportgen.errors import InputError
from reportgen.settings import Settings

# What the library raises on bytes that it cannot follow.
_FAULTS = (AssertionError, EOFError, LookupError, NotImplementedError, TypeError, ValueError)


def open_r_data(path: Path, settings: Settings) -> RawTable:
    """Of a workspace, the only data frame, or the one that `--sheet` names. No R code is run."""
    rdata = extra("rdata", "rdata", "r", path.name)
    check_length(path)
    with open_bytes(path) as stream:
        content = stream.read()
    constructors = {**rdata.conversion.DEFAULT_CLASS_MAP, **_CONSTRUCTORS}
    try:
        with warnings.catch_warnings(action="ignore"):  # Of each class that it passes over.
            parsed = rdata.parser.parse_data(content)
            objects = dict(_entries(parsed.object)) or {"": parsed.object}
            chosen = replace(parsed, object=_data_frame(objects, path.name, settings.sheet))
            frame = rdata.conversion.convert(
                chosen, constructor_dict=constructors, default_encoding=settings.encoding
            )
    except InputError:
        raise
    except _FAULTS:
        raise not_a_table(path.name, "it is an R file that is damaged, or too intricate") from None
    apply_value_labels(frame, frame.attrs.pop("value_labels"), {}, settings.target)
    return open_frame(frame, path.name, settings)


def _entries(pairs: Any) -> Iterator[tuple[str, Any]]:
    """The names and values of an R pairlist, which holds a workspace or an object's attributes."""
    while pairs is not None and pairs.info.type.name == "LIST" and pairs.tag is not None:
        symbol = pairs.tag.referenced_object or pairs.tag
        value, pairs = pairs.value
        yield symbol.value.value.decode(errors="replace"), value


def _data_frame(objects: Mapping[str, Any], file: str, typed: str | None) -> Any:
    """It is chosen before conversion, which functions and fitted models beside it would stop."""
    names = [name for name, it in objects.items() if "row.names" in dict(_entries(it.attributes))]
    if not names:
        raise not_a_table(file, "it holds no data frame")
    if typed is not None and names != [""]:
        names = [named_sheet(names, typed, file, "data frame")]
    if len(names) > 1:
        raise SheetError(f"{file} has the data frames {listed(names)}. Choose one with --sheet.")
    return objects[names[0]]


def _frame(columns: Mapping[str, Any], attributes: Mapping[str, Any]) -> pd.DataFrame:
    """Row names that are text become a column."""
    if len(columns) < len(attributes.get("names", ())):  # The library kept only one of them.
        raise InputError("Two columns of the R data frame have the same name. Rename one.")
    flat = [pair for name, values in columns.items() for pair in _flattened(str(name), values)]
    rows = np.asarray(attributes["row.names"])
    if rows.dtype.kind == "U":
        flat.insert(0, ("rownames", pd.Series(rows)))
    frame = pd.DataFrame(dict(flat))
    for key in "value_labels", LABELS:
        frame.attrs[key] = {name: it.attrs[key] for name, it in flat if key in it.attrs}
    return frame


def _flattened(name: str, values: Any) -> Iterator[tuple[str, "pd.Series[Any]"]]:
    """A column may be a matrix, as spectra and the result of `scale` are."""
    if isinstance(values, pd.DataFrame):
        yield from ((f"{name}.{inner}", column) for inner, column in values.items())
    elif getattr(values, "ndim", 1) == 2:
        width, coordinates = values.shape[1], getattr(values, "coords", {})
        axis = values.dims[1] if coordinates else None
        inner = coordinates[axis].to_numpy() if axis in coordinates else range(1, width + 1)
        for key, column in zip(inner, np.asanyarray(values).T, strict=True):
            yield (f"{name}.{key}" if width > 1 else name), pd.Series(column)
    else:
        yield name, values if isinstance(values, pd.Series) else pd.Series(values)


def _labelled(values: Any, attributes: Mapping[str, Any]) -> "pd.Series[Any]":
    """A column that haven read from an SPSS or Stata file."""
    column = pd.Series(values)
    if hasattr(attributes.get("labels"), "coords"):
        codes = attributes["labels"]
        names = codes.coords[codes.dims[0]].to_numpy().tolist()
        column.attrs["value_labels"] = dict(zip(codes.to_numpy().tolist(), names, strict=True))
    if "label" in attributes:
        column.attrs[LABELS] = str(attributes["label"][0])
    return column


def _long_integers(values: Any, _: Mapping[str, Any]) -> "pd.Series[Any]":
    """bit64, which data.table uses, keeps them in the bits of doubles."""
    whole = np.asarray(values, dtype=float).view(np.int64)
    return pd.Series(pd.arrays.IntegerArray(whole, whole == np.iinfo(np.int64).min))


def _dates(unit: Any) -> Any:
    """R counts them from 1970. As numbers they would become predictors."""
    return lambda values, _: pd.to_datetime(pd.Series(values, dtype=float), unit=unit)


_CONSTRUCTORS = {
    "data.frame": _frame,
    "haven_labelled": _labelled,
    "integer64": _long_integers,
    "Date": _dates("D"),
    "POSIXct": _dates("s"),
}
