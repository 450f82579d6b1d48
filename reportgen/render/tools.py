"""What the page's scripts need beside a table or a figure. Without them none of it shows."""

import json
import math
import re
import zlib
from collections.abc import Sequence
from html import escape

from reportgen.blocks import Picture
from reportgen.render.pictures import MEDIA, Drawing, Drawings, data_url

_PHONE = "screen and (max-width: 44rem)"  # As in tools.css.
_LEGIBLE, _TINY = 9.05, 6  # In pixels on a phone; and in points, below which text is decoration.
_WIDTH = re.compile(rb'<svg[^>]* viewBox="0 0 ([\d.]+) ')
_TEXT_SIZE = re.compile(rb'font-size(?:="|: )([\d.]+)|font: [^;"]*?([\d.]+)px')


def for_table(name: str, rows: Sequence[Sequence[str]], is_whole: bool = True) -> str:
    return _bar(name, f' data-cells="{_packed(rows)}"' + " data-part" * (not is_whole))


def for_figure(name: str, image: str) -> str:
    """The image in a frame that scrolls where the screen is too narrow for its text."""
    frame = f'<div class="picture" tabindex="0" role="group" aria-label="{escape(name)}">'
    content = f'<span class="plot"><picture>{image}</picture></span>'
    return f"{frame}{content}</div>{_bar(name, ' data-figure')}"


def plot(picture: Picture, drawings: Drawings) -> str:
    """A picture element, up to its image's alt text."""
    suffix, content = drawings.file(picture, "svg")
    image = f'<img src="{data_url(MEDIA[suffix], content)}"{_legible(content) * (suffix == "svg")}'
    source = ""
    if figure := picture.figure:
        image += _spots(drawings.drawing(figure, "svg"))
        if figure.on_phone:
            narrow = drawings.drawing(figure.on_phone, "svg")
            url = data_url(MEDIA["svg"], narrow.content)
            source = f'<source media="{_PHONE}" srcset="{url}"{_spots(narrow)}>'
    return f"<picture>{source}{image}"


def _spots(drawing: Drawing) -> str:
    return f' data-spots="{_packed(drawing.spots)}"' if drawing.spots else ""


def _legible(svg: bytes) -> str:
    """The least width at which its smallest text can be read."""
    sizes = [float(plain or short) for plain, short in _TEXT_SIZE.findall(svg)]
    if not (sizes and (width := _WIDTH.search(svg))):
        return ""
    return f' style="--legible:{math.ceil(float(width[1]) * _LEGIBLE / max(min(sizes), _TINY))}px"'


def _bar(name: str, attributes: str) -> str:
    return f'<div class="tools" data-name="{escape(name)}"{attributes}></div>\n'


def _packed(value: object) -> str:
    text = json.dumps(value, separators=(",", ":"))
    return data_url("application/zlib", zlib.compress(text.encode(), 4))
