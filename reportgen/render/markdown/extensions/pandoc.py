"""The Markdown of .qmd files and notebooks, where it would change the meaning of CommonMark."""

import re
from functools import partial

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.subscript import sub_plugin
from mdit_py_plugins.superscript import superscript_plugin

from reportgen.document.syntax import CODE, DOLLARS, INLINE_MATHS
from reportgen.render.markdown.extensions.edition import Edition, rewritten, slug

_LINE_BLOCK = r"(?<=\n\n)(?:\|(?:[ ][^\n|]*)?\n)+(?=\n|\Z)"
_MARK = r"\((?:[A-Za-z]|[ivx]+|\d+)\)|(?:[A-Za-z]|[ivx]+)\)|(?:[a-z]|[ivx]+)\.|[A-Z]\.(?=[ ]{2})"
_ITEM = rf"^(?P<margin>[ ]*)(?P<mark>{_MARK}|\#\.|\(@[\w-]*\))[ ]+(?=\S)"
_MENTION = rf"{CODE} | {DOLLARS} | {INLINE_MATHS} | (?<![\w\\])@(?P<example>[\w-]*\w)"
_ANY_ITEM = re.compile(rf"{_ITEM}|^ *([-*+]|\d+[.)]) ", re.MULTILINE)
_SPACED_PATH = rf"""{CODE} | {DOLLARS} | {INLINE_MATHS}
    | (?<=\]\()(?P<path>[^\s()<>"]+(?:[ ][^\s()<>"]+)+\.[A-Za-z]{{2,5}})(?=\)|[ ]")"""
_SPLIT_TAG = r"""<[A-Za-z][\w-]*(?:\s+[\w-]+="[^"]*")+[ ]*\n[ ]*(?=>)"""  # Its > is no quotation.
_TAG_ABOVE_BLOCK = r"""^</?(?:div|details|summary|center)\b[^\n]*>[ ]*\n
    (?=```|~~~|\||(?:[-*+]|\d+\.|\#+)[ ])"""
_LOOSE_BOLD = re.compile(r"(?<!\S)\*\*(?!\s)([^*`$]+(?:\s|[^\w*`$\\](?=\*\*\w)))\*\*(?!\*)")
_TASKS = {"[ ] ": "☐ ", "[x] ": "☒ ", "[X] ": "☒ "}
_HOLDS_TEXT = re.compile(
    r"(?!.*<(pre|script|style|svg)\b)\s*</?[A-Za-z]", re.DOTALL | re.IGNORECASE
)


def plugin(markdown: MarkdownIt) -> None:
    markdown.use(deflist_plugin).use(sub_plugin).use(superscript_plugin)
    markdown.core.ruler.before("inline", "pandoc_blocks", _blocks)
    markdown.inline.ruler.before("escape", "fixed_space", _fixed_space)
    markdown.inline.ruler.before("emphasis", "loose_bold", _loose_bold)


def _fixed_space(state: StateInline, silent: bool) -> bool:
    """A space after a backslash does not break."""
    if not state.src.startswith("\\ ", state.pos):
        return False
    state.pending += "" if silent else "\xa0"
    state.pos += 2
    return True


def _loose_bold(state: StateInline, silent: bool) -> bool:
    """CommonMark ends neither `**Note : **a` nor `**Note:**a`."""
    match = _LOOSE_BOLD.match(state.src, state.pos, state.posMax)
    if match is None:
        return False
    if not silent:
        limit, (state.pos, state.posMax) = state.posMax, match.span(1)
        state.push("strong_open", "strong", 1)
        state.md.inline.tokenize(state)
        state.push("strong_close", "strong", -1)
        state.posMax = limit
    state.pos = match.end()
    return True


def normalised(markdown: str, edition: Edition) -> str:
    """Paths with spaces get brackets, line blocks their breaks, and lettered lists digits.

    HTML ends where a block of Markdown starts.
    """
    markdown = rewritten(_SPLIT_TAG, lambda tag: tag[0].rstrip(), markdown)
    markdown = rewritten(_TAG_ABOVE_BLOCK, lambda line: f"{line[0]}\n", markdown)
    markdown = rewritten(_SPACED_PATH, lambda it: f"<{it[0]}>" if it["path"] else it[0], markdown)
    markdown = rewritten(_LINE_BLOCK, _lines, markdown)
    examples: list[str] = []
    markdown = rewritten(_ITEM, partial(_item, edition, examples), markdown)
    return rewritten(_MENTION, partial(_mention, examples), markdown) if any(examples) else markdown


def _lines(block: re.Match[str]) -> str:
    return "\\\n".join(line[2:] for line in block[0].splitlines()) + "\n"


def _item(edition: Edition, examples: list[str], item: re.Match[str]) -> str:
    """A line in the middle of a paragraph starts no list, and nor does "p. 12"."""
    before = item.string[: item.start()]
    paragraph = re.split(r"\n[ \t]*\n|^(?:#|:::).*\n", before[-5000:], flags=re.MULTILINE)[-1]
    if (paragraph.strip() and not _ANY_ITEM.search(paragraph)) or item["mark"] == "p.":
        return item[0]
    if item["mark"] == "#.":
        return item[0].replace("#", "1")
    if (mark := item["mark"]).startswith("(@"):  # They count on through the document.
        examples.append(mark[2:-1])
        mark = f"({len(examples)})"
    edition.markers[before.count("\n")] = mark
    return item["margin"] + "1)".ljust(min(len(item[0]) - len(item["margin"]), 6))


def _mention(examples: list[str], mention: re.Match[str]) -> str:
    label = mention["example"]
    return str(examples.index(label) + 1) if label in examples else mention[0]


def _blocks(state: StateCore) -> None:
    markers = Edition.of(state.env).markers
    for at, token in enumerate(state.tokens):
        mark = markers.get(token.map[0], "") if token.map else ""
        if token.type == "ordered_list_open" and mark:
            token.attrs = _counting(mark.strip("()."))
        elif token.type == "list_item_open" and mark:
            token.meta = {"mark": mark}
        elif token.type == "inline" and state.tokens[max(at - 2, 0)].type == "list_item_open":
            if box := _TASKS.get(token.content[:4]):
                token.content = box + token.content[4:]
                state.tokens[at - 2].attrSet("class", "task")
        elif token.type == "html_block" and _HOLDS_TEXT.match(token.content):
            state.tokens[at] = Token("inline", "", 0, content=token.content, children=[])
        elif token.type == "heading_open":
            _make_linkable(token, state.tokens[at + 1].content, state.env)


def _make_linkable(heading: Token, words: str, env: EnvType) -> None:
    """A heading's words in brackets are a link to it."""
    link = {"href": f"#{heading.meta.get('id') or slug(words)}", "title": ""}
    env.setdefault("references", {}).setdefault(normalizeReference(words), link)


def _counting(first: str) -> dict[str, str | int | float]:
    if first.isdecimal():
        return {"start": int(first)}
    if first in "iI" or len(first) > 1:
        numerals = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"]
        start = numerals.index(first) + 1 if first in numerals else 1
        return {"type": "i" if first.islower() else "I", "start": start}
    return {"type": "a" if first.islower() else "A", "start": ord(first.lower()) - ord("a") + 1}
