"""Bring LaTeX as people type it to the two forms that the parser knows: `$x$` and `$$x$$`."""

import re
from dataclasses import dataclass
from functools import lru_cache, partial

from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin

from reportgen.document.syntax import CODE, DEFINITION, DOLLARS, GROUP, INLINE_MATHS, LATEX
from reportgen.render.markdown.extensions.edition import Edition, marker, rewritten

_STYLES = {"textbf": "strong", "textit": "em", "emph": "em", "texttt": "code", "underline": "u"}
_PATTERN = rf"""(?=[`$\\<])(?:
      {CODE} | \\[$`\\] | <(?P<element>script|style|pre)\b.*?</(?P=element)>
    | (?:(?P<dollars>{DOLLARS}) | {LATEX}) (?:\s*\{{\#(?P<label>eq-[\w-]+)\}})?
    | (?P<inline>{INLINE_MATHS})
    | (?P<spaced>(?<!\d)\$(?=[^$\n]*[\\^_=])(?![\d,.]+\s)[^$\n`|]+\$(?!\d) | \$\ [A-Za-z]\ \$)
    | (?P<definition>{DEFINITION})
    | \\(?P<pagebreak>newpage|pagebreak|clearpage)\b(?:\{{\}})?
    | \\(?P<style>{"|".join(_STYLES)})(?P<styled>{GROUP})
    | (?P<spacing>\\(?:[vh]space\*?{GROUP}|(?:noindent|centering|(?:big|med|small)skip)\b\ *))
)"""
_LABEL = re.compile(r"\\label\{([^{}]+)\}")
_COMMAND = re.compile(r"\\([A-Za-z]+|.)", re.DOTALL)
_ARGUMENT = re.compile(rf"\s*({GROUP}|\\[A-Za-z]+|\\?.)", re.DOTALL)
_ROW_ENDS = re.compile(r"\\begin\{|\\end\{|\\\\")
_MARGIN = re.compile(r"^(?:[\s>]|[-*+] |\d+[.)] )*")
_LONGEST = 100_000
"""A formula that grows past this has a macro that uses itself."""


@dataclass(frozen=True)
class _Macro:
    meaning: str
    count: int
    default: str | None


class Latex:
    """Remembers each macro from its definition on."""

    def __init__(self, edition: Edition) -> None:
        self._edition = edition
        self._macros: dict[str, _Macro] = {}
        self._without_definitions(edition.flavour.preamble)

    def normalised(self, markdown: str) -> str:
        return rewritten(_PATTERN, self._rewritten, markdown)

    def _rewritten(self, match: re.Match[str]) -> str:
        if _is_indented_code(match):
            return match[0]
        if match["definition"]:
            return self._without_definitions(match[0])
        if match["inline"]:
            return (formula := self._expanded(match[0][1:-1]).strip()) and f"${formula}$"
        if match["parenthesised"] or (match["spaced"] and self._edition.flavour.pandoc):
            formula = self._expanded(match["parenthesised"] or match[0][1:-1]).strip()
            return formula and rf"\({formula}\)"
        if match["dollars"] or match["bracketed"] or match["environment"]:
            return self._display(match)
        if match["pagebreak"]:
            return marker("pagebreak")
        if match["style"]:
            tag = _STYLES[match["style"]]
            return f"<{tag}>{self.normalised(match['styled'][1:-1])}</{tag}>"
        return "" if match["spacing"] else match[0]

    def _display(self, match: re.Match[str]) -> str:
        """A formula is a block if it has a label or a line to itself, even inside a paragraph."""
        typed = match["bracketed"] or match["environment"] or match["dollars"][2:-2]
        parts = _labelled_parts(self._expanded(re.sub(r"(?<!\\)%.*(?=\n)", "", typed)))
        labels = [match["label"] or "".join(_LABEL.findall(part)[:1]) for part in parts]
        formulas = [f"$${bare}$$" for part in parts if (bare := _LABEL.sub("", part)).strip()]
        before = _before(match)
        after = match.string[match.end() : match.end() + 80].partition("\n")[0]
        if (before.strip(" \t>") or after.strip()) and not any(labels):
            return re.sub(r"\n[\s>]*" if ">" in before[:4] else r"\n", " ", "".join(formulas))
        gap = 2 * ("\n" + re.sub(r"[^>\s]", " ", _MARGIN.findall(before)[0]))
        blocks = [f + (label and f" ({label})") for f, label in zip(formulas, labels, strict=False)]
        return gap + gap.join(blocks) + (gap if after.strip() else "")

    def _without_definitions(self, latex: str) -> str:
        def define(match: re.Match[str]) -> str:
            meaning, count = match["meaning"][1:-1], match["count"] or match["parameters"] or "0"
            if match["definer"] == "DeclareMathOperator":
                meaning = rf"\operatorname{{{meaning.replace(chr(92) + ',', '')}}}"
            self._macros[match["macro"]] = _Macro(meaning, int(count[-1]), match["default"])
            return ""

        return re.sub(DEFINITION, define, latex, flags=re.DOTALL | re.VERBOSE)

    def _expanded(self, latex: str) -> str:
        latex, at = self._without_definitions(latex), 0
        for _ in range(_LONGEST):
            command = _COMMAND.search(latex, at) if self._macros else None
            if command is None:
                return latex
            if command[1] not in self._macros:
                at = command.end()
                continue
            meaning, end = _applied(self._macros[command[1]], latex, command.end())
            latex, at = f"{latex[: command.start()]}{meaning}{latex[end:]}", command.start()
            if len(latex) > _LONGEST:
                break
        assert command is not None
        raise self._edition.files.fault(command[0], f"the macro {command[0]} never ends.")


def _before(match: re.Match[str]) -> str:
    """What stands before a match on its line."""
    return match.string[match.string.rfind("\n", 0, match.start()) + 1 : match.start()]


def _is_indented_code(match: re.Match[str]) -> bool:
    if not _before(match).startswith(("    ", "\t")):
        return False
    return match.string.count("\n", 0, match.start()) in _code_lines(match.string)


@lru_cache(maxsize=1)
def _code_lines(markdown: str) -> frozenset[int]:
    """Only a parser can tell indented code from the text of a list or a note."""
    blocks = MarkdownIt().use(footnote_plugin, move_to_end=False).disable("inline").parse(markdown)
    spans = [block.map for block in blocks if block.type == "code_block" and block.map]
    return frozenset(line for span in spans for line in range(*span))


def _applied(macro: _Macro, latex: str, at: int) -> tuple[str, int]:
    """What a macro stands for with the arguments that start here, and where they end."""
    arguments = []
    if macro.default is not None:
        option = re.compile(r"\[([^\]]*)\]|").match(latex, at)
        assert option is not None
        arguments, at = [option[1] or macro.default], option.end()
    while len(arguments) < macro.count and (argument := _ARGUMENT.match(latex, at)):
        arguments.append(argument[1][1:-1] if argument[1].startswith("{") else argument[1])
        at = argument.end()
    meaning = re.sub(r"#(\d)", partial(_argument, arguments), macro.meaning)
    return meaning + " " * (meaning[-1:] + latex[at : at + 1]).isalpha(), at


def _argument(arguments: list[str], match: re.Match[str]) -> str:
    """A space keeps it from running into a command that stands before it."""
    follows_command = re.search(r"\\[A-Za-z]+$", match.string[: match.start()])
    return " " * bool(follows_command) + "".join(arguments[int(match[1]) - 1 :][:1])


def _labelled_parts(latex: str) -> list[str]:
    """An environment with several labels is cut after each labelled row, to number them all."""
    whole = re.fullmatch(r"\s*(\\begin\{[\w*]+\})(.*)(\\end\{[\w*]+\})\s*", latex, re.DOTALL)
    if whole is None or len(_LABEL.findall(latex)) < 2:
        return [latex]
    parts, rows, start, depth = [], whole[2], 0, 0
    for sign in _ROW_ENDS.finditer(rows):
        depth += {r"\begin{": 1, r"\end{": -1}.get(sign[0], 0)
        if sign[0] == "\\\\" and not depth and _LABEL.search(rows, start, sign.start()):
            parts.append(rows[start : sign.start()])
            start = sign.end()
    return [whole[1] + part + whole[3] for part in [*parts, rows[start:]] if part.strip()]
