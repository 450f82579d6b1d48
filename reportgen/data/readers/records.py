"""Read text that names its own fields: JSON, and Weka's ARFF."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.data import limits
from reportgen.data.readers.table import RawTable
from reportgen.data.readers.text import check_length, extra, find_encoding, not_a_table, open_text
from reportgen.data.readers.typed import open_frame
from reportgen.errors import InputError
from reportgen.settings import Settings

_TYPE = r"""(?im)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+){}\b.*$"""


def open_json(path: Path, settings: Settings) -> RawTable:
    """Records in an array or one to a line, or a table as pandas writes it."""
    try:
        content = json.loads(_json_text(path, settings), parse_int=_whole)
        frame = _json_frame(content, path)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        why = str(error).partition(" (char ")[0]
        raise not_a_table(path.name, f"its JSON is not valid, or is cut off ({why})") from None
    if frame is None:
        raise not_a_table(path.name, "it is JSON without one list of records")
    return open_frame(frame, path.name, settings)


def _json_text(path: Path, settings: Settings) -> str:
    """Records that stand one to a line are put in an array."""
    text = _text(path, settings).strip()
    limits.check_loaded(path.name, text.count(","), limits.LOADED_CELLS, "cells")
    objects = text.count("{") + text.count("[")
    limits.check_loaded(path.name, objects, limits.JSON_OBJECTS, "objects and arrays")
    if not re.match(r"\{.*\}[^\S\n]*\n", text):
        return text
    text = re.sub(r"\n\s*", ",\n", text)
    return f"[{text}]"


def _whole(digits: str) -> int | str:
    """A number too long for an integer column stays as it was written."""
    return int(digits) if len(digits) < 19 else digits


def _json_frame(content: Any, path: Path) -> pd.DataFrame | None:
    one_record = path.suffix.lower() in (".jsonl", ".ndjson")
    if _is_records(content) or (one_record and isinstance(content, dict)):
        return _normalized([content] if isinstance(content, dict) else content, path.name)
    if not isinstance(content, dict):
        return None
    lists = [value for value in content.values() if _is_records(value)]
    if lists:
        return _normalized(lists[0], path.name) if len(lists) == 1 else None
    if isinstance(content.get("columns"), list) and isinstance(content.get("data"), list):
        return pd.DataFrame(content["data"], columns=content["columns"])
    shapes = {(type(it), len(it)) if type(it) in (list, dict) else None for it in content.values()}
    if len(shapes) > 1 or None in shapes:
        return None
    by_row = all(map(str.isdecimal, content))
    return pd.DataFrame.from_dict(content, orient="index" if by_row else "columns")


def _normalized(records: list[dict[str, Any]], name: str) -> pd.DataFrame:
    """Every record gets a cell for every field that any of them has."""
    columns = {field for record in records for field in _fields(record)}
    limits.check_loaded(name, len(records) * len(columns), limits.LOADED_CELLS, "cells")
    return pd.json_normalize(records)


def _fields(record: dict[str, Any]) -> Iterator[str]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from (f"{key}.{inner}" for inner in _fields(value))
        else:
            yield key


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(it, dict) for it in value)


def open_arff(path: Path, settings: Settings) -> RawTable:
    """Dense or sparse. A nominal attribute is a category, in its declared order."""
    arff = extra("arff", "liac-arff", "arff", path.name)
    # The library knows no dates, and would cut the fraction off a value declared as an integer.
    text = re.sub(_TYPE.format("date"), r"\1string", _text(path, settings))
    text = re.sub(_TYPE.format("(?:integer|real|numeric)"), r"\1numeric", text)
    columns = len(re.findall(r"(?im)^[ \t]*@attribute", text))
    rows = sum(1 for _ in re.finditer(r"(?m)^[ \t]*[^@%\s]", text))  # Sparse ones get filled.
    limits.check_loaded(path.name, rows * columns, limits.LOADED_CELLS, "cells")
    try:
        content = arff.loads(text)
    except (arff.ArffException, ValueError) as error:
        line = f"line {error.line}" if hasattr(error, "line") else "a line"
        raise not_a_table(path.name, f"{line} does not fit its ARFF declarations") from None
    kinds = dict(content["attributes"])
    frame = pd.DataFrame(content["data"], columns=list(kinds))
    for name, kind in kinds.items():
        if isinstance(kind, list):
            levels = [level for level in dict.fromkeys(kind) if level is not None]
            frame[name] = pd.Categorical(frame[name], levels)
    return open_frame(frame, path.name, settings)


def _text(path: Path, settings: Settings) -> str:
    check_length(path)
    with open_text(path, find_encoding(path, settings.encoding)) as stream:
        return stream.read().removeprefix("\ufeff")
