"""Citations in APA style (7th edition), as Markdown."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from string import ascii_lowercase

from reportgen.render.citations import apa_entries
from reportgen.render.citations.bibliography import OTHERS, Person, Work, folded
from reportgen.render.citations.cited import Citation, Item, Styled, Written, link
from reportgen.render.language import Language
from reportgen.render.markup import Markup
from reportgen.render.template.filters import join


def styled(works: Sequence[Work], citations: Sequence[Citation], language: Language) -> Styled:
    cited = _Cited(works, language)
    return Styled(
        [Written(cited.citation(citation)) for citation in citations],
        {
            key: apa_entries.reference(work, cited.years[key], language)
            for key, work in cited.works.items()
        },
    )


def authors(work: Work, language: Language) -> str:
    """As a sentence names them."""
    return _Cited([work], language).names(work, language.term("and"))


class _Cited:
    """The works in the order of the list, each cited so that no other could be meant."""

    def __init__(self, works: Sequence[Work], language: Language) -> None:
        self.works = {work.key: work for work in sorted(works, key=_rank)}
        self._language = language
        twins = defaultdict(list)
        for work in self.works.values():
            twins[self.names(work, "&"), work.year].append(work.key)
        self.years = {}
        for (_, year), keys in twins.items():
            for letter, key in zip(ascii_lowercase * len(keys), keys, strict=False):
                tail = (letter if year.isdecimal() else f"-{letter}") * (len(keys) > 1)
                self.years[key] = (year or language.term("n.d.")) + tail

    def citation(self, citation: Citation) -> Markup:
        items = citation.items
        if citation.narrative:
            names = self.names(self.works[items[0].key], self._language.term("and"))
            return Markup("%s (%s)") % (names, self._item(items[0], ""))
        if not any(item.prefix for item in items):
            items = sorted(items, key=lambda item: list(self.works).index(item.key))
        parts = [
            join([self._item(item, "" if n else names) for n, item in enumerate(run)], ", ")
            for names, run in groupby(items, lambda item: self.names(self.works[item.key], "&"))
        ]
        return Markup("(%s)") % join(parts, "; ")

    def _item(self, item: Item, names: str) -> Markup:
        text = f"{names}, " * bool(names and item.named) + self.years[item.key]
        return Markup(f"{item.prefix} {link(f'ref-{item.key}', text)}{item.suffix}").strip()

    def names(self, work: Work, conjunction: str) -> str:
        """One or two authors, else the first and "et al.". More, where that is ambiguous."""
        if not work.people:
            return work.get("title") or work.key
        names = [person.family for person in work.people if person != OTHERS]
        if self._has_namesake(work.people[0]):
            names[0] = f"{work.people[0].initials}\xa0{names[0]}".strip()
        if len(work.people) > 2 or OTHERS in work.people:
            kept = self._needed(work)
            if kept < len(names) or OTHERS in work.people:
                return ", ".join(names[:kept]) + "," * (kept > 1) + " et\xa0al."
        *first, last = names
        return f"{', '.join(first)}{',' * (len(first) > 1)} {conjunction} {last}" if first else last

    def _has_namesake(self, author: Person) -> bool:
        """Section 8.20 of the manual: first authors who share a surname get their initials."""
        firsts = (work.people[0] for work in self.works.values() if work.people)
        return any(first.family == author.family and not first.may_be(author) for first in firsts)

    def _needed(self, work: Work) -> int:
        """Section 8.18: as many surnames as tell this team from the others of its year."""
        needed = 1
        for other in self.works.values():
            if other.year == work.year and (len(other.people) > 2 or OTHERS in other.people):
                same = [*map(Person.may_be, work.people, other.people)]
                if not all(same) or len(work.people) != len(other.people):
                    needed = max(needed, [*same, False].index(False) + 1)
        return needed


def _rank(work: Work) -> tuple[list[str], str, str]:
    people = [folded(f"{person.family}  {person.initials}") for person in work.people]
    first, _, rest = (title := folded(work.get("title"))).partition(" ")
    title = rest if first in ("a", "an", "the") else title
    return people or [title], work.year, title
