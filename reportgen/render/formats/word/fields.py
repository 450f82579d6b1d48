"""What pandoc cannot take from HTML: Word's fields, and rows without rules.

Marks in the text keep their places while pandoc runs.
"""

import re
from collections.abc import Sequence
from xml.sax.saxutils import escape

# Marks are made of noncharacters, which no text holds.
_MARK = re.compile("(\ufdd0\\d+\ufdd1)")
_RUN = re.compile(
    r"<w:r>(<w:rPr>(?:(?!</w:rPr>).)*</w:rPr>)?<w:t\b[^>]*>([^<]*\ufdd0[^<]*)</w:t></w:r>"
)
_PARAGRAPH = re.compile(r"<w:p>(?:(?!<w:p>).)*?\ufdd3(\ufdd0\d+\ufdd1).*?</w:p>", re.DOTALL)
_FIRST_BOOKMARK = 1_000_000  # Clear of the ids that pandoc gives out.
_ONLY_IN_WORD = (
    '<mc:AlternateContent xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:w15="http://schemas.microsoft.com/office/word/2012/wordml">'
    '<mc:Choice Requires="w15">{}</mc:Choice><mc:Fallback/></mc:AlternateContent>'
)
SPACER = '<w:p><w:pPr><w:pStyle w:val="Spacer"/></w:pPr></w:p>'
"""A cell must end in a paragraph, and two tables with none between them become one."""


class Fields:
    """Each method gives HTML with marks, and `filled` puts their XML into what pandoc wrote."""

    def __init__(self) -> None:
        self._marked: dict[str, str] = {}
        self._bookmarks: dict[str, int] = {}

    def field(self, instruction: str, shown: str, form: str = "{}") -> str:
        code = f'<w:instrText xml:space="preserve"> {escape(instruction)} </w:instrText>'
        begin = self._runs(*map(form.format, [_edge("begin"), code, _edge("separate")]))
        return begin + shown + self._runs(form.format(_edge("end")))

    def contents(self, depth: int, lines: Sequence[str]) -> list[str]:
        """Only Word sees the field around the lines.

        LibreOffice computes a page reference on opening, but not one within such a field.
        """
        instruction = rf'TOC \o "1-{depth}" \h \z'
        return self.field(instruction, "\0".join(lines), _ONLY_IN_WORD).split("\0") if lines else []

    def bookmark(self, label: str, content: str) -> str:
        """Pandoc's own bookmarks have other names where a label is long, or starts with a digit."""
        start = f'<w:bookmarkStart w:id="{self._id(label)}" w:name="{self.name(label)}"/>'
        end = f'<w:bookmarkEnd w:id="{self._id(label)}"/>'
        return self._mark(start) + content + self._mark(end)

    def name(self, label: str) -> str:
        """That of its `bookmark`."""
        return f"_Ref{self._id(label)}"

    def tab(self) -> str:
        return self._runs("<w:tab/>")

    def row(self, cells: Sequence[str], points: Sequence[float], side: str, is_kept: bool) -> str:
        """Blocks side by side, each at the `side` of its cell. One that `is_kept` has one page."""
        widths = [twips(each) for each in points]
        grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
        start = (
            f'<w:tbl><w:tblPr><w:tblStyle w:val="Layout"/><w:tblW w:w="{twips(sum(points))}" '
            f'w:type="dxa"/><w:tblLayout w:type="fixed"/></w:tblPr><w:tblGrid>{grid}</w:tblGrid>'
            f"<w:tr>{'<w:trPr><w:cantSplit/></w:trPr>' * is_kept}"
        )
        pieces = [self._paragraph(start)]
        for width, cell in zip(widths, cells, strict=True):
            traits = f'<w:tcW w:w="{width}" w:type="dxa"/><w:vAlign w:val="{side}"/>'
            pieces += [self._paragraph(f"<w:tc><w:tcPr>{traits}</w:tcPr>"), cell]
            pieces.append(self._paragraph(f"{SPACER}</w:tc>"))
        return "".join([*pieces, self._paragraph(f"</w:tr></w:tbl>{SPACER}")])

    def filled(self, xml: str) -> str:
        xml = _PARAGRAPH.sub(lambda paragraph: self._marked[paragraph[1]], xml)
        return _RUN.sub(self._split, xml)

    def _id(self, label: str) -> int:
        return self._bookmarks.setdefault(label, _FIRST_BOOKMARK + len(self._bookmarks))

    def _mark(self, xml: str) -> str:
        mark = f"\ufdd0{len(self._marked)}\ufdd1"
        self._marked[mark] = xml
        return mark

    def _runs(self, *contents: str) -> str:
        return self._mark("".join(f"<w:r>{content}</w:r>" for content in contents))

    def _paragraph(self, xml: str) -> str:
        """A paragraph that gives way to this XML."""
        return f"<p>\ufdd3{self._mark(xml)}</p>"

    def _split(self, run: re.Match[str]) -> str:
        """The runs of a mark take the format of the run that it stands in."""
        pieces = (
            self._marked.get(piece, f'<w:r><w:t xml:space="preserve">{piece}</w:t></w:r>')
            for piece in filter(None, _MARK.split(run[2]))
        )
        return "".join(pieces).replace("<w:r>", f"<w:r>{run[1] or ''}")


def twips(points: float) -> str:
    return str(round(20 * points))


def _edge(kind: str) -> str:
    return f'<w:fldChar w:fldCharType="{kind}"/>'
