"""Sort the front matter into our settings, Quarto's keys that we follow, and those we ignore."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from difflib import get_close_matches
from typing import Any

from reportgen.document import authors, chunks, dates
from reportgen.document.flavour import Flavour
from reportgen.document.front_matter import strings
from reportgen.errors import InputError
from reportgen.settings import Settings

KeyValue = tuple[str, Any, str]
"""A key, its value, and its place in the file."""

_SETTINGS = tuple(item.name.replace("_", "-") for item in fields(Settings))
_RENAMED = {"authors": "author", "papersize": "paper", "table-of-contents": "toc"}
_FORMATS = {"gfm": "md", "commonmark": "md", "markdown": "md", "typst": "pdf"}
_SLIDES = {"revealjs": "html", "dashboard": "html", "beamer": "pdf", "pptx": "docx"}
_CHUNK_DEFAULTS = (
    *("echo", "eval", "warning", "error"),
    *("fig-width", "fig-height", "code-fold", "code-summary"),
)
_LAYOUT = ("number-sections", "toc", "toc-depth", "keywords", "date-format", "affiliations")
_ALSO_READ = (
    *("description", "categories", "callout-appearance", "nocite", "number-depth"),
    *("cap-location", "fig-cap-location", "tbl-cap-location"),
)
# Quarto's keys that look like a slip for one of our settings.
_LOOKALIKES = (
    *("about", "affiliation", "bibliographystyle", "columns", "coverage", "fig-format", "to"),
    *("footertext", "headertext", "height", "keyboard", "link-bibliography", "pointsize"),
    *("rights", "slide-number", "touch", "css", "reference-location", "editor"),
    *("margin-top", "execute-dir"),
)
_PREAMBLE = ("header-includes", "include-in-header")
_CLOCK = ("today", "now", "last-modified")
_CROSSREF = re.compile(r"crossref\.[a-z]+-(title|prefix)")


@dataclass(frozen=True)
class FrontMatter:
    """`chunk_defaults` are options for every chunk, and `ignored` the keys that have no effect."""

    settings: Sequence[KeyValue]
    others: Mapping[str, Any]
    chunk_defaults: Mapping[str, Any]
    ignored: Sequence[str]

    def flavour(self, entries: Sequence[KeyValue], pandoc: bool, analyses: bool) -> Flavour:
        others, is_quarto = self.others, pandoc and not analyses
        meta = dict(others) | {key: value for key, value, _ in entries}
        people = meta.get("author") or meta.get("authors")
        return Flavour(
            pandoc=pandoc,
            is_quarto=is_quarto,
            number_sections=others.get("number-sections", not is_quarto),
            number_depth=int(others.get("number-depth", 6)),
            toc=others.get("toc"),
            toc_depth=int(others.get("toc-depth", 2)),
            affiliations=authors.affiliations(people, others.get("affiliations")),
            preamble="\n".join(strings([others.get(key) for key in _PREAMBLE])),
            meta=meta,
        )


def sort(entries: Sequence[KeyValue], body: str, pandoc: bool) -> FrontMatter:
    """Where formats disagree on a key, the first has its way."""
    settings, others, defaults, ignored = [], {}, {}, []
    flat = {entry[0].replace("_", "-"): entry for entry in reversed([*_flattened(entries)])}
    typed = {name: str(value) for name, (_, value, _) in flat.items()}
    for name, (key, value, place) in reversed(flat.items()):
        if name == "date" and pandoc and isinstance(value, str):
            value = dates.written(value, typed.get("date-format", "long"), typed.get("lang", "en"))
        if pandoc and _is_beyond_us(name, value):
            ignored.append(f"{key}: {value}" if isinstance(value, str) else key)
        elif name in _SETTINGS:
            settings.append((key, authors.names(value) if name == "author" else value, place))
        elif name in _CHUNK_DEFAULTS or name.startswith("execute."):
            option = name.removeprefix("execute.")
            defaults[option.replace("-", "_")] = chunks.option(option, value, place)
        else:
            others[name] = _checked(name, value, place)
            is_quoted = re.search(rf"meta[ =\"']+{re.escape(key)}\b", body)
            has_macros = name in _PREAMBLE and "command" in str(value)
            is_read = name in (*_LAYOUT, *_ALSO_READ) or _CROSSREF.fullmatch(name)
            if not (is_read or is_quoted or has_macros):
                _refuse_slip(key, place)
                ignored.append(key)
    return FrontMatter(settings, others, defaults, ignored)


def _is_beyond_us(name: str, value: Any) -> bool:
    """Values that Quarto takes for a key of ours, such as a font size in ems."""
    if name in ("fontsize", "margin", "paper"):
        try:
            Settings.parse({name: value})
        except InputError:
            return True
    if name.endswith("cap-location"):
        return value not in ("top", "bottom")
    return name == "date" and value in _CLOCK


def _flattened(entries: Sequence[KeyValue]) -> Iterator[KeyValue]:
    """What stands under `format` and `execute` comes first, since it beats the top level."""
    nested = [entry for entry in entries if entry[0] in ("format", "execute")]
    for key, value, place in [*nested, *(e for e in entries if e not in nested)]:
        if value is None:
            continue
        if key == "format":
            yield from _formats(value, place)
        elif key == "execute" and isinstance(value, Mapping):
            for option, chosen in value.items():
                prefix = "execute." if option in ("output", "include") else ""
                yield prefix + option, chosen, place
        elif key == "crossref" and isinstance(value, Mapping):
            yield from ((f"crossref.{option}", words, place) for option, words in value.items())
        elif key == "geometry" and (margin := _margin(value)):
            yield "margin", margin, place
        else:
            yield _RENAMED.get(key, key), value, place


def _formats(value: Any, place: str) -> Iterator[KeyValue]:
    if isinstance(value, Mapping):
        for options in value.values():
            if isinstance(options, Mapping):
                yield from _flattened([(key, each, place) for key, each in options.items()])
    names = [*value] if isinstance(value, Mapping | list) else value.split(",")
    # An extension's format ends in the one that it builds on, as in elsevier-pdf.
    names = [str(name).strip().rpartition("-")[2] for name in names]
    yield from ((f"format: {name}", "", place) for name in names if name in _SLIDES)
    yield "format", [(_FORMATS | _SLIDES).get(name, name) for name in names], place


def _margin(geometry: Any) -> str | None:
    """The length in `margin=1in`, if that is all there is."""
    match = re.fullmatch(r"margin *= *([\w.]+)", ",".join(strings(geometry)).strip())
    return match[1] if match else None


def _checked(name: str, value: Any, place: str) -> Any:
    if name in ("toc", "number-sections"):
        return chunks.switch(name, value, place)
    if name in ("toc-depth", "number-depth") and not re.fullmatch("[1-6]", str(value)):
        raise InputError(f"{place}: {name} takes a number from 1 to 6, not {value!r}.")
    return value


def _refuse_slip(key: str, place: str) -> None:
    name = key.replace("_", "-").lower()
    near = get_close_matches(name, [*_SETTINGS, *_LAYOUT, "execute"], n=1, cutoff=0.75)
    if near and name not in _LOOKALIKES:
        meant = near[0].replace("-", "_") if near[0] in _SETTINGS else near[0]
        raise InputError(f"{place}: There is no setting {key!r}. Did you mean {meant!r}?")
