"""Read the image files that an author names."""

import io
import re
from pathlib import PurePosixPath
from urllib.parse import unquote
from xml.etree import ElementTree

from reportgen.document.files import Files
from reportgen.render.pictures import MEDIA, data_url

_RAW_IMAGE = re.compile(r"""(?P<start><img\s[^>]*?(?<![\w-])src=["'])(?!data:)(?P<source>[^"']*)""")


def embedded(html: str, files: Files) -> str:
    """An author's own HTML, with its images in it."""

    def source(tag: re.Match[str]) -> str:
        _, suffix, content = read(tag["source"], files)
        return tag["start"] + data_url(MEDIA[suffix], content)

    return _RAW_IMAGE.sub(source, html)


def read(source: str, files: Files) -> tuple[str, str, bytes]:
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
    content = path.read_bytes()
    try:
        (ElementTree.parse if suffix == "svg" else Image.open)(io.BytesIO(content))
    except (UnidentifiedImageError, Image.DecompressionBombError, ElementTree.ParseError):
        raise files.fault(name, f"{name} cannot be read as an image. Save it again.") from None
    return path.stem, suffix, content
