"""Highlighted code: a chunk's, a fence's, or that of the function behind a result."""

import inspect
import re
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from html import escape
from typing import Any

ANNOTATION = re.compile(r"(?:#|//|--|%) *<(\d+)> *$", re.MULTILINE)
"""A comment that ties its line to an item of the numbered list below the code."""
# Few kinds, since each coloured word is an element for the browser and the PDF to lay out.
_CLASSES = {
    "Token.Keyword": "k",
    "Token.Operator.Word": "k",
    "Token.Comment": "c",
    "Token.Literal.String.Doc": "c",
    "Token.Literal.String": "s",
    "Token.Literal.Number": "m",
    "Token.Name.Function": "f",
    "Token.Name.Class": "f",
}


@dataclass(frozen=True)
class Listing:
    """Code, or with no language what code printed. One with a `summary` is folded under it.

    A chunk's `fold` is true, or "show" to start open. Its code is printed in every format.
    Code that stands apart from its output has that output's `label`.
    """

    code: str
    language: str = ""
    summary: str = ""
    fold: bool | str = False
    label: str = ""

    def headed(self, targets: Mapping[str, str]) -> "Listing":
        """Under a comment that says what it makes, such as "Figure 2"."""
        name = targets.get(self.label, self.label).replace("\xa0", " ")
        return replace(self, code=f"# {name}\n{self.code}") if name else self


@lru_cache(maxsize=1024)
def highlighted(code: str, language: str) -> str:
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        tokens = get_lexer_by_name(language or "text").get_tokens(code)
    except ClassNotFound:
        return highlighted(code, "text")
    spans, seen = [], set()
    for kind, text in tokens:
        style = _style(kind)
        mark = ANNOTATION.search(text) if style == "c" else None
        words = escape(text[: mark.start()] if mark else text, quote=False)
        spans.append(f'<span class="{style}">{words}</span>' if style else words)
        if mark:
            spans += [f'<span class="annotation">({mark[1]})</span>'] * (mark[1] not in seen)
            spans.append(text[mark.end() :])
            seen.add(mark[1])
    return f'<pre class="code"><code>{"".join(spans).rstrip()}</code></pre>\n'


@lru_cache(maxsize=256)
def _style(kind: Any) -> str:
    return next((style for name, style in _CLASSES.items() if str(kind).startswith(name)), "")


@lru_cache(maxsize=1024)
def source_of(function: Callable[..., Any]) -> str:
    """The function as it is written, or nothing for one that has no file."""
    try:
        return textwrap.dedent(inspect.getsource(function)).rstrip()
    except (OSError, TypeError):
        return ""
