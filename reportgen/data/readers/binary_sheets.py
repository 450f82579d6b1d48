"""Where the filled cells of an .xls or .xlsb sheet lie, from the records of [MS-XLS], [MS-XLSB]."""

import struct
from collections.abc import Iterator
from pathlib import Path

import olefile

Run = tuple[int, int, int, bool]
"""Adjacent cells: their row, their first and last columns, and whether they may be numbers."""

_XLS_EOF, _XLS_PASSWORD, _XLS_SHEET, _XLS_SEVERAL = 0x0A, 0x2F, 0x85, 0xBD
_XLS_NUMBERS, _XLS_OTHERS = {0x06, 0x203, 0x27E, _XLS_SEVERAL}, {0xD6, 0xFD, 0x204, 0x205}
_XLSB_ROW, _XLSB_SHEET = 0, 156
_XLSB_NUMBERS, _XLSB_OTHERS = {2, 5, 9}, {3, 4, 6, 7, 8, 10, 11, 62}


def xls_sheets(path: Path) -> Iterator[tuple[str, Iterator[Run]]]:
    """Each sheet's name and cells, if this is a workbook of Excel 97 to 2003 with no password."""
    if not olefile.isOleFile(path):
        return
    try:
        with olefile.OleFileIO(path) as file:
            book = file.openstream("Workbook").read() if file.exists("Workbook") else b""
    except ValueError as error:  # For most damage the library raises OSError.
        raise OSError(error) from None
    for kind, body in _xls_records(book, 0):
        if kind == _XLS_PASSWORD:
            return
        if kind == _XLS_SHEET:
            start, wide = struct.unpack_from("<I3xB", body)
            name = body[8:].decode("utf-16-le" if wide & 1 else "latin-1", "replace")
            yield name, _xls_cells(book, start)


def _xls_records(book: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    while at < len(book):
        kind, size = struct.unpack_from("<HH", book, at)
        if kind == _XLS_EOF:
            return
        at += 4 + size
        yield kind, book[at - size : at]


def _xls_cells(book: bytes, start: int) -> Iterator[Run]:
    for kind, body in _xls_records(book, start):
        if kind in _XLS_NUMBERS or kind in _XLS_OTHERS:
            row, first = struct.unpack_from("<HH", body)
            last = int.from_bytes(body[-2:], "little") if kind == _XLS_SEVERAL else first
            yield row, first, last, kind in _XLS_NUMBERS


def xlsb_links(book: bytes) -> Iterator[tuple[str, str]]:
    """Each sheet's name, and the identifier of the link to its part of the archive."""
    for kind, body in _xlsb_records(book):
        if kind == _XLSB_SHEET:
            end = 12 + 2 * int.from_bytes(body[8:12], "little")
            link, name = (
                it.decode("utf-16-le", "replace") for it in (body[12:end], body[end + 4 :])
            )
            yield name, link


def xlsb_cells(sheet: bytes) -> Iterator[Run]:
    row = 0
    for kind, body in _xlsb_records(sheet):
        place = int.from_bytes(body[:4], "little")
        if kind == _XLSB_ROW:
            row = place
        elif kind in _XLSB_NUMBERS or kind in _XLSB_OTHERS:
            yield row, place, place, kind in _XLSB_NUMBERS


def _xlsb_records(part: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(part):
        kind, at = _varint(part, at)
        size, at = _varint(part, at)
        at += size
        yield kind, part[at - size : at]


def _varint(part: bytes, at: int) -> tuple[int, int]:
    """A number of up to four bytes with seven bits in each, and the position after it."""
    number = 0
    for place, byte in enumerate(part[at : at + 4]):
        number |= (byte & 127) << 7 * place
        if byte < 128:
            return number, at + place + 1
    raise struct.error("a record is cut off")
