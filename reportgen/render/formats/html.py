"""The self-contained page around a document's body."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from reportgen.document.files import STOCK, Files
from reportgen.render.formats import page_style
from reportgen.render.formats.body import Writer
from reportgen.render.language import language
from reportgen.render.markup import Markup
from reportgen.render.pictures import data_url
from reportgen.render.renderer import Rendering
from reportgen.render.template.environment import Environment
from reportgen.settings import Settings

_TERMS = ("Abstract", "Contents")
_FACES = {
    "text-regular": ("Report Text", 400, "normal"),
    "text-italic": ("Report Text", 400, "italic"),
    "text-bold": ("Report Text", 600, "normal"),
    "text-bold-italic": ("Report Text", 600, "italic"),
    "maths": ("Report Maths", 400, "normal"),
}
_SCRIPTS = "page.js", "tools.js", "points.js"
_COLOURED = re.compile(r"(?:color|background)\s*:")


def write(rendering: Rendering, folder: Path) -> None:
    page = html(Writer(rendering.manuscript, rendering.drawings))
    (folder / "report.html").write_bytes(page.encode())


def html(writer: Writer) -> str:
    return writer.embedded(_page(writer, _embedded_font))


def linked(writer: Writer) -> str:
    """The page, still pointing to the writer's `pictures` and to `fonts()`."""
    return _page(writer, "font:{}".format)


def fonts() -> dict[str, tuple[str, bytes]]:
    """The media type and the bytes of each font, by its address."""
    return {f"font:{name}": _font_file(name) for name in _FACES}


def _page(writer: Writer, font_url: Callable[[str], str]) -> str:
    manuscript = writer.manuscript
    has_sidebar = writer.medium == "screen" and manuscript.flavour.toc is not False
    return _shell(
        manuscript.files,
        page_style.css(manuscript.settings, manuscript.text("header"), manuscript.text("footer")),
        font_url,
        name=manuscript.title,
        settings=manuscript.settings,
        medium=writer.medium,
        byline=manuscript.byline,
        title=Markup(writer.write(manuscript.inline("title"))),
        subtitle=Markup(writer.write(manuscript.inline("subtitle"))),
        abstract=Markup(writer.write(manuscript.parts["abstract"])),
        outline=Markup(writer.outline(manuscript.outline) if has_sidebar else ""),
        body=Markup(writer.write(manuscript.parts["body"])),
    )


def standalone(title: str, body_html: str) -> str:
    """Any HTML under a title, in the report's style."""
    return _shell(
        Files(None),
        "",
        _embedded_font,
        name=title,
        settings=Settings(),
        medium="screen",
        title=title,
        subtitle="",
        byline=(),
        abstract="",
        outline="",
        body=Markup(body_html),
    )


def _shell(files: Files, page_css: str, font_url: Callable[[str], str], **context: Any) -> str:
    has_maths = any("<math" in context[part] for part in ("title", "subtitle", "abstract", "body"))
    faces = [_face(name, font_url(name)) for name in _FACES if has_maths or name != "maths"]
    sheets = _sheets(files, page_css, context["medium"] == "screen")
    context["terms"] = {word: language(context["settings"].lang).term(word) for word in _TERMS}
    scripts = "\n".join((STOCK / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    # In a block, their names cannot clash with those of an author's scripts.
    context |= {"style": Markup("\n".join(faces + sheets)), "script": Markup(f"{{\n{scripts}}}")}
    shell = files.find("page.html")
    assert shell
    return str(Environment(files, markdown=False).render(shell, **context))


def _sheets(files: Files, page_css: str, on_screen: bool) -> list[str]:
    """An author's colours were chosen for a white page, so they rule out the stock dark theme."""
    names = "tools.css", "style.css", "dark.css", "custom.css"
    tools, style, dark, custom = map(files.find, names)
    assert tools and style and dark
    is_restyled = style.override or (custom and _COLOURED.search(custom.content))
    has_dark = on_screen and (dark.override or not is_restyled)
    own = custom.content if custom else ""
    return [tools.content * on_screen, style.content, page_css, dark.content * has_dark, own]


def _font_file(name: str) -> tuple[str, bytes]:
    return "font/woff", (STOCK / "fonts" / f"{name}.woff").read_bytes()


def _embedded_font(name: str) -> str:
    return data_url(*_font_file(name))


def _face(name: str, url: str) -> str:
    family, weight, slant = _FACES[name]
    return (
        f'@font-face {{ font-family: "{family}"; font-weight: {weight}; font-style: {slant}; '
        f"src: url({url}); }}"
    )
