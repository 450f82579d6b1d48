"""Word's fields, which pandoc cannot take from HTML. Marks in the text keep their places."""

import re
from xml.sax.saxutils import escape

_MARK = re.compile("(\ufdd0\\d+\ufdd1)")  # Noncharacters, which no text holds.
_RUN = re.compile(
    r"<w:r>(<w:rPr>(?:(?!</w:rPr>).)*</w:rPr>)?<w:t\b[^>]*>([^<]*\ufdd0[^<]*)</w:t></w:r>"
)


class Fields:
    """Each method gives marks, and `filled` puts their XML into what pandoc wrote."""

    def __init__(self) -> None:
        self._marked: dict[str, list[str]] = {}

    def field(self, instruction: str, shown: str) -> str:
        return self.begin(instruction) + shown + self.end()

    def begin(self, instruction: str) -> str:
        code = f'<w:instrText xml:space="preserve"> {escape(instruction)} </w:instrText>'
        return self._mark(_edge("begin"), code, _edge("separate"))

    def end(self) -> str:
        return self._mark(_edge("end"))

    def tab(self) -> str:
        return self._mark("<w:tab/>")

    def filled(self, xml: str) -> str:
        return _RUN.sub(self._runs, xml)

    def _mark(self, *contents: str) -> str:
        mark = f"\ufdd0{len(self._marked)}\ufdd1"
        self._marked[mark] = [*contents]
        return mark

    def _runs(self, run: re.Match[str]) -> str:
        return "".join(
            f"<w:r>{run[1] or ''}{content}</w:r>"
            for piece in filter(None, _MARK.split(run[2]))
            for content in self._marked.get(piece, [f'<w:t xml:space="preserve">{piece}</w:t>'])
        )


def _edge(kind: str) -> str:
    return f'<w:fldChar w:fldCharType="{kind}"/>'
