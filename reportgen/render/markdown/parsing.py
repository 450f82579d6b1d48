"""Markdown to tokens: CommonMark with tables, footnotes, maths, labels, captions and citations."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

_MARKER = re.compile(r"<!--reportgen (\w+) ?(\d*)-->\s*")
_ATTRIBUTES = re.compile(r"\s*\{((?:\s*(?:[#.][\w:.-]+|width=[\w.%\"]+|-))+)\s*\}\s*$")
_IMAGE = re.compile(r"!\[(?P<caption>.*)\]\([^\n]*\)", re.DOTALL)
_KEY = r"\w(?:\w|[:.+/-](?=\w))*"
_BARE = re.compile(rf"@({_KEY})|\{{@([\w:.-]+)\}}")
_BRACKETED = re.compile(r"\[([^\[\]]*@[^\[\]]*)\](?![(\[])")
_CITED = re.compile(
    rf"\s*(?P<prefix>[^@]*?)\s*(?<!\w)(?P<year>-)?@(?P<key>{_KEY})(?P<suffix>[^@]*)"
)
_SEPARATOR = re.compile(r"(?<!&#\d\d)(?<!&#\d\d\d);")


@cache
def parser() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"typographer": True, "xhtmlOut": False})
    markdown.enable(["table", "strikethrough", "smartquotes"]).use(footnote_plugin)
    markdown.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    markdown.core.ruler.after("block", "structure", _structure)
    markdown.inline.ruler.before("link", "mention", _mention)
    return markdown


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


def _structure(state: StateCore) -> None:
    """Read labels and captions from the source, where a user's braces are still escaped."""
    done: list[Token] = []
    for token in state.tokens:
        done.append(token)
        if token.type == "html_block" and (marker := _MARKER.fullmatch(token.content)):
            token.type, token.meta = marker[1], {"index": int(marker[2] or 0)}
        elif token.type == "heading_close":
            done[-3].meta = _take_attributes(done[-2])
        elif token.type == "paragraph_close":
            follows_block = len(done) > 3 and done[-4].type in ("placed", "table_close")
            if follows_block and re.match(r"(Table)?:(\s|$)", done[-2].content):
                _caption(done)
            elif done[-2].content.startswith("!["):
                _image(done)
    state.tokens[:] = done


def _take_attributes(inline: Token) -> dict[str, str]:
    match = _ATTRIBUTES.search(inline.content)
    if match is None:
        return {}
    inline.content = inline.content[: match.start()]
    attributes = {}
    for word in match[1].split():
        if word.startswith("#"):
            attributes["id"] = word[1:]
        elif word.startswith("width="):
            attributes["width"] = word.removeprefix("width=").strip('"')
        else:
            attributes[word.lstrip(".-") or "unnumbered"] = "yes"
    return attributes


def _caption(done: list[Token]) -> None:
    """Join the paragraph at the end of `done` to the block before it."""
    caption = done[-2]
    del done[-3:]
    start = len(done) - 1
    while done[start].type not in ("placed", "table_open"):
        start -= 1
    caption.content = caption.content.partition(":")[2].strip()
    done[start:] = _exhibit(_take_attributes(caption), caption, done[start:])


def _image(done: list[Token]) -> None:
    """An image alone in its paragraph is a figure, and its text is the caption."""
    inline, typed = done[-2], done[-2].content
    attributes = _take_attributes(inline)
    image = _IMAGE.fullmatch(inline.content)
    if image is None or "![" in image["caption"]:
        inline.content = typed
        return
    inline.meta = attributes
    if image["caption"] or "id" in attributes:
        caption = Token("inline", "", 0, content=image["caption"], children=[])
        done[-3:] = _exhibit(attributes, caption, [inline])


def _exhibit(attributes: dict[str, str], caption: Token, body: list[Token]) -> list[Token]:
    return [
        Token("exhibit_open", "figure", 1, meta=attributes, block=True),
        Token("caption_open", "figcaption", 1, block=True),
        caption,
        Token("caption_close", "figcaption", -1, block=True),
        *body,
        Token("exhibit_close", "figure", -1, block=True),
    ]


def _mention(state: StateInline, silent: bool) -> bool:
    """`@key`, `[see @a, p. 3; @b]`, and the `{@label}` that `see` leaves."""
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
        meta = {"form": "bare" if match[1] else "see", "items": [{"key": match[1] or match[2]}]}
    else:
        return False
    if not silent:
        token = state.push("mention", "", 0)
        token.meta = meta
    state.pos = match.end()
    return True
