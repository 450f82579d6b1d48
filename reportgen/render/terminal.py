"""The findings, away from the page."""

from dataclasses import replace
from typing import TYPE_CHECKING

from markdown_it.token import Token

from reportgen.document import load
from reportgen.render.analysis import Analysis
from reportgen.render.markup import printable
from reportgen.render.parsing import parser, plain
from reportgen.render.pictures import Gallery
from reportgen.render.weaving import Loom

if TYPE_CHECKING:
    from reportgen.results import Results


def findings(results: "Results") -> str:
    """Plain text, a paragraph or list item to a line."""
    return "\n".join(_line(token) for token in tokens(results) if token.type == "inline")


def tokens(results: "Results") -> list[Token]:
    document = replace(load("data", {}), settings=results.settings)
    loom = Loom(document, Analysis(lambda _: results, None), Gallery(()))
    return parser().parse(loom.alone("findings.md"))


def _line(token: Token) -> str:
    return printable(plain([token])).replace("\xa0", " ")
