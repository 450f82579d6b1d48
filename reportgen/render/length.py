"""How long a document is, and the live values by which it can say so itself."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it.token import Token


@dataclass(frozen=True)
class Length:
    """`pages` is None without a PDF."""

    words: int
    pages: int | None = None

    def __str__(self) -> str:
        pages = f" The PDF has {self.pages:,} page{'s' * (self.pages != 1)}." if self.pages else ""
        return f"The text has {self.words:,} word{'s' * (self.words != 1)}.{pages}"


@dataclass(frozen=True)
class Pending:
    """A count that is known only once the whole document is. Meanwhile it prints as a mark."""

    name: str

    def __str__(self) -> str:
        return f"\ue000{self.name}\ue000"


WORDS, PAGES = Pending("words"), Pending("pages")


def words_in(body: Sequence["Token"]) -> int:
    """In headings, running text and notes, but not in exhibits, code or the appendices."""
    from reportgen.render.markdown.parsing import plain

    count, depth, in_appendix = 0, 0, False
    for token in body:
        if token.type.rpartition("_")[0] in ("exhibit", "table"):
            depth += token.nesting
        elif token.type == "footnote_block_open":
            in_appendix = False
        elif token.type == "heading_open" and ".appendix" in token.meta:
            in_appendix = True
        elif token.type == "inline" and not (depth or in_appendix):
            text = plain([part for part in token.children or () if part.type != "math_inline"])
            count += sum(any(map(str.isalnum, word)) for word in text.split())
    return count


def pages_in(pdf: bytes) -> int:
    from pypdf import PdfReader

    return len(PdfReader(io.BytesIO(pdf)).pages)


def pages_at(folder: Path) -> int | None:
    """Those of the PDF in an output folder, if it has one."""
    path = folder / "report.pdf"
    return pages_in(path.read_bytes()) if path.is_file() else None
