"""Resolve each `@name` to a cross-reference or a citation, and list the works cited."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from pathlib import Path

from markdown_it.token import Token

from reportgen.document.files import Text, read_text
from reportgen.errors import ReportError, suggestion
from reportgen.render.citations import apa, csl
from reportgen.render.citations.bibliography import Library, Work
from reportgen.render.citations.cited import Citation, Item, Styled, Written, link
from reportgen.render.markdown import footnotes
from reportgen.render.markdown.extensions.edition import Edition
from reportgen.render.markdown.extensions.pointers import BASIC
from reportgen.render.markdown.parsing import parser
from reportgen.render.markup import Markup
from reportgen.render.template.filters import join
from reportgen.settings import Settings

_CROSS_REFERENCE = re.compile(rf"({'|'.join(BASIC)})-", re.IGNORECASE)


def cited_keys(token: Token) -> list[str]:
    """The works that a token cites, without the cross-references that stand among them."""
    if token.type != "mention" or token.meta["form"] == "see":
        return []
    return [item["key"] for item in token.meta["items"] if not _CROSS_REFERENCE.match(item["key"])]


class Mentions:
    """Gives each mention its `children`, and adds the footnotes that the style asks for.

    `references` holds one inline token per work.
    """

    def __init__(
        self, tokens: list[Token], targets: Mapping[str, str], edition: Edition, settings: Settings
    ) -> None:
        self._targets, self._edition, self._settings = targets, edition, settings
        self._files = edition.files
        mentions = [*footnotes.in_reading_order(tokens, "mention")]
        cited, uncited = [key for it in mentions for key in cited_keys(it.token)], self._uncited()
        self._works = self._distinct([*cited, *uncited])
        parts = [self._parts(it.token) for it in mentions]
        styled = self._styled(
            [
                replace(part, notes_called=it.notes_called, in_note=it.in_note)
                for it, each in zip(mentions, parts, strict=True)
                for part in each
                if isinstance(part, Citation)
            ]
            + [Citation([Item(self._works[key].key)]) for key in uncited]  # Listed, not written.
        )
        written = iter(styled.citations)
        for (token, *_), each in zip(mentions, parts, strict=True):
            done = [next(written) if isinstance(it, Citation) else Written(it) for it in each]
            text = done[0].text
            if token.meta["form"] == "bracketed" and [*map(type, each)] != [Citation]:
                text = Markup("(%s)") % join(
                    [_unbracketed(it.text) for it in done if it.text], "; "
                )
            token.children = _inline(text).children
            token.meta["notes"] = [_inline(it.note) for it in done if it.note]
        footnotes.add(tokens)
        self.references = {f"ref-{key}": _inline(it) for key, it in styled.references.items()}

    @cached_property
    def _library(self) -> Library:
        """The author's entry wins where a key is also a stock one."""
        texts = [self._files.stock("references.bib"), self._files.find("references.bib")]
        for path in map(Path, self._settings.bibliography or ()):
            self._files.used[path] = None
            texts.append(Text(path.name, read_text(path)))
        return Library([*filter(None, texts)])

    def _uncited(self) -> list[str]:
        """The keys that `nocite` adds to the list. `@*` stands for all of the author's works."""
        keys = re.findall(r"@(\*|[^\s,;\]]+)", " ".join(self._edition.flavour.texts("nocite")))
        if "*" in keys:
            return [key for key, file in self._library.files.items() if not file.stock]
        return keys

    def _distinct(self, keys: Iterable[str]) -> dict[str, Work]:
        """By key. A work that is cited under two keys has one entry, the author's if possible."""
        works = [*map(self._work, dict.fromkeys(keys))]
        works.sort(key=lambda work: self._library.files[work.key].stock)
        found: dict[str, Work] = {}
        for work in works:
            found[work.key] = next(filter(work.is_same, found.values()), work)
        return found

    def _work(self, key: str) -> Work:
        if key not in self._library.files:
            hint = suggestion(key, [*self._library.files, *self._targets]) or (
                " Add it to the BibTeX file that `bibliography` names, or write \\@ for a plain @."
            )
            raise self._files.fault(f"@{key}", f"there is no reference {key!r}.{hint}")
        return self._library.work(key)

    def _styled(self, citations: Sequence[Citation]) -> Styled:
        works, settings = [*{it.key: it for it in self._works.values()}.values()], self._settings
        if works and settings.csl != "apa":
            if settings.csl not in csl.NAMED:
                self._files.used[Path(settings.csl)] = None
            try:
                return csl.styled(works, citations, settings.csl, settings.lang)
            except ReportError as error:
                if self._edition.flavour.chose_csl or not self._edition.flavour.pandoc:
                    raise
                self._edition.notes.append(f"{error} The citations are in APA style instead.")
        return apa.styled(works, citations, self._edition.language)

    def _parts(self, token: Token) -> list[Citation | Markup]:
        """Its cross-references as they read, and a citation for each run of works between them."""
        form, items = token.meta["form"], token.meta["items"]
        key = items[0]["key"]
        if form == "see":
            reading = self._targets.get(key)
            return [Markup() if reading is None else Markup(" (%s)") % link(key, reading)]
        if form == "bare" and key in self._works:
            item = Item(self._works[key].key, suffix=items[0].get("suffix", ""))
            return [Citation([item], narrative=True)]
        if form == "bare":
            return [self._pointer(key)]
        parts: list[Citation | Markup] = []
        for is_work, run in groupby(items, lambda item: item["key"] in self._works):
            same = list(run)
            parts += [self._citation(same)] if is_work else map(self._worded_pointer, same)
        return parts

    def _citation(self, items: Iterable[Mapping[str, str]]) -> Citation:
        cited = (
            Item(self._works[item["key"]].key, item["prefix"], item["suffix"], not item["year"])
            for item in items
        )
        return Citation([*dict.fromkeys(cited)])

    def _worded_pointer(self, item: Mapping[str, str]) -> Markup:
        return Markup(f"{item['prefix']} {self._pointer(item['key'])}{item['suffix']}").strip()

    def _pointer(self, typed: str) -> Markup:
        key = typed[0].lower() + typed[1:]
        if key in self._targets:
            return link(key, self._targets[key])
        if self._files.locate(f"@{typed}") is None:  # A stock sentence points to what was removed.
            return Markup(f"the omitted {BASIC[key.partition('-')[0].lower()].lower()}")
        hint = suggestion(key, self._targets)
        raise self._files.fault(f"@{typed}", f"nothing in the document is labelled {key!r}.{hint}")


def _unbracketed(text: Markup) -> Markup:
    """A citation that shares its brackets with a cross-reference needs none of its own."""
    return Markup(re.sub(r"^(?:\(|&#40;)(.*)(?:\)|&#41;)$", r"\1", str(text)))


def _inline(markdown: Markup) -> Token:
    return parser().parseInline(str(markdown))[0]
