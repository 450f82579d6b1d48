"""Read works from BibTeX."""

import logging
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import quote

from reportgen.document.files import Text, where
from reportgen.errors import InputError
from reportgen.render.citations import tex
from reportgen.render.markup import Markup

RICH_TEXT = re.compile(r"(</?(?:i|b|sub|sup)>)")
"""The tags that reference managers keep in a title."""

_VERBATIM = ("doi", "url", "eprint")
_COMMENTED_OUT = re.compile(r"^[ \t]*%[ \t%]*(@|\w+ *=).*(\n[ \t]*%.*)*", re.MULTILINE)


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
    """Fields are Unicode text, plain but for `RICH_TEXT`, under their BibTeX names.

    `braced` has the words of the title whose case the file protects.
    """

    key: str
    kind: str
    authors: tuple[Person, ...]
    editors: tuple[Person, ...]
    fields: Mapping[str, str]
    braced: tuple[str, ...]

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
        if not found and self.get("archiveprefix", "eprinttype").lower() == "arxiv":
            return self.get("eprint") and f"https://arxiv.org/abs/{self.get('eprint')}"
        return found[0] if found else ""

    @property
    def how_published(self) -> str:
        """That field, less the address that it often holds."""
        return self.get("howpublished").replace(self.url, "").strip(" <>")

    @property
    def is_english(self) -> bool:
        return bool(re.match("$|en|american|british", self.get("langid", "language").lower()))

    def is_same(self, other: "Work") -> bool:
        """Whether two entries, under whatever keys, describe one work."""
        is_part = self.kind == "inbook" or self.get("booktitle")  # It may give its book's DOI.
        if self.doi and other.doi and not is_part:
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


class _File(NamedTuple):
    """Entries by key, not yet decoded: most of a large library is never cited."""

    name: str
    entries: Mapping[str, list[Any]]
    strings: Mapping[str, str]


@lru_cache(maxsize=8)
def _parsed(text: Text) -> _File:
    from bibtexparser.entrypoint import parse_string
    from bibtexparser.model import Entry

    logging.getLogger("bibtexparser").addHandler(logging.NullHandler())
    content = _COMMENTED_OUT.sub(lambda lines: "\n" * lines[0].count("\n"), text.content)
    library = parse_string(content, parse_stack=[])
    entries: dict[str, list[Any]] = {}
    for block in library.blocks:
        kept = getattr(block, "ignore_error_block", block)  # One with a key or a field twice.
        if kept is None:
            raise _unreadable(text.name, block)
        if isinstance(kept, Entry):
            entries.setdefault(kept.key, []).append(kept)
    strings: dict[str, str] = {}
    for string in library.strings:
        strings[string.key.lower()] = _value(string.value, strings) or ""
    return _File(text.name, entries, strings)


def _unreadable(name: str, block: Any) -> InputError:
    place = where(name, (block.start_line or 0) + 1)
    return InputError(f"{place}: cannot read this entry. Check its braces, commas and fields.")


def _value(typed: str, strings: Mapping[str, str]) -> str | None:
    """BibTeX joins with # what is in braces or quotes, numbers, and the names of strings.

    None if it runs on into the next field, for want of a comma.
    """
    pieces, depth, is_quoted = [""], 0, False
    for token in re.findall(r"\\.|.", typed, re.DOTALL):
        depth += (token == "{") - (token == "}")
        is_quoted ^= token == '"' and not depth
        if depth or is_quoted or token not in "#%=":
            pieces[-1] += token
        elif token == "#":
            pieces.append("")
        elif token == "=":
            return None
        else:
            break
    return "".join(
        piece[1:-1] if piece.startswith(("{", '"')) else strings.get(piece.lower(), piece)
        for piece in map(str.strip, pieces)
    )


class Library:
    """The works of several files. Where two files have a key, the later one wins."""

    def __init__(self, texts: Sequence[Text]) -> None:
        self.files = {key: text for text in texts for key in _parsed(text).entries}

    def work(self, key: str) -> Work:
        file = _parsed(self.files[key])
        first, *others = file.entries[key]
        work = _work(first, file)
        for other in others:
            if not _work(other, file).is_same(work):
                place = where(file.name, (other.start_line or 0) + 1)
                raise InputError(
                    f"{place}: an earlier entry has the same key. Rename or remove one."
                )
        return work


def _work(entry: Any, file: _File) -> Work:
    raw = _fields(entry, file)
    if parents := file.entries.get(raw.get("crossref", "")):
        whole = _fields(parents[0], file)
        raw = (
            {"booktitle": whole.get("title", "")}
            | {name: value for name, value in whole.items() if name not in ("subtitle", "doi")}
            | raw
        )
    raw["title"] = ": ".join(filter(None, [raw.get("title"), raw.get("subtitle")]))
    authors, editors = _people(raw.pop("author", "")), _people(raw.pop("editor", ""))
    fields = {
        name: tex.address(value) if name in _VERBATIM else tex.text(value)
        for name, value in raw.items()
    }
    return Work(
        entry.key, entry.entry_type.lower(), authors, editors, fields, tex.braced(raw["title"])
    )


def _fields(entry: Any, file: _File) -> dict[str, str]:
    """Of a field that is given twice the first holds. A comment may precede its name."""
    fields: dict[str, str] = {}
    for field in entry.fields:
        value = _value(field.value, file.strings)
        if value is None:
            raise _unreadable(file.name, entry)
        fields.setdefault(field.key.rpartition("\n")[2].strip().lower(), " ".join(value.split()))
    return fields


def _people(names: str) -> tuple[Person, ...]:
    from bibtexparser.middlewares.names import (
        parse_single_name_into_parts,
        split_multiple_persons_names,
    )

    people = []
    for name in split_multiple_persons_names(names):
        parts = parse_single_name_into_parts(name, strict=False)
        words = parts.von + parts.last, parts.first, parts.jr
        people.append(Person(*(tex.text(" ".join(each)) for each in words)))
    return tuple(people)
