"""Shortcodes, and a note for each piece of syntax that reaches the page as it was typed."""

import re
from functools import partial

from markdown_it.token import Token

from reportgen.document.files import SHORTCODE_INCLUDE
from reportgen.document.syntax import CODE
from reportgen.render.markdown.extensions.edition import Edition, marker, rewritten
from reportgen.render.markup import Markup

_SHORTCODE = rf"""{CODE} | \{{\{{<\s*
    (?: (?P<pagebreak>pagebreak) | meta\s+(?P<key>[\w.-]+) | kbd\s+(?P<keys>[^\s=]+) )\s*>\}}\}}"""
_SYNTAX = re.compile(
    r":{3,}|\{\{<\s*\w*|\\[A-Za-z]{2,}|\$\$|\{(?:=\w+|#[A-Za-z][\w:-]*|\.[A-Za-z][\w-]*)"
    r"|\+[-=]{3,}\+|\|\s*:?-{3,}|\(@\)"
)
_UNRENDERED = {"text": _SYNTAX, "code_inline": re.compile(r"^\{(r|julia|ojs)\}(?= )")}


def with_shortcodes(markdown: str, edition: Edition) -> str:
    return rewritten(_SHORTCODE, partial(_shortcode, edition), markdown)


def _shortcode(edition: Edition, match: re.Match[str]) -> str:
    if match["pagebreak"]:
        return marker("pagebreak")
    if match["keys"]:
        return Markup("<kbd>%s</kbd>") % match["keys"]
    value = edition.flavour.value(match["key"]) if match["key"] else None
    return str(Markup.escape(value)) if isinstance(value, str) else match[0]


def report(block: Token, edition: Edition) -> None:
    """A printed value is escaped in the block's source, and so never taken for syntax."""
    if block.type == "fence" and (include := SHORTCODE_INCLUDE.search(block.content)):
        edition.note(include[0], "a file is not included inside code, so this is printed as typed.")
    for token in [block, *(block.children or ())]:
        if names := token.meta.keys() & {".content-hidden", ".content-visible"}:
            message = "does not work on a heading, image or link. Put a ::: block around it."
            raise edition.files.fault(min(names), f"{min(names)} {message}")
        pattern = _UNRENDERED.get(token.type)
        found = pattern.search(token.content) if pattern else None
        if found and re.search(rf"(?<!\\){re.escape(found[0])}", block.content):
            edition.note(found[0], f"{found[0]} is not understood here, and is printed as typed.")
