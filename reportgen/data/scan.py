"""The one pass over the text: it profiles every column, and keeps the values for later passes."""

import hashlib
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from reportgen.data import limits
from reportgen.data.columns.levels import spelling
from reportgen.data.columns.missing import Marks
from reportgen.data.columns.names import tidy
from reportgen.data.columns.profile import Profile, profile_of
from reportgen.data.columns.values import Coded, coded, comparable, numbers
from reportgen.data.conditions import Condition, blanked
from reportgen.data.readers.table import Block, RawRows
from reportgen.data.threads import in_order
from reportgen.errors import InputError
from reportgen.progress import track


@dataclass(frozen=True)
class Plan:
    """What to keep of each block. Columns are given by their position in `names`."""

    names: tuple[str, ...]
    numeric: tuple[int, ...]  # Those that may become numeric predictors.
    texts: tuple[int, ...]  # Text predictors.
    target: int | None
    subject: int | None = None
    marks: Marks = field(default_factory=Marks)
    whole_rows: bool = False  # Keep every column in a form that lets rows be compared.
    for_testing: bool = False  # Rows that are only classified need no subject.
    conditions: tuple[Condition, ...] = ()
    weight: int | None = None  # The column of counts or of weights.

    @cached_property
    def position(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    def missing(self, column: int) -> tuple[str, ...] | None:
        """The marks that were given for a column."""
        return self.marks.of(self.names[column])

    def meets(self, raw: RawRows) -> np.ndarray:
        """The rows that meet every condition. One on the class lets unlabelled rows through."""
        keep = np.ones(len(raw), dtype=bool)
        for condition in self.conditions:
            met, blank = condition.test(raw, self.marks.of(condition.name) or ())
            keep &= met | (blank & (condition.column == self.target))
        return keep


@dataclass(frozen=True)
class Part:
    """The values of one block."""

    rows: int
    columns: np.ndarray  # The numeric columns that have a number in this block.
    values: np.ndarray  # A row for each of them, with NaN for a missing value.
    texts: dict[int, Coded]
    subject: np.ndarray | None
    others: dict[int, np.ndarray]  # With `whole_rows`, the columns that `values` does not hold.
    offsets: np.ndarray | None = None  # The rows' places in the block, if some were left out.
    meets: np.ndarray | None = None  # The rows that meet the plan's conditions.
    weight: np.ndarray | None = None

    def cells(self) -> list[np.ndarray]:
        """Every column, as numbers that are equal for equal cells."""
        found = dict(zip(self.columns.tolist(), self.values, strict=True)) | self.others
        return [found[index] for index in sorted(found)]

    def rows_of(self, columns: np.ndarray) -> np.ndarray:
        """Where `values` has these columns, or −1."""
        stored = {column: row for row, column in enumerate(self.columns.tolist())}
        return np.array([stored.get(column, -1) for column in columns.tolist()], dtype=np.intp)

    def numbers(self, columns: np.ndarray) -> np.ndarray:
        """A new array with a row for each of these columns, and NaN where there is no number."""
        values = np.full((len(columns), self.rows), np.nan)
        for row, stored in enumerate(self.rows_of(columns).tolist()):
            if stored >= 0:
                values[row] = self.values[stored]
        return values

    def positions(self, first_row: int) -> np.ndarray:
        """Among the rows read, given that of the block's first."""
        return (np.arange(self.rows) if self.offsets is None else self.offsets) + first_row

    def where(self, keep: np.ndarray) -> "Part":
        return self if keep.all() else self.take(np.flatnonzero(keep))

    def take(self, rows: np.ndarray) -> "Part":
        return Part(
            len(rows),
            self.columns,
            self.values.take(rows, axis=1),
            {index: replace(it, codes=it.codes[rows]) for index, it in self.texts.items()},
            None if self.subject is None else self.subject[rows],
            {index: cells[rows] for index, cells in self.others.items()},
            self.positions(0)[rows],
            meets=None if self.meets is None else self.meets[rows],
            weight=None if self.weight is None else self.weight[rows],
        )


def examine(raw: RawRows, plan: Plan) -> tuple[Part, Profile]:
    """Read the cells of a block that has rows."""
    read = [numbers(it, raw.notation, plan.missing(at) or ()) for at, it in enumerate(raw.columns)]
    values = np.stack([column.values for column in read])
    text_columns = [index for index in (plan.target, *plan.texts) if index is not None]
    texts = {index: coded(raw.columns[index]) for index in text_columns}
    with np.errstate(over="ignore"):
        profile = profile_of(raw, read, values, texts, plan.target)
    kept = np.array(plan.numeric, dtype=np.intp)
    kept = kept[profile.numbers[kept] > 0]
    subject = None if plan.subject is None else _subjects(raw, plan, plan.subject)
    others = {}
    if plan.whole_rows:
        held, largest = set(kept.tolist()), np.fmax(-profile.low, profile.high)
        for index, column in enumerate(read):
            cells = comparable(raw.columns[index], column, largest[index])
            if index not in held or cells is not column.values:
                others[index] = cells
    weight = None if plan.weight is None else values[plan.weight].copy()
    return Part(len(raw), kept, values[kept], texts, subject, others, weight=weight), profile


def _subjects(raw: RawRows, plan: Plan, index: int) -> np.ndarray:
    """A number for each subject that is the same in every block and on every machine."""
    column = coded(raw.columns[index])
    names = [tidy(text).removesuffix(".0") for text in column.texts]
    marks = plan.missing(index)
    absent = {"", *(("NA", "NaN", "N/A", "#N/A") if marks is None else marks)}
    unknown = np.array([name in absent for name in names])[column.codes]
    if plan.target is not None and unknown.any():
        labels = coded(raw.columns[plan.target])
        unknown &= np.array([tidy(text) not in absent for text in labels.texts])[labels.codes]
    if unknown.any() and not plan.for_testing:
        raise InputError(
            f"Column {plan.names[index]!r} (--subject) has no value on "
            f"{raw.where(int(unknown.argmax()))}. Give every labelled row its subject."
        )
    digests = b"".join(hashlib.blake2b(name.encode(), digest_size=8).digest() for name in names)
    return np.asarray(np.frombuffer(digests, "<i8")[column.codes] & (2**63 - 1))


def _examine_block(plan: Plan, block: Block) -> tuple[Part, Profile] | None:
    raw = block()
    if not (len(raw) and plan.conditions):
        return examine(raw, plan) if len(raw) else None
    meets = plan.meets(raw)
    part, profile = examine(blanked(raw, meets), plan)
    return replace(part, meets=meets), profile


def scan(
    blocks: Iterable[Block], plan: Plan, keep: Callable[[Part | None], None]
) -> Profile | None:
    """Hand each block's part to `keep`, or None if it has no rows, and profile them all.

    It stops early at far more labels than could be classes, which the caller then refuses.
    """
    total = None
    for examined in track(in_order(partial(_examine_block, plan), blocks), "Reading"):
        keep(examined and examined[0])
        if examined:
            total = total.merge(examined[1]) if total else examined[1]
            limits.check_size(total.rows, int(total.numeric[list(plan.numeric)].sum()))
            if any(map(_too_many, total.texts.values())):
                break
    return total


def _too_many(texts: Collection[str]) -> bool:
    most = 2 * limits.CLASSES
    return len(texts) > most and len({spelling(tidy(text)) for text in texts}) > most
