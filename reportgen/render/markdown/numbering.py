"""Number the sections, tables, figures and equations in the order in which they stand."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from string import ascii_lowercase, ascii_uppercase

from markdown_it.token import Token

from reportgen.blocks import Picture
from reportgen.document.files import Files
from reportgen.render.language import Language
from reportgen.render.markdown.parsing import plain, walk
from reportgen.render.template.expansion import Placed


@dataclass(frozen=True)
class Heading:
    """`depth` is 1 for a section and 2 for a subsection. `number` may be empty."""

    id: str
    depth: int
    number: str
    inline: Token

    @property
    def title(self) -> list[Token]:
        """Its words without links or notes, for use inside a link."""
        return [
            token
            for token in walk(self.inline.children or ())
            if not token.type.startswith(("link_", "footnote_", "mention", "image"))
        ]


class Numbering:
    """Sets `id` and `number` in the tokens' `meta`. `targets` has what a reference reads."""

    def __init__(
        self,
        tokens: Sequence[Token],
        placed: Sequence[Placed],
        files: Files,
        sections: bool,
        language: Language,
    ) -> None:
        self._numbers_sections = sections
        self._whole = ""  # The name of the latest exhibit, whose panels are lettered.
        self.headings: list[Heading] = []
        self.targets: dict[str, str] = {}
        self._files, self._term = files, language.term
        self._counts: Counter[str] = Counter()
        self._open: list[tuple[int, int]] = []  # The level and count of each enclosing section.
        self._in_appendix = False
        self._typed = {token.meta.get("id") for token in tokens}
        for index, token in enumerate(tokens):
            if token.type == "heading_open":
                self._heading(token, tokens[index + 1], tokens[index + 2])
            elif token.type == "math_block_label":
                token.meta["id"] = token.info
                self._count(token, "Equation")
            elif token.type == "exhibit_open":
                self._count(token, token.meta.get("kind") or _kind(tokens[index + 4], placed))
                tokens[index + 1].meta = token.meta
                self._whole, self._counts["panel"] = token.meta["name"], 0
            elif token.type == "div_open" and token.meta["class"] == "panel":
                self._panel(token, _kind(tokens[index + 4], placed))
            elif token.type == "div_open" and token.meta.get("word"):
                self._statement(token)

    def _panel(self, token: Token, kind: str) -> None:
        token.meta["kind"] = kind
        if token.meta.get("lettered"):
            letter = f"({ascii_lowercase[self._counts['panel'] % 26]})"
            self._counts["panel"] += 1
            _prefix(token.meta["title"], f"{letter} ")
            self._register(token, f"{self._whole}\xa0{letter}", f"{self._whole} {letter}")

    def _statement(self, token: Token) -> None:
        self._count(token, token.meta["word"])
        title = token.meta["title"]
        joint = "" if not title.content else " " if title.content.startswith("(") else ": "
        _prefix(title, token.meta["name"] + joint)

    def _count(self, token: Token, kind: str) -> None:
        self._counts[kind] += 1
        name = f"{self._term(kind)}\xa0{self._counts[kind]}"
        token.meta |= {"kind": kind, "number": str(self._counts[kind]), "name": name}
        self._register(token, name, name)

    def _heading(self, token: Token, title: Token, end: Token) -> None:
        level = int(token.tag[1])
        if ".appendix" in token.meta and not self._in_appendix:
            self._in_appendix, self._open = True, []
        outer = [entry for entry in self._open if entry[0] < level]
        before = self._open[len(outer)][1] if len(self._open) > len(outer) else 0
        is_numbered = ".unnumbered" not in token.meta and all(n > 0 for _, n in outer)
        is_numbered &= self._numbers_sections
        # An unnumbered section keeps its predecessor's count, negated, for its successor.
        self._open = [*outer, (level, abs(before) + 1 if is_numbered else -abs(before))]
        parts = [str(number) for _, number in self._open]
        if self._in_appendix:
            parts[0] = ascii_uppercase[(int(parts[0]) - 1) % 26]
        number = ".".join(parts) if is_numbered else ""
        token.meta["number"] = number
        token.tag = end.tag = f"h{min(len(self._open) + 1, 6)}"
        text = plain([title])
        word = self._term("Appendix" if self._in_appendix else "Section")
        self._register(token, f"{word}\xa0{number}" if number else text, text)
        self.headings.append(Heading(token.meta["id"], len(self._open), number, title))

    def _register(self, token: Token, reading: str, stem: str) -> None:
        label = token.meta.get("id")
        if label in self.targets:
            raise self._files.fault(
                f"#{label}", f"the label {label!r} is used twice. Rename or remove one of them."
            )
        if label is None:
            slug = re.sub(r"\W+", "-", stem.lower()).strip("-") or "section"
            choices = (f"{slug}-{n}" if n > 1 else slug for n in count(1))
            label = next(c for c in choices if c not in self.targets and c not in self._typed)
        token.meta["id"] = label
        self.targets[label] = reading


def _kind(body: Token, placed: Sequence[Placed]) -> str:
    is_picture = body.type == "placed" and isinstance(placed[body.meta["index"]], Picture)
    return "Figure" if is_picture or body.type == "inline" else "Table"


def _prefix(inline: Token, words: str) -> None:
    inline.children = [Token("text", "", 0, content=words), *(inline.children or ())]
