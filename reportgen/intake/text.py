"""A file, perhaps compressed, as a stream of text."""

import bz2
import codecs
import gzip
import io
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from reportgen.errors import InputError

_COMPRESSIONS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh9": bz2, b"\xfd7zXZ": lzma}


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The content of the file, decompressed."""
    try:
        with path.open("rb") as raw:
            magic = raw.peek(8)
            module = next((it for key, it in _COMPRESSIONS.items() if magic.startswith(key)), None)
            yield module.open(raw) if module else raw
    except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile):
        raise InputError(f"{path.name} is cut off or damaged. Copy or compress it again.") from None
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror or error}.") from None


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[IO[str]]:
    """The text of the file, with every kind of line end as a newline."""
    try:
        with open_bytes(path) as raw, io.TextIOWrapper(raw, encoding) as stream:
            yield stream
    except UnicodeError:
        raise InputError(
            f"{path.name} is not all {encoding} text. If it is whole, name its encoding, "
            "as in --encoding cp1252 or --encoding utf-8."
        ) from None


def find_encoding(path: Path, given: str | None) -> str:
    """The encoding that the user gave, or the one that chardet finds."""
    if given:
        try:
            "".encode(given)
            return codecs.lookup(given).name
        except LookupError:
            raise InputError(
                f"There is no encoding {given!r}. Try --encoding utf-8, utf-16 or cp1252."
            ) from None
    sample = _telling_bytes(path)
    if not sample:
        return "utf-8"
    import chardet

    encoding = chardet.detect(sample, prefer_superset=True, compat_names=False)["encoding"]
    if encoding is None:
        raise not_a_table(path.name, "it is not text")
    return encoding


def _telling_bytes(path: Path) -> bytes:
    """The first stretch that is not plain ASCII, however far into the file it lies."""
    with open_bytes(path) as raw:
        while block := raw.read(1 << 16):
            if not block.isascii() or b"\0" in block:
                return block + raw.read(1 << 16)
    return b""


def not_a_table(name: str, why: str) -> InputError:
    """The refusal of a file that holds something else."""
    return InputError(
        f"{name} is not a table: {why}. Give a CSV, Excel, OpenDocument, Parquet, SPSS, Stata "
        "or SAS file with one row per case."
    )
