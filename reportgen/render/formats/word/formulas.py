"""MathML from which pandoc makes an equation that Word and LibreOffice both read."""

import re
from xml.etree.ElementTree import Element, fromstring, tostring

from reportgen.render.markdown import maths
from reportgen.render.markdown.mathml import node

_OPENERS = dict(zip(")]}⟩⌋⌉", "([{⟨⌊⌈", strict=True))
_SCRIPTS = ("msub", "msup", "msubsup")
_UNSEEN = "\u200c"
_BRACED = re.compile(
    r"<m:limLow>((?:(?!m:limLow>).)+)<m:lim>(?:<[^>]*>)+⏟</m:t></m:r></m:lim></m:limLow>"
)
_BRACE = '<m:groupChrPr><m:chr m:val="⏟"/><m:pos m:val="bot"/></m:groupChrPr>'


def mathml(latex: str, display: bool) -> str:
    root = fromstring(maths.mathml(latex, display))
    _start_with_operand(root[0])
    for element in list(root.iter()):
        if element.tag in ("mrow", "mtd"):
            element[:] = _paired(list(element))
        elif element.tag in _SCRIPTS and element[0].tag == "mrow":
            # Else pandoc 3 takes the group apart again, and an empty one shows as a box.
            element[0] = node("mrow", [element[0], _unseen()])
        elif element.tag == "mtable":
            _fill(element)
        elif element.get("linethickness") == "0":  # A binomial coefficient would get a bar.
            element[:] = [node("mtr", [node("mtd", [part])]) for part in element]
            element.tag, element.attrib = "mtable", {}
        elif ems := re.match(r"[1-9]\d?(?=[\d.]*em)", element.get("width", "")):
            _as_text(element, _UNSEEN + "\xa0" * 3 * int(ems[0]) + _UNSEEN)
        elif element.text == "*" or (element.text == "|" and _is_fixed(element)):
            _as_text(element, element.text.replace("*", "∗"))  # Else they read as × and "or".
    return tostring(root, "unicode", short_empty_elements=False)


def _paired(row: list[Element]) -> list[Element]:
    """LibreOffice fails on a lone bracket, such as the one that bears the power in (a + b)²."""
    done: list[Element] = []
    opened: list[int] = []
    for element in row:
        sign = element[0] if element.tag in _SCRIPTS else element
        done.append(element)
        if not _is_fixed(sign):
            continue
        if element.text in _OPENERS.values():
            opened.append(len(done) - 1)
        elif opened and done[opened[-1]].text == _OPENERS.get(sign.text or ""):
            start = opened.pop()
            if "minsize" in sign.attrib:  # Word has no sizes, but its brackets can grow.
                done[start].attrib = {"stretchy": "true", "fence": "true", "form": "prefix"}
                sign.attrib = done[start].attrib | {"form": "postfix"}
            group = node("mrow", [*done[start:-1], sign])
            if sign is not element:
                element[0] = group
            done[start:] = [group if sign is element else element]
        elif sign.text in _OPENERS:
            _as_text(sign, sign.text)
    for start in opened:
        _as_text(done[start], done[start].text)
    return done


def _is_fixed(sign: Element) -> bool:
    return sign.tag in ("mo", "mi") and sign.get("stretchy") != "true"


def _fill(table: Element) -> None:
    """LibreOffice prints ∧ in rows that pandoc 3 aligns: those with an even number of columns."""
    for row in table:
        if len(row) % 2 == 0 and row[0].get("columnalign") == "right":
            row.append(Element("mtd"))
        for cell in row:
            _start_with_operand(cell)


def _start_with_operand(row: Element) -> None:
    """To LibreOffice, a row that is empty or starts with a sign is an error."""
    first = next((it for it in row.iter() if it.text), None)
    if first is None or (first.tag == "mo" and first.text not in [*"−([{"]):
        row.insert(0, _unseen())


def _unseen() -> Element:
    return fromstring(f"<mtext>{_UNSEEN}</mtext>")


def mended(xml: str) -> str:
    """Pandoc's equations, with braces that span their terms and keep their labels.

    In pandoc 2's order of properties, LibreOffice ends every pair of brackets with a round one.
    """
    xml = _BRACED.sub(rf"<m:groupChr>{_BRACE}\1</m:groupChr>", xml)
    return re.sub(r"(<m:endChr [^>]*>)(<m:sepChr [^>]*>)", r"\2\1", xml)


def _as_text(element: Element, text: str | None) -> None:
    element.tag, element.attrib, element.text = "mtext", {}, text
