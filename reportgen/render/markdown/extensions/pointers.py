r"""References beyond our own `@fig-map`: to theorems, by `\ref`, and in Quarto's brackets."""

import re
from collections.abc import Iterable, Mapping

from markdown_it.token import Token

from reportgen.errors import suggestion
from reportgen.render.markdown.extensions.divs import CALLOUTS, EXHIBITS, STATEMENTS
from reportgen.render.markdown.extensions.edition import Edition
from reportgen.settings import Settings

BASIC = {"sec": "Section", "eq": "Equation", **EXHIBITS}
KINDS = BASIC | CALLOUTS | STATEMENTS
"""What each prefix of a label stands for."""
LABEL = re.compile(rf"({'|'.join(KINDS)})-", re.IGNORECASE)


def set_apart(tokens: Iterable[Token], edition: Edition, settings: Settings) -> list[Token]:
    """The tokens that await `resolve`. With no works to cite, Quarto leaves @name as it is."""
    pointers = []
    cites = not edition.flavour.is_quarto or settings.bibliography
    for token in tokens:
        if _is_pointer(token, edition):
            token.type = "group"
            pointers.append(token)
        elif token.type == "mention" and not cites and not _is_known(token, edition):
            edition.note(token.content, f"{token.content} is printed as typed: no bibliography.")
            token.type = "text"
    return pointers


def _is_known(mention: Token, edition: Edition) -> bool:
    works = edition.files.find("references.bib")
    keys = [item["key"] for item in mention.meta["items"]]
    return works is not None and (not works.stock or any(f"{{{k}," in works.content for k in keys))


def _is_pointer(token: Token, edition: Edition) -> bool:
    """Whether this module resolves the token. The others are citations, or `@fig-map` and such."""
    if token.type != "mention" or token.meta["form"] == "see":
        return token.type == "reference"
    items = token.meta["items"]
    kinds = [LABEL.match(item["key"]) for item in items]
    if not all(kinds):
        return False
    if any(kind and kind[1].lower() not in BASIC for kind in kinds):
        return edition.flavour.pandoc or all(edition.files.locate(f"#{i['key']}") for i in items)
    is_worded = any(item.get("prefix") or item.get("year") for item in items)
    return edition.flavour.is_quarto or (edition.flavour.pandoc and is_worded)


def resolve(token: Token, targets: Mapping[str, str], edition: Edition) -> None:
    """The token becomes a group of links."""
    token.children = []
    for item in token.meta.get("items", [token.meta]):
        typed = item["key"]
        key = typed if typed in targets else typed[0].lower() + typed[1:]
        if key not in targets:
            raise edition.files.fault(
                f"{{{typed}}}" if "command" in item else f"@{typed}",
                f"nothing in the document is labelled {key!r}.{suggestion(key, targets)}",
            )
        token.children += [
            Token("text", "", 0, content=", " if token.children else ""),
            Token("link_open", "a", 1, attrs={"href": f"#{key}"}),
            Token("text", "", 0, content=_words(item, targets[key])),
            Token("link_close", "a", -1),
            Token("text", "", 0, content=item.get("suffix") or ""),
        ]


def _words(item: Mapping[str, str], name: str) -> str:
    number = name.partition("\xa0")[2] or name
    if item.get("command") == "eqref":
        return f"({number})"
    if item.get("prefix"):
        return f"{item['prefix']}\xa0{number}"
    return number if item.get("command") == "ref" or item.get("year") else name
