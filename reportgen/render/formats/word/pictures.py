"""The kind and the size of a picture in Word, which shrinks none to fit."""

import io
import re
from xml.etree import ElementTree

from PIL import Image

from reportgen.render.page import Page

_FOR_CAPTION = 100  # The points of its page that a tall picture leaves free.
_POINTS = {"": 0.75, "px": 0.75, "pt": 1, "em": 11, "mm": 72 / 25.4, "cm": 72 / 2.54, "in": 72}


def readable(suffix: str, content: bytes) -> tuple[str, bytes]:
    """Few versions of Word show WebP."""
    if suffix != "webp":
        return suffix, content
    Image.open(io.BytesIO(content)).save(stream := io.BytesIO(), "png")
    return "png", stream.getvalue()


def fitted(suffix: str, content: bytes, typed_width: str, line: float, page: Page) -> str:
    """The attributes that give it the author's width or its own, within the line and the page."""
    width, height = _size(suffix, content)
    tallest = page.height - page.margin - page.foot - _FOR_CAPTION
    inches = min(points(typed_width, line) or width, line, tallest * width / height) / 72
    return f'width="{inches:.3f}in" height="{inches * height / width:.3f}in"'


def points(length: str, line: float) -> float:
    """A length as CSS has it, or 0."""
    typed = re.fullmatch(r"(\d*\.?\d+)(.*)", length.strip())
    return float(typed[1]) * (_POINTS | {"%": line / 100}).get(typed[2], 0) if typed else 0


def _size(suffix: str, content: bytes) -> tuple[float, float]:
    """The width and height that an image gives itself, in points."""
    if suffix == "svg":
        root = ElementTree.fromstring(content)
        box = [points(it, 0) for it in root.get("viewBox", "").replace(",", " ").split()[2:]]
        own = [points(root.get(side, ""), 0) for side in ("width", "height")]
        width, height = next((it for it in (own, box) if len(it) == 2 and all(it)), (225, 112))
        return width, height
    with Image.open(io.BytesIO(content)) as image:
        scale = 72 / max(float(image.info.get("dpi", [0])[0]), 96)
        return image.width * scale, image.height * scale
