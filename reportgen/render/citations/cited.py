"""What a citation style is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reportgen.render.markup import Markup


@dataclass(frozen=True)
class Item:
    """`prefix` and `suffix` are the author's Markdown. One that is not `named` shows no authors."""

    key: str
    prefix: str = ""
    suffix: str = ""
    named: bool = True


@dataclass(frozen=True)
class Citation:
    """A `narrative` one is part of its sentence, as in "Fisher (1936) showed".

    `notes_called` counts the author's footnotes so far. If it is `in_note`, the last one holds it.
    """

    items: Sequence[Item]
    narrative: bool = False
    notes_called: int = 0
    in_note: bool = False


@dataclass(frozen=True)
class Written:
    """The Markdown that stands for a citation, and that of its footnote, if it gets one."""

    text: Markup
    note: Markup | None = None


@dataclass(frozen=True)
class Styled:
    """Each citation, and by key the Markdown of each entry of the list, in its order."""

    citations: Sequence[Written]
    references: Mapping[str, Markup]


def link(label: str, text: str) -> Markup:
    return Markup("[%s](#%s)") % (text, label)
