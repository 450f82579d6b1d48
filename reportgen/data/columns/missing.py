"""Tell the marks of `--missing` that hold everywhere from those written COLUMN=MARK."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from reportgen.data.columns.names import Columns

_PAIR = re.compile(r"(.*[^\s<>=])\s*=\s*(.+)")  # Not a mark such as <=0.1.


@dataclass(frozen=True)
class Marks:
    """`general` is None if no such mark was given. `own` is keyed by a column's exact name."""

    general: tuple[str, ...] | None = None
    own: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def of(self, column: str) -> tuple[str, ...] | None:
        """The marks given for a column, or None if nothing was said of it."""
        return (*(self.general or ()), *self.own[column]) if column in self.own else self.general

    def joined(self, other: "Marks") -> "Marks":
        given = [marks for marks in (self.general, other.general) if marks is not None]
        own = {
            column: self.own.get(column, ()) + other.own.get(column, ())
            for column in (*self.own, *other.own)
        }
        return Marks(sum(given, ()) if given else None, own)


def find_marks(
    missing: tuple[str, ...] | None, names: Sequence[str], table: str, strict: bool = True
) -> Marks:
    """Unless `strict`, a mark for a column that the table lacks is passed over."""
    columns = Columns(names, table)
    general, own = [], dict[str, tuple[str, ...]]()
    for mark in dict.fromkeys(missing or ()):
        if not (pair := _PAIR.fullmatch(mark)):
            general.append(mark)
        elif strict or columns.find(pair[1]) is not None:
            name = names[columns.require(pair[1], "missing")]
            own[name] = (*own.get(name, ()), pair[2])
    return Marks(tuple(general) if general or missing == () else None, own)
