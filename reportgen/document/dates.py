"""A date of the front matter, written as Quarto's `date-format` and `lang` ask."""

import re
from contextlib import suppress
from datetime import date, datetime

_NAMED = {"full": "full", "long": "long", "medium": "medium", "short": "short", "iso": "y-MM-dd"}
# Quarto's patterns are those of Day.js, and Babel's are Unicode's.
_FIELDS = {"YYYY": "y", "YY": "yy", "DD": "dd", "D": "d", "dddd": "EEEE", "ddd": "EEE"}
_FIELDS |= {months: months for months in ("MMMM", "MMM", "MM", "M")}
_TYPED = ("%Y-%m-%d", "%m/%d/%Y", "%m-%d-%Y", "%B %d, %Y", "%b %d, %Y", "%d %B %Y", "%d %b %Y")
_PIECE = re.compile(rf"\[([^\]]*)\]|Do|{'|'.join(_FIELDS)}")


def written(typed: str, form: str, lang: str) -> str:
    """Text that is not plainly one date stays as it is."""
    from babel import Locale, UnknownLocaleError
    from babel.dates import format_date

    try:
        day, locale = _read(typed), Locale.parse(lang, sep="-")
    except (ValueError, UnknownLocaleError):  # The setting `lang` has a message of its own.
        return typed

    def piece(match: re.Match[str]) -> str:
        if match[0] == "Do":
            ending = {"one": "st", "two": "nd", "few": "rd"}.get(locale.ordinal_form(day.day), "th")
            return f"{day.day}{ending if locale.language == 'en' else '.'}"
        return format_date(day, _FIELDS[match[0]], locale) if match[1] is None else match[1]

    return format_date(day, _NAMED[form], locale) if form in _NAMED else _PIECE.sub(piece, form)


def _read(typed: str) -> date:
    for form in _TYPED:
        with suppress(ValueError):
            day = datetime.strptime(typed, form).date()
            if not form.startswith("%m") or day.day > 12:  # 03/04 may be the third of April.
                return day
    raise ValueError(typed)
