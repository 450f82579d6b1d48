"""Read text that names its own fields: JSON, and Weka's ARFF."""

import json
import re
from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.data.readers.table import RawTable
from reportgen.data.readers.text import extra, find_encoding, not_a_table, open_text
from reportgen.data.readers.typed import open_frame
from reportgen.settings import Settings

_TYPE = r"""(?im)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+){}\b.*$"""


def open_json(path: Path, settings: Settings) -> RawTable:
    """Records in an array or one to a line, or a table as pandas writes it."""
    text = _text(path, settings).strip()
    lines = [line for line in text.split("\n") if line.strip()]
    one_to_a_line = len(lines) > 1 and lines[0].startswith("{") and lines[0].rstrip().endswith("}")
    if one_to_a_line:
        text = "[" + ",\n".join(lines) + "]"
    try:
        content = json.loads(text, parse_int=_whole)
        frame = _json_frame(content, one_record=path.suffix.lower() in (".jsonl", ".ndjson"))
    except (ValueError, RecursionError) as error:
        why = str(error).partition(" (char ")[0]
        raise not_a_table(path.name, f"its JSON is not valid, or is cut off ({why})") from None
    if frame is None:
        raise not_a_table(path.name, "it is JSON without one list of records")
    return open_frame(frame, path.name, settings)


def _whole(digits: str) -> int | str:
    """A number too long for an integer column stays as it was written."""
    return int(digits) if len(digits) < 19 else digits


def _json_frame(content: Any, one_record: bool) -> pd.DataFrame | None:
    if _is_records(content) or (one_record and isinstance(content, dict)):
        return pd.json_normalize(content)
    if not isinstance(content, dict):
        return None
    lists = [value for value in content.values() if _is_records(value)]
    if lists:
        return pd.json_normalize(lists[0]) if len(lists) == 1 else None
    if isinstance(content.get("columns"), list) and isinstance(content.get("data"), list):
        return pd.DataFrame(content["data"], columns=content["columns"])
    shapes = {(type(it), len(it)) if type(it) in (list, dict) else None for it in content.values()}
    if len(shapes) > 1 or None in shapes:
        return None
    by_row = all(map(str.isdecimal, content))
    return pd.DataFrame.from_dict(content, orient="index" if by_row else "columns")


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(it, dict) for it in value)


def open_arff(path: Path, settings: Settings) -> RawTable:
    """Dense or sparse. A nominal attribute is a category, in its declared order."""
    arff = extra("arff", "liac-arff", "arff", path.name)
    # The library knows no dates, and would cut the fraction off a value declared as an integer.
    text = re.sub(_TYPE.format("date"), r"\1string", _text(path, settings))
    text = re.sub(_TYPE.format("(?:integer|real|numeric)"), r"\1numeric", text)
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
    with open_text(path, find_encoding(path, settings.encoding)) as stream:
        return stream.read().removeprefix("\ufeff")
