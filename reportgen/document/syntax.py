"""Tell Jinja from the parts of a document that only look like it: maths, code and labels."""

import re
from collections.abc import Iterator

from reportgen.document.chunks import Chunk
from reportgen.document.files import Text, where
from reportgen.errors import InputError

_LABEL = r"\{\#[A-Za-z][\w:.-]*(?:[ \t]+(?:\.[\w-]+|[\w-]+=[^\s{}]+))*[ \t]*\}"
_IN_PARAGRAPH = r"(?!\n[ \t]*\n)"
_INLINE_MATHS = rf"(?<!\d)\$(?![\s$])(?:\\.|{_IN_PARAGRAPH}[^$\\])+?(?<!\s)\$(?!\d)"
_PARTS = re.compile(
    rf"""
      (?P<fence>^(?P<indent>[ \t>]*)(?P<ticks>`{{3,}}(?=[^`\n]*$)|~{{3,}})(?P<info>[^\n]*)\n
        (?P<content>.*?)(?:^[ \t>]*(?P=ticks)[`~]*[ \t]*$|(?P<unclosed>\Z)))
    | (?P<display>(?P<margin>^[ \t]*)?(?P<formula>\$\$(?:{_IN_PARAGRAPH}.)+?\$\$)
        (?:[ \t]*\{{\#(?P<equation>eq-[\w-]+)\}})?)
    | (?=[{{`$\\<])(?:
        (?P<label>{_LABEL})
      | (?P<comment><!--.*?-->)
      | \{{%[-+]?\s*raw\s*[-+]?%\}}.*?endraw\s*[-+]?%\}} | \{{\#.*?\#\}} | \\[$`\\]
      | (?P<tag>\{{\{{.*?\}}\}} | \{{%.*?%\}})
      | (?P<code>(?P<run>`+)(?!`)(?:{_IN_PARAGRAPH}.)+?(?<!`)(?P=run)(?!`))
      | (?P<maths>{_INLINE_MATHS})
    )
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_OPENER = re.compile(r"\{(?=[{%#])")
_IN_MATHS = re.compile(r"\\val\{(?P<value>[^{}]*)\}|\{(?=[{%#]|\\val\{)")
_BRACE = "{{ '{' | safe }}"


def chunks(text: Text) -> Iterator[Chunk]:
    """The chunks of one file, in order."""
    if "```" in text.content or "~~~" in text.content:
        for match in _PARTS.finditer(text.content):
            if match["fence"] and (chunk := _chunk(match, text.name)):
                yield chunk


def as_jinja(text: Text) -> str:
    """The same lines, with nothing left for Jinja to misread, and each chunk as a call."""

    def replace(match: re.Match[str]) -> str:
        if match["fence"] and (chunk := _chunk(match, text.name)):
            return f"{{{{ _chunk({text.name!r}, {chunk.line}{_lines(match[0])}) }}}}"
        if match["comment"]:
            return f"{{#{_lines(match[0])} +#}}"
        if match["display"]:
            return _display(match)
        if match["maths"]:
            return _maths(match[0])
        if match["tag"]:
            return re.sub(_INLINE_MATHS, _keep_backslashes, match[0])
        if match["fence"] or match["code"] or match["label"]:
            return _OPENER.sub(_BRACE, match[0])
        return match[0]

    return _PARTS.sub(replace, text.content)


def _chunk(match: re.Match[str], file: str) -> Chunk | None:
    info = match["info"].strip()
    if not re.fullmatch(r"\{\w.*\}", info):
        return None
    line = match.string.count("\n", 0, match.start()) + 1
    if info != "{python}":
        raise InputError(
            f"{where(file, line)}: only {{python}} chunks run, with their options on lines that "
            f"start with #|. To show {info} code without running it, drop the braces."
        )
    if match["unclosed"] is not None:
        raise InputError(f"{where(file, line)}: end this chunk with a line of {match['ticks']}.")
    return Chunk.parse(file, line, match["content"])


def _lines(source: str) -> str:
    return "\n" * source.count("\n")


def _maths(source: str) -> str:
    return _IN_MATHS.sub(
        lambda match: _BRACE if match["value"] is None else f"{{{{ ({match['value']}) | tex }}}}",
        source,
    )


def _display(match: re.Match[str]) -> str:
    """A formula that starts a line is a block, even straight after a line of text."""
    formula = _maths(match["formula"])
    if match["margin"] is None:
        return formula
    label = f" ({match['equation']})" if match["equation"] else ""
    return "{{ '\\n' | safe }}" + match["margin"] + formula + label


def _keep_backslashes(match: re.Match[str]) -> str:
    """In a quoted caption, the \\b of $\\beta$ is not a backspace."""
    return re.sub(r"\\+", lambda run: run[0] * 2 if len(run[0]) == 1 else run[0], match[0])
