"""Read SPSS, Stata and SAS files, with what they declare about their columns."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from reportgen.data import limits
from reportgen.data.readers.table import RawTable
from reportgen.data.readers.text import extra, not_a_table, uncompressed
from reportgen.data.readers.typed import LABELS, WEIGHT, open_frame
from reportgen.data.readers.value_labels import apply_value_labels
from reportgen.settings import Settings

PACKAGE_READERS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}


def open_package_file(path: Path, suffix: str, settings: Settings) -> RawTable:
    """The file as a frame, with its variable labels, value labels and weight."""
    pyreadstat = extra("pyreadstat", "pyreadstat", "spss", path.name)
    read = getattr(pyreadstat, PACKAGE_READERS[suffix])
    try:
        with uncompressed(path) as plain:
            meta = read(str(plain), encoding=settings.encoding, metadataonly=True)[1]
            # An .xpt file does not count its rows, and gives 8 bytes to a number.
            cells = (meta.number_rows or 0) * meta.number_columns or plain.stat().st_size // 8
            limits.check_loaded(path.name, cells, limits.PACKAGE_CELLS, "cells")
            frame, meta = read(str(plain), encoding=settings.encoding)
            if PACKAGE_READERS[suffix] == "read_sav":
                frame.attrs[WEIGHT] = _spss_weight(plain, meta.variable_storage_width)
        labels = meta.variable_value_labels
        if suffix == ".sas7bdat":
            labels = _sas_labels(pyreadstat, path, meta.variable_to_label, settings.encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise not_a_table(path.name, f"it cannot be read as a {suffix} file ({error})") from None
    apply_value_labels(frame, labels, meta.variable_measure, settings.target)
    frame.attrs[LABELS] = {name: it for name, it in meta.column_names_to_labels.items() if it}
    return open_frame(frame, path.name, settings)


def _sas_labels(
    pyreadstat: Any, path: Path, formats: Mapping[str, str], encoding: str | None
) -> dict[str, Any]:
    """SAS keeps value labels in a catalog beside the data, under the names of their formats."""
    stem = path.name.lower().rfind(".sas7bdat")
    for catalog in (path.name[:stem] if stem > 0 else path.stem), "formats":
        if (file := path.with_name(f"{catalog}.sas7bcat")).is_file():
            known = pyreadstat.read_sas7bcat(str(file), encoding=encoding)[1].value_labels
            return {column: known[name] for column, name in formats.items() if name in known}
    return {}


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
