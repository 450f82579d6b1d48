"""Whether a printed value is R's, to as many digits as were printed."""

import re

import numpy as np

WORDS = "no one two three four five six seven eight nine ten".split()  # noqa: SIM905
NUMBER = rf"(?:[=<>] )?−?(?:\d+(?:,\d{{3}})*(?:\.\d+)?|\.\d+)%?|{'|'.join(WORDS)}"


def listed(value):
    """A name, or names as a sentence lists them."""
    if isinstance(value, str):
        return value
    return " and ".join(filter(None, [", ".join(value[:-1]), value[-1]]))


def shows(text, value):
    if value is None:
        return text == "—"
    if isinstance(value, str | list):
        return text == listed(value)
    if text in WORDS:
        return WORDS.index(text) == value
    plain = text.replace("−", "-").replace(",", "")
    if not (parts := re.fullmatch(r"([=<>] )?(-?\d*\.?(\d*))(%)?(?: × 10(-?\d+))?", plain)):
        return False
    relation, digits, decimals, percent, power = parts.groups()
    unit = 0.01 if percent else 10.0 ** int(power or 0)
    gap = value / unit - float(digits)
    if relation in ("< ", "> "):
        return np.sign(gap) == (1 if relation == "> " else -1)
    return abs(gap) <= 0.5001 * 10.0 ** -len(decimals)
