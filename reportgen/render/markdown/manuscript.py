"""A document parsed, numbered and checked: what every format is written from."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from markdown_it.token import Token

from reportgen.blocks import Picture
from reportgen.document.files import Files
from reportgen.document.flavour import Flavour
from reportgen.figures.characters import printable
from reportgen.render.language import Language, language
from reportgen.render.listings import Listing
from reportgen.render.markdown import images, maths
from reportgen.render.markdown.extensions import leftovers, pointers
from reportgen.render.markdown.extensions.edition import Edition
from reportgen.render.markdown.mentions import Mentions, cited_keys
from reportgen.render.markdown.numbering import Heading, Numbering
from reportgen.render.markdown.parsing import parse, parser, plain, walk
from reportgen.render.template.expansion import FRONT_PARTS, Placed
from reportgen.settings import Settings

_REFERENCES = "# %s {.unnumbered}\n\n<!--reportgen references-->"
_NOTE = re.compile(r"\[\^[\w-]+\]")


@dataclass(frozen=True)
class Manuscript:
    """`parts` has the tokens of the title, subtitle, abstract, header, footer and body.

    `outline` has the headings that a table of contents lists.
    """

    settings: Settings
    files: Files
    parts: Mapping[str, Sequence[Token]]
    placed: Sequence[Placed]
    outline: Sequence[Heading]
    references: Mapping[str, Token]
    flavour: Flavour

    def listed(self, marker: Mapping[str, int]) -> list[Heading]:
        """The headings for one table of contents, whose marker may give a lesser depth."""
        depth = marker.get("index")
        return [heading for heading in self.outline if not depth or heading.depth <= depth]

    def inline(self, part: str) -> list[Token]:
        """The title or subtitle, without the paragraph around it."""
        return [token for token in self.parts[part] if token.type == "inline"]

    @property
    def title(self) -> str:
        return self.text("title")

    @property
    def language(self) -> Language:
        return language(self.settings.lang)

    def text(self, part: str) -> str:
        return plain(self.inline(part))

    @property
    def byline(self) -> list[str]:
        """The lines under the title: the authors, then the other details."""
        settings, term = self.settings, self.language.term
        *others, last = settings.author or [""]
        student = settings.student_number and (
            f"{term('Student number')} {settings.student_number}"
        )
        keywords = ", ".join(self.flavour.texts("keywords"))
        lines = [
            f" {term('and')} ".join(filter(None, [", ".join(others), last])),
            *self.flavour.affiliations,
            " · ".join(filter(None, [student, settings.course, settings.date])),
            *self.flavour.texts("description"),
            ", ".join(self.flavour.texts("categories")),
            keywords and f"{term('Keywords')}: {keywords}",
        ]
        return [printable(line) for line in lines if line]


def manuscript(
    markdown: str, placed: Sequence[Placed], edition: Edition, settings: Settings
) -> Manuscript:
    files, flavour = edition.files, edition.flavour
    tokens = parse(markdown, edition)
    pointing = pointers.set_apart(walk(tokens), edition, settings)
    if flavour.toc and all(token.type != "contents" for token in tokens):
        tokens.insert([token.type for token in tokens].index("body") + 1, Token("contents", "", 0))
    if flavour.value("nocite") or any(map(cited_keys, walk(tokens))):
        _add_references(tokens, edition)
    numbering = Numbering(tokens, placed, edition, {it.meta.get("key") for it in pointing})
    for token in pointing:
        pointers.resolve(token, numbering.targets, edition)
    mentions = Mentions(tokens, numbering.targets, edition, settings)
    parts: dict[str, list[Token]] = {}
    for token in tokens:
        if token.type in (*FRONT_PARTS, "body"):
            part = parts.setdefault(token.type, [])
        else:
            part.append(token)
        _check(token, edition)
        leftovers.report(token, edition)
    outline = [heading for heading in numbering.headings if heading.depth <= flavour.toc_depth]
    headed = [it.headed(numbering.targets) if isinstance(it, Listing) else it for it in placed]
    shown = [Listing("") if at in edition.hidden else block for at, block in enumerate(headed)]
    return Manuscript(settings, files, parts, shown, outline, mentions.references, flavour)


def _add_references(tokens: list[Token], edition: Edition) -> None:
    """A list that the author has not placed ends the text. To pandoc, a last heading is its own."""
    if any(token.type == "references" for token in tokens):
        return
    ends = (at for at, token in enumerate(tokens) if _follows_text(token, edition.flavour))
    end = next(ends, len(tokens))
    section = parser().parse(_REFERENCES % edition.language.term("References"))
    has_heading = edition.flavour.pandoc and tokens[end - 1].type == "heading_close"
    tokens[end:end] = section[-1:] if has_heading else section


def _follows_text(token: Token, flavour: Flavour) -> bool:
    is_appendix = token.type == "heading_open" and ".appendix" in token.meta
    return (is_appendix and not flavour.is_quarto) or token.type == "footnote_block_open"


def _check(block: Token, edition: Edition) -> None:
    """Read each image and each formula now, so that no format is half written when one fails."""
    files = edition.files
    for token in walk([block]):
        if edition.flavour.pandoc:
            images.name_if_remote(token, edition)
        if token.type == "image":
            given = block.meta | token.meta
            alt = str(given.get("fig-alt") or token.attrs.get("title") or token.content)
            source = str(token.attrs["src"])
            name, suffix, content = images.read(source, files)
            picture = Picture(name, alt, files={suffix: content}, width=given.get("width", ""))
            token.meta = {"picture": picture}
        elif token.type == "text" and (note := _NOTE.search(token.content)):
            if re.search(rf"(?<!\\){re.escape(note[0])}", block.content):
                raise files.fault(note[0], f"add the note, on a line that starts '{note[0]}: '.")
        elif token.type.startswith("html_"):
            token.content = images.embedded(token.content, files)
        elif token.type.startswith("math_"):
            token.content = token.content.strip()
            try:
                maths.mathml(token.content, token.type != "math_inline")
            except maths.BadFormula as error:
                typed = re.split(r"\n|-?\d", token.content)[0] or "$"
                raise files.fault(typed, error.about(token.content)) from None
