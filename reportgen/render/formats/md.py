"""The `md` format: the finished report as GitHub's Markdown, with its figures beside it."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

from markdown_it.token import Token

from reportgen.blocks import Interactive, Picture, Table
from reportgen.render.formats.body import Node, in_order
from reportgen.render.formats.figures import free_name
from reportgen.render.listings import Listing
from reportgen.render.markdown.manuscript import Manuscript
from reportgen.render.markdown.parsing import as_text, rows_of
from reportgen.render.pictures import Drawings
from reportgen.render.renderer import Rendering
from reportgen.render.tables.cells import abridgement, printed

_SYNTAX = re.compile(r"[\\`*\[\]<>|~$@#{}]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_BLOCK_START = re.compile(r"^(\d*)([-+=]|(?<=\d)[.)])(?=\s|$|[-=])", re.MULTILINE)
_WRAPPERS = {"em": "*", "strong": "**", "s": "~~"}
_RULES = {"left": ":--", "right": "--:", "center": ":-:"}


def write(rendering: Rendering, folder: Path) -> None:
    writer = _Writer(rendering.manuscript, rendering.drawings)
    text = writer.document()
    for name, content in {"report.md": text.encode(), **writer.files}.items():
        path = folder / "markdown" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


class _Writer:
    """Each `on_` method gives a node's text, with no blank line after it."""

    def __init__(self, manuscript: Manuscript, drawings: Drawings) -> None:
        self.manuscript, self.drawings = manuscript, drawings
        self.files: dict[str, bytes] = {}
        self._names: list[str] = []

    def document(self) -> str:
        manuscript = self.manuscript
        title, subtitle = (self.line(manuscript.inline(part)) for part in ("title", "subtitle"))
        abstract, body = (self.blocks(Node(manuscript.parts[p])) for p in ("abstract", "body"))
        byline = [_escaped(line) for line in manuscript.byline]
        heading = f"**{manuscript.language.term('Abstract')}**"
        parts = [f"# {title}", subtitle, *byline, abstract and heading, abstract, body]
        return "\n\n".join(filter(None, parts)) + "\n"

    def line(self, tokens: Sequence[Token]) -> str:
        return self.inline(Node(tokens))

    def write(self, node: Node) -> str:
        if node.type in _WRAPPERS:
            return f"{_WRAPPERS[node.type]}{self.inline(node)}{_WRAPPERS[node.type]}"
        return str(getattr(self, f"on_{node.type}", self.verbatim)(node))

    def inline(self, node: Node) -> str:
        return "".join(map(self.write, node.children))

    def blocks(self, node: Node) -> str:
        return "\n\n".join(filter(None, map(self.write, node.children)))

    def verbatim(self, node: Node) -> str:
        return node.content.rstrip("\n")

    on_inline = on_mention = on_group = on_span = inline
    on_footnote_block = on_dl = on_dd = blocks

    def on_text(self, node: Node) -> str:
        return _escaped(node.content)

    def on_paragraph(self, node: Node) -> str:
        return _BLOCK_START.sub(r"\1\\\2", self.inline(node))

    def on_softbreak(self, node: Node) -> str:
        return " "

    def on_hardbreak(self, node: Node) -> str:
        return "<br>"

    def on_hr(self, node: Node) -> str:
        return "***"

    def on_code_inline(self, node: Node) -> str:
        space = " " if "`" in node.content else ""
        return f"{node.markup}{space}{node.content}{space}{node.markup}"

    def on_link(self, node: Node) -> str:
        return f"[{self.inline(node)}](<{node.attrs['href']}>)"

    def on_heading(self, node: Node) -> str:
        text = f"{node.meta['number']} {self.inline(node)}".strip()
        return f"{'#' * int(node.tag[1])} {_anchor(node.meta['id'])}{text}"

    def on_blockquote(self, node: Node) -> str:
        return textwrap.indent(self.blocks(node), "> ", lambda line: True)

    def on_div(self, node: Node) -> str:
        if node.meta["class"].startswith("callout"):
            text = self.on_blockquote(node)
        else:
            text = "\n\n".join(filter(None, map(self.write, in_order(node))))
        return f"{_anchor(node.meta['id'])}\n\n{text}" if node.meta.get("id") else text

    def on_legend(self, node: Node) -> str:
        text = self.inline(node).strip()
        return text if node.attrs.get("class") == "subcaption" else text and f"**{text}**"

    on_dt = on_legend

    def on_sub(self, node: Node) -> str:
        return f"<{node.tag}>{self.inline(node)}</{node.tag}>"

    on_sup = on_sub

    def on_bullet_list(self, node: Node) -> str:
        return "\n".join(_hanging("- ", self.blocks(item)) for item in node.children)

    def on_ordered_list(self, node: Node) -> str:
        if "type" in node.attrs:  # GitHub counts only in digits.
            marked = [(item.meta.get("mark", ""), self.blocks(item)) for item in node.children]
            return "\n".join(_hanging("- ", f"{mark} {text}") for mark, text in marked)
        items = enumerate(node.children, int(node.attrs.get("start", 1)))
        return "\n".join(_hanging(f"{n}. ", self.blocks(item)) for n, item in items)

    def on_fence(self, node: Node) -> str:
        return _fenced(node.content, node.info)

    on_code_block = on_fence

    def on_math_inline(self, node: Node) -> str:
        latex = re.sub(r"(?<!\\)\\\|", r"\\Vert{}", node.content)  # A table would unescape \|.
        return f"${' '.join(latex.split())}$"

    def on_math_inline_double(self, node: Node) -> str:
        return f"${self.on_math_inline(node)}$"

    def on_math_block(self, node: Node) -> str:
        return f"$$\n{' '.join(node.content.split())}\n$$"

    def on_math_block_label(self, node: Node) -> str:
        formula = self.on_math_block(node).removesuffix("\n$$")
        return f"{_anchor(node.meta['id'])}\n\n{formula} \\qquad ({node.meta['number']})\n$$"

    def on_footnote_ref(self, node: Node) -> str:
        return f"[^{node.meta['id'] + 1}]"

    def on_footnote(self, node: Node) -> str:
        return f"[^{node.meta['id'] + 1}]: {textwrap.indent(self.blocks(node), '    ').lstrip()}"

    def on_exhibit(self, node: Node) -> str:
        caption, body = node.children
        text = f"**{node.meta['name']}.** {self.inline(caption)}"
        pieces = [self.write(body), text][:: 1 if node.meta["is_caption_below"] else -1]
        return "\n\n".join([_anchor(node.meta["id"]), *pieces])

    def on_table(self, node: Node) -> str:
        rows = [[self.inline(cell) for cell in row] for row in rows_of(node)]
        styles = [str(cell.attrs.get("style", "left")) for cell in node[0][0].children]
        return _piped(rows, [style.removeprefix("text-align:") for style in styles])

    def on_placed(self, node: Node) -> str:
        block = self.manuscript.placed[node.meta["index"]]
        if isinstance(block, Table):
            return _table(block)
        if not isinstance(block, Listing):
            return self.picture(block)
        is_folded = block.summary and not block.fold and self.manuscript.settings.code != "show"
        return "" if is_folded else _fenced(block.code, block.language or "text")

    def on_image(self, node: Node) -> str:
        return self.picture(node.meta["picture"])

    def picture(self, picture: Picture) -> str:
        if isinstance(picture, Interactive):
            return f"*{picture.NOTE}*"
        suffix, content = self.drawings.file(picture, "svg")
        self._names.append(free_name(picture.name or "figure", self._names))
        name = f"figures/{self._names[-1]}.{suffix}"
        self.files[name] = content
        return f"![{_escaped(as_text(picture.alt))}]({name})"

    def on_references(self, node: Node) -> str:
        entries: Mapping[str, Token] = self.manuscript.references
        return "\n\n".join(_anchor(label) + self.line([each]) for label, each in entries.items())

    def on_contents(self, node: Node) -> str:
        return "\n".join(
            f"{'  ' * (each.depth - 1)}- [{f'{each.number} {self.line(each.title)}'.strip()}]"
            f"(#{each.id})"
            for each in self.manuscript.listed(node.meta)
        )


def _escaped(text: str) -> str:
    return _SYNTAX.sub(r"\\\g<0>", text)


def _anchor(label: str) -> str:
    return f'<a id="{label}"></a>'


def _hanging(mark: str, text: str) -> str:
    return mark + textwrap.indent(text, " " * len(mark)).lstrip()


def _fenced(code: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code.rstrip()}\n{fence}"


def _table(table: Table) -> str:
    columns = printed(table)
    headings = [": ".join(filter(None, [column.group, column.heading])) for column in columns]
    rows = [headings, *zip(*(column.cells for column in columns), strict=True)]
    sides = ["right" if column.numeric else "left" for column in columns]
    text = _piped([[*map(_escaped, row)] for row in rows], sides)
    return "\n\n".join(filter(None, [text, _escaped(abridgement(table))]))


def _piped(rows: Sequence[Sequence[str]], sides: Sequence[str]) -> str:
    cells = [[re.sub(r"(?<!\\)\|", r"\\|", cell) for cell in row] for row in rows]
    cells.insert(1, [_RULES[side] for side in sides])
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)
