"""Number the sections, tables, figures and equations in the order in which they stand."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count
from string import ascii_lowercase, ascii_uppercase

from markdown_it.token import Token

from reportgen.blocks import Picture
from reportgen.render.markdown.extensions.edition import Edition, slug
from reportgen.render.markdown.extensions.pointers import KINDS
from reportgen.render.markdown.parsing import plain, walk
from reportgen.render.template.expansion import Placed

_PREFIXES = {word: prefix for prefix, word in KINDS.items()}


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
        edition: Edition,
        referred: Collection[str | None],
    ) -> None:
        r"""`referred` has the labels that a `\ref` names."""
        self.headings: list[Heading] = []
        self.targets: dict[str, str] = {}
        self._edition, self._flavour = edition, edition.flavour
        self._whole = ""  # The name of the latest exhibit, whose panels are lettered.
        self._counts: Counter[str] = Counter()
        self._open: list[tuple[int, int]] = []  # The level and count of each enclosing section.
        self._in_appendix = False
        headings = [it for it in tokens if it.type == "heading_open"]
        self._top = min((int(h.tag[1]) for h in headings if ".unnumbered" not in h.meta), default=1)
        self._typed = {token.meta.get("id") for token in tokens}
        for index, token in enumerate(tokens):
            if token.type == "heading_open":
                self._heading(token, tokens[index + 1], tokens[index + 2])
            elif token.type == "math_block_label":
                self._equation(token, token.info in referred)
            elif token.type == "exhibit_open":
                self._count(token, token.meta.get("kind") or _kind(tokens[index + 4], placed))
                token.meta["is_caption_below"] = self._is_caption_below(token.meta["kind"])
                tokens[index + 1].meta = token.meta
                self._whole, self._counts["panel"] = self.targets[token.meta["id"]], 0
            elif token.type == "div_open" and token.meta["class"] == "panel":
                self._panel(token, _kind(tokens[index + 4], placed))
            elif token.type == "div_open" and token.meta.get("word"):
                self._statement(token)

    def _equation(self, token: Token, is_referred: bool) -> None:
        r"""Quarto's page has no number for a `\label`, so one is given only where it is needed."""
        if self._flavour.is_quarto and not (token.info.startswith("eq-") or is_referred):
            token.type = "math_block"
        else:
            token.meta["id"] = token.info
            self._count(token, "Equation")

    def _panel(self, token: Token, kind: str) -> None:
        token.meta |= {"kind": kind, "is_caption_below": self._is_caption_below(kind)}
        if token.meta.get("lettered"):
            letter = f"({ascii_lowercase[self._counts['panel'] % 26]})"
            self._counts["panel"] += 1
            _prefix(token.meta["title"], f"{letter} ")
            self._register(token, f"{self._whole}\xa0{letter}", f"{self._whole} {letter}")

    def _is_caption_below(self, kind: str) -> bool:
        keys = f"{_PREFIXES[kind]}-cap-location", "cap-location"
        sides = [it for it in map(self._flavour.value, keys) if it in ("top", "bottom")]
        return sides[0] == "bottom" if sides else kind == "Figure"

    def _statement(self, token: Token) -> None:
        self._count(token, token.meta["word"])
        title = token.meta["title"]
        joint = "" if not title.content else " " if title.content.startswith("(") else ": "
        _prefix(title, token.meta["name"] + joint)

    def _count(self, token: Token, kind: str) -> None:
        self._counts[kind] += 1
        number, title = str(self._counts[kind]), self._word(kind, "title")
        name = f"{title}\xa0{number}"
        token.meta |= {"kind": kind, "number": number, "name": name}
        self._register(token, f"{self._word(kind, 'prefix')}\xa0{number}", name)

    def _word(self, kind: str, use: str) -> str:
        """What `crossref` in the front matter calls it, in a caption or in a reference."""
        typed = self._flavour.value(f"crossref.{_PREFIXES.get(kind)}-{use}")
        return typed if isinstance(typed, str) else self._edition.language.term(kind)

    def _heading(self, token: Token, title: Token, end: Token) -> None:
        level = int(token.tag[1])
        if ".appendix" in token.meta and not (self._in_appendix or self._flavour.is_quarto):
            self._in_appendix, self._open = True, []
        outer = [entry for entry in self._open if entry[0] < level]
        last_level, before = (self._open[len(outer) :] or [(level, 0)])[0]
        if self._flavour.is_quarto and last_level != level:
            before = 0
        is_numbered = ".unnumbered" not in token.meta and all(n > 0 for _, n in outer)
        is_numbered &= self._flavour.number_sections and level <= self._flavour.number_depth
        # An unnumbered section keeps its predecessor's count, negated, for its successor.
        self._open = [*outer, (level, abs(before) + 1 if is_numbered else -abs(before))]
        parts = [str(number) for _, number in self._open]
        if self._flavour.is_quarto:  # A level that was skipped counts as 0.
            parts = [str(dict(self._open).get(it, 0)) for it in range(self._top, level + 1)]
        if self._in_appendix:
            parts[0] = ascii_uppercase[(int(parts[0]) - 1) % 26]
        number = ".".join(parts) if is_numbered else ""
        token.meta["number"] = number
        token.tag = end.tag = f"h{min(len(self._open) + 1, 6)}"
        text = plain([title])
        word = self._word("Appendix" if self._in_appendix else "Section", "prefix")
        self._register(token, f"{word}\xa0{number}" if number else text, text)
        self.headings.append(Heading(token.meta["id"], len(self._open), number, title))

    def _register(self, token: Token, reading: str, stem: str) -> None:
        label = token.meta.get("id")
        if label in self.targets:
            raise self._edition.files.fault(
                f"#{label}", f"the label {label!r} is used twice. Rename or remove one of them."
            )
        if label is None:
            choices = (f"{slug(stem)}-{n}" if n > 1 else slug(stem) for n in count(1))
            label = next(c for c in choices if c not in self.targets and c not in self._typed)
        token.meta["id"] = label
        self.targets[label] = reading


def _kind(body: Token, placed: Sequence[Placed]) -> str:
    is_picture = body.type == "placed" and isinstance(placed[body.meta["index"]], Picture)
    return "Figure" if is_picture or body.type == "inline" else "Table"


def _prefix(inline: Token, words: str) -> None:
    inline.children = [Token("text", "", 0, content=words), *(inline.children or ())]
