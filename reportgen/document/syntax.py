"""Tell Jinja from the parts of a document that only look like it: maths, code and labels."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, partial, reduce
from typing import Any

from reportgen.document.chunks import INLINE, Chunk
from reportgen.document.files import SHORTCODE_INCLUDE, Text, where
from reportgen.errors import InputError

ATTRIBUTE = r"""[#.][\w:.-]+|[\w-]+=(?:"[^"]*"|'[^']*'|[^\s{}]+)"""
_LABEL = rf"\{{\#[A-Za-z][\w:.-]*(?:[ \t]+(?:{ATTRIBUTE}|-))*[ \t]*\}}"
_IN_PARAGRAPH = r"(?!\n[ \t]*\n)"
INLINE_MATHS = rf"(?<!\d)\$(?![\s$])(?:\\.|{_IN_PARAGRAPH}[^$\\])+?(?<!\s)\$(?!\d)"
FENCE = r"""(?P<fence>^(?P<indent>[ \t>]*)(?P<ticks>`{3,}(?=[^`\n]*$)|~{3,})(?P<info>[^\n]*)\n
    (?P<content>.*?)(?:^[ \t>]*(?P=ticks)[`~]*[ \t]*$|(?P<unclosed>\Z)))"""
CODE = rf"(?P<code>(?P<run>`+)(?!`)(?:{_IN_PARAGRAPH}.)+?(?<!`)(?P=run)(?!`))"
# Blank lines are allowed if the dollars have lines of their own, or hold an environment.
DOLLARS = (
    rf"\$\$(?:{_IN_PARAGRAPH}.)+?\$\$|\$\$[ \t]*\n(?:(?!\$\$|```).)+?\n[ \t]*\$\$"
    r"|\$\$\s*\\begin\{(?:(?!\$\$|```).)+?\\end\{[\w*]+\}\s*\$\$"
)
GROUP = reduce(lambda inner, _: rf"\{{(?:\\.|[^{{}}\\]|{inner})*+\}}", range(8), "(?!)")
"""LaTeX's braces and all that is between them."""
DEFINITION = rf"""\\(?P<definer>(?:re)?newcommand|providecommand|DeclareMathOperator|def)\*?\s*
    \{{?\\(?P<macro>[A-Za-z]+)\}}?\s*(?:\[(?P<count>\d)\](?:\[(?P<default>[^\]]*)\])?
    |(?P<parameters>(?:\#\d)+))?\s*(?P<meaning>{GROUP})"""
# Escaped brackets are a formula only if they hold a sign of one, or start a line of their own.
LATEX = rf"""\\\((?P<parenthesised>(?:{_IN_PARAGRAPH}.)+?)\\\)
    | \\\[(?=[ \t]*\n|(?:(?!\\\]).)*?(?:[=^]|(?<!\\)_|\\[A-Za-z]))
        (?P<bracketed>(?:{_IN_PARAGRAPH}.)+?)(?<!\\)\\\]
    | (?P<environment>\\begin\{{(?P<name>(?:equation|align|alignat|flalign|aligned|gather|multline
        |eqnarray|displaymath|cases|[pbvBV]?matrix)\*?)\}}.+?\\end\{{(?P=name)\}})"""
_JINJA = r"""\{%[-+]?\s*raw\s*[-+]?%\}.*?endraw\s*[-+]?%\} | \{\#.*?\#\}
    | (?P<tag>\{\{.*?\}\} | \{%.*?%\})"""
_OPENER = re.compile(r"\{(?=[{%#])")
_IN_MATHS = re.compile(rf"\\val\{{(?P<value>[^{{}}]*)\}}|{INLINE.pattern}|\{{(?=[{{%#]|\\val\{{)")
_BRACE = "{{ '{' | safe }}"


@cache
def _parts(literal: bool) -> re.Pattern[str]:
    pattern = rf"""
      {FENCE}
    | (?P<display>{DOLLARS})
    | (?=[{{`$\\<])(?:
        (?P<label>{_LABEL})
      | (?P<comment><!--.*?-->)
      | (?P<shortcode>\{{\{{+<.*?>\}}\}}+)
      | \\[$`\\]
      | {f"(?P<opener>{_OPENER.pattern})" if literal else _JINJA}
      | {CODE}
      | (?P<maths>{INLINE_MATHS} | {DEFINITION} | {LATEX})
    )
    """
    return re.compile(pattern, re.DOTALL | re.MULTILINE | re.VERBOSE)


def chunks(text: Text, defaults: Mapping[str, Any]) -> Iterator[Chunk]:
    """The chunks and inline values of one file, in order."""
    if "```" in text.content or "~~~" in text.content or "`{python}" in text.content:
        for match in _parts(text.literal).finditer(text.content):
            if match["fence"] and _is_chunk(match, text.name):
                yield Chunk.parse(
                    text.name, _line(match), match["info"], match["content"], defaults
                )
            elif match.lastgroup in ("maths", "display") or INLINE.fullmatch(match[0]):
                for expression in INLINE.findall(match[0]):
                    yield Chunk.inline(text.name, _line(match), expression)


def as_jinja(text: Text) -> str:
    """The same lines, with nothing left for Jinja to misread, and each chunk as a call."""

    def value(match: re.Match[str], expression: str) -> str:
        return f"_inline({text.name!r}, {_line(match)}, {expression!r}{_lines(expression)})"

    def in_maths(formula: re.Match[str], match: re.Match[str]) -> str:
        shown = value(formula, match["expression"]) if match["expression"] else match["value"]
        return _BRACE if shown is None else f"{{{{ ({shown}) | tex }}}}"

    def replace(match: re.Match[str]) -> str:
        if match["fence"] and _is_chunk(match, text.name):
            place = f"{text.name!r}, {_line(match)}, {_list_margin(match)!r}"
            return f"{{{{ _chunk({place}{_lines(match[0])}) }}}}"
        if match["comment"]:
            return f"{{#{_lines(match[0])} +#}}"
        if match["display"] or match["maths"]:
            return _IN_MATHS.sub(partial(in_maths, match), match[0])
        if match.lastgroup == "tag":
            return re.sub(INLINE_MATHS, _keep_backslashes, match[0])
        if inline := INLINE.fullmatch(match[0]):
            return f"{{{{ {value(match, inline['expression'])} }}}}"
        if included := SHORTCODE_INCLUDE.fullmatch(match[0]):
            return f"{{% include {included[1]!r} %}}"
        if match.lastgroup == "opener":
            return _BRACE
        return _OPENER.sub(_BRACE, match[0]) if match.lastgroup else match[0]

    return _parts(text.literal).sub(replace, text.content)


def _is_chunk(fence: re.Match[str], file: str) -> bool:
    info = fence["info"].strip()
    if not re.fullmatch(r"\{\w.*\}", info):
        return False
    place = where(file, _line(fence))
    if not re.match(r"\{python[ ,}]", info):
        raise InputError(
            f"{place}: only {{python}} chunks run. "
            f"To show {info} code without running it, drop the braces."
        )
    if fence["unclosed"] is not None:
        raise InputError(f"{place}: end this chunk with a line of {fence['ticks']}.")
    return True


def _list_margin(fence: re.Match[str]) -> str:
    """The indent of a chunk in a list item, which its output needs to stay in that item."""
    indent = fence["indent"]
    if not indent.isspace():
        return ""
    above = reversed(fence.string[: fence.start()].splitlines())
    outer = next((line for line in above if line.strip() and not line.startswith(indent)), "")
    item = re.match(r" *(?:[-*+]|\(?[\w#@]{1,4}[.)]) +", outer)
    return " " * item.end() if item else ""


def _line(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.start()) + 1


def _lines(source: str) -> str:
    return "\n" * source.count("\n")


def _keep_backslashes(match: re.Match[str]) -> str:
    """In a quoted caption, the \\b of $\\beta$ is not a backspace."""
    return re.sub(r"\\+", lambda run: run[0] * 2 if len(run[0]) == 1 else run[0], match[0])
