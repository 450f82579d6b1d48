"""A file, perhaps compressed, as a stream of text."""

import bz2
import codecs
import gzip
import importlib
import io
import lzma
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from reportgen.data import limits
from reportgen.data.sources.growing import as_it_stood
from reportgen.errors import InputError

ZIP = b"PK\x03\x04"
_COMPRESSIONS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ": lzma}
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman"),
    *("cp874", "cp932", "gb18030", "cp949", "big5", *(f"cp{page}" for page in range(1250, 1259))),
)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The content of the file, decompressed."""
    try:
        with path.open("rb") as raw:
            magic = raw.peek(8)
            module = next((it for key, it in _COMPRESSIONS.items() if magic.startswith(key)), None)
            if module:
                yield module.open(raw)
            else:
                yield _unzipped(raw) if magic[:4] == ZIP else as_it_stood(path, raw)
    except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile, zipfile.BadZipFile):
        raise InputError(f"{path.name} is cut off or damaged. Copy or compress it again.") from None
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror or error}.") from None


@contextmanager
def uncompressed(path: Path) -> Iterator[Path]:
    """The file itself, or a temporary copy of its content, for a library that seeks in it."""
    with tempfile.TemporaryDirectory(prefix="reportgen-") as folder:
        with open_bytes(path) as stream:
            if not isinstance(stream, io.BufferedReader):
                with (path := Path(folder, "data")).open("wb") as copy:
                    shutil.copyfileobj(stream, copy)
        yield path


def check_length(path: Path) -> None:
    """Refuse a file that is too long to load whole, without holding it."""
    with open_bytes(path) as stream:
        length = 0
        while block := stream.read(1 << 20):
            length += len(block)
            limits.check_loaded(path.name, length, limits.LOADED_BYTES, "bytes of content")


def _unzipped(raw: IO[bytes]) -> IO[bytes]:
    """The one file in an archive. An archive of several, such as a workbook, stays as it is."""
    archive = zipfile.ZipFile(raw)
    files = [it for it in archive.infolist() if not it.is_dir() and "__MACOSX" not in it.filename]
    if len(files) == 1 and not files[0].flag_bits & 1 and files[0].compress_type in (0, 8):
        return archive.open(files[0])
    raw.seek(0)
    return raw


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[IO[str]]:
    """The text of the file, with every kind of line end as a newline."""
    try:
        with open_bytes(path) as raw, io.TextIOWrapper(raw, encoding) as stream:
            yield stream
    except UnicodeError as error:
        if re.search("unexpected end|truncated|incomplete", str(error)):
            raise InputError(
                f"{path.name} is cut off inside a character of its last line. Get the whole file."
            ) from None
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

    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        prefer_superset=True,
        compat_names=False,
        include_encodings=_ENCODINGS,
    )
    # A few labels often fit several code pages about equally. The Western one is the likeliest.
    best = max(
        guesses, key=lambda it: it["confidence"] * (1.25 if it["encoding"] == "cp1252" else 1)
    )
    if best["encoding"] is None:
        raise not_a_table(path.name, "it is not text")
    return best["encoding"]


def _telling_bytes(path: Path) -> bytes:
    """The words of the first stretch that is not plain ASCII, however far into the file it lies.

    Given the numbers too, and each label many times over, chardet reads niño as nińo.
    """
    with open_bytes(path) as raw:
        while block := raw.read(1 << 16) + raw.readline(1 << 16):
            if b"\0" in block:
                return block[: 1 << 16]
            if not block.isascii():
                cells = dict.fromkeys(re.split(rb"[\r\n\t,;]", block))
                return b" ".join(it for it in cells if not re.fullmatch(rb"[ -~]*\d[ -~]*", it))
    return b""


def not_a_table(name: str, why: str) -> InputError:
    """The refusal of a file that holds something else."""
    return InputError(
        f"{name} is not a table: {why}. Give a CSV, Excel, OpenDocument, Parquet, JSON, ARFF, R, "
        "SPSS, Stata or SAS file with one row per case."
    )


def extra(module: str, package: str, name: str, user: str) -> Any:
    """The library that `user`, a file or an option, needs, from the extra of this `name`."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f"{user} needs the {name} extra. Install it with: python -m pip install {package}"
        ) from None
