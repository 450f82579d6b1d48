"""A document as it is read for one format, and what that has to tell the author."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from reportgen.document.files import Files
from reportgen.document.flavour import Flavour
from reportgen.document.syntax import ATTRIBUTE, FENCE
from reportgen.render.language import ENGLISH, Language
from reportgen.render.markup import Markup

BRACES = rf"\{{\s*((?:(?:{ATTRIBUTE}|-)\s*)++)\}}"
"""Attributes, as in {#fig-map .wide width=60%}."""
_ALIASES = {
    "html": ("html", "html4", "html5", "html:js"),
    "pdf": ("pdf", "latex", "typst"),
    "md": ("markdown", "md", "gfm", "commonmark"),
}


@dataclass
class Edition:
    """`markers` has what was typed before the items of lettered lists, by line.

    `hidden` has the numbers of the placed blocks that conditions keep out of this `format`.
    """

    files: Files = field(default_factory=lambda: Files(None))
    flavour: Flavour = field(default_factory=Flavour)
    format: str = "html"
    language: Language = ENGLISH
    notes: list[str] = field(default_factory=list)
    markers: dict[int, str] = field(default_factory=dict)
    hidden: set[int] = field(default_factory=set)
    depends_on_format: bool = False

    @staticmethod
    def of(env: Mapping[str, "Edition"]) -> "Edition":
        return env.get("edition") or Edition()

    def note(self, typed: str, message: str) -> None:
        self.notes.append(str(self.files.fault(typed, message)))

    def is_format(self, name: str) -> bool:
        self.depends_on_format = True
        return name in _ALIASES.get(self.format, (self.format,))

    def shows(self, attributes: Mapping[str, str]) -> bool:
        """Whether something with these attributes belongs in this format."""
        if ".content-visible" in attributes:
            return self._matches(attributes)
        if ".content-hidden" in attributes:
            return not self._matches(attributes)
        return ".hidden" not in attributes

    def _matches(self, attributes: Mapping[str, str]) -> bool:
        tests: dict[str, Callable[[str], bool]] = {
            "format": self.is_format,
            "meta": lambda key: str(self.flavour.value(key)).lower() == "true",
            "profile": lambda name: False,
        }
        conditions = {
            f"{word}-{kind}": (test, word == "when")
            for word in ("when", "unless")
            for kind, test in tests.items()
        }
        typed = [key for key in attributes if key.startswith(("when", "unless"))]
        for key in set(typed) - conditions.keys():
            raise self.files.fault(key, f"the conditions are {', '.join(conditions)}, not {key}.")
        return all(conditions[key][0](attributes[key]) == conditions[key][1] for key in typed)


def attributes(typed: str) -> dict[str, str]:
    """The label is under `id`, and each class under its name with the dot."""
    found = {}
    for word in re.findall(rf"{ATTRIBUTE}|-", typed):
        key, _, value = word.partition("=")
        if word.startswith("#"):
            found["id"] = word[1:]
        else:
            found[".unnumbered" if word == "-" else key] = value.strip("\"'")
    return found


def rewritten(pattern: str, change: Callable[[re.Match[str]], str], markdown: str) -> str:
    """Make a change at each match of a verbose pattern, except in fenced code."""
    return re.sub(
        f"{FENCE}|{pattern}",
        lambda match: match[0] if match["fence"] else change(match),
        markdown,
        flags=re.DOTALL | re.MULTILINE | re.VERBOSE,
    )


def slug(words: str) -> str:
    """The label of something that was given none."""
    return re.sub(r"\W+", "-", words.lower()).strip("-") or "section"


def marker(name: str) -> Markup:
    """A comment that the parser reads as a token of this name."""
    return Markup(f"\n\n<!--reportgen {name}-->\n\n")
