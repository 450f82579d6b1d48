"""A document parsed, numbered and checked: what every format is written from."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from markdown_it.token import Token

from reportgen.blocks import Picture
from reportgen.document.files import Files
from reportgen.figures.characters import printable
from reportgen.render.markdown import images, maths
from reportgen.render.markdown.mentions import Mentions, cited_keys
from reportgen.render.markdown.numbering import Heading, Numbering
from reportgen.render.markdown.parsing import parser, plain, walk
from reportgen.render.template.expansion import Placed
from reportgen.settings import Settings

_REFERENCES = "# References {.unnumbered}\n\n<!--reportgen references-->"
_NOTE = re.compile(r"\[\^[\w-]+\]")


@dataclass(frozen=True)
class Manuscript:
    """`parts` has the tokens of the title, subtitle, abstract and body.

    `outline` has the headings that a table of contents lists.
    """

    settings: Settings
    files: Files
    parts: Mapping[str, Sequence[Token]]
    placed: Sequence[Placed]
    outline: Sequence[Heading]
    references: Mapping[str, Token]

    def inline(self, part: str) -> list[Token]:
        """The title or subtitle, without the paragraph around it."""
        return [token for token in self.parts[part] if token.type == "inline"]

    @property
    def title(self) -> str:
        return plain(self.inline("title"))

    @property
    def byline(self) -> list[str]:
        """The lines under the title: the authors, then the other details."""
        settings = self.settings
        *others, last = settings.author or [""]
        student = settings.student_number and f"Student number {settings.student_number}"
        lines = [
            " and ".join(filter(None, [", ".join(others), last])),
            " · ".join(filter(None, [student, settings.course, settings.date])),
        ]
        return [printable(line) for line in lines if line]


def manuscript(
    markdown: str, placed: Sequence[Placed], files: Files, settings: Settings
) -> Manuscript:
    tokens = parser().parse(markdown)
    types = [token.type for token in tokens]
    if "references" not in types and any(map(cited_keys, walk(tokens))):
        end = types.index("footnote_block_open") if "footnote_block_open" in types else len(types)
        tokens[end:end] = parser().parse(_REFERENCES)
    numbering = Numbering(tokens, placed, files)
    mentions = Mentions(tokens, numbering.targets, files, settings.bibliography or ())
    parts: dict[str, list[Token]] = {}
    for token in tokens:
        if token.type in ("title", "subtitle", "abstract", "body"):
            part = parts.setdefault(token.type, [])
        else:
            part.append(token)
        _check(token, files)
    outline = [heading for heading in numbering.headings if heading.depth <= 2]
    return Manuscript(settings, files, parts, placed, outline, mentions.references)


def _check(block: Token, files: Files) -> None:
    """Read each image and each formula now, so that no format is half written when one fails."""
    for token in walk([block]):
        if token.type == "image":
            source, alt = str(token.attrs["src"]), str(token.attrs.get("title") or token.content)
            name, suffix, content = images.read(source, files)
            picture = Picture(name, alt, files={suffix: content})
            token.meta = {"picture": picture, "width": block.meta.get("width", "")}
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
