"""The PDF, by WeasyPrint. Where its system libraries are missing, a browser prints the page."""

import re
from functools import partial
from html import escape
from pathlib import Path

from reportgen.figures.characters import RIGHT_TO_LEFT
from reportgen.render.formats import html as page
from reportgen.render.formats import weasy
from reportgen.render.formats.body import Node, Writer
from reportgen.render.markdown import maths
from reportgen.render.markdown.manuscript import Manuscript
from reportgen.render.markdown.parsing import walk
from reportgen.render.pictures import MEDIA, Drawings, data_url
from reportgen.render.renderer import Rendering

_BARE_DECIMAL = re.compile(r"(?<=[\s−])\.\d+")
_ANCHOR = re.compile(rb' text-anchor="\w+" data-dx=(?="[^"<>]*"[^<>]*>)')
"""WeasyPrint makes a group of each anchored label, and those would be most of the PDF's objects."""


class _WeasyWriter(Writer):
    """WeasyPrint has no MathML, but it can set a note at the foot of its page."""

    def __init__(self, manuscript: Manuscript, drawings: Drawings) -> None:
        """A worker that is there for the figures sets the formulas while WeasyPrint loads."""
        super().__init__(manuscript, drawings, "print")
        tokens = walk(manuscript.parts["body"]) if drawings.worker else ()
        formulas = ((t.content, t.type != "math_inline") for t in tokens if t.type[:5] == "math_")
        self._formulas = {
            formula: drawings.start().submit(partial(maths.drawn, *formula))
            for formula in dict.fromkeys(formulas)
        }

    def formula(self, latex: str, display: bool) -> str:
        try:
            task = self._formulas.get((latex, display))
            drawn = task.result() if task else maths.drawn(latex, display)
        except maths.BadFormula as error:
            raise self.manuscript.files.fault(latex, error.about(latex)) from None
        style = f"width:{drawn.width:.3f}em;vertical-align:{-drawn.depth:.3f}em"
        source = data_url(MEDIA["svg"], drawn.svg)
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


def write(rendering: Rendering, folder: Path) -> None:
    (folder / "report.pdf").write_bytes(rendering.pdf or printed(rendering))


def printed(rendering: Rendering) -> bytes:
    writer = _WeasyWriter(rendering.manuscript, rendering.drawings)
    if weasy.is_available():
        return _printed(writer)
    from reportgen.render.formats import browser

    return browser.printed(rendering.manuscript, rendering.drawings)


def _printed(writer: _WeasyWriter) -> bytes:
    html, files = page.linked(writer), {}
    for address, picture in writer.pictures.items():
        suffix, content = writer.drawings.file(picture, "svg")
        files[address] = suffix, _ANCHOR.sub(b" dx=", content) if picture.figure else content
    return weasy.printed(html, files.get)
