"""What a workbook says of a sheet, learnt without laying out its cells.

calamine tells neither what is hidden nor which formulas lack a value, and it sets memory aside for
the whole rectangle up to the farthest cell.
"""

import posixpath
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

from reportgen.data import limits
from reportgen.data.readers.binary_sheets import Run, xls_sheets, xlsb_cells, xlsb_links

CHOOSE_SHEET = ", or choose one sheet with --sheet"
_LAST_ROW, _LAST_COLUMN = 1_048_576, 16_384
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_HIDDEN = re.compile(rb"""<(?:\w+:)?(row|col)\s([^>]*?\bhidden=["'](?:1|true)["'][^>]*)>""")
_NUMBERS = re.compile(rb"""\b(r|min|max)=["'](\d+)""")
_CELL = rb""" r=["']([A-Z]{1,3})(\d+)["']([^>]*)(?<!/)>\s*"""
_NO_NUMBER = re.compile(rb'\bt="(?!n")')
_FILLED = re.compile(_CELL + rb"<(?!/)")
_FORMULA = re.compile(
    _CELL + rb"<(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*</(?:\w+:)?f>)\s*(?:<(?:\w+:)?v>([^<]*))?"
)


@dataclass
class Outline:
    """Rows and columns count from 0. Cells are (row, column)."""

    cells: int = 0
    numbers: int = 0
    rows: set[int] = field(default_factory=set)  # Some that have cells, with the first and last.
    columns: set[int] = field(default_factory=set)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    unsaved: list[tuple[int, int]] = field(default_factory=list)  # Formulas with no value.
    zeros: list[tuple[int, int]] = field(default_factory=list)  # Formulas whose value is 0.
    computed: bool = False  # Some formula has another value.

    @property
    def area(self) -> int:
        """That of the rectangle around the cells."""
        height, width = (max(it) - min(it) + 1 if it else 0 for it in (self.rows, self.columns))
        return height * width

    @property
    def too_large(self) -> bool:
        """Such a sheet is refused, so the rest of it need not be outlined."""
        return self.cells > limits.LOADED_CELLS

    def add_cells(self, runs: Iterable[Run]) -> "Outline":
        for row, first, last, numeric in runs:
            self.cells += last - first + 1
            self.numbers += (last - first + 1) * numeric
            self.rows.add(row)
            self.columns.update((first, last))
            if self.too_large:
                break
        return self

    def add_xml(self, xml: bytes) -> None:
        if cells := _FILLED.findall(xml):
            letters, rows, traits = zip(*cells, strict=True)
            self.cells += len(cells)
            self.numbers += sum(n for it, n in Counter(traits).items() if not _NO_NUMBER.search(it))
            self.rows |= {int(rows[0]) - 1, int(rows[-1]) - 1}
            self.columns |= set(map(_column, set(letters)))
        for tag, traits in _HIDDEN.findall(xml) if b"hidden" in xml else ():
            at = {key: int(number) for key, number in _NUMBERS.findall(traits)}
            if tag == b"row":
                self.hidden_rows.add(at.get(b"r", 0) - 1)
            else:
                last = min(at.get(b"max", 0), _LAST_COLUMN)
                self.hidden_columns.update(range(at.get(b"min", 1) - 1, last))
        for letters, row, traits, value in _FORMULA.findall(xml) if b"f>" in xml else ():
            if value == b"0" or not (value or b't="str"' in traits):
                (self.zeros if value else self.unsaved).append((int(row) - 1, _column(letters)))
            else:
                self.computed = True


def eager_outlines(path: Path) -> dict[str, Outline]:
    """One for each sheet of an .ods or .xls file, which calamine lays out whole as it opens."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if "content.xml" in archive.namelist():
                with archive.open("content.xml") as stream:
                    return dict(_open_document(stream))
    return {name: Outline().add_cells(runs) for name, runs in xls_sheets(path)}


def lazy_outlines(path: Path, names: list[str], file: str) -> dict[str, Outline]:
    """One for each of these sheets of an .xlsx or .xlsb file. For other kinds they are empty."""
    found, book = {name: Outline() for name in names}, b""
    if not zipfile.is_zipfile(path):
        return found
    with zipfile.ZipFile(path) as archive:
        if "xl/_rels/workbook.bin.rels" in archive.namelist():
            parts = _parts(archive, "bin", xlsb_links(archive.read("xl/workbook.bin")))
            _check_length(archive, parts, names, file)
            for name in parts.keys() & found:
                found[name].add_cells(xlsb_cells(archive.read(parts[name])))
        elif {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(archive.namelist()):
            parts = _parts(archive, "xml", _xlsx_links(book := archive.read("xl/workbook.xml")))
            _check_length(archive, parts, names, file)
            for name in parts.keys() & found:
                with archive.open(parts[name]) as stream:
                    for piece in _pieces(stream):
                        found[name].add_xml(piece)
                        if found[name].too_large:
                            break
    for outline in found.values():
        # XlsxWriter, which pandas uses, stores 0 for every formula and asks Excel to compute them.
        if b'fullCalcOnLoad="1"' in book and not outline.computed:
            outline.unsaved += outline.zeros
    return found


def _check_length(
    archive: zipfile.ZipFile, parts: dict[str, str], names: list[str], file: str
) -> None:
    """That of the sheets to be read, with the texts that they share."""
    read = {part for name, part in parts.items() if name in names}
    length = sum(
        it.file_size
        for it in archive.infolist()
        if it.filename in read or "sharedStrings" in it.filename
    )
    remedy = CHOOSE_SHEET * (len(read) > 1)
    limits.check_loaded(file, length, limits.WORKBOOK_BYTES, "bytes of content", remedy)


def _open_document(stream: IO[bytes]) -> Iterator[tuple[str, Outline]]:
    """The sheets of OpenDocument, which writes a run of like rows, columns or cells once."""
    outline, rows, columns = Outline(), range(0), range(0)
    for _, element in ElementTree.iterparse(stream):
        hidden = element.get(_TABLE + "visibility", "visible") != "visible"
        if element.tag == _TABLE + "table-column":
            columns = _run(columns, element, "columns")
            outline.hidden_columns.update(columns[:_LAST_COLUMN] if hidden else ())
        elif element.tag == _TABLE + "table-row":
            rows, cells = _run(rows, element, "rows"), range(0)
            outline.hidden_rows.update(rows[:_LAST_ROW] if hidden else ())
            for cell in element:
                cells = _run(cells, cell, "columns")
                if kind := cell.get(_TYPE):
                    outline.cells += 1
                    outline.numbers += kind != "string"
                    outline.rows |= {rows.start, rows.stop - 1}
                    outline.columns |= {cells.start, cells.stop - 1}
            element.clear()
            if outline.too_large:
                yield "", outline
                return
        elif element.tag == _TABLE + "table":
            yield element.get(_TABLE + "name", ""), outline
            outline, rows, columns = Outline(), range(0), range(0)


def _run(before: range, element: ElementTree.Element, of: str) -> range:
    count = element.get(f"{_TABLE}number-{of}-repeated", "")
    return range(before.stop, before.stop + (int(count) if count.isdecimal() else 1))


def _xlsx_links(book: bytes) -> Iterator[tuple[str, str]]:
    for sheet in ElementTree.fromstring(book).iterfind(".//{*}sheet"):
        link = next((it for key, it in sheet.items() if key.endswith("}id")), "")
        yield sheet.get("name", ""), link


def _parts(archive: zipfile.ZipFile, kind: str, links: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The file of each sheet in the archive, given the sheets' names and the links to them."""
    relations = ElementTree.fromstring(archive.read(f"xl/_rels/workbook.{kind}.rels"))
    targets = {it.get("Id"): it.get("Target", "") for it in relations}
    parts = {name: posixpath.join("/xl", targets.get(link, ""))[1:] for name, link in links}
    return {name: part for name, part in parts.items() if part in archive.namelist()}


def _pieces(stream: IO[bytes]) -> Iterator[bytes]:
    """The XML, cut between rows."""
    rest = b""
    while more := stream.read(1 << 20):
        piece, end, rest = (rest + more).rpartition(b"row>")
        yield piece + end
    yield rest


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1
