"""Give pandoc's Word file the report's styles, its paper and its page numbers."""

import io
import re
from collections.abc import Callable
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from reportgen.document.files import STOCK
from reportgen.figures.characters import printable
from reportgen.render.markdown.manuscript import Manuscript
from reportgen.render.tables.html import SHORT

_PAPER = {"a4": (11906, 16838), "letter": (12240, 15840)}  # In twentieths of a point.
_SCHEMAS = "http://schemas.openxmlformats.org"
_FOOTER = (
    f'<?xml version="1.0" encoding="UTF-8"?><w:ftr xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main">'
    '<w:p><w:pPr><w:jc w:val="center"/></w:pPr>'
    '<w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple></w:p></w:ftr>'
)
_FOOTER_TYPE = (
    '<Override PartName="/word/pages.xml" ContentType="application/vnd.openxmlformats-'
    'officedocument.wordprocessingml.footer+xml"/></Types>'
)
_FOOTER_LINK = (
    f'<Relationship Id="pages" Type="{_SCHEMAS}/officeDocument/2006/relationships/footer" '
    'Target="pages.xml"/></Relationships>'
)
_STYLE = re.compile(r'<w:style\b[^>]*w:styleId="(\w+)".*?</w:style>', re.DOTALL)


def restyled(docx: bytes, manuscript: Manuscript) -> bytes:
    """The same bytes whatever the clock, since no entry of the archive keeps its time."""
    edits: dict[str, Callable[[str], str]] = {
        "[Content_Types].xml": lambda xml: xml.replace("</Types>", _FOOTER_TYPE),
        "word/_rels/document.xml.rels": lambda xml: xml.replace("</Relationships>", _FOOTER_LINK),
        "word/styles.xml": _styles,
        "word/document.xml": lambda xml: _body(xml, manuscript.settings.paper),
        "docProps/core.xml": lambda xml: _properties(xml, manuscript),
    }
    content = io.BytesIO()
    with ZipFile(io.BytesIO(docx)) as source, ZipFile(content, "w") as target:
        entries = {name: source.read(name) for name in source.namelist()}
        for name, entry in {**entries, "word/pages.xml": _FOOTER.encode()}.items():
            edited = edits[name](entry.decode()).encode() if name in edits else entry
            target.writestr(ZipInfo(name), edited, ZIP_DEFLATED)
    return content.getvalue()


def _styles(xml: str) -> str:
    source = (STOCK / "word_styles.xml").read_text(encoding="utf-8")
    ours = {match[1]: match[0] for match in _STYLE.finditer(source)}
    others = _STYLE.sub(lambda match: "" if match[1] in ours else match[0], xml)
    return others.replace("</w:styles>", "".join(ours.values()) + "</w:styles>")


def _body(xml: str, paper: str) -> str:
    section = (
        '<w:sectPr><w:footerReference w:type="default" r:id="pages"/>'
        '<w:pgSz w:w="{}" w:h="{}"/><w:pgMar w:top="1247" w:right="1247" w:bottom="1361" '
        'w:left="1247" w:header="624" w:footer="624" w:gutter="0"/></w:sectPr>'
    ).format(*_PAPER[paper])
    xml = re.sub(r"<w:tbl>.*?</w:tbl>", lambda table: _table(table[0]), xml, flags=re.DOTALL)
    return re.sub(r"<w:sectPr\s*/>|<w:sectPr>.*?</w:sectPr>", section, xml, flags=re.DOTALL)


def _table(xml: str) -> str:
    """Pandoc gives cells the style of a list. Ours keeps a short table on one page."""
    head, last, tail = xml.rpartition("<w:tr>")
    style = '"TableTextKept"' if head.count("<w:tr>") < SHORT else '"TableText"'
    return head.replace('"Compact"', style) + last + tail.replace('"Compact"', '"TableText"')


def _properties(xml: str, manuscript: Manuscript) -> str:
    known = {"title": manuscript.title, "creator": "; ".join(manuscript.settings.author)}
    xml = re.sub(r"<(dcterms:\w+)\b.*?</\1>", "", xml)
    return re.sub(
        r"<dc:(title|creator)(?:\s*/>|></dc:\1>)",
        lambda match: f"<dc:{match[1]}>{escape(printable(known[match[1]]))}</dc:{match[1]}>",
        xml,
    )
