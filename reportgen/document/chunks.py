"""A Python chunk as the author wrote it: its code and its `#|` options."""

import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from reportgen.document.files import where
from reportgen.errors import InputError, suggestion

_SWITCHES = ("echo", "eval", "include", "output", "warning", "prepare", "error", "code-fold")
_TEXTS = ("label", "fig-alt", "code-summary", "layout", "layout-ncol", "layout-nrow")
_LISTING = ("lst-label", "lst-cap")
_CAPTIONS = ("fig-cap", "tbl-cap", "fig-subcap", "tbl-subcap")
_INCHES = ("fig-width", "fig-height")
_WORDS = {"output": ("asis",), "echo": ("fenced",), "code-fold": ("show",)}
_KNOWN = _SWITCHES + _TEXTS + _CAPTIONS + _INCHES + _LISTING
# Quarto's options that look like a slip for one of ours.
_IGNORED = re.compile(
    r"panel|width|height|output-.+|out-(width|height)|(attr|class)-.+|(.+-)?cap-location"
    r"|(fig|tbl)-(align|pos|env|scap|link|dpi|asp|format|column|colwidths|keep)"
    r"|layout-v?align|code-(overflow|line-numbers)"
)
_OPTION = re.compile(r"# ?\|")
_BRACED = re.compile(r"""([\w.-]+) *= *("[^"]*"|'[^']*'|[^\s,}]+)""")
INLINE = re.compile(r"(?<!`)`\{python\}\s+(?P<expression>[^`]+)`(?!`)")
_INLINE_CODE = '(lambda v: display(v) if hasattr(v, "_repr_markdown_") else print(v))({})'


@dataclass(frozen=True)
class Chunk:
    """`line` is that of the opening fence, and `code_line` that of the first line of code.

    Each caption option holds one text per output. `head` has the options as typed, and `ignored`
    names those that have no effect. `as_jupyter` shows values as a notebook does, not in our style.
    """

    file: str
    line: int
    code_line: int
    code: str
    echo: bool | str | None = None
    eval: bool = True
    include: bool = True
    output: bool | str = True
    warning: bool = True
    prepare: bool = False
    label: str = ""
    error: bool = False
    fig_cap: tuple[str, ...] = ()
    fig_subcap: tuple[str, ...] = ()
    fig_alt: str = ""
    tbl_cap: tuple[str, ...] = ()
    tbl_subcap: tuple[str, ...] = ()
    fig_width: float | None = None
    fig_height: float | None = None
    code_fold: bool | str = False
    code_summary: str = ""
    layout: str = ""
    layout_ncol: str = ""
    layout_nrow: str = ""
    lst_label: str = ""
    lst_cap: str = ""
    as_jupyter: bool = False
    head: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()

    @property
    def place(self) -> str:
        return where(self.file, self.line)

    @property
    def is_inline(self) -> bool:
        return self.code_line == self.line

    @property
    def listed(self) -> str:
        """The code for a reader. With `echo: fenced`, that is the whole chunk."""
        code = self.code.strip("\n")
        if self.echo != "fenced":
            return code
        options = [line for line in self.head if not re.search(r"\becho:", line)]
        return "\n".join(["```{python}", *options, code, "```"])

    @classmethod
    def parse(
        cls, file: str, line: int, info: str, content: str, defaults: Mapping[str, Any]
    ) -> "Chunk":
        """`info` may have options as R Markdown types them: {python setup, echo=FALSE}."""
        from reportgen.document.front_matter import entries

        lines = textwrap.dedent(content).splitlines()
        blank = len([*takewhile(lambda text: not text.strip(), lines)])
        head = tuple(takewhile(_OPTION.match, lines[blank:]))
        source = textwrap.dedent("\n".join(text.partition("|")[2] for text in head))
        options, ignored = dict(defaults), []
        braced = [(key, it.strip("\"'"), where(file, line)) for key, it in _BRACED.findall(info)]
        for key, value, place in [*braced, *entries(source, file, line + 1 + blank)]:
            name = re.sub("[_.]", "-", key)
            if _IGNORED.fullmatch(name) or not suggestion(name, _KNOWN):
                ignored.append(name)
            else:
                options[name.replace("-", "_")] = option(name, value, place)
        start = blank + len(head)
        code = "\n".join(lines[start:])
        return cls(file, line, line + 1 + start, code, head=head, ignored=tuple(ignored), **options)

    @classmethod
    def inline(cls, file: str, line: int, expression: str) -> "Chunk":
        """A value in a sentence: a chunk that prints it, or displays it if it is Markdown."""
        return cls(file, line, line, _INLINE_CODE.format(expression))


def switch(key: str, value: Any, place: str) -> bool:
    if str(value).lower() not in ("true", "false"):
        raise InputError(f"{place}: {key} takes true or false, not {value!r}.")
    return str(value).lower() == "true"


def option(key: str, value: Any, place: str) -> Any:
    """The checked value of a chunk's option."""
    if key not in _KNOWN:
        raise InputError(f"{place}: there is no chunk option {key!r}.{suggestion(key, _KNOWN)}")
    if key in _SWITCHES:
        return value if value in _WORDS.get(key, ()) else switch(key, value, place)
    if key in _INCHES:
        if not re.fullmatch(r"[1-9]\d?(\.\d*)?", str(value)):
            raise InputError(f"{place}: {key} takes inches, such as 4.5, not {value!r}.")
        return float(value)
    if key == "layout":
        return str(value).replace("'", "")
    texts = value if isinstance(value, list) and key in _CAPTIONS else [value]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"{place}: {key} takes one piece of text. Put it in quotes.")
    if key.endswith("label") and not re.fullmatch(r"[\w-]+", value):
        raise InputError(f"{place}: a label holds only letters, digits, - and _, as in fig-mass.")
    if key.endswith("subcap") and value in ("true", "false"):
        return ("",) if value == "true" else ()
    return tuple(texts) if key in _CAPTIONS else value
