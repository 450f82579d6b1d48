"""Bring the converter's MathML to TeX's conventions, within the subset that browsers support."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from html import unescape
from itertools import groupby
from xml.etree.ElementTree import Element

_OPERATORS = {":": ":", "~": "∼"}
_ACCENTS = {"^": "ˆ", "~": "˜", "¯": "¯", "˙": "˙", "¨": "¨"}
_UNSPACED = ("|", "‖", "/", "⊤", "…", "%", "!")
_CLOSING = (")", "]", "}", "|", "‖", "⟩", "!", "…")
_WITH_LIMITS = ("max", "min", "lim", "sup", "inf", "argmax", "argmin")
_SCRIPTS = ("msub", "msup", "msubsup", "munder")
_ARITY = {"msub": 2, "msup": 2, "msubsup": 3}
RULE = "\ue000"
"""Stands for `\\hline`, which the converter puts in the wrong row."""


def tidy(element: Element, display: bool) -> None:
    """Changes the tree in place. Its text is plain Unicode afterwards."""
    if (extra := len(element) - _ARITY.get(element.tag, len(element))) > 0:
        element[: extra + 1] = [node("mrow", element[: extra + 1])]  # A matrix and its brackets.
    elif element.tag == "math":
        _stack_lines(element[0])
    elif element.tag == "mtable":
        _mend_table(element)
    for child in element:
        tidy(child, display and element.tag in ("math", "mrow", "mtable", "mtr", "mtd"))
    if element.tag in (*_SCRIPTS, "munderover"):
        for sign in (sign for script in element[1:] for sign in script.iter("mo")):
            sign.attrib |= {"lspace": "0em", "rspace": "0em"}
    if element.text:
        _leaf(element)
    elif element.tag == "mover" and element[1].text in _ACCENTS:
        element.set("accent", "true")
        element[1].text = _ACCENTS[element[1].text]
        element[1].attrib = {"stretchy": "false"}
    elif element.tag == "msub" and display and element[0].text in _WITH_LIMITS:
        element.tag = "munder"
    elif element.tag == "mtable" and element.get("columnspacing", "").startswith("0em"):
        element.attrib |= {"columnspacing": "0em 2em", "rowspacing": "0.4em"}
    elif element.tag in ("mrow", "mtd"):
        _stretch_bars(element)
        element[:] = _spaced(_whole_numbers(list(element)))


def node(tag: str, children: Iterable[Element]) -> Element:
    parent = Element(tag)
    parent.extend(children)
    return parent


def _stack_lines(row: Element) -> None:
    """Browsers and Word would run the lines of a formula together."""
    runs = groupby(row, lambda element: element.get("linebreak") == "newline")
    lines = [node("mtr", [node("mtd", run)]) for is_break, run in runs if not is_break]
    if len(lines) > 1:
        row[:] = [node("mtable", lines)]
        row[0].set("displaystyle", "true")


def _mend_table(table: Element) -> None:
    """No row is empty or short, and each cell's class names the sides that have a rule."""
    width = max(map(len, table), default=0)
    columns = table.attrib.pop("columnlines", "").split()
    for above, row in zip([None, *table], list(table), strict=False):
        rules = [sign for cell in row[:1] for sign in cell if sign.text == RULE]
        for sign in rules:
            row[0].remove(sign)
        row.extend(Element("mtd") for _ in range(width - len(row)))
        is_empty = not "".join(row.itertext())
        for cell, line in zip(row[:-1], columns, strict=False):
            if line != "none":
                _rule(cell, "right")
        if rules:
            for cell in row if above is None or not is_empty else above:
                _rule(cell, "bottom" if is_empty else "top")
        if is_empty:
            table.remove(row)


def _stretch_bars(row: Element) -> None:
    """Those of a determinant are as tall as its matrix."""
    for left, inner, right in zip(row, row[1:], row[2:], strict=False):
        if inner.tag == "mtable" and left.text == right.text and left.text in ("|", "‖"):
            left.attrib = {"stretchy": "true", "fence": "true", "form": "prefix"}
            right.attrib = left.attrib | {"form": "postfix"}


def _rule(cell: Element, side: str) -> None:
    cell.set("class", f"{cell.get('class', '')} rule-{side}".strip())


def _leaf(leaf: Element) -> None:
    text = leaf.text = unescape(leaf.text or "")
    variant = leaf.get("mathvariant", "normal")
    if leaf.tag == "mtext":
        leaf.text = re.sub(r"\\([%_&#${}])", r"\1", text)
        return
    if variant != "normal":
        leaf.text = "".join(_styled(letter, variant) for letter in text)
        del leaf.attrib["mathvariant"]
    elif re.fullmatch("[A-Za-z]{2,}", text):
        leaf.tag, leaf.attrib = "mtext", {"class": "function"}
    elif leaf.tag == "mi" and text in _OPERATORS:
        leaf.tag, leaf.text = "mo", _OPERATORS[text]
        leaf.attrib = {"lspace": "0.28em", "rspace": "0.28em"}
    elif leaf.tag == "mi" and "Α" <= text <= "Ω":
        leaf.set("mathvariant", "normal")
    elif leaf.tag == "mo" and text in _UNSPACED:
        leaf.attrib = {"stretchy": "false", **leaf.attrib, "lspace": "0em", "rspace": "0em"}


def _styled(letter: str, variant: str) -> str:
    """Browsers ignore `mathvariant`, but Unicode has a bold W, a script N and so on."""
    name = re.sub(r"^(LATIN|GREEK) |LETTER |LUNATE ", "", unicodedata.name(letter, ""))
    if "Α" <= letter <= "Ω" or letter.isdigit():
        variant = variant.replace("-italic", "")
    style = variant.upper().replace("BOLD-", "BOLD ")
    for family in ("MATHEMATICAL ", ""):
        with suppress(KeyError):
            return unicodedata.lookup(f"{family}{style} {name}")
    return letter


def _whole_numbers(row: list[Element]) -> list[Element]:
    """1{,}234 is one number, with no space after its comma."""
    joined: list[Element] = []
    for element in row:
        tags = [each.tag for each in [*joined[-2:], element]]
        if tags == ["mn", "mrow", "mn"] and "".join(joined[-1].itertext()) == ",":
            del joined[-1]
            joined[-1].text = f"{joined[-1].text},{element.text}"
        else:
            joined.append(element)
    return joined


def _spaced(row: list[Element]) -> list[Element]:
    """A sign hugs its number, and the name of a function keeps a thin space from its neighbours."""
    spaced = []
    for before, element, after in zip([None, *row], row, [*row[1:], None], strict=False):
        follows_value = before is not None and (before.tag != "mo" or before.text in _CLOSING)
        if element.tag == "mo" and element.text in ("−", "+", "±") and not follows_value:
            element.attrib |= {"lspace": "0em", "rspace": "0em"}
        if _is_function(element) and follows_value and not _is_function(before):
            spaced.append(Element("mspace", width="0.17em"))
        spaced.append(element)
        if _is_function(element) and after is not None and after.tag != "mo":
            spaced.append(Element("mspace", width="0.17em"))
    return spaced


def _is_function(element: Element | None) -> bool:
    if element is not None and element.tag in _SCRIPTS:
        element = element[0]
    return element is not None and element.get("class") == "function"
