"""The `docx` format. Pandoc converts HTML that is written for it."""

import re
import tempfile
from collections.abc import Sequence
from html import escape
from pathlib import Path

from markdown_it.token import Token

from reportgen.blocks import Picture, Table
from reportgen.errors import InputError
from reportgen.render import pandoc
from reportgen.render.formats import word_styles
from reportgen.render.formats.body import Node, Writer, in_order, name_of
from reportgen.render.formats.word_fields import Fields
from reportgen.render.listings import Listing
from reportgen.render.markdown import maths
from reportgen.render.markdown.parsing import columns_of
from reportgen.render.renderer import Rendering
from reportgen.render.tables import html as tables
from reportgen.render.tables import widths
from reportgen.render.tables.cells import abridgement, printed

_BOOKMARK = re.compile(r"[A-Za-z][\w-]{0,39}")  # The labels that pandoc keeps as they are.


class _WordWriter(Writer):
    """Paragraphs name their Word style. Notes take the form that pandoc reads as notes."""

    def __init__(self, rendering: Rendering, scratch: Path) -> None:
        super().__init__(rendering.manuscript, rendering.drawings, "print")
        self._scratch = scratch
        self.fields = Fields()
        self._exhibits = {
            token.meta["id"]: token.meta["name"]
            for token in self.manuscript.parts["body"]
            if token.type == "exhibit_open" and _BOOKMARK.fullmatch(token.meta["id"])
        }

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
        word = node.meta["name"].rpartition("\xa0")[0]
        name = f"{word}\xa0{self._sequence(word, node)}"
        text = f'<b><span id="{node.meta["id"]}">{name}</span>.</b> '
        text += self.children(caption)
        if node.meta["kind"] == "Table":
            return _styled("Table Caption", text) + self.node(body)
        picture = self.node(body)
        if body.type == "inline":
            picture = _styled("Figure", picture)
        return picture + _styled("Image Caption", text)

    def _sequence(self, word: str, node: Node) -> str:
        return self.fields.field(rf"SEQ {word} \* ARABIC", node.meta["number"])

    def on_link(self, node: Node) -> str:
        """A reference to a table or figure follows its number when Word renumbers it."""
        label, text = str(node.attrs["href"]).removeprefix("#"), self.children(node)
        if self._exhibits.get(label) != text:
            return self.other(node)
        field = self.fields.field(rf"REF {label} \h \* MERGEFORMAT", text)
        return f'<a href="#{label}">{field}</a>'

    def on_placed(self, node: Node) -> str:
        block = self.manuscript.placed[node.meta["index"]]
        if isinstance(block, Table):
            parts = widths.split(printed(block))
            pieces = [_table(tables.rows(part), widths.of_columns(part)) for part in parts if part]
            note = escape(abridgement(block))
            again = f"<i>{name_of(node)}, {self.manuscript.language.term('continued')}</i>"
            return _styled("Table Caption", again).join(pieces) + (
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
        text = word_styles.OUTPUT * (language == "output") + escape(code.rstrip())
        return f'<pre class="{escape(language)}"><code>{text}</code></pre>\n'

    def on_math_block_label(self, node: Node) -> str:
        """A table without rules, since beside a tab Word would shrink the formula to the line."""
        number = self._sequence(self.manuscript.language.term("Equation"), node)
        label = _styled(
            "Equation Number", f'(<span id="{escape(node.meta["id"])}">{number}</span>)'
        )
        formula = self.formula(node.content, display=True)
        cells = f'<td></td><td>{formula}</td><td align="right">{label}</td>'
        return f"<table>{tables.colgroup([0.08, 0.84, 0.08])}<tr>{cells}</tr></table>\n"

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
        """One field, whose page numbers Word finds when it opens the file."""
        fields, outline = self.fields, self.manuscript.listed(node.meta)
        lines = [
            f'<a href="#{each.id}">{_numbered(each.number, self.write(each.title))}'
            f"{fields.tab()}{fields.field(f'PAGEREF {each.id}', '')}</a>"
            for each in outline
        ]
        if lines:
            depth = max(each.depth for each in outline)
            lines[0] = fields.begin(rf'TOC \o "1-{depth}" \h \z') + lines[0]
            lines[-1] += fields.end()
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
    manuscript, theirs = rendering.manuscript, set()
    arguments = ["--from=html+epub_html_exts-auto_identifiers", "--to=docx", "--output=-"]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if manuscript.settings.reference_doc:
            path = Path(manuscript.settings.reference_doc)
            if not path.is_file():
                raise InputError(f"--reference-doc: there is no file {path}.")
            manuscript.files.used[path] = None
            theirs = word_styles.styles_of(path.read_bytes(), path.name)
            arguments.append(f"--reference-doc={path.absolute()}")
        writer = _WordWriter(rendering, scratch)
        docx = pandoc.convert(writer.document(), arguments, scratch, "No Word file was written")
    restyled = word_styles.restyled(docx, manuscript, writer.fields, theirs)
    (folder / "report.docx").write_bytes(restyled)


def _table(rows: str, needs: Sequence[widths.Need]) -> str:
    """Pandoc takes the widths of columns as shares of the line, not of the table."""
    share = widths.share_of_line(needs)
    columns = tables.colgroup([part * share for part in widths.shared_out(needs, share)])
    return f"<table>{columns}{rows}</table>\n".replace("<wbr>", "\u200b")


def _numbered(number: str, title: str) -> str:
    return f"{number}\u2002{title}" if number else title


def _styled(style: str, content: str) -> str:
    return f'<div custom-style="{style}"><p>{content}</p></div>\n'
