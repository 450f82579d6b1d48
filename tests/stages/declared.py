"""What follows from the declared types of the facts. Run this file to update docs/names.md."""

import re
from pathlib import Path
from types import UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints

from reportgen.results import Blocks

PAGE = Path(__file__).parents[2] / "docs/names.md"


def current_page():
    """The page, with its table of results written afresh."""
    rows = ["| Block | Names | Notes |", "| --- | --- | --- |"]
    for name, hint in get_type_hints(Blocks).items():
        record = (get_args(hint) or [hint])[0]
        # A dataclass without a docstring is given its signature for one.
        notes = "" if record.__doc__.startswith(f"{record.__name__}(") else record.__doc__
        rows.append(f"| `{name}` | {_parts(record)} | {' '.join(notes.split())} |")
    before, rest = PAGE.read_text(encoding="utf-8").split("## Results\n")
    after = re.search(r"^## .*", rest, re.MULTILINE | re.DOTALL)[0]
    return "\n".join([f"{before}## Results", "", *rows, "", after])


def _is_record(hint):
    return get_origin(hint) is None and issubclass(hint, dict)


def _parts(hint):
    """The names within a type, or the words that it can be."""
    if get_origin(hint) is Literal:
        return " / ".join(get_args(hint))
    if _is_record(hint):
        inner = {name: _parts(part) for name, part in get_type_hints(hint).items()}
        return ", ".join(f"`{name}` ({it})" if it else f"`{name}`" for name, it in inner.items())
    return "".join(map(_parts, get_args(hint)))


def mistyped_blocks(results):
    for name, hint in get_type_hints(Blocks).items():
        yield from _mistyped(results[name], hint, name)


def _mistyped(value, hint, path):
    """The path of each value that is not what its annotation says."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        yield from min((list(_mistyped(value, each, path)) for each in arguments), key=len)
    elif origin in (list, dict) and isinstance(value, origin):
        items = value.values() if origin is dict else value
        yield from {fault for item in items for fault in _mistyped(item, arguments[-1], path)}
    elif _is_record(hint) and isinstance(value, dict):
        for name, part in get_type_hints(hint).items():
            yield from _mistyped(value[name], part, f"{path}.{name}")
    elif not _is_scalar(value, hint):
        yield f"{path} is {value!r:.40}"


def _is_scalar(value, hint):
    if get_origin(hint) is Literal:
        return value in get_args(hint)
    if hint is str:
        return isinstance(value, str)
    return type(value) in ((int, float) if hint is float else (hint,))


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8", newline="\n")
