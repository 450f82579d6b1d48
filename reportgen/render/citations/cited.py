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
    """A `narrative` one is part of its sentence, as in "Fisher (1936) showed"."""

    items: Sequence[Item]
    narrative: bool = False


@dataclass(frozen=True)
class Styled:
    """Markdown for each citation, and by key for each entry of the list, in its order."""

    citations: Sequence[Markup]
    references: Mapping[str, Markup]


def link(label: str, text: str) -> Markup:
    return Markup("[%s](#%s)") % (text, label)
