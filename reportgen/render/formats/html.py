"""The self-contained page around a document's body."""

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


def write(rendering: Rendering, folder: Path) -> None:
    page = html(Writer(rendering.manuscript, rendering.drawings))
    (folder / "report.html").write_bytes(page.encode())


def html(writer: Writer) -> str:
    return writer.embedded(linked(writer))


def linked(writer: Writer) -> str:
    """The page, with its images still pointing to the writer's `pictures`."""
    manuscript = writer.manuscript
    has_sidebar = writer.medium == "screen" and manuscript.flavour.toc is not False
    return _shell(
        manuscript.files,
        page_style.css(manuscript.settings, manuscript.text("header"), manuscript.text("footer")),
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


def _shell(files: Files, page_css: str, **context: Any) -> str:
    has_maths = any("<math" in context[part] for part in ("title", "subtitle", "abstract", "body"))
    fonts = [_font(name) for name in _FACES if has_maths or name != "maths"]
    sheets = [sheet.content for name in ("style.css", "custom.css") if (sheet := files.find(name))]
    sheets.insert(1, page_css)
    context["terms"] = {word: language(context["settings"].lang).term(word) for word in _TERMS}
    shell, script = files.find("page.html"), files.stock("page.js")
    assert shell and script
    context |= {"style": Markup("\n".join(fonts + sheets)), "script": Markup(script.content)}
    return str(Environment(files, markdown=False).render(shell, **context))


def _font(name: str) -> str:
    family, weight, slant = _FACES[name]
    url = data_url("font/woff", (STOCK / "fonts" / f"{name}.woff").read_bytes())
    return (
        f'@font-face {{ font-family: "{family}"; font-weight: {weight}; font-style: {slant}; '
        f"src: url({url}); }}"
    )
