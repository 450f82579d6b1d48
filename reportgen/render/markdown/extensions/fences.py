"""Parser rules for `::: {.name}` blocks, `[spans]{.name}` and what else takes attributes."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from reportgen.render.markdown.extensions.edition import BRACES, Edition, attributes

_OPENING = re.compile(r":{3,}\s*(?:\{(?P<braced>.*)\}|(?P<word>[\w-]+))[\s:]*")
_CLOSING = re.compile(r":{3,}\s*")
_CODE_FENCE = re.compile(r"`{3,}(?=[^`]*$)|~{3,}")
_ATTRIBUTES = re.compile(BRACES)
_PARENTHESISED = re.compile(r"\\\((.+?)\\\)", re.DOTALL)
_REFERENCE = re.compile(r"(\$)?\\(eqref|ref|autoref|[cC]ref)\{([^{}]+)\}(?(1)\$)")
_PLACED = re.compile(r"<!--reportgen (?:placed|deferred) (\d+)")
_TAGS = {".underline": "u", ".mark": "mark"}


def plugin(markdown: MarkdownIt) -> None:
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    markdown.block.ruler.before("table", "div", _div, {"alt": interrupts})
    markdown.inline.ruler.before("link", "span", _span)
    markdown.inline.ruler.before("link", "attributes", _attributes)
    markdown.inline.ruler.before("math_inline", "latex", _latex)


def _text(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def _div(state: StateBlock, start: int, limit: int, silent: bool) -> bool:
    """Unlike the container plugin's, these nest whatever the number of their colons."""
    opening = _OPENING.fullmatch(_text(state, start))
    if opening is None or state.is_code_block(start):
        return False
    if silent:
        return True
    edition, end = Edition.of(state.env), _closing(state, start, limit)
    if end == limit:
        edition.note(opening[0], "this block has no closing :::, so it runs to the end.")
    found = attributes(opening["braced"] or f".{opening['word']}")
    if edition.shows(found):
        outer = state.lineMax, state.blkIndent
        indents = [state.sCount[line] for line in range(start, end) if not state.isEmpty(line)]
        state.lineMax, state.blkIndent = end, max(0, min(indents))
        state.push("div_open", "div", 1).meta = found
        state.md.block.tokenize(state, start + 1, end)
        state.push("div_close", "div", -1)
        state.lineMax, state.blkIndent = outer
    else:
        edition.hidden.update(map(int, _PLACED.findall(state.getLines(start, end, 0, False))))
    state.line = min(end + 1, limit)
    return True


def _closing(state: StateBlock, start: int, limit: int) -> int:
    depth, fence = 0, ""
    for line in range(start, limit):
        text = _text(state, line)
        if fence:
            fence = "" if text.startswith(fence) and not text.strip(f"{fence[0]} ") else fence
        elif code := _CODE_FENCE.match(text):
            fence = code[0]
        else:
            depth += bool(_OPENING.fullmatch(text)) - bool(_CLOSING.fullmatch(text))
            if not depth:
                return line
    return limit


def _span(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] != "[" or "]{" not in state.src:
        return False
    end = state.md.helpers.parseLinkLabel(state, state.pos, False)
    braces = _ATTRIBUTES.match(state.src, end + 1, state.posMax) if end > 0 else None
    if braces is None:
        return False
    found = attributes(braces[1])
    if not silent and Edition.of(state.env).shows(found):
        tag = next((_TAGS[name] for name in _TAGS if name in found), "span")
        limit, state.pos, state.posMax = state.posMax, state.pos + 1, end
        token = state.push("span_open", tag, 1)
        token.attrs = {key: found[key] for key in ("id", "style", "lang") if key in found}
        if classes := [name[1:] for name in found if name.startswith(".")]:
            token.attrs["class"] = " ".join(classes)
        state.md.inline.tokenize(state)
        state.push("span_close", tag, -1)
        state.posMax = limit
    state.pos = braces.end()
    return True


def _attributes(state: StateInline, silent: bool) -> bool:
    """Those of an image in a sentence, a link or a piece of code. Only a width has an effect."""
    braces = _ATTRIBUTES.match(state.src, state.pos, state.posMax)
    if braces is None or silent or state.pending or not state.tokens:
        return False
    if state.tokens[-1].type not in ("image", "link_close", "code_inline"):
        return False
    state.tokens[-1].meta = attributes(braces[1])
    state.pos = braces.end()
    return True


def _latex(state: StateInline, silent: bool) -> bool:
    r"""`\(x\)` and `\ref{label}`."""
    if match := _REFERENCE.match(state.src, state.pos, state.posMax):
        if not silent:
            state.push("reference", "", 0).meta = {"command": match[2], "key": match[3]}
    elif match := _PARENTHESISED.match(state.src, state.pos, state.posMax):
        if not silent:
            state.push("math_inline", "math", 0).content = match[1]
    else:
        return False
    state.pos = match.end()
    return True
