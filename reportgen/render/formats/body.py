"""Tokens to HTML."""

import re
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any, Literal

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from reportgen.blocks import Interactive, Picture, Table
from reportgen.render import tools
from reportgen.render.listings import Listing, highlighted
from reportgen.render.markdown import maths
from reportgen.render.markdown.manuscript import Manuscript
from reportgen.render.markdown.numbering import Heading
from reportgen.render.markdown.parsing import as_text, columns_of, parser, plain
from reportgen.render.markup import as_html
from reportgen.render.pictures import MEDIA, Drawings, data_url
from reportgen.render.tables import html as tables
from reportgen.render.tables import sheet, widths

Node = SyntaxTreeNode
Medium = Literal["screen", "print"]
_COUNTERS = {
    "1": "decimal",
    "a": "lower-alpha",
    "A": "upper-alpha",
    "i": "lower-roman",
    "I": "upper-roman",
}


class Writer:
    """Has a method for each kind of node that is not written as CommonMark has it.

    An image's source is a key of `pictures`, so that writing need not wait for the figures.
    """

    def __init__(
        self, manuscript: Manuscript, drawings: Drawings, medium: Medium = "screen"
    ) -> None:
        self.manuscript, self.drawings, self.medium = manuscript, drawings, medium
        self.pages: Mapping[str, int] = {}
        self.pictures: dict[str, Picture] = {}
        self._libraries = {""}
        self._plain = RendererHTML()

    def write(self, tokens: Sequence[Token]) -> str:
        return self.children(Node(tokens))

    def children(self, node: Node) -> str:
        return "".join(map(self.node, node.children))

    def node(self, node: Node) -> str:
        return str(getattr(self, f"on_{node.type}", self.other)(node))

    def other(self, node: Node) -> str:
        if node.nester_tokens is None:
            return self._plain.render(node.to_tokens(), parser().options, {})
        if node.hidden:
            return self.children(node)
        attributes = self._plain.renderAttrs(node.nester_tokens.opening)
        end = "\n" if node.block else ""
        return f"<{node.tag}{attributes}>{self.children(node)}</{node.tag}>{end}"

    on_inline = on_mention = on_group = children

    def on_text(self, node: Node) -> str:
        return as_html(node.content.replace(" = ", "\xa0=\xa0"))

    def on_heading(self, node: Node) -> str:
        number = node.meta["number"] and f'<span class="number">{node.meta["number"]}</span> '
        return f'<{node.tag} id="{node.meta["id"]}">{number}{self.children(node)}</{node.tag}>\n'

    def on_exhibit(self, node: Node) -> str:
        caption, *body = node.children
        pieces = [self.node(each) for each in body]
        pieces.insert(len(pieces) * node.meta["is_caption_below"], self.on_caption(caption))
        kind = node.meta["kind"].lower()
        return f'<figure class="{kind}" id="{node.meta["id"]}">{"".join(pieces)}</figure>\n'

    def on_caption(self, node: Node) -> str:
        return f"<figcaption><b>{node.meta['name']}.</b> {self.children(node)}</figcaption>\n"

    def on_div(self, node: Node) -> str:
        meta = node.meta
        if "open" in meta and self.medium == "screen":
            title, *body = node.children
            content = self.folded(
                "", self.children(title), "".join(map(self.node, body)), meta["open"]
            )
        else:
            content = "".join(map(self.node, in_order(node)))
        style = f"width:{meta['width']}" if meta.get("width") else meta.get("style")
        given = {"class": meta["class"], "id": meta.get("id"), "style": style}
        typed = "".join(f' {key}="{escape(value)}"' for key, value in given.items() if value)
        return f"<div{typed}>{content}</div>\n"

    def on_ordered_list(self, node: Node) -> str:
        """WeasyPrint reads a list's start and its letters only from its style.

        Given no style, Word letters an inner list, which Quarto's does not.
        """
        if self.medium == "screen" or not (node.attrs or self.manuscript.flavour.pandoc):
            return self.other(node)
        kind, start = node.attrs.get("type", "1"), int(node.attrs.get("start", 1))
        style = f"list-style-type: {_COUNTERS[str(kind)]}; counter-reset: list-item {start - 1}"
        return f'<ol start="{start}" style="{style}">{self.children(node)}</ol>\n'

    def on_pagebreak(self, node: Node) -> str:
        return '<div class="pagebreak"></div>\n'

    def on_table(self, node: Node) -> str:
        columns = columns_of(node)
        needs = [widths.of_sentences(column) for column in columns]
        spare = widths.PAGE - sum(need.least for need in needs)
        kind = tables.size(widths.share_of_line(needs), len(columns[0]) <= 20)
        if spare < 0:
            kind += " crowded"
        elif needs[0].liked < min(spare, widths.PAGE / 4):
            kind += " brief-stubs"
        table = f'<table class="worded {kind}">{self.children(node)}</table>'
        table = tables.scrolling(table, name_of(node))
        if self.medium == "print":
            return table
        return table + tools.for_table(name_of(node), sheet.of_typed(columns))

    def on_td(self, node: Node) -> str:
        content = tables.wrappable(self.children(node), plain(node.to_tokens()))
        tag = node.tag if content else "td"
        side = str(node.attrs.get("style", "")).removeprefix("text-align:")
        return f'<{tag} align="{side}">{content}</{tag}>' if side else f"<{tag}>{content}</{tag}>"

    on_th = on_td

    def on_placed(self, node: Node) -> str:
        block = self.manuscript.placed[node.meta["index"]]
        if isinstance(block, Table):
            return self.table(block, name_of(node))
        if isinstance(block, Listing):
            return self.listing(block)
        if self.medium == "print" or isinstance(block, Interactive):
            kind = "picture drawn" if block.figure else "picture"
            return f'<div class="{kind}">{self.picture(block)}</div>\n'
        return tools.for_figure(name_of(node, "Figure"), self.picture(block))

    def table(self, table: Table, name: str) -> str:
        continued = self.manuscript.language.term("continued")
        html = tables.html(table, name, self.medium == "print", continued)
        if self.medium == "print":
            return html
        return html + tools.for_table(name, sheet.of_table(table), sheet.is_whole(table))

    def listing(self, listing: Listing) -> str:
        is_open = self.manuscript.settings.code == "show"
        if not listing.language:
            return self.code(listing.code, "output")
        if listing.fold:
            code = self.code(listing.code, listing.language)
            summary = escape(as_text(listing.summary))
            return self.folded("chunk", summary, code, listing.fold == "show")
        if listing.summary and self.medium == "print" and not is_open:
            return ""
        code = self.code(listing.code, listing.language)
        if not listing.summary or self.medium == "print":
            return code
        summary = f"<summary>Code <code>{escape(listing.summary)}</code></summary>"
        return f'<details class="source"{" open" if is_open else ""}>{summary}{code}</details>\n'

    def folded(self, kind: str, summary: str, content: str, is_open: bool) -> str:
        """Paper shows the content alone."""
        if self.medium == "print":
            return content
        return (
            f'<details class="{kind}"{" open" * is_open}><summary>{summary}</summary>{content}'
            "</details>\n"
        )

    def code(self, code: str, language: str) -> str:
        if language == "output":
            return f'<pre class="output" tabindex="0">{escape(code)}</pre>\n'
        return highlighted(code, language)

    def on_fence(self, node: Node) -> str:
        return self.code(node.content, "".join(node.info.split()[:1]).strip("{.}"))

    def picture(self, picture: Picture) -> str:
        if isinstance(picture, Interactive):
            return self.interactive(picture)
        alt = escape(as_text(picture.alt))
        width = picture.width + ("px" if picture.width.isdecimal() else "")
        style = width and f' style="width:{escape(width)}"'
        return f'<img src="{self.address(picture)}" alt="{alt}"{style}>'

    def interactive(self, figure: Interactive) -> str:
        if self.medium == "print":
            return f'<span class="note">{figure.NOTE}</span>'
        is_first = figure.library not in self._libraries
        self._libraries.add(figure.library)
        library = f"<script>{figure.library}</script>" if is_first else ""
        lacking = '<noscript><p class="note">This figure needs JavaScript.</p></noscript>'
        return f'<div class="interactive">{library}{figure.html}{lacking}</div>'

    def address(self, picture: Picture) -> str:
        address = f"picture:{len(self.pictures)}"
        self.pictures[address] = picture
        return address

    def embedded(self, html: str) -> str:
        """The HTML with its pictures in it."""

        def source(match: re.Match[str]) -> str:
            picture = self.pictures[match[2]]
            if match[1]:
                return tools.plot(picture, self.drawings)
            suffix, content = self.drawings.file(picture, "svg")
            return f'<img src="{data_url(MEDIA[suffix], content)}"'

        return re.sub(r'(<picture>)?<img src="(picture:\d+)"', source, html)

    def on_image(self, node: Node) -> str:
        return self.picture(node.meta["picture"])

    def formula(self, latex: str, display: bool) -> str:
        return maths.mathml(latex, display)

    def on_math_inline(self, node: Node) -> str:
        return self.formula(node.content, display=False)

    def on_math_inline_double(self, node: Node) -> str:
        return f'<span class="formula" tabindex="0">{self.formula(node.content, True)}</span>'

    def on_math_block(self, node: Node) -> str:
        return f'<div class="equation">{self.on_math_inline_double(node)}</div>\n'

    def on_math_block_label(self, node: Node) -> str:
        return (
            f'<div class="equation numbered" id="{escape(node.meta["id"])}">'
            f'{self.on_math_inline_double(node)}<span class="number">({node.meta["number"]})</span>'
            "</div>\n"
        )

    def on_footnote_ref(self, node: Node) -> str:
        number, mark = node.meta["id"] + 1, _footnote_mark(node.meta)
        return f'<sup><a href="#fn:{number}" id="{mark}" role="doc-noteref">{number}</a></sup>'

    def on_footnote_block(self, node: Node) -> str:
        notes = "".join(
            f'<li id="fn:{n.meta["id"] + 1}">{self.children(n)}</li>' for n in node.children
        )
        return f'<section class="footnotes" aria-label="Notes"><ol>{notes}</ol></section>\n'

    def on_footnote_anchor(self, node: Node) -> str:
        return f' <a class="back" href="#{_footnote_mark(node.meta)}" aria-label="Back">↑</a>'

    def on_references(self, node: Node) -> str:
        entries = [
            f'<p id="{escape(label)}">{self.write([entry])}</p>\n'
            for label, entry in self.manuscript.references.items()
        ]
        return f'<div class="references">{"".join(entries)}</div>\n'

    def on_contents(self, node: Node) -> str:
        """A long list is cut in two here, since WeasyPrint takes a second to balance columns."""
        if self.medium == "screen":
            return ""
        headings = self.manuscript.listed(node.meta)
        starts = [at for at, heading in enumerate(headings) if heading.depth == 1]
        lists = self.outline(headings)
        if (len(starts) > 14 or len(headings) > 24) and len(headings) <= 80:
            cut = min(starts, key=lambda at: abs(at - len(headings) / 2))
            halves = self.outline(headings[:cut]) + self.outline(headings[cut:])
            lists = f'<div class="halves">{halves}</div>'
        title = self.manuscript.language.term("Contents")
        return f'<nav class="contents"><p class="heading">{title}</p>{lists}</nav>\n'

    def outline(self, headings: Sequence[Heading]) -> str:
        items = []
        for heading in headings:
            page = f' data-page="{self.pages.get(heading.id, "")}"' if self.pages else ""
            items.append(
                f'<li class="depth-{heading.depth}"><a href="#{heading.id}"{page}>'
                f'<span class="number">{heading.number}</span> '
                f"<span>{self.write(heading.title)}</span></a></li>\n"
            )
        return f"<ol>{''.join(items)}</ol>" if items else ""


def in_order(div: Node) -> list[Node]:
    """Its blocks, with the caption on its side."""
    blocks = div.children
    return [*blocks[1:], blocks[0]] if div.meta.get("is_caption_below") else blocks


def name_of(block: Node, otherwise: str = "Table") -> str:
    """Such as "Table 3", if it has a number."""
    parent = block.parent
    return parent.meta["name"] if parent and parent.type == "exhibit" else otherwise


def _footnote_mark(meta: Mapping[str, Any]) -> str:
    return f"fnref:{meta['id'] + 1}:{meta.get('subId', 0)}"
