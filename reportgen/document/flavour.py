"""How a document's text is read and laid out, where Quarto's ways differ from ours."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from reportgen.document.front_matter import strings


@dataclass(frozen=True)
class Flavour:
    """`pandoc` turns on the Markdown of .qmd files and notebooks, such as CO~2~ and (a) lists.

    Such a file that analyses nothing has no stock text to suit, and `is_quarto` in its conventions
    too. `meta` is the front matter as typed, and `preamble` the LaTeX that may define macros.
    Unless the author `chose_csl`, APA stands in for a citation style that cannot be used.
    """

    pandoc: bool = False
    is_quarto: bool = False
    number_sections: bool = True
    number_depth: int = 6
    toc: bool | None = None
    toc_depth: int = 2
    affiliations: tuple[str, ...] = ()
    chose_csl: bool = False
    preamble: str = ""
    meta: Mapping[str, Any] = field(default_factory=dict)

    def value(self, name: str) -> Any:
        """An entry of the front matter, such as `params.year`. None if there is none."""
        found: Any = self.meta
        for key in name.split("."):
            found = found.get(key) if isinstance(found, Mapping) else None
        return found

    def texts(self, name: str) -> list[str]:
        """Every piece of text in an entry, such as each of the `keywords`."""
        return [" ".join(text.split()) for text in strings(self.value(name))]
