"""A report's HTML as its reader sees it: sentences by section, and table cells by heading."""

import base64
import re
from collections import defaultdict

import tinyhtml5

UNREAD = {"script", "style", "details", "nav"}
HEADINGS = {"h1", "h2", "h3", "h4"}


def words(element):
    return " ".join("".join(element.itertext()).split())


def spread(row):
    return [words(cell) for cell in row for _ in range(int(cell.get("colspan", 1)))]


def columns(figure):
    """Cells by heading, as in "Mean" or "Adelie / Mean". A wide table comes in several parts."""
    found = {}
    for table in figure.iter("table"):
        headings = zip(*map(spread, table.find("thead")), strict=True)
        cells = zip(
            *map(spread, table.findall("tbody/tr") + table.findall("tfoot/tr")), strict=True
        )
        for heading, column in zip(headings, cells, strict=True):
            found[" / ".join(filter(None, heading))] = list(column)
    return found


class Page:
    def __init__(self, path):
        self.sections, self.tables, self.pictures = defaultdict(str), {}, {}
        self._section = "top"
        html = path.read_text(encoding="utf-8")
        self._sources = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)', html)
        html = re.sub(r"base64,[\w+/=]+", "", html)  # The parser is slow on so much.
        self._read(tinyhtml5.parse(html, namespace_html_elements=False).find("body"))

    def text(self, where):
        """The words of a section or a caption, or of a table with bars between its cells."""
        if not where.startswith("rows of "):
            return self.sections[where]
        rows = zip(*self.tables.get(where.removeprefix("rows of "), {}).values(), strict=True)
        return "\n".join(" | ".join(row) for row in rows)

    def _read(self, element):
        name = element.get("id", "")
        if element.tag in HEADINGS:
            self._section = name.removeprefix("sec-")
        elif element.tag == "figure":
            self.sections[name] = words(element.find(".//figcaption"))
            if name.startswith("tbl-"):
                self.tables[name.removeprefix("tbl-")] = columns(element)
            else:
                self.pictures[name.removeprefix("fig-")] = base64.b64decode(self._sources.pop(0))
        elif element.tag in ("p", "li"):
            self.sections[self._section] += words(element) + " "
        elif isinstance(element.tag, str) and element.tag not in UNREAD:
            for child in element:
                self._read(child)
