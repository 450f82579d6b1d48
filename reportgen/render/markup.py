"""The single escaping rule: whatever is not our own Markup reaches the page as text."""

import html
import re
import string
from typing import Any

import markupsafe

_CONTROLS = dict.fromkeys([*range(32), *range(127, 160), 0xFFFE, 0xFFFF], "\ufffd")
_SPACES = dict.fromkeys(map(ord, "\t\n\r"), " ")
# Direction overrides in a name would turn the rest of the sentence around.
_OVERRIDES = dict.fromkeys(range(0x202A, 0x202F))
_PRINTABLE: dict[int, str | None] = {**_CONTROLS, **_SPACES, **_OVERRIDES}
_REFERENCES = {ord(mark): f"&#{ord(mark)};" for mark in string.punctuation}
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_POWER = re.compile("(?<=×\xa010)[⁻⁰¹²³⁴-⁹]+")
RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "−0123456789")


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


def printable(text: str) -> str:
    """One line, without the control characters that drive terminals and break XML."""
    return text.translate(_PRINTABLE)


def isolated(text: str) -> str:
    """Right-to-left text between Unicode's isolates, so that its neighbours keep their order."""
    return f"\u2068{text}\u2069" if _RIGHT_TO_LEFT.search(text) else text


def as_html(text: str) -> str:
    """Text for an element's content, with the powers of ten set as superscripts."""
    return _POWER.sub(
        lambda power: f"<sup>{power[0].translate(LOWERED)}</sup>", html.escape(text, quote=False)
    )
