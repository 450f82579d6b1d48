"""The `docx` format. Pandoc converts HTML that is written for it."""

import re
import tempfile
from collections.abc import Sequence
from html import escape
from pathlib import Path

from markdown_it.token import Token

from reportgen.blocks import Interactive, Picture, Table
from reportgen.render import pandoc
from reportgen.render.formats.body import Node, Writer, in_order, name_of
from reportgen.render.formats.word import formulas, pictures, styles
from reportgen.render.formats.word.fields import Fields
from reportgen.render.listings import Listing
from reportgen.render.markdown.parsing import as_text, columns_of
from reportgen.render.page import Page
from reportgen.render.renderer import Rendering
from reportgen.render.tables import html as tables
from reportgen.render.tables import widths
from reportgen.render.tables.cells import abridgement, printed

_FETCHED = re.compile(r"""<(/?)(?:iframe|img(?![^>]*\ssrc\s*=\s*["']?data:))""", re.IGNORECASE)
_GUTTER = 10  # Between the cells of a row, in points, as word_styles.xml has it.


class _WordWriter(Writer):
    """Paragraphs name their Word style. Notes take the form that pandoc reads as notes."""

    def __init__(self, rendering: Rendering, scratch: Path, page: Page) -> None:
        super().__init__(rendering.manuscript, rendering.drawings, "print")
        self._scratch, self._page = scratch, page
        self._line = page.line  # Less in a cell.
        self.fields = Fields()
        self._exhibits = {
            token.meta["id"]: token.meta["name"]
            for token in self.manuscript.parts["body"]
            if token.type == "exhibit_open"
        }

    def picture(self, picture: Picture) -> str:
        """A file, since pandoc takes seconds and gigabytes to read the same as data URLs."""
        if isinstance(picture, Interactive):
            return self.interactive(picture)
        suffix, content = pictures.readable(*self.drawings.file(picture, "png"))
        name = f"{self.address(picture).replace(':', '-')}.{suffix}"
        (self._scratch / name).write_bytes(content)
        size = pictures.fitted(suffix, content, picture.width, self._line, self._page)
        return f'<img src="{name}" alt="{escape(as_text(picture.alt))}" {size}>'

    def on_heading(self, node: Node) -> str:
        tag = f"h{int(node.tag[1]) - 1}"
        text = _numbered(node.meta["number"], self.children(node))
        text = self.fields.bookmark(node.meta["id"], text)
        return f'<{tag} id="{node.meta["id"]}">{text}</{tag}>\n'

    def on_exhibit(self, node: Node) -> str:
        caption, body = node.children
        word = node.meta["name"].rpartition("\xa0")[0]
        name = self.fields.bookmark(node.meta["id"], f"{word}\xa0{self._sequence(word, node)}")
        text = f'<b><span id="{node.meta["id"]}">{name}</span>.</b> '
        text += self.children(caption)
        content = _styled("Figure", self.node(body)) if body.type == "inline" else self.node(body)
        if node.meta["is_caption_below"]:
            return content + _styled("Image Caption", text)
        return _styled("Table Caption", text) + content

    def _sequence(self, word: str, node: Node) -> str:
        return self.fields.field(rf"SEQ {word} \* ARABIC", node.meta["number"])

    def on_link(self, node: Node) -> str:
        """A reference to a table or figure follows its number when Word renumbers it."""
        label, text = str(node.attrs["href"]).removeprefix("#"), self.children(node)
        if self._exhibits.get(label) != text:
            return self.other(node)
        field = self.fields.field(rf"REF {self.fields.name(label)} \h \* MERGEFORMAT", text)
        return f'<a href="#{label}">{field}</a>'

    def on_placed(self, node: Node) -> str:
        block = self.manuscript.placed[node.meta["index"]]
        if isinstance(block, Table):
            parts = widths.split(printed(block))
            pieces = [self._table(tables.rows(it), widths.of_columns(it)) for it in parts if it]
            note = escape(abridgement(block))
            again = f"<i>{name_of(node)}, {self.manuscript.language.term('continued')}</i>"
            return _styled("Table Caption", again).join(pieces) + (
                note and _styled("Table Note", note)
            )
        if isinstance(block, Listing):
            return self.listing(block)
        return _styled("Figure", self.picture(block))

    def on_div(self, node: Node) -> str:
        cells = node.children
        if node.meta["class"] == "row" and cells and all(map(_is_cell, cells)):
            return self._row(cells)
        content = "".join(
            _styled("Figure", self.children(each)) if _is_image(each) else self.node(each)
            for each in in_order(node)
        )
        label = f' id="{escape(node.meta["id"])}"' if node.meta.get("id") else ""
        style = ' custom-style="Callout"' * node.meta["class"].startswith("callout")
        return f"<div{label}{style}>{content}</div>\n"

    def _row(self, cells: Sequence[Node]) -> str:
        """The cells that give no width share what the others leave."""
        line = self._line
        given = [pictures.points(cell.meta["width"], line) for cell in cells]
        rest = max(line - sum(given), line / 10) / max(given.count(0), 1)
        wanted = [width or rest for width in given]
        points = [width * min(line / sum(wanted), 1) for width in wanted]
        contents = []
        for cell, width in zip(cells, points, strict=True):
            self._line = max(width - _GUTTER, 1)
            contents.append(self.node(cell))
        self._line = line
        is_kept = all(
            "<img " in each or not cell.children for cell, each in zip(cells, contents, strict=True)
        )
        return self.fields.row(contents, points, "top", is_kept)

    def _table(self, rows: str, needs: Sequence[widths.Need]) -> str:
        """Pandoc takes the widths of columns as shares of the line, not of the table."""
        share = widths.share_of_line(needs)
        filled = share if self._line == self._page.line else 1
        columns = tables.colgroup([part * filled for part in widths.shared_out(needs, share)])
        rows = re.sub(
            r'(scope="colgroup"[^>]*>)<div>(.*?)</div>', r"\1" + _styled("Table Group", r"\2"), rows
        )
        return f"<table>{columns}{rows}</table>\n".replace("<wbr>", "\u200b")

    def on_legend(self, node: Node) -> str:
        if node.attrs["class"] == "title":
            return f"<p><b>{self.children(node)}</b></p>\n"
        is_below = node.parent is not None and node.parent.meta["is_caption_below"]
        return _styled("Subcaption" if is_below else "Table Caption", self.children(node))

    def formula(self, latex: str, display: bool) -> str:
        return formulas.mathml(latex, display)

    def on_html_block(self, node: Node) -> str:
        """Pandoc would fetch a frame, and any image that is not in the text already."""
        return _FETCHED.sub(r"<\1span", node.content)

    on_html_inline = on_html_block

    def on_pagebreak(self, node: Node) -> str:
        return _styled("Page Break", "&nbsp;")

    def on_table(self, node: Node) -> str:
        return self._table(self.children(node), [*map(widths.of_sentences, columns_of(node))])

    def code(self, code: str, language: str) -> str:
        text = styles.OUTPUT * (language == "output") + escape(code.rstrip())
        return f'<pre class="{escape(language)}"><code>{text}</code></pre>\n'

    def on_math_block_label(self, node: Node) -> str:
        """A row of cells, since beside a tab Word would shrink the formula to the line."""
        number = self._sequence(self.manuscript.language.term("Equation"), node)
        label = _styled(
            "Equation Number", f'(<span id="{escape(node.meta["id"])}">{number}</span>)'
        )
        formula = self.formula(node.content, display=True)
        points = [share * self._line for share in (0.09, 0.82, 0.09)]
        return self.fields.row(["", f"<p>{formula}</p>", label], points, "center", is_kept=True)

    def on_footnote_ref(self, node: Node) -> str:
        """A second call gives the first one's number, where pandoc would add the note again."""
        if node.meta.get("subId"):
            return f"<sup>{node.meta['id'] + 1}</sup>"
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
            _styled("Bibliography", f'<span id="{escape(label)}">{self._entry(entry)}</span>')
            for label, entry in self.manuscript.references.items()
        )

    def _entry(self, entry: Token) -> str:
        """A tab follows the number that a numeric style gives it."""
        label = r'^<span class="label">(.*?) </span> ?'
        return re.sub(label, lambda number: number[1] + self.fields.tab(), self.write([entry]))

    def on_contents(self, node: Node) -> str:
        """The page numbers are left blank, for only the word processor can know them."""
        fields, outline = self.fields, self.manuscript.listed(node.meta)
        lines = [
            f'<a href="#{each.id}">{_numbered(each.number, self.write(each.title))}'
            f"{fields.tab()}{fields.field(f'PAGEREF {fields.name(each.id)}', '')}</a>"
            for each in outline
        ]
        lines = fields.contents(max((each.depth for each in outline), default=1), lines)
        return _styled("TOC Heading", self.manuscript.language.term("Contents")) + "".join(
            _styled(f"TOC{min(each.depth, 3)}", line)
            for each, line in zip(outline, lines, strict=True)
        )

    def document(self) -> str:
        manuscript, has_cover = self.manuscript, self.manuscript.settings.cover
        title, subtitle = (self.write(manuscript.inline(part)) for part in ("title", "subtitle"))
        lines = [("Title", title), ("Subtitle", subtitle)]
        lines += [("Author", escape(line)) for line in manuscript.byline]
        parts = [_styled("Cover " * has_cover + style, text) for style, text in lines if text]
        if abstract := self.write(manuscript.parts["abstract"]):
            heading = _styled("Abstract Title", manuscript.language.term("Abstract"))
            parts.append(f'{heading}<div custom-style="Abstract">{abstract}</div>')
        parts += [self.on_pagebreak(Node())] * has_cover
        return "".join([*parts, self.write(manuscript.parts["body"])])


def write(rendering: Rendering, folder: Path) -> None:
    manuscript, reference = rendering.manuscript, None
    page = Page.of(manuscript.settings)
    arguments = ["--from=html+epub_html_exts-auto_identifiers", "--to=docx", "--output=-"]
    arguments.append("--data-dir=.")  # Not the user's, which may hold a reference document.
    if manuscript.settings.reference_doc:
        path = Path(manuscript.settings.reference_doc)
        manuscript.files.used[path] = None
        reference = styles.reference(path)
        page = reference.page or page
        arguments.append(f"--reference-doc={path.absolute()}")
    with tempfile.TemporaryDirectory() as scratch:
        writer = _WordWriter(rendering, Path(scratch), page)
        html = writer.document()
        docx = pandoc.convert(html, arguments, Path(scratch), "No Word file was written")
    restyled = styles.restyled(docx, manuscript, writer.fields, page, reference)
    (folder / "report.docx").write_bytes(restyled)


def _is_cell(node: Node) -> bool:
    return node.type == "div" and node.meta["class"] == "cell"


def _is_image(node: Node) -> bool:
    """Whether it is an image alone, in its paragraph or in none."""
    inline = node.children[0] if node.type == "paragraph" else node
    return bool(inline.meta.get("is_image"))


def _numbered(number: str, title: str) -> str:
    return f"{number}\u2002{title}" if number else title


def _styled(style: str, content: str) -> str:
    return f'<div custom-style="{style}"><p>{content}</p></div>\n'
