"""The filters that put values into sentences and formulas."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial, update_wrapper
from numbers import Integral, Real
from typing import Any

from jinja2 import Undefined, pass_context
from jinja2.runtime import Context

from reportgen.figures.characters import LOWERED, printable
from reportgen.render.language import ENGLISH, Language
from reportgen.render.length import Pending
from reportgen.render.markup import Markup
from reportgen.render.tables import numbers

_UNITS = re.compile(r"(?<=\S) \([^()]*\)$")
_NUMBER = re.compile(r"(p?\s?[<>=]?\s?−?(?:[\d,.∞]|(?<=\d)[ ’](?=[\d%]))+%?)(?:\s×\s10(\S+))?")
# Look-alikes, for the characters that no TeX reader of ours takes inside \text.
_TEX_TEXT = str.maketrans("\\{}$%#&<>|^~", "⧵❴❵＄％＃＆‹›∣ˆ∼")


def shown(value: Any, language: Language = ENGLISH) -> Markup:
    """What `{{ value }}` prints."""
    if not isinstance(value, Undefined) and hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str | bool | Integral | Undefined):
        return Markup.escape(str(value).replace("-", "−") if type(value) is int else value)
    if value is None or isinstance(value, Real):
        return Markup.escape(language.number(numbers.brief(value)))
    if isinstance(value, list | tuple):
        return series(value, most=len(value), language=language)
    return Markup.escape(value)


def join(items: Iterable[Any], separator: str = "") -> Markup:
    return Markup.escape(separator).join(map(shown, items))


def concatenate(items: Iterable[Any], separator: str = "") -> str:
    """Jinja's `join` and `~`. Plain pieces give a plain string, which can serve as a name."""
    pieces = list(items)
    if any(isinstance(piece, Markup) for piece in [separator, *pieces]):
        return join(pieces, separator)
    return separator.join(map(str, pieces))


def pvalue(value: float | None, language: Language = ENGLISH) -> Markup:
    text = language.number(numbers.probability(value))
    return Markup("*p*\xa0") + (text if text[0] in "<>" else f"=\xa0{text}")


def _localised(write: Callable[..., str]) -> Callable[..., Any]:
    def written(value: Any, *arguments: Any, language: Language = ENGLISH, **options: Any) -> str:
        if isinstance(value, Pending):
            return str(value)
        return language.number(write(value, *arguments, **options))

    return written


count = _localised(numbers.count)


def words(value: Any, language: Language = ENGLISH) -> str:
    names = language.numbers
    return names[int(value)] if value in range(len(names)) else count(value, language=language)


def plural(value: int, one: str, many: str | None = None, language: Language = ENGLISH) -> Markup:
    return join([count(value, language=language), one if value == 1 else many or one + "s"], " ")


def series(
    items: Iterable[Any], conjunction: str = "and", most: int = 6, language: Language = ENGLISH
) -> Markup:
    parts = [shown(item, language) for item in items]
    if len(parts) > most:
        kept, term = max(most - 1, 1), language.term
        parts[kept:] = [plural(len(parts) - kept, term("other"), term("others"), language)]
    if len(parts) < 2:
        return join(parts)
    return join([join(parts[:-1], ", "), language.term(conjunction), parts[-1]], " ")


def _named(value: Any, name: Callable[[str], Markup], *arguments: Any, **options: Any) -> Markup:
    if value is None:
        return shown(None)
    if isinstance(value, Iterable) and not isinstance(value, str):
        return series([name(str(item)) for item in value], *arguments, **options)
    return name(str(value))


@pass_context
def cls(context: Context, value: Any, *arguments: Any, **options: Any) -> Markup:
    """A class, or several, under the names that the author gave them."""
    names: Mapping[str, str] = context["_display_names"]("class_names")
    brief: Mapping[str, str] = context["_display_names"]("short_names")

    def named(label: str) -> Markup:
        name = names.get(label, label)
        return Markup("<i>%s</i>") % brief.get(name, name)

    return _named(value, named, *arguments, **options)


@pass_context
def var(context: Context, value: Any, *arguments: Any, **options: Any) -> Markup:
    """A column, or several: by its label where it has one, less its units if that is clear."""
    given: Mapping[str, str] = context["_display_names"]("labels")
    short = {name: _UNITS.sub("", label) for name, label in given.items()}
    uses = Counter(short.values())
    labels = {name: text if uses[text] == 1 else given[name] for name, text in short.items()}
    brief: Mapping[str, str] = context["_display_names"]("short_names")

    def named(name: str) -> Markup:
        if name in labels:
            return Markup.escape(brief.get(given[name], labels[name]))
        return code(brief.get(name, name))

    return _named(value, named, *arguments, **options)


def code(value: Any) -> Markup:
    return Markup("<code>%s</code>") % shown(value)


def tex(value: Any, language: Language = ENGLISH) -> Markup:
    """A value inside a formula, for `\\val`. A string marked `safe` is taken as LaTeX."""
    text = shown(value, language).striptags().replace("*p*", "p")
    if number := _NUMBER.fullmatch(text):
        power = rf" \times 10^{{{number[2].translate(LOWERED)}}}" if number[2] else ""
        latex = re.sub(r"(?<=\d)[ ’]", r"\\,", number[1].replace(",", "{,}"))
        latex = latex.replace("%", r"\%").replace("∞", r"\infty") + power
        return Markup(latex.replace("−", "-"))
    if isinstance(value, Markup) and not re.search(r"&#\d+;|</\w+>", value):
        return value
    return Markup(rf"\text{{{printable(text).translate(_TEX_TEXT)}}}")


_IN_A_LANGUAGE: dict[str, Callable[..., Any]] = {
    "num": _localised(numbers.num),
    "fixed": _localised(numbers.fixed),
    "pct": _localised(numbers.pct),
    "count": count,
    "pvalue": pvalue,
    "words": words,
    "plural": plural,
    "series": series,
    "cls": cls,
    "var": var,
    "tex": tex,
}
FILTERS: dict[str, Callable[..., Any]] = _IN_A_LANGUAGE | {
    "code": code,
    "join": concatenate,
    "safe": Markup,
    "escape": Markup.escape,
    "e": Markup.escape,
}


def filters_in(language: Language) -> dict[str, Callable[..., Any]]:
    """The filters whose output depends on the language."""
    return {
        name: update_wrapper(partial(each, language=language), each)
        for name, each in _IN_A_LANGUAGE.items()
    }
