"""A work as a record of CSL-JSON."""

import re
from typing import Any

from reportgen.render.citations.bibliography import Person, Work

_KINDS = {
    "article": "article-journal",
    **dict.fromkeys(("book", "manual", "proceedings", "collection"), "book"),
    **dict.fromkeys(("incollection", "inbook"), "chapter"),
    **dict.fromkeys(("inproceedings", "conference"), "paper-conference"),
    **dict.fromkeys(("phdthesis", "mastersthesis", "thesis"), "thesis"),
    **dict.fromkeys(("techreport", "report"), "report"),
    **dict.fromkeys(("online", "electronic", "www"), "webpage"),
    "unpublished": "manuscript",
    "dataset": "dataset",
    "software": "software",
}
_FIELDS = {
    "container-title": ("journal", "journaltitle", "booktitle"),
    "volume": ("volume",),
    "edition": ("edition",),
    "version": ("version",),
    "genre": ("type",),
    "publisher": ("publisher", "school", "institution", "organization"),
    "ISBN": ("isbn",),
}
_GENRES = {"phdthesis": "PhD thesis", "mastersthesis": "Master’s thesis"}


def record(work: Work) -> dict[str, Any]:
    kind = _KINDS.get(work.kind, "webpage" if work.get("urldate") else "document")
    fields: dict[str, Any] = {name: work.get(*names) for name, names in _FIELDS.items()}
    if kind == "article-journal":
        fields |= {"publisher": "", "issue": work.get("number", "issue")}
    else:
        fields |= {"publisher-place": work.get("address", "location"), "number": work.get("number")}
    fields |= {
        "type": kind,
        "title": _protected(work),
        "publisher": fields["publisher"] or work.how_published,
        "genre": fields["genre"] or _GENRES.get(work.kind),
        "language": "" if work.is_english else "und",  # Only English titles get capitals.
        "page": work.pages.replace("–", "-"),
        "DOI": work.doi,
        "URL": "" if work.doi else work.url,
        "issued": _date(work.get("date", "year")),
        "accessed": _date(work.get("urldate")),
        "author": [*map(_name, work.authors)],
        "editor": [*map(_name, work.editors)],
    }
    return {name: value for name, value in fields.items() if value}


def _protected(work: Work) -> str:
    """The title. A style may not change the case of what is italic, or braced in the file."""
    kept = "|".join(["<i>.*?</i>", *(rf"(?<![\w<]){re.escape(it)}(?![\w>])" for it in work.braced)])
    return re.sub(kept, r'<span class="nocase">\g<0></span>', work.get("title"))


def _name(person: Person) -> dict[str, str]:
    if not person.given:
        return {"literal": person.family}
    name = {"family": person.family, "given": person.given, "suffix": person.suffix}
    return {part: text for part, text in name.items() if text}


def _date(text: str) -> dict[str, Any] | None:
    if re.fullmatch(r"\d{4}(-\d\d?){0,2}", text):
        return {"date-parts": [[*map(int, text.split("-"))]]}
    return {"literal": text} if text else None
