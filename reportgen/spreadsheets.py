"""Text that a spreadsheet would evaluate. In an export it gets an apostrophe in front."""

import re

FORMULA = r"^\s*[-+=@]"
HARMLESS = r"^\s*[-+]([0-9.,' ]*([eE][-+]?[0-9]+)?%?|-+)\s*$"
"""Just a signed number, or dashes."""


def inert(text: str) -> str:
    return f"'{text}" if re.match(FORMULA, text) and not re.match(HARMLESS, text) else text
