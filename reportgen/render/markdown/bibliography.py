"""Read works from BibTeX."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from reportgen.document.files import Text, where
from reportgen.errors import InputError

_VERBATIM = ("doi", "url")


@dataclass(frozen=True)
class Person:
    """An organisation has only a family name."""

    family: str
    given: str = ""
    suffix: str = ""


@dataclass(frozen=True)
class Work:
    """Fields are plain Unicode text, under their BibTeX names."""

    key: str
    kind: str
    authors: tuple[Person, ...]
    editors: tuple[Person, ...]
    fields: Mapping[str, str]

    def get(self, *names: str) -> str:
        """The first of these fields that the work has."""
        return next((self.fields[name] for name in names if self.fields.get(name)), "")


@lru_cache(maxsize=8)
def entries(text: Text) -> dict[str, Any]:
    """The file's entries by key, not yet decoded: most of a large library is never cited."""
    from bibtexparser.entrypoint import parse_string

    logging.getLogger("bibtexparser").addHandler(logging.NullHandler())
    library = parse_string(text.content)
    for block in library.failed_blocks:
        place = where(text.name, (block.start_line or 0) + 1)
        if type(block).__name__ == "DuplicateBlockKeyBlock":
            raise InputError(f"{place}: an earlier entry has the same key. Rename or remove one.")
        raise InputError(f"{place}: cannot read this entry. Check its braces, commas and fields.")
    return {entry.key: entry for entry in library.entries}


def work(entry: Any) -> Work:
    raw = {field.key.lower(): " ".join(str(field.value).split()) for field in entry.fields}
    authors, editors = _people(raw.pop("author", "")), _people(raw.pop("editor", ""))
    fields = {
        name: re.sub(r"\\(?=[_%&#])", "", value) if name in _VERBATIM else _unicode(value)
        for name, value in raw.items()
    }
    return Work(entry.key, entry.entry_type.lower(), authors, editors, fields)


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

    # Exported libraries hold bare ampersands and percent signs, which TeX would drop.
    return str(LatexNodes2Text().latex_to_text(re.sub(r"(?<!\\)[&%]", r"\\\g<0>", latex)))
