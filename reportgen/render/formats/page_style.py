"""The CSS that the settings of the page add to the style sheet."""

from collections.abc import Iterator

from reportgen.render.page import Page
from reportgen.settings import Settings

_TEXT, _TABLE, _CODE = 10.7, 9.416, 7.383  # The sizes that style.css prints, in points.
_SINGLE = 1.2  # A line of single spacing, in ems, as word processors and LaTeX set it.


def css(settings: Settings, header: str = "", footer: str = "") -> str:
    boxes = {"top-right": header, "bottom-left": footer}
    rules = [f"@{box} {{ content: {_quoted(text)}; }}" for box, text in boxes.items() if text]
    if footer:
        rules += ["@bottom-center { content: none; }", "@bottom-right { content: counter(page); }"]
    if settings.margin:
        rules.insert(0, f"margin: {settings.margin};")
    parts = [f"@page {{ {' '.join(rules)} }}"] if rules else []
    if printed := " ".join(_type(settings)):
        parts.append(f"@media print {{ {printed} }}")
    return "\n".join(parts)


def _type(settings: Settings) -> Iterator[str]:
    page, size = Page.of(settings), settings.fontsize or _TEXT
    if settings.fontsize or settings.margin:
        table, code = (page.fitted(usual, size / _TEXT) for usual in (_TABLE, _CODE))
        yield f"html {{ font-size: {size:g}pt; }} pre {{ font-size: {code:.2f}pt; }}"
        yield f"table {{ font-size: {table:.2f}pt; }}"
        yield f".crowded {{ font-size: {table * 0.85:.2f}pt; }}"
        yield f"img {{ max-height: {0.78 * (page.height - page.margin - page.foot):.0f}pt; }}"
    if settings.fontsize:
        yield ".references { font-size: 1em; }"
    if settings.linestretch:
        yield f"html {{ line-height: {_SINGLE * settings.linestretch:g}; }}"
    if settings.lang != Settings.lang:
        yield "p, li { hyphens: auto; } header p, nav li, code { hyphens: manual; }"


def _quoted(text: str) -> str:
    """A CSS string in which nothing can end the string or the style element."""
    return '"' + "".join(c if c.isalnum() else f"\\{ord(c):06x}" for c in text) + '"'
