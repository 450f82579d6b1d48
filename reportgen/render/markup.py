"""The single escaping rule: whatever is not our own Markup reaches the page as text."""

import html
import re
import string
from typing import Any

import markupsafe

from reportgen.figures.characters import LOWERED, RIGHT_TO_LEFT, printable

_REFERENCES = {ord(mark): f"&#{ord(mark)};" for mark in string.punctuation}
_POWER = re.compile("(?<=×\xa010)[⁻⁰¹²³⁴-⁹]+")


class Markup(markupsafe.Markup):
    """Markdown or HTML that we or the author wrote. Text joined to it is escaped first."""

    __slots__ = ()

    @classmethod
    def escape(cls, value: Any, /) -> "Markup":
        """Character references mean the same in Markdown and HTML, and start no syntax."""
        if isinstance(value, Markup):
            return value
        text = isolated(printable(str(value))).translate(_REFERENCES)
        return cls(text.replace("  ", "&#32;&#32;"))


def isolated(text: str) -> str:
    """Right-to-left text between Unicode's isolates, so that its neighbours keep their order."""
    return f"\u2068{text}\u2069" if RIGHT_TO_LEFT.search(text) else text


def as_html(text: str) -> str:
    """Text for an element's content, with the powers of ten set as superscripts."""
    return _POWER.sub(
        lambda power: f"<sup>{power[0].translate(LOWERED)}</sup>", html.escape(text, quote=False)
    )
