"""Give pandoc's Word file the report's styles, its page, and its header and footer."""

import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from reportgen.document.files import STOCK
from reportgen.errors import InputError
from reportgen.figures.characters import printable
from reportgen.render.formats.word import formulas
from reportgen.render.formats.word.fields import SPACER, Fields, twips
from reportgen.render.markdown.manuscript import Manuscript
from reportgen.render.page import Page
from reportgen.render.tables.html import SHORT
from reportgen.settings import Settings

OUTPUT = "\ufdd2"
"""Opens a block of code that is a chunk's output."""

_SCHEMAS = "http://schemas.openxmlformats.org"
_STYLE = re.compile(r'<w:style\b[^>]*w:styleId="([^"]+)".*?</w:style>', re.DOTALL)
_SECTION = re.compile(r"<w:sectPr\s*/>|<w:sectPr>.*?</w:sectPr>", re.DOTALL)
_BARE_SVG = re.compile(r'<a:blip>((?:(?!</a:blip>).)*?)(r:embed="\w+")')
"""An SVG with no PNG to stand in for it, which pandoc makes only with rsvg-convert."""
_CELL = re.compile(r"<w:tc>(?:<w:tcPr\s*/>|<w:tcPr>(.*?)</w:tcPr>)?")
_NAME = re.compile(r'<w:name w:val="([^"]*)"')
_TEXT = 11  # The size of the text in word_styles.xml, in points.
_FITTED = ("TableText", "SourceCode", "CodeOutput")
_SPACED = ("BodyText", "Abstract", "Bibliography")


class Reference(NamedTuple):
    """An author's reference document: the ids and names of its styles, and any page."""

    styles: set[str]
    page: Page | None


def reference(path: Path) -> Reference:
    if not path.is_file():
        raise InputError(f"--reference-doc: there is no file {path}.")
    try:
        with ZipFile(path) as archive:
            styles, text = (
                archive.read(f"word/{name}.xml").decode(errors="replace")
                for name in ("styles", "document")
            )
    except (BadZipFile, KeyError):
        raise InputError(
            f"--reference-doc takes a Word file (.docx), and {path.name} is none."
        ) from None
    return Reference({name for it in _STYLE.finditer(styles) for name in _names(it)}, _page(text))


def restyled(
    docx: bytes, manuscript: Manuscript, fields: Fields, page: Page, theirs: Reference | None
) -> bytes:
    """The bytes are the same whatever the clock, since no entry of the archive keeps its time."""
    with ZipFile(io.BytesIO(docx)) as source:
        entries = {name: source.read(name) for name in source.namelist()}
    settings = Settings(lang=manuscript.settings.lang) if theirs else manuscript.settings
    margins = {} if theirs else _margins(manuscript)
    section = r"\g<0>" if theirs else _section(page, settings.cover)
    edits: dict[str, Callable[[str], str]] = {
        "[Content_Types].xml": _closed_by("</Types>", *map(_content_type, margins)),
        "word/_rels/document.xml.rels": _closed_by("</Relationships>", *map(_link, margins)),
        "word/styles.xml": lambda xml: _styles(
            xml, settings, page, theirs.styles if theirs else set()
        ),
        "word/settings.xml": lambda xml: _settings(xml, manuscript),
        "word/document.xml": lambda xml: fields.filled(_SECTION.sub(section, _text(xml))),
        "word/footnotes.xml": lambda xml: fields.filled(_text(xml)),
        "docProps/core.xml": lambda xml: _properties(xml, manuscript),
    }
    content = io.BytesIO()
    with ZipFile(content, "w") as target:
        entries |= {f"word/{kind}.xml": xml.encode() for kind, xml in margins.items()}
        for name, entry in entries.items():
            edited = edits[name](entry.decode()).encode() if name in edits else entry
            target.writestr(ZipInfo(name), edited, ZIP_DEFLATED)
    return content.getvalue()


def _page(xml: str) -> Page | None:
    """That of the last section, which is the one that pandoc takes."""
    tags = "".join(re.findall(r"<w:pg(?:Sz|Mar) [^>]*>", xml))
    size = {name: int(value) / 20 for name, value in re.findall(r'w:(\w+)="(\d+)"', tags)}
    if not size.keys() >= {"w", "h", "left", "right", "bottom"}:
        return None
    return Page(size["w"], size["h"], (size["left"] + size["right"]) / 2, size["bottom"])


def _closed_by(end: str, *added: str) -> Callable[[str], str]:
    return lambda xml: xml.replace(end, "".join(added) + end)


def _content_type(kind: str) -> str:
    return (
        f'<Override PartName="/word/{kind}.xml" ContentType="application/vnd.openxmlformats-'
        f'officedocument.wordprocessingml.{kind}+xml"/>'
    )


def _link(kind: str) -> str:
    return (
        f'<Relationship Id="{kind}" Type="{_SCHEMAS}/officeDocument/2006/relationships/{kind}" '
        f'Target="{kind}.xml"/>'
    )


def _margins(manuscript: Manuscript) -> dict[str, str]:
    """The header and the footer, placed as in the PDF."""

    def part(tag: str, style: str, side: str, runs: str) -> str:
        return (
            f'<?xml version="1.0" encoding="UTF-8"?><w:{tag} xmlns:w="{_SCHEMAS}/wordprocessingml/'
            f'2006/main"><w:p><w:pPr><w:pStyle w:val="{style}"/><w:jc w:val="{side}"/></w:pPr>'
            f"{runs}</w:p></w:{tag}>"
        )

    header, footer = (escape(printable(manuscript.text(name))) for name in ("header", "footer"))
    number = '<w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'
    before = f"<w:r><w:t>{footer}</w:t><w:tab/></w:r>" if footer else ""
    return {
        "header": part("hdr", "Header", "right", f"<w:r><w:t>{header}</w:t></w:r>"),
        "footer": part("ftr", "Footer", "left" if footer else "center", before + number),
    }


def _names(style: re.Match[str]) -> set[str]:
    return {name.lower() for name in (style[1], *_NAME.findall(style[0]))}


def _styles(xml: str, settings: Settings, page: Page, theirs: set[str]) -> str:
    source = (STOCK / "word_styles.xml").read_text(encoding="utf-8")
    ours = {
        match[1]: _measured(match[0], match[1], settings, page)
        for match in _STYLE.finditer(source)
        if not theirs & _names(match)
    }
    others = _STYLE.sub(lambda match: "" if match[1] in ours else match[0], xml)
    return others.replace("</w:styles>", "".join(ours.values()) + "</w:styles>")


def _measured(style: str, name: str, settings: Settings, page: Page) -> str:
    """A stock style with the document's type size, spacing, line and language."""
    scale = (settings.fontsize or _TEXT) / _TEXT
    factor = page.fitted(1, scale) if name in _FITTED else scale
    style = re.sub(r'(?<=<w:sz w:val=")\d+', lambda it: str(round(int(it[0]) * factor)), style)
    if settings.linestretch and name in _SPACED:
        line = f'w:line="{round(240 * settings.linestretch)}" w:lineRule="auto"'
        style = style.replace("<w:spacing ", f"<w:spacing {line} ")
    return style.replace("{line}", twips(page.line)).replace("{lang}", settings.lang)


def _settings(xml: str, manuscript: Manuscript) -> str:
    """Each element goes where the schema's order has it."""
    if any(token.type == "contents" for token in manuscript.parts["body"]):
        later = r"<w:hdrShapeDefaults|<w:footnotePr|<w:endnotePr|<w:compat|<w:rsids|<m:mathPr"
        xml = re.sub(later, r'<w:updateFields w:val="true"/>\g<0>', xml, count=1)
    if manuscript.settings.lang != Settings.lang and "<w:autoHyphenation" not in xml:
        xml = re.sub(r"<w:defaultTabStop [^>]*>", r"\g<0><w:autoHyphenation/>", xml)
    return xml


def _text(xml: str) -> str:
    """Tables and a chunk's output in our styles, and pictures as LibreOffice needs them."""
    xml = xml.replace("<wp:inline>", '<wp:inline distL="0" distR="0">')
    xml = _BARE_SVG.sub(r"<a:blip \2>\1\2", xml)
    xml = formulas.mended(xml)
    xml = re.sub(r"<w:tbl>.*?</w:tbl>", lambda table: _table(table[0]), xml, flags=re.DOTALL)
    xml = re.sub(r'<w:p><w:pPr><w:pStyle w:val="SourceCode".*?</w:p>', _code, xml, flags=re.DOTALL)
    return xml.replace(OUTPUT, "")


def _section(page: Page, has_cover: bool) -> str:
    side, edge = twips(page.margin), twips(page.margin / 2)
    return (
        '<w:sectPr><w:headerReference w:type="default" r:id="header"/>'
        '<w:footerReference w:type="default" r:id="footer"/>'
        f'<w:pgSz w:w="{twips(page.width)}" w:h="{twips(page.height)}"/><w:pgMar w:top="{side}" '
        f'w:right="{side}" w:bottom="{twips(page.foot)}" w:left="{side}" w:header="{edge}" '
        f'w:footer="{edge}" w:gutter="0"/>{"<w:titlePg/>" * has_cover}</w:sectPr>'
    )


def _code(paragraph: re.Match[str]) -> str:
    xml = paragraph[0]
    return xml.replace('"SourceCode"', '"CodeOutput"') if OUTPUT in xml else xml


def _table(xml: str) -> str:
    """Pandoc gives cells the style of a list. Ours keeps a short table on one page."""
    is_short = xml.count("<w:tr>") - xml.count("<w:tblHeader") <= SHORT
    if '"TableGroup"' in xml:  # That style rules off each group, so their row gets no rule.
        groups, end, rest = xml.partition("</w:tr>")
        unruled = r'<w:tc><w:tcPr>\1<w:tcBorders><w:bottom w:val="nil"/></w:tcBorders></w:tcPr>'
        xml = _CELL.sub(unruled, groups) + end + rest
    head, last, tail = xml.rpartition("<w:tr>")
    head = head.replace('"Compact"', '"TableTextKept"' if is_short else '"TableText"')
    return head + last + tail.replace('"Compact"', '"TableText"') + SPACER


def _properties(xml: str, manuscript: Manuscript) -> str:
    known = {"title": manuscript.title, "creator": "; ".join(manuscript.settings.author)}
    xml = re.sub(r"<(dcterms:\w+)\b.*?</\1>", "", xml)
    return re.sub(
        r"<dc:(title|creator)(?:\s*/>|></dc:\1>)",
        lambda match: f"<dc:{match[1]}>{escape(printable(known[match[1]]))}</dc:{match[1]}>",
        xml,
    )
