"""The PDF, by WeasyPrint. Where its system libraries are missing, a browser prints the page."""

import re
from html import escape
from pathlib import Path

from reportgen.blocks import Picture
from reportgen.figures.characters import RIGHT_TO_LEFT
from reportgen.parallel import Task
from reportgen.render.formats import html as page
from reportgen.render.formats.body import Node, Writer
from reportgen.render.formats.weasy import Pdf
from reportgen.render.markdown import maths
from reportgen.render.pictures import MEDIA
from reportgen.render.renderer import Rendering

_BARE_DECIMAL = re.compile(r"(?<=[\s−])\.\d+")
_OPTION = re.compile(r"(?<=<code>)--[\w-]{1,20}")
_ANCHOR = re.compile(rb' text-anchor="\w+" data-dx=(?="[^"<>]*"[^<>]*>)')
"""WeasyPrint makes a group of each anchored label, and those would be most of the PDF's objects."""


class _WeasyWriter(Writer):
    """WeasyPrint has no MathML, but it can set a note at the foot of its page."""

    def formula(self, latex: str, display: bool) -> str:
        try:
            drawn = maths.drawn(latex, display)
        except maths.BadFormula as error:
            raise self.manuscript.files.fault(latex, error.about(latex)) from None
        style = f"width:{drawn.width:.3f}em;vertical-align:{-drawn.depth:.3f}em"
        source = self.address(Picture("formula", latex, files={"svg": drawn.svg}))
        return f'<img src="{source}" alt="{escape(latex)}" style="{style}">'

    def on_text(self, node: Node) -> str:
        """Pango would end a line on the point of "p = .012".

        Arabic has no italics, and WeasyPrint takes a font that Pango slants for its italic sibling.
        """
        text = _BARE_DECIMAL.sub(r'<span class="units">\g<0></span>', super().on_text(node))
        return f'<span class="upright">{text}</span>' if RIGHT_TO_LEFT.search(text) else text

    def on_footnote_ref(self, node: Node) -> str:
        notes = Node(self.manuscript.parts["body"]).children[-1]
        note = notes.children[node.meta["id"]]
        if node.meta.get("subId"):
            return f"<sup>{node.meta['id'] + 1}</sup>"
        lines = [self.children(each) for each in note.walk() if each.type == "inline"]
        text = re.sub(r"[ \n]+", " ", "<br>".join(lines))  # WeasyPrint keeps a note's white space.
        return f'<span class="footnote">{text}</span>'

    def on_footnote_block(self, node: Node) -> str:
        return ""


def start(rendering: Rendering) -> Task[Pdf]:
    """Begin to print, so that the other formats can be written meanwhile."""
    if not rendering.printer.is_available:
        from reportgen.render.formats import browser

        return Task(lambda: Pdf(browser.printed(rendering.printed, rendering.drawings)))
    writer = _WeasyWriter(rendering.printed, rendering.drawings, "print")
    html = page.linked(writer).replace("<wbr>", "\u200b")  # It means the same, in fewer boxes.
    html = _OPTION.sub(r'<span class="units">\g<0></span>', html)  # No line ends on its hyphens.
    resources = page.fonts()
    for address, picture in writer.pictures.items():
        suffix, content = writer.drawings.file(picture, "svg")
        content = _ANCHOR.sub(b" dx=", content) if picture.figure else content
        resources[address] = MEDIA[suffix], content
    return rendering.printer.start(html, resources)


def write(rendering: Rendering, folder: Path) -> None:
    assert rendering.pdf
    (folder / "report.pdf").write_bytes(rendering.pdf.result().content)
