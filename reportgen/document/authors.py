"""Quarto's authors and their affiliations, as lines of the title block."""

from collections.abc import Iterator, Mapping
from typing import Any

from reportgen.document.front_matter import strings


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def names(authors: Any) -> list[Any]:
    """With different affiliations, each name carries the numbers of its own."""
    marks = _marks(authors)
    return [
        " ".join(strings(author["name"])) + "˒".join(filter(None, map(marks.get, _keys(author))))
        if isinstance(author, Mapping) and "name" in author
        else author
        for author in _listed(authors)
    ]


def affiliations(authors: Any, shared: Any) -> tuple[str, ...]:
    """`shared` are those that an author names by `ref`."""
    defined = [*_listed(shared), *(each for a in _listed(authors) for each in _given(a))]
    by_id = {a["id"]: _worded(a) for a in defined if isinstance(a, Mapping) and "id" in a}
    return tuple(mark + by_id.get(key, key) for key, mark in _marks(authors).items())


def _marks(authors: Any) -> dict[str, str]:
    """The raised number of each affiliation. If all authors have the same ones, it is empty."""
    own = [[*_keys(author)] for author in _listed(authors)]
    every = dict.fromkeys(key for keys in own for key in keys)
    is_shared = all(keys == own[0] for keys in own)
    return {key: "" if is_shared else _raised(number) for number, key in enumerate(every, 1)}


def _given(author: Any) -> list[Any]:
    if not isinstance(author, Mapping):
        return []
    return _listed(author.get("affiliations") or author.get("affiliation"))


def _keys(author: Any) -> Iterator[str]:
    """What tells each of an author's affiliations from the others."""
    for each in _given(author):
        is_keyed = isinstance(each, Mapping) and each.keys() & {"id", "ref"}
        yield str(each.get("id") or each["ref"]) if is_keyed else _worded(each)


def _worded(affiliation: Any) -> str:
    if not isinstance(affiliation, Mapping):
        return str(affiliation)
    return ", ".join(strings([affiliation.get(key) for key in ("department", "name")]))


def _raised(number: int) -> str:
    return str(number).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
