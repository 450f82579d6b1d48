"""Short forms of names that are too long for a table heading or a sentence."""

from collections import Counter
from collections.abc import Iterable

from reportgen.blocks import Name

LONGEST = 48
KEPT = 17
"""How many characters of each end a short form keeps."""


def short_names(names: Iterable[str]) -> dict[str, Name]:
    """Each long name, unless its short form would be another's too."""
    forms = {
        name: f"{name[:KEPT].rstrip()}…{name[-KEPT:].lstrip()}"
        for name in names
        if len(name) > LONGEST
    }
    uses = Counter(forms.values())
    return {name: Name.of(name, short) for name, short in forms.items() if uses[short] == 1}
