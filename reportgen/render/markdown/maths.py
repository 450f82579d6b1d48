"""LaTeX as MathML for browsers, and as SVG for WeasyPrint, which has no MathML."""

import logging
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from xml.etree.ElementTree import Element, fromstring, tostring

from reportgen.document.syntax import GROUP
from reportgen.render.markdown.mathml import RULE, tidy

_SIZE = 24  # Of an em, in the units of the SVG.
# Common LaTeX that the converter knows only in another spelling.
_RESPELT: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"(?<=\\\\)\[-?[\d.]+ ?[a-z]{2}\]": "",
    r"(?<=\\begin\{alignat)(\*?\})\{\d\}": r"\1",
    r"&\s*(=|<|>|\\(?:leq?|geq?|approx))\s*&(?=(?s:.)*\\end\{eqnarray)": r"&\1 ",
    r"\\(begin|end)\{(aligned|(fl)?align|alignat|split|eqnarray)\*?\}": r"\\\1{align*}",
    r"\\h(dash)?line(?![A-Za-z])": rf"\\text{{{RULE}}}",
    # The converter takes a bar at the edge of an array, or a second one, for one between columns.
    r"(\\begin\{array\}\s*\{)([lcr| ]*)": lambda it: it[1] + _inner_bars(it[2]),
    r"\{dcases\}": "{cases}",
    r"\\(begin|end)\{(gather|gathered|multline)\*?\}": r"\\\1{matrix}",
    r"\\(begin|end)\{(equation\*?|displaymath)\}|\\(nonumber|notag)(?![A-Za-z])": "",
    r"\\tag\*?\{([^{}]*)\}": r"\\qquad\\text{(\1)}",
    r"\\(nolimits|ensuremath)(?![A-Za-z])": "",
    r"\\vspace\*?\{[^{}]*\}|\\hfill(?![A-Za-z])|(?<=\\hspace)\*": "",
    r"\\[bB]igg?[lrm]?\s*(?=\\)": "",
    r"\\math(bbm|ds)(?![A-Za-z])": r"\\mathbb",
    r"\\hdots(?![A-Za-z])": r"\\dots",
    r"\\newline(?![A-Za-z])": r"\\\\",
    r"\\operatorname\*": r"\\operatorname",
    r"\\(arg|argmax|argmin)(?![A-Za-z])": r"\\operatorname{\1}",
    r"\\mathrm\{": r"\\mathrm {",
    r"\\bm(?![A-Za-z])": r"\\boldsymbol",
}


class BadFormula(ValueError):
    """Says what is wrong, as the end of a sentence."""

    def about(self, latex: str) -> str:
        return f"cannot set the formula ${' '.join(latex.split())}$: {self}."


@dataclass(frozen=True)
class Drawn:
    """A formula as a picture. Lengths are in ems, and `depth` is below the baseline."""

    svg: bytes
    width: float
    depth: float


@lru_cache(maxsize=1024)
def mathml(latex: str, display: bool) -> str:
    """The LaTeX is an attribute, so that it is no part of the page's text."""
    body = "".join(map(_serialized, _parse(latex, display)))
    kind = ' display="block"' if display else ""
    return f'<math{kind} alttext="{escape(latex)}">{body}</math>'


@lru_cache(maxsize=1024)
def drawn(latex: str, display: bool) -> Drawn:
    # Given text in place of a tree, it would lose what stands before a hyphen.
    root = fromstring(mathml(latex, display))
    # Its font reader logs through the root logger, which would set one up on standard error.
    logging.root.addHandler(silence := logging.NullHandler())
    try:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            from reportgen.render.markdown.typesetting import svg

        picture = svg(root, _SIZE)
    except Exception:  # Its faults on unusual input are of any class.
        raise BadFormula("it is beyond the PDF's typesetter, so write it more simply") from None
    finally:
        logging.root.removeHandler(silence)
    _, top, width, height = map(float, picture.attrib["viewBox"].split())
    return Drawn(tostring(picture), width / _SIZE, (top + height) / _SIZE)


def _parse(latex: str, display: bool) -> Element:
    from latex2mathml.converter import convert_to_element

    unescaped = re.sub(r"\\.", "", latex)
    if unescaped.count("{") != unescaped.count("}"):
        raise BadFormula("its braces do not match")
    latex = re.sub(rf"\\(?:text|mbox){GROUP}", _without_formulas, latex)
    for pattern, spelling in _RESPELT.items():
        latex = re.sub(pattern, spelling, latex)
    try:
        root = convert_to_element(latex, display="block" if display else "inline")
    except Exception as error:  # Its errors share no base class, and carry only a name.
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type(error).__name__.removesuffix("Error"))
        is_named = type(error).__module__.startswith("latex2mathml")
        raise BadFormula(words.lower() if is_named else "a command lacks its argument") from None
    for element in root.iter():
        if element.tag != "mtext" and re.fullmatch(r"\\[A-Za-z]+", element.text or ""):
            raise BadFormula(f"{element.text} is not a known command")
    tidy(root, display)
    if RULE in "".join(root.itertext()):
        raise BadFormula(r"\hline belongs at the start of a row")
    return root


def _inner_bars(columns: str) -> str:
    return re.sub(r"\|+", "|", columns.replace(" ", "")).strip("|")


def _without_formulas(text: re.Match[str]) -> str:
    r"""The `$x$` of `\text{if $x$ is}` comes to stand between two pieces of text."""
    return re.sub(r"(?<!\\)\$([^$]+)\$", r"}{\1}\\text{", text[0]).replace(r"\text{}", "")


def _serialized(element: Element) -> str:
    return tostring(element, "unicode", short_empty_elements=False)
