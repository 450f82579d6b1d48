"""The findings, away from the page."""

from typing import TYPE_CHECKING

from markdown_it.token import Token

from reportgen.document import Document
from reportgen.document.files import Text
from reportgen.figures.characters import printable
from reportgen.render.markdown.parsing import parser, plain
from reportgen.render.pictures import Drawings
from reportgen.render.template.expansion import Expander

if TYPE_CHECKING:
    from reportgen.results import Results


def findings(results: "Results") -> str:
    """Plain text, a paragraph or list item to a line."""
    text = Text("", "", stock=True)
    document = Document(None, results.settings, None, "", text, text)
    expander = Expander(document, results, Drawings(()))
    tokens = parser().parse(expander.alone("findings.md"))
    return "\n".join(_line(token) for token in tokens if token.type == "inline")


def _line(token: Token) -> str:
    return printable(plain([token])).replace("\xa0", " ")
