"""From Jupyter's forms of an object, by media type, to what a report can place."""

import base64
import json
import re
import string
from collections.abc import Mapping
from typing import Any

from reportgen.blocks import Interactive, Picture, StyledTable, Table
from reportgen.document.execute import html_tables, volatile


class Markdown(str):
    """Output that is part of the text."""


Output = str | Markdown | Table | Picture

OURS = "application/vnd.reportgen"
"""The media type of a list of outputs that need no converting."""

_IMAGES = {"image/svg+xml": "svg", "image/png": "png", "image/jpeg": "jpg", "image/gif": "gif"}
_ACTIVE = re.compile(r"<(script|iframe|video|audio|canvas|svg)\b", re.IGNORECASE)
_STYLED = re.compile(r"<style[^>]*>[^<]*#[\w-]+[^<]*\{|<t[dh][^>]*style=[^>]*color", re.IGNORECASE)
_REFERENCES = {ord(mark): f"&#{ord(mark)};" for mark in string.punctuation}


def from_bundle(forms: Mapping[str, Any], metadata: Mapping[str, Any], name: str) -> list[Output]:
    """The richest form, in Jupyter's order. `name` is an id that no other output has."""
    if OURS in forms:
        return list(forms[OURS])
    plain = volatile.steady(forms.get("text/plain", ""))
    # An estimator's diagram is a web page of its own, and says no more than its text.
    if (html := forms.get("text/html")) and "sk-top-container" not in html:
        return _from_html(volatile.with_steady_ids(volatile.steady(html), name))
    if "text/markdown" in forms:
        return [Markdown(forms["text/markdown"])]
    if "text/latex" in forms:
        formula = re.fullmatch(r"\$\\displaystyle ([^$]*)\$", forms["text/latex"].strip())
        return [Markdown(f"$${formula[1]}$$" if formula else forms["text/latex"])]
    for media, suffix in _IMAGES.items():
        if media in forms:
            files = {suffix: _content(forms[media], suffix)}
            width = str(metadata.get(media, {}).get("width", ""))
            return [Picture("", "", files=files, width=width)]
    if "application/json" in forms:
        return [json.dumps(forms["application/json"], indent=2, ensure_ascii=False, default=str)]
    return [plain] if plain else []


def from_plotly(figure: Any, name: str, config: Any = None) -> Interactive:
    from plotly.io import to_html
    from plotly.offline import get_plotlyjs

    html = to_html(
        figure, config, include_plotlyjs=False, full_html=False, default_height=420, div_id=name
    )
    return Interactive("", "", html=html, library=get_plotlyjs())


def _content(image: str | bytes, suffix: str) -> bytes:
    if isinstance(image, bytes):
        return image
    return image.encode() if suffix == "svg" else base64.b64decode(image)


def _from_html(html: str) -> list[Output]:
    parts = html_tables.read(html)
    tables = [part for part in parts if isinstance(part, Table)]
    if len(tables) == 1 and "<script" not in html and (_STYLED.search(html) or _is_drawn(html)):
        words = " · ".join(part for part in parts if isinstance(part, str))
        return [StyledTable(tables[0].columns, tables[0].stub, html=html, words=words)]
    if _ACTIVE.search(html):
        return [Interactive("", "", html=html)]
    if tables and not _is_drawn(html):
        return [Markdown(it.translate(_REFERENCES)) if isinstance(it, str) else it for it in parts]
    return [Markdown(f"<div>{_on_one_line(html)}</div>")]


def _is_drawn(html: str) -> bool:
    return "<img" in html or "<svg" in html


def _on_one_line(html: str) -> str:
    """In Markdown, a blank line would end the HTML."""
    kept = re.sub(r"(?s)<pre\b.*?</pre>", lambda pre: pre[0].replace("\n", "&#10;"), html)
    return kept.replace("\n", " ")
