"""Citations and references in APA style (7th edition), as Markdown."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby
from string import ascii_lowercase
from urllib.parse import quote

from reportgen.render.markdown.bibliography import Person, Work
from reportgen.render.markup import Markup
from reportgen.render.template.filters import join

_IN_A_BOOK = ("incollection", "inproceedings", "inbook", "conference")
_THESES = {"phdthesis": "Doctoral dissertation", "mastersthesis": "Master’s thesis"}
_OTHERS = Person("others")


def ordered(works: Sequence[Work]) -> list[tuple[Work, str]]:
    """The works as the list has them, each with its year. Twins get 2020a and 2020b."""
    ranked = sorted(works, key=_rank)
    twins = sorted(ranked, key=_reading)
    years = {}
    for (_, year), run in groupby(twins, _reading):
        same = list(run)
        for letter, work in zip(ascii_lowercase * len(same), same, strict=False):
            tail = letter if year.isdecimal() else f"-{letter}"
            years[work.key] = year + tail if len(same) > 1 else year
    return [(work, years[work.key]) for work in ranked]


def names(work: Work, conjunction: str) -> str:
    """Who a citation names: one or two authors, else the first and "et al."."""
    people = work.authors or work.editors
    if not people:
        return work.get("title") or work.key
    if len(people) > 2 or _OTHERS in people:
        return f"{people[0].family} et\xa0al."
    return f" {conjunction} ".join(person.family for person in people)


def reference(work: Work, year: str) -> Markup:
    """One entry of the reference list."""
    title, source = _title(work), _source(work)
    if work.authors:
        parts = [_listed(work.authors), f"({year})", title, source]
    elif work.editors:
        parts = [f"{_listed(work.editors)} {_role(work.editors)}", f"({year})", title, source]
    else:
        parts = [title, f"({year})", source]
    return join([*(_closed(part) for part in parts if part), *_link(work)], " ")


def _year(work: Work) -> str:
    return work.get("year") or work.get("date")[:4] or "n.d."


def _reading(work: Work) -> tuple[str, str]:
    return names(work, "&"), _year(work)


def _rank(work: Work) -> tuple[list[str], str, str]:
    people = [f"{person.family}  {_initials(person)}" for person in work.authors or work.editors]
    title = re.sub(r"^(a|an|the) ", "", _folded(work.get("title")))
    return [*map(_folded, people)] or [title], _year(work).replace("n.d.", ""), title


def _folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _initials(person: Person) -> str:
    given = re.split(r"[\s.]+(?!-)", person.given)
    return " ".join(
        "-".join(f"{part[0]}." for part in name.split("-") if part) for name in given if name
    )


def _listed(people: Sequence[Person]) -> str:
    written = [", ".join(filter(None, [p.family, _initials(p), p.suffix])) for p in people]
    if people[-1] == _OTHERS:
        return ", ".join([*written[:-1], "et al."])
    if len(written) > 20:
        return f"{', '.join(written[:19])}, … {written[-1]}"
    return ", & ".join(filter(None, [", ".join(written[:-1]), written[-1]]))


def _role(editors: Sequence[Person]) -> str:
    return "(Eds.)" if len(editors) > 1 else "(Ed.)"


def _italic(text: str) -> Markup:
    return Markup("<i>%s</i>") % text if text else Markup()


def _bracketed(*details: str) -> str:
    return f" ({', '.join(filter(None, details))})" if any(details) else ""


def _edition(work: Work) -> str:
    edition = work.get("edition")
    if edition.isdecimal():
        ending = {1: "st", 2: "nd", 3: "rd"}.get(0 if 10 < int(edition) < 14 else int(edition) % 10)
        edition += ending or "th"
    return "" if edition in ("", "1st") else f"{re.sub(r' ed(ition|[.])?$', '', edition)} ed."


def _pages(work: Work) -> str:
    return re.sub(r"\s*[-–]+\s*", "–", work.get("pages"))


def _title(work: Work) -> Markup:
    if work.kind == "article" or (work.kind in _IN_A_BOOK and work.get("booktitle")):
        return Markup.escape(work.get("title"))
    version = work.get("version") and f"Version {work.get('version')}"
    number = work.get("number") and f"{work.get('type') or 'Report'} No. {work.get('number')}"
    details = _bracketed(_edition(work), version, number if "report" in work.kind else "")
    thesis = _THESES.get(work.kind) or (work.kind == "thesis" and (work.get("type") or "Thesis"))
    form = {"dataset": "Data set", "software": "Computer software"}.get(work.kind, "")
    if thesis:
        form = ", ".join(filter(None, [thesis, work.get("school", "institution")]))
    return _italic(work.get("title")) + details + (f" [{form}]" if form else "")


def _source(work: Work) -> Markup:
    if work.kind == "article":
        issue = work.get("number", "issue")
        volume = _italic(work.get("volume")) + (f"({issue})" if issue else "")
        journal = _italic(work.get("journal", "journaltitle"))
        return join(filter(None, [journal, volume, _pages(work)]), ", ")
    publisher = work.get("publisher", "organization", "howpublished")
    if "thesis" not in work.kind:
        publisher = publisher or work.get("institution") or work.get("note")
    if work.kind not in _IN_A_BOOK or not work.get("booktitle"):
        return Markup.escape("" if publisher.startswith(("http", "<http")) else publisher)
    editors = [f"{_initials(person)} {person.family}".strip() for person in work.editors]
    edited = (
        " & ".join(editors) if len(editors) < 3 else f"{', '.join(editors[:-1])}, & {editors[-1]}"
    )
    opening = f"In {edited} {_role(work.editors)}, " if editors else "In "
    details = _bracketed(_edition(work), _pages(work) and f"pp. {_pages(work)}")
    book = opening + _italic(work.get("booktitle")) + details
    return join(filter(None, [_closed(book), publisher]), " ")


def _link(work: Work) -> list[Markup]:
    doi = re.sub(r"^(https?://(dx\.)?doi\.org/|doi:\s*)", "", work.get("doi"))
    url = f"https://doi.org/{doi}" if doi else work.get("url", "howpublished").strip("<>")
    if not url.startswith(("http://", "https://")):
        return []
    return [Markup("[%s](<%s>)") % (url, Markup(quote(url, safe="%/:?#=&;()+,@~")))]


def _closed(part: str) -> Markup:
    text = Markup.escape(part)
    return text if text.striptags().endswith((".", "?", "!")) else text + "."
