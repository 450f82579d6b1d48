"""Read the image files that an author names."""

import base64
import binascii
import io
import re
from pathlib import Path, PurePosixPath
from urllib.parse import unquote
from xml.etree import ElementTree

from markdown_it.token import Token

from reportgen.document.files import Files
from reportgen.render.markdown.extensions.edition import Edition
from reportgen.render.pictures import MEDIA, data_url

_SOURCE = r"""(?i)(?P<start><img\s[^>]*?(?<![\w-])src\s*=\s*+(?P<quote>["'])?+)"""
_ADDRESS = r"""(?(quote)[^"']*|[^\s>]*)"""
_RAW_IMAGE = re.compile(rf"{_SOURCE}(?!data:)(?P<source>{_ADDRESS})")
_RAW_REMOTE = re.compile(rf"{_SOURCE}(?P<source>(?:https?:)?//{_ADDRESS})[^>]*>")
_RAW_WIDTH = re.compile(
    r"""(?i)(<img\b[^>]*?(?<![\w-])width\s*[=:]\s*["']?([\d.]+)(px|%)?(?![\w.])[^>]*?)\s*/?>"""
)
_INLINED = re.compile(r"data:image/(\w+)[^,]*;base64,(.*)")


def name_if_remote(token: Token, edition: Edition) -> None:
    """A picture on the web, such as a notebook's badge, gives way to its words or its address."""
    html = token.content if token.type.startswith("html_") else ""
    sources = [tag["source"] for tag in _RAW_REMOTE.finditer(html)]
    if sources:
        token.content = _RAW_REMOTE.sub(r"[Image: \g<source>]", token.content)
    elif token.type == "image" and re.match("(https?:)?//", str(token.attrs["src"])):
        sources = [str(token.attrs["src"])]
        token.type, token.children = "text", None
        token.content = f"[Image: {token.content or sources[0]}]"
    for source in sources:
        edition.note(source, "this image is not fetched. To show it, save it beside the document.")


def embedded(html: str, files: Files) -> str:
    """An author's own HTML, with its images in it.

    A width is given both ways, since WeasyPrint reads only the style and pandoc only the attribute.
    """

    def sized(tag: re.Match[str]) -> str:
        width = tag[2] + (tag[3] or "px")
        return f'{tag[1]} width="{width}" style="width:{width}">'

    def source(tag: re.Match[str]) -> str:
        _, suffix, content = read(tag["source"], files)
        return tag["start"] + data_url(MEDIA[suffix], content)

    return _RAW_IMAGE.sub(source, _RAW_WIDTH.sub(sized, html))


def read(source: str, files: Files) -> tuple[str, str, bytes]:
    """The file's stem, suffix and content."""
    from PIL import Image, UnidentifiedImageError

    if (inlined := _INLINED.fullmatch(source)) and inlined[1] in MEDIA:
        name, stem, suffix = source[:30], "image", inlined[1]
    else:
        name, path = unquote(source), _path(unquote(source), files)
        stem, suffix = path.stem, path.suffix.lower().lstrip(".")
    try:
        content = base64.b64decode(inlined[2]) if inlined else path.read_bytes()
        (ElementTree.parse if suffix == "svg" else Image.open)(io.BytesIO(content))
    except (
        UnidentifiedImageError,
        Image.DecompressionBombError,
        ElementTree.ParseError,
        binascii.Error,
    ):
        raise files.fault(name, f"{name} cannot be read as an image. Save it again.") from None
    return stem, suffix, content


def _path(name: str, files: Files) -> Path:
    if re.match(r"\w\w+:|//", name):
        raise files.fault(
            name, "the report must work offline: save this image beside the document."
        )
    if PurePosixPath(name).suffix.lower().lstrip(".") not in MEDIA:
        raise files.fault(name, f"{name} is not an image of a known kind: {', '.join(MEDIA)}.")
    path = files.beside(name)
    if path is None:
        raise files.fault(
            name, f"there is no image {name!r}. Paths start from the document's folder."
        )
    return path
