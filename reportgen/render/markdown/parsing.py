"""Markdown to tokens: CommonMark with tables, footnotes, maths, labels, captions and citations."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from reportgen.render.markdown.extensions import (
    dashes,
    fences,
    latex,
    leftovers,
    pandoc,
    structure,
    tables,
)
from reportgen.render.markdown.extensions.edition import Edition
from reportgen.render.markdown.extensions.pointers import LABEL

_KEY = r"\w(?:\w|[:.+/-](?=\w))*"
_BARE = re.compile(rf"@({_KEY})|\{{@([\w:.-]+)\}}")
_LOCATED = re.compile(rf"@({_KEY})\s\[(?!\^)(?=[^\]]*\d)([^\[\]@]+)\](?![(\[{{])")
_BRACKETED = re.compile(r"\[([^\[\]]*@[^\[\]]*)\](?![(\[])")
_CITED = re.compile(
    rf"\s*(?P<prefix>[^@]*?)\s*(?<!\w)(?P<year>-)?@(?P<key>{_KEY})(?P<suffix>[^@]*)"
)
_SEPARATOR = re.compile(r"(?<!&#\d\d)(?<!&#\d\d\d);")


@cache
def parser(as_pandoc: bool = False) -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"typographer": True, "xhtmlOut": False})
    markdown.enable(["table", "strikethrough", "smartquotes"]).use(footnote_plugin)
    markdown.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    markdown.use(structure.plugin)
    markdown.inline.ruler.before("link", "mention", _mention)
    markdown.use(fences.plugin).use(dashes.plugin, as_pandoc)
    return markdown.use(pandoc.plugin) if as_pandoc else markdown


def parse(markdown: str, edition: Edition) -> list[Token]:
    markdown = latex.Latex(edition).normalised(leftovers.with_shortcodes(markdown, edition))
    markdown = tables.normalised(markdown, edition)
    if edition.flavour.pandoc:
        markdown = pandoc.normalised(markdown, edition)
    return parser(edition.flavour.pandoc).parse(markdown, {"edition": edition})


def walk(tokens: Sequence[Token]) -> Iterator[Token]:
    """Every token, in reading order."""
    for token in tokens:
        yield token
        yield from walk(token.children or ())


def plain(tokens: Sequence[Token]) -> str:
    """Inline tokens as text without markup."""
    kept = "text", "code_inline", "math_inline"
    return "".join(
        token.content if token.type in kept else " " if token.type.endswith("break") else ""
        for token in walk(tokens)
    )


def as_text(markdown: str) -> str:
    return plain(parser().parseInline(str(markdown)))


def rows_of(table: SyntaxTreeNode) -> list[list[SyntaxTreeNode]]:
    return [row.children for part in table.children for row in part.children]


def columns_of(table: SyntaxTreeNode) -> list[tuple[str, ...]]:
    """The text of a typed table, each column with its heading first."""
    rows = [[plain(cell.to_tokens()) for cell in row] for row in rows_of(table)]
    return list(zip(*rows, strict=True))


def _mention(state: StateInline, silent: bool) -> bool:
    """`@key`, `@key [p. 3]`, `[see @a, p. 3; @b]`, and the `{@label}` that `see` leaves."""
    if state.src[state.pos] not in "@[{" or state.linkLevel:
        return False
    if match := _BRACKETED.match(state.src, state.pos, state.posMax):
        cited = [_CITED.fullmatch(part) for part in _SEPARATOR.split(match[1])]
        if not all(cited):
            return False
        meta = {"form": "bracketed", "items": [each.groupdict() for each in cited if each]}
    elif match := _BARE.match(state.src, state.pos, state.posMax):
        if match[1] and re.match(r"[\w./]", state.src[state.pos - 1 : state.pos]):
            return False
        item = {"key": match[1] or match[2]}
        meta = {"form": "bare" if match[1] else "see", "items": [item]}
        located = _LOCATED.match(state.src, state.pos, state.posMax)
        if located and not LABEL.match(item["key"]):
            match, item["suffix"] = located, f", {located[2]}"
    else:
        return False
    if not silent:
        token = state.push("mention", "", 0)
        token.meta, token.content = meta, match[0]
    state.pos = match.end()
    return True
