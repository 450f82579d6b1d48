"""Rules for single characters, which the figures and the page share."""

import re

RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
LOWERED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "−0123456789")
RIGHT_TO_LEFT = re.compile(
    "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
)

_UNPRINTABLE = [*range(32), *range(127, 160), *range(0xD800, 0xE000), 0xFFFE, 0xFFFF]
_PRINTABLE: dict[int, str | None] = {
    **dict.fromkeys(_UNPRINTABLE, "\ufffd"),
    **dict.fromkeys(map(ord, "\t\n\r"), " "),
    # Direction overrides in a name would turn the rest of the sentence around.
    **dict.fromkeys(range(0x202A, 0x202F)),
}


def printable(text: str) -> str:
    """One line, without the control characters that drive terminals and break XML."""
    return text.translate(_PRINTABLE)
