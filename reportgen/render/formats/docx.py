"""The `docx` format. Pandoc converts HTML that is written for it."""

import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from html import escape
from pathlib import Path

from reportgen.blocks import Picture, Table
from reportgen.errors import ReportError
from reportgen.render.formats import word_styles
from reportgen.render.formats.body import Node, Writer, in_order, name_of
from reportgen.render.listings import Listing
from reportgen.render.markdown import maths
from reportgen.render.markdown.parsing import columns_of
from reportgen.render.renderer import Rendering
from reportgen.render.tables import html as tables
from reportgen.render.tables import widths
from reportgen.render.tables.cells import abridgement, printed


class _WordWriter(Writer):
    """Paragraphs name their Word style. Notes take the form that pandoc reads as notes."""

    def __init__(self, rendering: Rendering, scratch: Path) -> None:
        super().__init__(rendering.manuscript, rendering.drawings, "print")
        self._scratch = scratch

    def address(self, picture: Picture) -> str:
        """A file, since pandoc takes seconds and gigabytes to read the same as data URLs."""
        suffix, content = self.drawings.file(picture, "png")
        name = f"{super().address(picture).replace(':', '-')}.{suffix}"
        (self._scratch / name).write_bytes(content)
        return name

    def on_heading(self, node: Node) -> str:
        tag = f"h{int(node.tag[1]) - 1}"
        text = _numbered(node.meta["number"], self.children(node))
        return f'<{tag} id="{node.meta["id"]}">{text}</{tag}>\n'

    def on_exhibit(self, node: Node) -> str:
        caption, body = node.children
        text = f'<b><span id="{node.meta["id"]}">{node.meta["name"]}.</span></b> '
        text += self.children(caption)
        if node.meta["kind"] == "Table":
            return _styled("Table Caption", text) + self.node(body)
        picture = self.node(body)
        if body.type == "inline":
            picture = _styled("Figure", picture)
        return picture + _styled("Image Caption", text)

    def on_placed(self, node: Node) -> str:
        block = self.manuscript.placed[node.meta["index"]]
        if isinstance(block, Table):
            parts = widths.split(printed(block))
            pieces = [_table(tables.rows(part), widths.of_columns(part)) for part in parts if part]
            note = escape(abridgement(block))
            return _styled("Table Caption", f"<i>{name_of(node)}, continued</i>").join(pieces) + (
                note and _styled("Table Note", note)
            )
        if isinstance(block, Listing):
            return self.listing(block)
        return _styled("Figure", self.picture(block))

    def on_div(self, node: Node) -> str:
        """What stands side by side on the page follows in turn."""
        content = "".join(
            _styled("Figure", self.node(each)) if each.meta.get("is_image") else self.node(each)
            for each in in_order(node)
        )
        label = f' id="{escape(node.meta["id"])}"' if node.meta.get("id") else ""
        style = ' custom-style="Callout"' * node.meta["class"].startswith("callout")
        return f"<div{label}{style}>{content}</div>\n"

    def on_legend(self, node: Node) -> str:
        if node.attrs["class"] == "title":
            return f"<p><b>{self.children(node)}</b></p>\n"
        is_table = node.parent is not None and node.parent.meta["kind"] == "Table"
        return _styled("Table Caption" if is_table else "Image Caption", self.children(node))

    def formula(self, latex: str, display: bool) -> str:
        return maths.for_pandoc(latex, display)

    def on_pagebreak(self, node: Node) -> str:
        return _styled("Page Break", "&nbsp;")

    def on_table(self, node: Node) -> str:
        return _table(self.children(node), [*map(widths.of_sentences, columns_of(node))])

    def code(self, code: str, language: str) -> str:
        return f'<pre class="{escape(language)}"><code>{escape(code.rstrip())}</code></pre>\n'

    def on_math_block_label(self, node: Node) -> str:
        formula = self.formula(rf"{node.content} \qquad ({node.meta['number']})", display=True)
        return f'<div id="{escape(node.meta["id"])}"><p>{formula}</p></div>\n'

    def on_footnote_ref(self, node: Node) -> str:
        return f'<a epub:type="noteref" href="#fn{node.meta["id"]}">*</a>'

    def on_footnote_block(self, node: Node) -> str:
        return "".join(
            f'<aside epub:type="footnote" id="fn{note.meta["id"]}">{self.children(note)}</aside>'
            for note in node.children
        )

    def on_footnote_anchor(self, node: Node) -> str:
        return ""

    def on_references(self, node: Node) -> str:
        return "".join(
            _styled("Bibliography", f'<span id="{escape(label)}">{self.write([entry])}</span>')
            for label, entry in self.manuscript.references.items()
        )

    def on_contents(self, node: Node) -> str:
        return _styled("TOC Heading", "Contents") + "".join(
            _styled(
                f"Contents {each.depth}",
                f'<a href="#{each.id}">{_numbered(each.number, self.write(each.title))}</a>',
            )
            for each in self.manuscript.outline
        )

    def document(self) -> str:
        manuscript = self.manuscript
        title, subtitle = (self.write(manuscript.inline(part)) for part in ("title", "subtitle"))
        parts = [_styled("Title", title), subtitle and _styled("Subtitle", subtitle)]
        parts += [_styled("Author", escape(line)) for line in manuscript.byline]
        if abstract := self.write(manuscript.parts["abstract"]):
            parts.append(f'<div custom-style="Abstract"><p><b>Abstract</b></p>{abstract}</div>')
        return "".join([*parts, self.write(manuscript.parts["body"])])


def write(rendering: Rendering, folder: Path) -> None:
    pandoc = shutil.which("pandoc")
    if pandoc is None:
        raise ReportError(
            "No Word file was written: install pandoc (https://pandoc.org/installing.html) "
            "and put it on the PATH."
        )
    command = [
        str(Path(pandoc).absolute()),
        "--from=html+epub_html_exts-auto_identifiers",
        "--to=docx",
        "--output=-",
    ]
    with tempfile.TemporaryDirectory() as scratch:
        html = _WordWriter(rendering, Path(scratch)).document().encode()
        done = subprocess.run(command, input=html, cwd=scratch, capture_output=True, check=False)
    if done.returncode:
        said = " ".join(done.stderr.decode(errors="replace").split())[:200]
        raise ReportError(f"No Word file was written: pandoc failed ({said}).")
    (folder / "report.docx").write_bytes(word_styles.restyled(done.stdout, rendering.manuscript))


def _table(rows: str, needs: Sequence[widths.Need]) -> str:
    """Pandoc takes the widths of columns as shares of the line, not of the table."""
    share = widths.share_of_line(needs)
    columns = tables.colgroup([part * share for part in widths.shared_out(needs, share)])
    return f"<table>{columns}{rows}</table>\n"


def _numbered(number: str, title: str) -> str:
    return f"{number}\u2002{title}" if number else title


def _styled(style: str, content: str) -> str:
    return f'<div custom-style="{style}"><p>{content}</p></div>\n'
