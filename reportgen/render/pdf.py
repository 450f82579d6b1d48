"""The PDF, by WeasyPrint. Where its system libraries are missing, a browser prints the page."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from html import escape
from typing import TYPE_CHECKING, Any

from reportgen.render import maths, page
from reportgen.render.body import Node, Writer
from reportgen.render.pictures import MEDIA, data_url

if TYPE_CHECKING:
    from reportgen.render.composing import Job


class _WeasyWriter(Writer):
    """WeasyPrint has no MathML, but it can set a note at the foot of its page."""

    def formula(self, latex: str, display: bool) -> str:
        try:
            drawn = maths.drawn(latex, display)
        except maths.BadFormula as error:
            raise self.manuscript.files.fault(latex, error.about(latex)) from None
        style = f"width:{drawn.width:.3f}em;vertical-align:{-drawn.depth:.3f}em"
        source = data_url(MEDIA["svg"], drawn.svg)
        return f'<img src="{source}" alt="{escape(latex)}" style="{style}">'

    def on_footnote_ref(self, node: Node) -> str:
        notes = Node(self.manuscript.parts["body"]).children[-1]
        note = notes.children[node.meta["id"]]
        if node.meta.get("subId"):
            return f"<sup>{node.meta['id'] + 1}</sup>"
        lines = [self.children(each) for each in note.walk() if each.type == "inline"]
        return f'<span class="footnote">{"<br>".join(lines)}</span>'

    def on_footnote_block(self, node: Node) -> str:
        return ""


def write(job: "Job") -> None:
    weasyprint = _weasyprint()
    if weasyprint is None:
        from reportgen.render import browser

        content = browser.printed(job.manuscript, job.gallery)
    else:
        content = _printed(weasyprint, _WeasyWriter(job.manuscript, job.gallery, "print"))
    (job.folder / "report.pdf").write_bytes(content)


def _printed(weasyprint: Any, writer: _WeasyWriter) -> bytes:
    class Fetcher(weasyprint.URLFetcher):
        def fetch(self, url: str, headers: Any = None) -> Any:
            if url not in writer.pictures:
                return super().fetch(url, headers)
            suffix, content = writer.gallery.file(writer.pictures[url], "svg")
            return weasyprint.urls.URLFetcherResponse(url, content, {"Content-Type": MEDIA[suffix]})

    html = page.linked(writer)
    with _stopped_clock():
        offline = Fetcher(allowed_protocols=["data"])
        content: bytes = weasyprint.HTML(string=html, url_fetcher=offline).write_pdf()
    # WeasyPrint would only log a figure that failed to draw.
    for picture in writer.pictures.values():
        writer.gallery.file(picture, "svg")
    return content


@contextmanager
def _stopped_clock() -> Iterator[None]:
    """fontTools stamps each font that it saves with the time, unless this variable gives one."""
    before = os.environ.get("SOURCE_DATE_EPOCH")
    os.environ["SOURCE_DATE_EPOCH"] = "946684800"
    try:
        yield
    finally:
        del os.environ["SOURCE_DATE_EPOCH"]
        os.environ.update({} if before is None else {"SOURCE_DATE_EPOCH": before})


def _weasyprint() -> Any:
    """None without Pango, in which case importing it also prints a paragraph of advice."""
    try:
        with redirect_stdout(io.StringIO()):
            import weasyprint
    except (ImportError, OSError):
        return None
    return weasyprint
