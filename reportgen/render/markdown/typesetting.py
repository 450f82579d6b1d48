"""MathML drawn by ziamath, which is slow to import."""

from typing import Any
from xml.etree.ElementTree import Element

from ziamath.config import config
from ziamath.drawable import HLine, VLine
from ziamath.nodes.mtable import Mtable
from ziamath.zmath import Math

_TALLEST = 200  # In ems. It gives an empty group a height of some 400.


def svg(mathml: Element, size: float) -> Element:
    config.svg2 = False  # Plain paths print faster than symbols that are used by reference.
    margin = 0.5
    for table in mathml.iter("mtable"):
        table.attrib = {"columnspacing": "0.8em", **table.attrib}
        if any(cell.get("class") for row in table for cell in row):
            table.set("rowspacing", "0.5em")
            margin = size / 3  # For the outer rules.
    formula = Math(mathml, size=size, margin=margin)
    _add_rules(formula.node, size)
    picture: Element = formula.svgxml()
    if not 0 <= float(picture.attrib["viewBox"].split()[3]) < _TALLEST * size:
        raise ValueError("no page can hold this")
    return picture


def _add_rules(node: Any, size: float) -> None:
    """It draws none in a table, so they go halfway between the cells that it has placed."""
    for child in getattr(node, "nodes", ()):
        _add_rules(child, size)
    if not isinstance(node, Mtable):
        return
    box, width = node.bbox, len(node.element[0])
    placed = [(cell.bbox, x, y) for cell, (x, y) in zip(node.nodes, node.nodexy, strict=True)]
    rules: dict[tuple[float, float], tuple[Any, float]] = {}
    for at, cell in enumerate(cell for row in node.element for cell in row):
        row, column = placed[at - at % width :][:width], placed[at % width :: width]
        sides = cell.get("class", "")
        if "top" in sides:
            rules[0, min(y - it.ymax for it, _, y in row) - size / 4] = HLine, box.xmax
        if "bottom" in sides:
            rules[0, max(y - it.ymin for it, _, y in row) + size / 4] = HLine, box.xmax
        if "right" in sides:
            edge = max(x + it.xmax for it, x, _ in column) + 0.4 * size
            rules[edge, -box.ymax] = VLine, box.ymax - box.ymin
    for place, (line, length) in rules.items():
        node.nodes.append(line(length, size / 20, style=node.style))
        node.nodexy.append(place)
