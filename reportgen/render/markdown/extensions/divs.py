"""Give each `:::` block its meaning: a callout, tabs, a theorem, a layout or a figure.

All become `div` tokens whose `meta` has a `class`. A numbered one also has its `word` and the
inline token of its `title`, which is the first or last paragraph in it.
"""

import json
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from markdown_it.token import Token

from reportgen.render.markdown.extensions.edition import Edition

CALLOUTS = {"nte": "Note", "tip": "Tip", "wrn": "Warning", "imp": "Important", "cau": "Caution"}
STATEMENTS = {
    **{"thm": "Theorem", "lem": "Lemma", "cor": "Corollary", "prp": "Proposition"},
    **{"cnj": "Conjecture", "def": "Definition", "exm": "Example", "exr": "Exercise"},
    **{"sol": "Solution", "rem": "Remark", "alg": "Algorithm", "lst": "Listing"},
}
EXHIBITS = {"fig": "Figure", "tbl": "Table"}

Block = list[Token]


def interpreted(meta: dict[str, str], tokens: Sequence[Token], edition: Edition) -> Block:
    """What stands for a div with these attributes and this content."""
    blocks, prefix = [*_blocks(tokens)], meta.get("id", "").partition("-")[0]
    if meta.get("id") == "refs":
        return [Token("references", "", 0, block=True)]
    if any(name.startswith(".callout") for name in meta):
        return _callout(meta, blocks, edition)
    if ".panel-tabset" in meta:
        return _tabset(blocks)
    if prefix in STATEMENTS or meta.keys() & {".proof", ".remark", ".solution"}:
        return _statement(meta, blocks, edition)
    if prefix in EXHIBITS or ".figure" in meta or ".table" in meta:
        return _exhibit(meta, blocks, edition)
    if any(name.startswith("layout") for name in meta):
        return div("layout", _rows(meta, blocks, edition))
    if ".columns" in meta:
        return div("row", tokens)
    if ".column" in meta:
        return div("cell", tokens, width=meta.get("width", ""))
    kept = {key: meta[key] for key in ("id", "style") if key in meta}
    return div(" ".join(name[1:] for name in meta if name.startswith(".")), tokens, **kept)


def div(kind: str, tokens: Sequence[Token], **meta: Any) -> Block:
    opening = Token("div_open", "div", 1, meta={"class": kind, **meta}, block=True)
    return [opening, *tokens, Token("div_close", "div", -1, block=True)]


def inline(markdown: str) -> Token:
    return Token("inline", "", 0, content=markdown, children=[])


def legend(words: Token, kind: str = "title") -> Block:
    """The `title` of a block, or the `subcaption` of a picture or table that has no number."""
    opening = Token("legend_open", "p", 1, attrs={"class": kind}, block=True)
    return [opening, words, Token("legend_close", "p", -1, block=True)]


def exhibit(meta: dict[str, str], caption: Token, body: Sequence[Token]) -> Block:
    return [
        Token("exhibit_open", "figure", 1, meta=meta, block=True),
        Token("caption_open", "figcaption", 1, block=True),
        caption,
        Token("caption_close", "figcaption", -1, block=True),
        *body,
        Token("exhibit_close", "figure", -1, block=True),
    ]


def panel(block: Block, **meta: Any) -> Block:
    """An exhibit without a number of its own. Its caption comes first, as an exhibit's does."""
    label, words, body = block[0].meta.get("id"), block[2], block[4:-1]
    return div("panel", [*legend(words, "subcaption"), *body], id=label, title=words, **meta)


def unnumbered(tokens: Sequence[Token]) -> Block:
    """Quarto numbers only the figures and tables that have a label."""
    done: Block = []
    starts = []
    for token in tokens:
        done.append(token)
        if token.type == "exhibit_open":
            starts.append(len(done) - 1)
        elif token.type == "exhibit_close":
            at = starts.pop()
            if done[at].meta.get("id", "")[:3] not in EXHIBITS:
                done[at:] = panel(done[at:])
    return done


def _blocks(tokens: Sequence[Token]) -> Iterator[Block]:
    start = depth = 0
    for end, token in enumerate(tokens, 1):
        depth += token.nesting
        if not depth:
            yield list(tokens[start:end])
            start = end


def _flat(blocks: Sequence[Block]) -> Block:
    return [token for block in blocks for token in block]


def _take_heading(blocks: list[Block]) -> str:
    return blocks.pop(0)[1].content if blocks and blocks[0][0].type == "heading_open" else ""


def _callout(meta: dict[str, str], blocks: list[Block], edition: Edition) -> Block:
    """One that is not titled, numbered or plain in appearance goes under the name of its kind."""
    word = next((word for word in CALLOUTS.values() if f".callout-{word.lower()}" in meta), "Note")
    title = inline(meta.get("title") or _take_heading(blocks))
    details: dict[str, Any] = {"open": meta["collapse"] != "true"} if "collapse" in meta else {}
    appearance = meta.get("appearance") or edition.flavour.value("callout-appearance")
    if meta.get("id", "").partition("-")[0] in CALLOUTS:
        details |= {"word": word, "title": title}
    elif not title.content and (details or appearance not in ("simple", "minimal")):
        title.content = edition.language.term(word)
    tokens = [*(legend(title) if title.content or details else ()), *_flat(blocks)]
    return div(f"callout callout-{word.lower()}", tokens, id=meta.get("id"), **details)


def _tabset(blocks: list[Block]) -> Block:
    """Each heading of the level that comes first starts a tab."""
    level = next((block[0].tag for block in blocks if block[0].type == "heading_open"), None)
    groups: list[Block] = [[]]
    for block in blocks:
        if block[0].type == "heading_open" and block[0].tag == level:
            groups.append(legend(block[1]))
        else:
            groups[-1] += block
    return groups[0] + div("tabset", _flat([div("tab", tab) for tab in groups[1:]]))


def _statement(meta: dict[str, str], blocks: list[Block], edition: Edition) -> Block:
    word = STATEMENTS.get(meta.get("id", "").partition("-")[0])
    name = meta.get("name") or meta.get("lst-cap") or _take_heading(blocks)
    title = inline(f"({name})" if name and word != "Listing" else name)
    if word is None:
        kind = next(kind for kind in ("proof", "remark", "solution") if f".{kind}" in meta)
        title.content = f"{edition.language.term(kind.title())} {title.content}".strip() + "."
    tokens = [*legend(title), *_flat(blocks)]
    return div("statement", tokens, id=meta.get("id"), word=word, title=title)


def _exhibit(meta: dict[str, str], blocks: list[Block], edition: Edition) -> Block:
    """The last paragraph is the caption, and the exhibits before it are lettered."""
    kind = EXHIBITS.get(meta.get("id", "")[:3], "Table" if ".table" in meta else "Figure")
    has_caption = len(blocks) > 1 and blocks[-1][0].type == "paragraph_open"
    caption = blocks.pop()[1] if has_caption and not blocks[-1][1].meta else inline("")
    parts = [panel(b, lettered=True) if b[0].type == "exhibit_open" else b for b in blocks]
    found = {key: meta[key] for key in ("id",) if key in meta} | {"kind": kind}
    return exhibit(found, caption, div("layout", _rows(meta, parts, edition)))


def _rows(meta: dict[str, str], blocks: list[Block], edition: Edition) -> Block:
    """A heading shares its cell with the block after it. The last row's widths repeat."""
    cells: list[Block] = []
    for block in blocks:
        if cells and cells[-1][-1].type == "heading_close":
            cells[-1] += block
        else:
            cells.append(block)
    rows, tokens = _shares(meta, len(cells), edition), []
    while cells:
        shares = rows.pop(0) if len(rows) > 1 else rows[0]
        total = sum(map(abs, shares))
        row = [
            div(
                "cell",
                cells.pop(0) if share > 0 and cells else [],
                width=f"{abs(share) / total:.1%}",
            )
            for share in shares
        ]
        tokens += div("row", _flat(row)) if len(row) > 1 else row[0][1:-1]
    return tokens


def _shares(meta: dict[str, str], cells: int, edition: Edition) -> list[list[float]]:
    """The relative widths in each row. A negative one is a gap."""
    for key in meta.keys() & {"layout-ncol", "layout-nrow"}:
        if not re.fullmatch(r"[1-9]\d?", meta[key]):
            raise edition.files.fault(key, f"{key} takes a small whole number, not {meta[key]!r}.")
    if "layout" not in meta:
        across = meta.get("layout-ncol") or math.ceil(
            cells / int(meta.get("layout-nrow", cells or 1))
        )
        return [[1.0] * max(int(across), 1)]
    try:
        typed = json.loads(meta["layout"])
        rows = [[*map(float, row)] for row in (typed if isinstance(typed[0], list) else [typed])]
    except (ValueError, TypeError, LookupError):
        rows = [[]]
    if not all(any(share > 0 for share in row) for row in rows):
        raise edition.files.fault("layout", "layout takes rows of widths, as in [[1, 1], [1]].")
    return rows
