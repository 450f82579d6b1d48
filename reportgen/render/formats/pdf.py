"""The PDF, by WeasyPrint. Where its system libraries are missing, a browser prints the page."""

import pickle
import re
from functools import partial
from html import escape
from typing import TYPE_CHECKING

from reportgen.render.formats import html as page
from reportgen.render.formats import plates, weasy
from reportgen.render.formats.body import Node, Writer
from reportgen.render.markdown import maths
from reportgen.render.markdown.manuscript import Manuscript
from reportgen.render.markdown.parsing import walk
from reportgen.render.pictures import MEDIA, Drawings, data_url

if TYPE_CHECKING:
    from reportgen.render.composing import Job

_BARE_DECIMAL = re.compile(r"(?<=[\s−])\.\d+")


class _WeasyWriter(Writer):
    """WeasyPrint has no MathML, but it can set a note at the foot of its page."""

    def __init__(self, manuscript: Manuscript, drawings: Drawings) -> None:
        """A worker that is there for the figures sets the formulas while WeasyPrint loads."""
        super().__init__(manuscript, drawings, "print")
        tokens = walk(manuscript.parts["body"]) if drawings.is_warm else ()
        formulas = ((t.content, t.type != "math_inline") for t in tokens if t.type[:5] == "math_")
        self._tickets = {
            formula: drawings.warm().submit(partial(_pickled_formula, *formula))
            for formula in dict.fromkeys(formulas)
        }

    def formula(self, latex: str, display: bool) -> str:
        try:
            if (ticket := self._tickets.get((latex, display))) is None:
                drawn = maths.drawn(latex, display)
            else:
                drawn = pickle.loads(self.drawings.warm().result(ticket))
        except maths.BadFormula as error:
            raise self.manuscript.files.fault(latex, error.about(latex)) from None
        style = f"width:{drawn.width:.3f}em;vertical-align:{-drawn.depth:.3f}em"
        source = data_url(MEDIA["svg"], drawn.svg)
        return f'<img src="{source}" alt="{escape(latex)}" style="{style}">'

    def on_text(self, node: Node) -> str:
        """Pango would end a line on the point of "p = .012"."""
        return _BARE_DECIMAL.sub(r'<span class="units">\g<0></span>', super().on_text(node))

    def on_footnote_ref(self, node: Node) -> str:
        notes = Node(self.manuscript.parts["body"]).children[-1]
        note = notes.children[node.meta["id"]]
        if node.meta.get("subId"):
            return f"<sup>{node.meta['id'] + 1}</sup>"
        lines = [self.children(each) for each in note.walk() if each.type == "inline"]
        return f'<span class="footnote">{"<br>".join(lines)}</span>'

    def on_footnote_block(self, node: Node) -> str:
        return ""


def _pickled_formula(latex: str, display: bool) -> bytes:
    return pickle.dumps(maths.drawn(latex, display))


def write(job: "Job") -> None:
    writer = _WeasyWriter(job.manuscript, job.drawings)
    if weasy.is_available():
        content = _printed(writer)
    else:
        from reportgen.render.formats import browser

        content = browser.printed(job.manuscript, job.drawings)
    (job.folder / "report.pdf").write_bytes(content)


def _printed(writer: _WeasyWriter) -> bytes:
    html, drawings = page.linked(writer), writer.drawings
    files = {address: drawings.file(each, "svg") for address, each in writer.pictures.items()}
    svgs = {address: files[address][1] for address, each in writer.pictures.items() if each.figure}
    if not svgs:
        return weasy.printed(html, files.get)[0]
    ticket = drawings.warm().submit(partial(plates.printed, list(svgs.values())))
    files |= {address: ("svg", plates.blank(svg)) for address, svg in svgs.items()}
    html = re.sub(r'(?<=<img )src="(picture:\d+)"', r'id="\1" \g<0>', html)
    text, pages = weasy.printed(html, files.get)
    gaps = plates.gaps(pages)
    return plates.pasted(text, drawings.warm().result(ticket), svgs, gaps)
