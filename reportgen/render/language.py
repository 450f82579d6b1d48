"""The language of an author's text: how it writes numbers, and the words that we add to it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from reportgen.document.files import STOCK, read_text
from reportgen.errors import SettingError

_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


@dataclass(frozen=True)
class Language:
    """`numbers` has the names of the small numbers, from zero."""

    code: str = "en"
    decimal: str = "."
    group: str = ","
    percent: str = "%"
    terms: Mapping[str, str] = field(default_factory=dict)
    numbers: Sequence[str] = _NUMBERS

    @property
    def is_english(self) -> bool:
        return self.code.lower().partition("-")[0] == "en"

    def term(self, english: str) -> str:
        return self.terms.get(english, english)

    def number(self, english: str) -> str:
        """A printed number with this language's marks. Only a point may open a number."""
        text = english if self.decimal == "." else re.sub(r"(?<!\d)\.", "0.", english)
        return text.translate(
            {ord("."): self.decimal, ord(","): self.group, ord("%"): self.percent}
        )

    def notes(self, has_stock_text: bool) -> list[str]:
        """What stays English in a document in this language."""
        kept = ["stock sections, captions and tables, with their numbers"] * has_stock_text
        kept += ['words such as "Table" and "References"'] * (not self.terms)
        if self.is_english or not kept:
            return []
        return [f"With lang {self.code}, these stay English: {'; '.join(kept)}."]


ENGLISH = Language()


@cache
def language(code: str) -> Language:
    """The marks come from Unicode's locale data, and the words from `languages.yaml`."""
    if Language(code).is_english:
        return Language(code)
    import yaml
    from babel import Locale, UnknownLocaleError

    try:
        locale = Locale.parse(code, sep="-")
    except (UnknownLocaleError, ValueError):
        raise SettingError(
            f"--lang knows no language {code!r}. Give a code such as de.", "lang"
        ) from None
    known = yaml.load(read_text(STOCK / "languages.yaml"), yaml.BaseLoader)
    marks, terms = locale.number_symbols["latn"], {}
    if locale.language in known["languages"]:
        column = known["languages"].index(locale.language)
        terms = {english: words[column] for english, words in known["terms"].items()}
    return Language(
        code,
        marks["decimal"],
        marks["group"].replace("\u202f", "\xa0"),  # Our font has no narrow space.
        "\xa0%" if re.search(r"\s%", locale.percent_formats[None].pattern) else "%",
        terms,
        known["numbers"].get(locale.language, ()),
    )
