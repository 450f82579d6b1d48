"""Figures printed apart from the text, and pasted into the gaps that it leaves for them.

They are a third of WeasyPrint's work, and this way a second process does it at the same time.
"""

import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from reportgen.render.formats import weasy

_PT_PER_PX = 0.75
_SHEET = 2000
"""The side of a plate's page in points, which any figure fits at its own size."""
_ROOT = re.compile(rb'<svg[^>]*? width="([\d.]+)pt" height="([\d.]+)pt"[^>]*>')
_ANCHOR = re.compile(rb' text-anchor="\w+" data-dx=(?="[^"<>]*"[^<>]*>)')
"""WeasyPrint makes a group of each anchored label, and those would be most of the PDF's objects."""


@dataclass(frozen=True)
class Gap:
    """A box on a page, in points from its lower left corner."""

    page: int
    left: float
    bottom: float
    width: float
    height: float


def blank(svg: bytes) -> bytes:
    """An empty picture of the same size."""
    return _root(svg)[0] + b"</svg>"


def printed(svgs: Sequence[bytes]) -> bytes:
    """A PDF with each figure in the top left corner of its own page."""
    style = (
        f"@page{{size:{_SHEET}pt;margin:0}}body{{margin:0}}img{{display:block;break-after:page}}"
    )
    images = {f"plate:{at}": ("svg", _ANCHOR.sub(b" dx=", svg)) for at, svg in enumerate(svgs)}
    html = f"<style>{style}</style>" + "".join(f'<img src="{address}">' for address in images)
    return weasy.printed(html, images.get)[0]


def gaps(pages: Sequence[Any]) -> dict[str, Gap]:
    """Where WeasyPrint laid out each element that has an id."""
    return {
        name: Gap(number, *(_PT_PER_PX * px for px in (x0, page.height - y1, x1 - x0, y1 - y0)))
        for number, page in enumerate(pages)
        for name, (x0, y0, x1, y1) in page.anchors.items()
    }


def pasted(text: bytes, plates: bytes, svgs: Mapping[str, bytes], gaps: Mapping[str, Gap]) -> bytes:
    """Each plate becomes a form that its page draws, so no page's content need be parsed.

    A figure that the author's style hides has no gap.
    """
    from pypdf import PdfReader, PdfWriter
    from pypdf.generic import ArrayObject, DictionaryObject, NameObject, RectangleObject

    writer = PdfWriter(clone_from=io.BytesIO(text))
    writer.pdf_header = "%PDF-1.7"
    sheets = PdfReader(io.BytesIO(plates)).pages
    for number, (name, svg) in enumerate(svgs.items()):
        if name not in gaps:
            continue
        sheet, gap = sheets[number], gaps[name]
        width, height = map(float, _root(svg).groups())
        form: Any = sheet["/Contents"].clone(writer)
        form[NameObject("/Subtype")] = NameObject("/Form")
        form[NameObject("/BBox")] = RectangleObject((0, _SHEET - height, width, _SHEET))
        form[NameObject("/Resources")] = sheet.raw_get("/Resources").clone(writer)

        scale = min(gap.width / width, gap.height / height)
        x = gap.left + (gap.width - scale * width) / 2
        y = gap.bottom + (gap.height + scale * height) / 2 - scale * _SHEET
        page: Any = writer.pages[gap.page]
        forms = page["/Resources"].setdefault(NameObject("/XObject"), DictionaryObject())
        forms.get_object()[NameObject(f"/Plate{number}")] = form.indirect_reference
        call = f"\nQ q {scale:.6f} 0 0 {scale:.6f} {x:.3f} {y:.3f} cm /Plate{number} Do Q\n"
        contents = page["/Contents"]
        rest = contents if isinstance(contents, ArrayObject) else [contents.indirect_reference]
        page[NameObject("/Contents")] = ArrayObject(
            [_stream("q\n", writer), *rest, _stream(call, writer)]
        )
    written = io.BytesIO()
    writer.write(written)
    return written.getvalue()


def _stream(operators: str, writer: Any) -> Any:
    from pypdf.generic import DecodedStreamObject

    stream = DecodedStreamObject()
    stream.set_data(operators.encode())
    return writer._add_object(stream)  # pypdf has no public way to add a bare stream.


def _root(svg: bytes) -> re.Match[bytes]:
    root = _ROOT.search(svg)
    assert root, "our figures give their size in points"
    return root
