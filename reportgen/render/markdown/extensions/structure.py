"""Join the parser's blocks to their labels and captions, and read the markers of placed blocks."""

import re
from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from reportgen.render.markdown.extensions import divs
from reportgen.render.markdown.extensions.edition import BRACES, Edition, attributes

_MARKER = re.compile(r"\s*<!--reportgen (\w+) ?(\d*)-->\s*")
_ATTRIBUTES = re.compile(rf"\s*(?:(?<!\])|(?=\{{#)){BRACES}\s*$")  # Not those of a [span]{.x}.
_CAPTION = re.compile(r"(Table)?:(\s|$)")
_IMAGE = re.compile(r"!\[(?P<caption>.*)\]\([^\n]*\)", re.DOTALL)


def plugin(markdown: MarkdownIt) -> None:
    markdown.core.ruler.after("block", "structure", _structure)


def _structure(state: StateCore) -> None:
    """Read labels and captions from the source, where a user's braces are still escaped."""
    edition = Edition.of(state.env)
    done: list[Token] = []
    starts = []  # Of the divs that are open.
    for token in state.tokens:
        done.append(token)
        if token.type == "html_block" and (marker := _MARKER.fullmatch(token.content)):
            token.type, token.meta = marker[1], {"index": int(marker[2] or 0)}
            is_hidden = token.type == "placed" and token.meta["index"] in edition.hidden
            if token.type == "deferred" or is_hidden:
                done.pop()
        elif token.type == "heading_close":
            done[-3].meta = _take_attributes(done[-2])
        elif token.type == "fence":
            done[-1:] = _fence(token, edition)
        elif token.type == "table_close" and edition.flavour.pandoc:
            _caption_above(done)
        elif token.type == "ordered_list_close":
            _annotations_first(done)
        elif token.type == "div_open":
            starts.append(len(done) - 1)
        elif token.type == "div_close":
            at = starts.pop()
            done[at:] = divs.interpreted(done[at].meta, done[at + 1 : -1], edition)
        elif token.type == "paragraph_close":
            follows_block = len(done) > 3 and done[-4].type in ("placed", "table_close")
            if follows_block and _CAPTION.match(done[-2].content):
                _caption(done)
            elif done[-2].content.startswith("!["):
                _images(done, line_by_line=bool(starts))
    state.tokens[:] = divs.unnumbered(done) if edition.flavour.is_quarto else done


def _take_attributes(inline: Token) -> dict[str, str]:
    match = _ATTRIBUTES.search(inline.content)
    if match is None:
        return {}
    inline.content = inline.content[: match.start()]
    return attributes(match[1])


def _fence(fence: Token, edition: Edition) -> list[Token]:
    """Its braces may name a format, a language, a file, a label or a condition."""
    if raw := re.fullmatch(r"\{=(\w+)\}", fence.info.strip()):
        if re.fullmatch(r"\s*\\(newpage|pagebreak|clearpage)\s*", fence.content):
            return [Token("pagebreak", "", 0, block=True)]
        if edition.is_format(raw[1]) and raw[1] != "html":
            edition.note(raw[0], f"raw {raw[1]} cannot be set, and is left out.")
        is_shown = raw[1] == "html" and edition.format in ("html", "md")
        return [Token("html_block", "", 0, content=fence.content, block=True)] * is_shown
    if unrun := re.fullmatch(r"\{(\{\w+\})\}", fence.info.strip()):  # A chunk, to be read.
        fence.info, fence.content = "", f"```{unrun[1]}\n{fence.content}```\n"
    elif edition.flavour.pandoc:
        fence.content = re.sub(r"(?<=```)\{(\{\w+\})\}", r"\1", fence.content)
    braces = re.search(BRACES, fence.info)
    if braces is None:
        return [fence]
    found = attributes(braces[1])
    classes = [name[1:] for name in found if name.startswith(".")]
    fence.info = fence.info[: braces.start()].strip() or "".join(classes[:1])
    name = divs.legend(divs.inline(f"`{found['filename']}`")) if "filename" in found else []
    if not edition.shows(found):
        return []
    return divs.interpreted(found, [*name, fence], edition) if "id" in found else [*name, fence]


def _start(tokens: Sequence[Token], end: int) -> int:
    """Where the block starts that stands just before `end`."""
    start, depth = end - 1, int(tokens[end - 1].nesting)
    while depth:
        start -= 1
        depth += tokens[start].nesting
    return start


def _annotations_first(done: list[Token]) -> None:
    """The list at the end of `done` may explain a chunk's code. Then it goes before the output."""
    at = _start(done, len(done))
    if at and done[at - 1].type == "div_close":
        start = _start(done, at)
        if done[start].meta["class"] == "annotated":
            done[start:] = [*done[at:], *done[start + 1 : at - 1]]


def _caption(done: list[Token]) -> None:
    """Join the paragraph at the end of `done` to the block before it."""
    caption = done[-2]
    del done[-3:]
    start = _start(done, len(done))
    caption.content = caption.content.partition(":")[2].strip()
    done[start:] = divs.exhibit(_take_attributes(caption), caption, done[start:])


def _caption_above(done: list[Token]) -> None:
    """To pandoc, a caption may also stand before the table at the end of `done`."""
    at = _start(done, len(done))
    if at > 2 and done[at - 1].type == "paragraph_close" and _CAPTION.match(done[at - 2].content):
        done[at - 3 :] = [*done[at:], *done[at - 3 : at]]
        _caption(done)


def _images(done: list[Token], line_by_line: bool) -> None:
    """An image alone in its paragraph is a figure, and its text is the caption.

    In a div, a line of its own is enough.
    """
    typed, blocks = done[-2].content, []
    for line in re.split(r"\n(?=!\[)", typed) if line_by_line else [typed]:
        inline = divs.inline(line)
        found = _take_attributes(inline)
        image = _IMAGE.fullmatch(inline.content)
        if image is None or "![" in image["caption"]:
            return
        inline.meta = found | {"is_image": True}
        if image["caption"] or "id" in found:
            blocks += divs.exhibit(found, divs.inline(image["caption"]), [inline])
        else:
            blocks += [done[-3], inline, done[-1]]
    done[-3:] = blocks
