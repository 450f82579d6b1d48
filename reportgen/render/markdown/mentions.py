"""Resolve each `@name` to a cross-reference or a citation, and list the works cited."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

from markdown_it.token import Token

from reportgen.document.files import Files, Text, read_text
from reportgen.errors import suggestion
from reportgen.render.markdown import apa, bibliography
from reportgen.render.markdown.parsing import parser, walk
from reportgen.render.markup import Markup
from reportgen.render.template.filters import join

# What a stock sentence says when the author has removed the thing that it points to.
_LEFT_OUT = {"sec": "section", "tbl": "table", "fig": "figure", "eq": "equation"}
_CROSS_REFERENCE = re.compile(rf"({'|'.join(_LEFT_OUT)})-", re.IGNORECASE)


def cited_keys(token: Token) -> list[str]:
    """The works that a token cites, without the cross-references that stand among them."""
    if token.type != "mention" or token.meta["form"] == "see":
        return []
    return [item["key"] for item in token.meta["items"] if not _CROSS_REFERENCE.match(item["key"])]


class Mentions:
    """Gives each mention its `children`. `references` holds one inline token per work."""

    def __init__(
        self, tokens: Sequence[Token], targets: Mapping[str, str], files: Files, own: Sequence[str]
    ) -> None:
        self._targets, self._files, self._own = targets, files, own
        mentions = [token for token in walk(tokens) if token.type == "mention"]
        cited = dict.fromkeys(key for token in mentions for key in cited_keys(token))
        self._works = {
            work.key: (work, year) for work, year in apa.ordered([*map(self._work, cited)])
        }
        for token in mentions:
            token.children = _inline(self._written(token)).children
        self.references = {
            f"ref-{key}": _inline(apa.reference(*entry)) for key, entry in self._works.items()
        }

    @cached_property
    def _entries(self) -> dict[str, Any]:
        """The author's entry wins where a key is also a stock one."""
        texts = [self._files.stock("references.bib"), self._files.find("references.bib")]
        for path in map(Path, self._own):
            self._files.used[path] = None
            texts.append(Text(path.name, read_text(path)))
        found = [bibliography.entries(text) for text in filter(None, texts)]
        return {key: entry for entries in found for key, entry in entries.items()}

    def _work(self, key: str) -> bibliography.Work:
        if key not in self._entries:
            hint = suggestion(key, [*self._entries, *self._targets]) or (
                " Add it to the BibTeX file that `bibliography` names, or write \\@ for a plain @."
            )
            raise self._files.fault(f"@{key}", f"there is no reference {key!r}.{hint}")
        return bibliography.work(self._entries[key])

    def _written(self, token: Token) -> Markup:
        form, items = token.meta["form"], token.meta["items"]
        key = items[0]["key"]
        if form == "see":
            reading = self._targets.get(key)
            return Markup() if reading is None else Markup(" (%s)") % _link(key, reading)
        if form == "bare" and key in self._works:
            work, year = self._works[key]
            return Markup("%s (%s)") % (apa.names(work, "and"), _link(f"ref-{key}", year))
        if form == "bare":
            return self._pointer(key)
        if all(item["key"] in self._works and not item["prefix"] for item in items):
            items = sorted(items, key=lambda item: list(self._works).index(item["key"]))
        parts = [
            join([self._item(item, named=n == 0) for n, item in enumerate(run)], ", ")
            for _, run in groupby(items, self._authors)
        ]
        return Markup("(%s)") % join(parts, "; ")

    def _authors(self, item: Mapping[str, str]) -> str:
        is_work = item["key"] in self._works
        return apa.names(self._works[item["key"]][0], "&") if is_work else item["key"]

    def _item(self, item: Mapping[str, str], named: bool) -> Markup:
        if item["key"] in self._works:
            year = self._works[item["key"]][1]
            text = f"{self._authors(item)}, {year}" if named and not item["year"] else year
            link = _link(f"ref-{item['key']}", text)
        else:
            link = self._pointer(item["key"])
        return Markup(f"{item['prefix']} {link}{item['suffix']}").strip()

    def _pointer(self, typed: str) -> Markup:
        key = typed[0].lower() + typed[1:]
        if key in self._targets:
            return _link(key, self._targets[key])
        if self._files.locate(f"@{typed}") is None:
            return Markup(f"the omitted {_LEFT_OUT[key.partition('-')[0].lower()]}")
        hint = suggestion(key, self._targets)
        raise self._files.fault(f"@{typed}", f"nothing in the document is labelled {key!r}.{hint}")


def _link(label: str, text: str) -> Markup:
    return Markup("[%s](#%s)") % (text, label)


def _inline(markdown: Markup) -> Token:
    return parser().parseInline(str(markdown))[0]
