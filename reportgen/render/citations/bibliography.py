"""Read works from BibTeX."""

import logging
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from urllib.parse import quote

from reportgen.document.files import Text, where
from reportgen.errors import InputError
from reportgen.render.markup import Markup

RICH_TEXT = re.compile(r"(</?(?:i|b|sub|sup)>)")
"""The tags that reference managers keep in a title."""

_VERBATIM = ("doi", "url")
_SPELT_OUT = {"textless": "<", "textgreater": ">", "textunderscore": "_", "textasciitilde": "~"}


@dataclass(frozen=True)
class Person:
    """An organisation has only a family name."""

    family: str
    given: str = ""
    suffix: str = ""

    @property
    def initials(self) -> str:
        given = re.split(r"[\s.]+(?!-)", self.given)
        return " ".join(
            "-".join(f"{part[0]}." for part in name.split("-") if part) for name in given if name
        )

    def may_be(self, other: "Person") -> bool:
        """One entry may give an initial that another lacks."""
        shorter, longer = sorted([self.initials, other.initials], key=len)
        return folded(self.family) == folded(other.family) and longer.startswith(shorter)


OTHERS = Person("others")


@dataclass(frozen=True)
class Work:
    """Fields are Unicode text, plain but for `RICH_TEXT`, under their BibTeX names."""

    key: str
    kind: str
    authors: tuple[Person, ...]
    editors: tuple[Person, ...]
    fields: Mapping[str, str]

    def get(self, *names: str) -> str:
        """The first of these fields that the work has."""
        return next((self.fields[name] for name in names if self.fields.get(name)), "")

    @property
    def people(self) -> tuple[Person, ...]:
        return self.authors or self.editors

    @property
    def year(self) -> str:
        return self.get("year") or self.get("date")[:4]

    @property
    def pages(self) -> str:
        return re.sub(r"\s*[-–]+\s*", "–", self.get("pages"))

    @property
    def doi(self) -> str:
        return re.sub(r"^(https?://(dx\.)?doi\.org/|doi:\s*)", "", self.get("doi"))

    @property
    def url(self) -> str:
        found = re.search(r"https?://[^\s<>]+", self.get("url", "howpublished"))
        return found[0] if found else ""

    def is_same(self, other: "Work") -> bool:
        """Whether two entries, under whatever keys, describe one work."""
        if self.doi and other.doi:
            return self.doi.lower() == other.doi.lower()

        def essence(work: Work) -> tuple[str, ...]:
            first = work.people[0].family if work.people else ""
            texts = first, work.year, RICH_TEXT.sub("", work.get("title")) or work.key
            return tuple(re.sub(r"\W", "", folded(text)) for text in texts)

        details = [(self.get(name), other.get(name)) for name in ("volume", "edition", "number")]
        agrees = all(ours == theirs for ours, theirs in details if ours and theirs)
        return agrees and essence(self) == essence(other)


def folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def web_link(url: str, text: str) -> Markup:
    if not url.startswith(("http://", "https://")):
        return Markup.escape(text)
    return Markup("[%s](<%s>)") % (text, Markup(quote(url, safe="%/:?#=&;()+,@~")))


@lru_cache(maxsize=8)
def _entries(text: Text) -> dict[str, list[Any]]:
    """The file's entries by key, not yet decoded: most of a large library is never cited."""
    from bibtexparser.entrypoint import parse_string
    from bibtexparser.model import DuplicateBlockKeyBlock, Entry

    logging.getLogger("bibtexparser").addHandler(logging.NullHandler())
    library = parse_string(text.content)
    found: dict[str, list[Any]] = {entry.key: [entry] for entry in library.entries}
    for block in library.failed_blocks:
        if not isinstance(block, DuplicateBlockKeyBlock):
            place = where(text.name, (block.start_line or 0) + 1)
            raise InputError(
                f"{place}: cannot read this entry. Check its braces, commas and fields."
            )
        if isinstance(block.ignore_error_block, Entry):
            found[block.key].append(block.ignore_error_block)
    return found


class Library:
    """The works of several files. Where two files have a key, the later one wins."""

    def __init__(self, texts: Sequence[Text]) -> None:
        self.files = {key: text for text in texts for key in _entries(text)}

    def work(self, key: str) -> Work:
        text = self.files[key]
        first, *others = _entries(text)[key]
        for other in others:
            if not _work(other).is_same(_work(first)):
                place = where(text.name, (other.start_line or 0) + 1)
                raise InputError(
                    f"{place}: an earlier entry has the same key. Rename or remove one."
                )
        return _work(first)


def _work(entry: Any) -> Work:
    raw = {field.key.lower(): " ".join(str(field.value).split()) for field in entry.fields}
    authors, editors = _people(raw.pop("author", "")), _people(raw.pop("editor", ""))
    fields = {
        name: _address(value) if name in _VERBATIM else _unicode(value)
        for name, value in raw.items()
    }
    return Work(entry.key, entry.entry_type.lower(), authors, editors, fields)


def _address(latex: str) -> str:
    """A DOI or URL, without the escapes that Zotero and Mendeley put into it."""
    bare = re.sub(r"\\url\b|\\(?=[_%&#~$])", "", _spelt_in(latex))
    return re.sub("[{}]", "", bare)


def _spelt_in(latex: str) -> str:
    return re.sub(rf"\\({'|'.join(_SPELT_OUT)})(?![A-Za-z]) ?", lambda m: _SPELT_OUT[m[1]], latex)


def _people(names: str) -> tuple[Person, ...]:
    from bibtexparser.middlewares.names import (
        parse_single_name_into_parts,
        split_multiple_persons_names,
    )

    people = []
    for name in split_multiple_persons_names(names):
        parts = parse_single_name_into_parts(name, strict=False)
        words = parts.von + parts.last, parts.first, parts.jr
        people.append(Person(*(_unicode(" ".join(each)) for each in words)))
    return tuple(people)


@lru_cache(maxsize=4096)
def _unicode(latex: str) -> str:
    if not re.search(r"[\\{$~`']|--", latex):
        return latex
    from pylatexenc.latex2text import LatexNodes2Text

    latex = re.sub(r"\\href\s*\{([^{}]*)\}\s*(\{(?:[^{}]|\{[^{}]*\})*\})", r"\2 \\url{\1}", latex)
    latex = re.sub(r"\\(?:emph|textit|mkbibemph)\{((?:[^{}]|\{[^{}]*\})*)\}", r"<i>\1</i>", latex)
    pieces = re.split(r"\\url\{([^{}]*)\}", latex)
    # Exported libraries hold bare ampersands and percent signs, which TeX would drop.
    texts = [re.sub(r"(?<!\\)[&%]", r"\\\g<0>", _spelt_in(text)) for text in pieces[::2]]
    pieces[::2] = map(LatexNodes2Text().latex_to_text, texts)
    pieces[1::2] = map(_address, pieces[1::2])
    return "".join(pieces)
