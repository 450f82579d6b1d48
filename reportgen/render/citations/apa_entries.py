"""The entries of a reference list in APA style (7th edition), as Markdown."""

import re
from collections.abc import Sequence

from reportgen.render.citations.bibliography import OTHERS, RICH_TEXT, Person, Work, web_link
from reportgen.render.language import Language
from reportgen.render.markup import Markup
from reportgen.render.template.filters import join

_IN_A_BOOK = ("incollection", "inproceedings", "inbook", "conference")
_THESES = {"phdthesis": "Doctoral dissertation", "mastersthesis": "Master’s thesis"}


def reference(work: Work, year: str, language: Language) -> Markup:
    """One entry of the reference list."""
    title, source = _title(work, language), _source(work, language)
    if work.authors:
        parts = [_listed(work.authors), f"({year})", title, source]
    elif work.editors:
        parts = [
            f"{_listed(work.editors)} {_role(work.editors, language)}",
            f"({year})",
            title,
            source,
        ]
    else:
        parts = [title, f"({year})", source]
    url = f"https://doi.org/{work.doi}" if work.doi else work.url
    links = [web_link(url, url)] if url else []
    return join([*(_closed(part) for part in parts if part), *links], " ")


def _listed(people: Sequence[Person]) -> str:
    written = [", ".join(filter(None, [p.family, p.initials, p.suffix])) for p in people]
    if people[-1] == OTHERS:
        return ", ".join([*written[:-1], "et al."])
    if len(written) > 20:
        return f"{', '.join(written[:19])}, … {written[-1]}"
    return ", & ".join(filter(None, [", ".join(written[:-1]), written[-1]]))


def _role(editors: Sequence[Person], language: Language) -> str:
    return f"({language.term('Eds.' if len(editors) > 1 else 'Ed.')})"


def _italic(text: str) -> Markup:
    """What is italic within italics, such as a genus, is set upright."""
    runs = re.split("</?i>", text)
    return join(
        Markup("<i>%s</i>") % _rich(run) if run and at % 2 == 0 else _rich(run)
        for at, run in enumerate(runs)
    )


def _rich(text: str) -> Markup:
    pieces = RICH_TEXT.split(text)
    return join(Markup(piece) if at % 2 else piece for at, piece in enumerate(pieces))


def _bracketed(*details: str) -> str:
    return f" ({', '.join(filter(None, details))})" if any(details) else ""


def _edition(work: Work, language: Language) -> str:
    edition = work.get("edition")
    if edition.isdecimal() and language.terms:
        return f"{edition}. {language.term('ed.')}" * (edition != "1")
    if edition.isdecimal():
        ending = {1: "st", 2: "nd", 3: "rd"}.get(0 if 10 < int(edition) < 14 else int(edition) % 10)
        edition += ending or "th"
    return "" if edition in ("", "1st") else f"{re.sub(r' ed(ition|[.])?$', '', edition)} ed."


def _title(work: Work, language: Language) -> Markup:
    if work.kind == "article" or (work.kind in _IN_A_BOOK and work.get("booktitle")):
        return _rich(work.get("title"))
    version = work.get("version") and f"Version {work.get('version')}"
    number = work.get("number") and f"{work.get('type') or 'Report'} No. {work.get('number')}"
    details = _bracketed(_edition(work, language), version, number if "report" in work.kind else "")
    thesis = _THESES.get(work.kind) or (work.kind == "thesis" and (work.get("type") or "Thesis"))
    form = {"dataset": "Data set", "software": "Computer software"}.get(work.kind, "")
    if thesis:
        form = ", ".join(filter(None, [thesis, work.get("school", "institution")]))
    return _italic(work.get("title")) + details + (f" [{form}]" if form else "")


def _source(work: Work, language: Language) -> Markup:
    if work.kind == "article":
        issue = work.get("number", "issue")
        volume = _italic(work.get("volume")) + (f"({issue})" if issue else "")
        journal = _italic(work.get("journal", "journaltitle"))
        return join(filter(None, [journal, volume, work.pages]), ", ")
    publisher = work.get("publisher", "organization") or work.how_published
    if "thesis" not in work.kind:
        publisher = publisher or work.get("institution") or work.get("note")
    if work.kind not in _IN_A_BOOK or not work.get("booktitle"):
        return Markup.escape(publisher.replace(work.url, "").strip(" <>"))
    editors = [f"{person.initials} {person.family}".strip() for person in work.editors]
    edited = (
        " & ".join(editors) if len(editors) < 3 else f"{', '.join(editors[:-1])}, & {editors[-1]}"
    )
    opening = f"{language.term('In')} " + f"{edited} {_role(work.editors, language)}, " * bool(
        editors
    )
    details = _bracketed(
        _edition(work, language), work.pages and f"{language.term('pp.')} {work.pages}"
    )
    book = opening + _italic(work.get("booktitle")) + details
    return join(filter(None, [_closed(book), publisher]), " ")


def _closed(part: str) -> Markup:
    text = Markup.escape(part)
    return text if text.striptags().endswith((".", "?", "!")) else text + "."
