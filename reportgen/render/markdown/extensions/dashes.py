"""Dashes from runs of hyphens."""

import re
from functools import partial

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore

_MARKS = {"---": "—", "--": "–", "...": "…"}
_AS_PANDOC = re.compile(r"---?|\.\.\.")
_BUT_NOT_FLAGS = re.compile(r"(?<=\d)--(?=\d)|(?<=\w)---(?=\w)|(?<!\S)---?(?!\S)")


def plugin(markdown: MarkdownIt, as_pandoc: bool) -> None:
    runs = _AS_PANDOC if as_pandoc else _BUT_NOT_FLAGS
    markdown.core.ruler.before("smartquotes", "dashes", partial(_replace, runs))


def _replace(runs: re.Pattern[str], state: StateCore) -> None:
    for block in state.tokens:
        in_address = False
        for token in block.children or ():
            if token.markup == "autolink":
                in_address = token.nesting > 0
            elif token.type == "text" and not in_address:
                token.content = runs.sub(lambda run: _MARKS[run[0]], token.content)
