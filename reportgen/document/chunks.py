"""A Python chunk as the author wrote it: its code and its `#|` options."""

import re
import textwrap
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from reportgen.document.files import where
from reportgen.errors import InputError, suggestion

_SWITCHES = ("echo", "eval", "include", "output", "warning", "prepare")
_TEXTS = ("label", "fig-cap", "fig-alt", "tbl-cap")
_INCHES = ("fig-width", "fig-height")


@dataclass(frozen=True)
class Chunk:
    """`line` is that of the opening fence, and `code_line` that of the first line of code."""

    file: str
    line: int
    code_line: int
    code: str
    echo: bool | None = None
    eval: bool = True
    include: bool = True
    output: bool = True
    warning: bool = True
    prepare: bool = False
    label: str = ""
    fig_cap: str = ""
    fig_alt: str = ""
    tbl_cap: str = ""
    fig_width: float | None = None
    fig_height: float | None = None

    @property
    def place(self) -> str:
        return where(self.file, self.line)

    @classmethod
    def parse(cls, file: str, line: int, content: str) -> "Chunk":
        from reportgen.document.front_matter import entries

        lines = textwrap.dedent(content).splitlines()
        head = [text[2:] for text in takewhile(lambda text: text.startswith("#|"), lines)]
        options = {
            key.replace("-", "_"): _option(key.replace("_", "-"), value, place)
            for key, value, place in entries(textwrap.dedent("\n".join(head)), file, line + 1)
        }
        return cls(file, line, line + 1 + len(head), "\n".join(lines[len(head) :]), **options)


def _option(key: str, value: Any, place: str) -> Any:
    if key in _SWITCHES:
        if str(value).lower() not in ("true", "false"):
            raise InputError(f"{place}: {key} takes true or false, not {value!r}.")
        return value.lower() == "true"
    if key in _INCHES:
        if not re.fullmatch(r"[1-9]\d?(\.\d*)?", str(value)):
            raise InputError(f"{place}: {key} takes inches, such as 4.5, not {value!r}.")
        return float(value)
    if key not in _TEXTS:
        known = _SWITCHES + _TEXTS + _INCHES
        hint = suggestion(key, known) or f" The options are {', '.join(known)}."
        raise InputError(f"{place}: there is no chunk option {key!r}.{hint}")
    if not isinstance(value, str):
        raise InputError(f"{place}: {key} takes one piece of text. Put it in quotes.")
    if key == "label" and not re.fullmatch(r"[\w-]+", value):
        raise InputError(f"{place}: a label holds only letters, digits, - and _, as in fig-mass.")
    return value
