"""A document parsed, numbered and checked: what every format is written from."""

import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import unquote
from xml.etree import ElementTree

from markdown_it.token import Token

from reportgen.document.files import Files
from reportgen.render import maths
from reportgen.render.markup import printable
from reportgen.render.mentions import Mentions, is_citation
from reportgen.render.numbering import Heading, Numbering
from reportgen.render.parsing import parser, plain, walk
from reportgen.render.pictures import MEDIA, Picture, data_url
from reportgen.render.weaving import Loom, Placed
from reportgen.settings import Settings

_REFERENCES = "# References {.unnumbered}\n\n<!--reportgen references-->"
_NOTE = re.compile(r"\[\^[\w-]+\]")
_RAW_IMAGE = re.compile(r"""(?P<start><img\s[^>]*?(?<![\w-])src=["'])(?!data:)(?P<source>[^"']*)""")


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


def manuscript(loom: Loom, markdown: str) -> Manuscript:
    tokens = parser().parse(markdown)
    types = [token.type for token in tokens]
    if "references" not in types and any(map(is_citation, walk(tokens))):
        end = types.index("footnote_block_open") if "footnote_block_open" in types else len(types)
        tokens[end:end] = parser().parse(_REFERENCES)
    settings, files = loom.document.settings, loom.files
    numbering = Numbering(tokens, loom.placed, files)
    mentions = Mentions(tokens, numbering.targets, files, settings.bibliography)
    parts: dict[str, list[Token]] = {}
    for token in tokens:
        if token.type in ("title", "subtitle", "abstract", "body"):
            part = parts.setdefault(token.type, [])
        else:
            part.append(token)
        _check(token, files)
    outline = [heading for heading in numbering.headings if heading.depth <= 2]
    return Manuscript(settings, files, parts, loom.placed, outline, mentions.references)


def _check(block: Token, files: Files) -> None:
    """Read each image and each formula now, so that no format is half written when one fails."""
    for token in walk([block]):
        if token.type == "image":
            source, alt = str(token.attrs["src"]), str(token.attrs.get("title") or token.content)
            name, suffix, content = _image(source, files)
            picture = Picture(name, alt, files={suffix: content})
            token.meta = {"picture": picture, "width": block.meta.get("width", "")}
        elif token.type == "text" and (note := _NOTE.search(token.content)):
            if re.search(rf"(?<!\\){re.escape(note[0])}", block.content):
                raise files.fault(note[0], f"add the note, on a line that starts '{note[0]}: '.")
        elif token.type.startswith("html_"):
            token.content = _RAW_IMAGE.sub(lambda tag: _embedded(tag, files), token.content)
        elif token.type.startswith("math_"):
            token.content = token.content.strip()
            try:
                maths.mathml(token.content, token.type != "math_inline")
            except maths.BadFormula as error:
                typed = re.split(r"\n|-?\d", token.content)[0] or "$"
                raise files.fault(typed, error.about(token.content)) from None


def _embedded(tag: re.Match[str], files: Files) -> str:
    _, suffix, content = _image(tag["source"], files)
    return tag["start"] + data_url(MEDIA[suffix], content)


def _image(source: str, files: Files) -> tuple[str, str, bytes]:
    """The file's stem, suffix and content."""
    from PIL import Image, UnidentifiedImageError

    name = unquote(source)
    suffix = PurePosixPath(name).suffix.lower().lstrip(".")
    if re.match(r"\w\w+:|//", name):
        raise files.fault(
            name, "the report must work offline: save this image beside the document."
        )
    if suffix not in MEDIA:
        raise files.fault(name, f"{name} is not an image of a known kind: {', '.join(MEDIA)}.")
    path = files.beside(name)
    if path is None:
        raise files.fault(
            name, f"there is no image {name!r}. Paths start from the document's folder."
        )
    try:
        (ElementTree.parse if suffix == "svg" else Image.open)(
            io.BytesIO(content := path.read_bytes())
        )
    except (UnidentifiedImageError, Image.DecompressionBombError, ElementTree.ParseError):
        raise files.fault(name, f"{name} cannot be read as an image. Save it again.") from None
    return path.stem, suffix, content
