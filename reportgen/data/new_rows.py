"""Read rows that a fitted rule has not seen, as its own data was read."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from reportgen.data.audit.overlap import Overlap, unseen_rows
from reportgen.data.batches import Encoder, ScannedData
from reportgen.data.cases.counts import Expanded
from reportgen.data.cases.weights import check_weights, has_weight
from reportgen.data.columns.checks import check_ending, check_numbers, check_units
from reportgen.data.columns.levels import UNKNOWN, match_levels
from reportgen.data.columns.missing import Marks, find_marks
from reportgen.data.columns.names import Columns, column_names, listed, quoted
from reportgen.data.columns.profile import Profile
from reportgen.data.columns.schema import Schema
from reportgen.data.columns.values import coded
from reportgen.data.conditions import Condition, find_conditions
from reportgen.data.dataset import Dataset
from reportgen.data.ranges import check_ranges
from reportgen.data.readers.formats import open_source
from reportgen.data.readers.table import RawTable, SheetError, selected
from reportgen.data.row_filters import Filtered, meeting
from reportgen.data.scan import Part, Plan
from reportgen.data.sources.source import Source
from reportgen.data.spool import Parts, spooled
from reportgen.errors import InputError
from reportgen.settings import Settings


@dataclass(frozen=True)
class NewRows:
    """A table with the columns of a schema. `plan` applies to the columns `order` of a block."""

    table: RawTable
    schema: Schema
    order: list[int]
    plan: Plan

    def encoder(self, profile: Profile) -> Encoder:
        """Check the cells that were profiled, and match their texts to levels and classes."""
        check_numbers(profile, self.plan, self.plan.numeric, excludable=False)
        check_units(profile, self.plan, self.schema)
        indices = {index: self._matched(index, cells) for index, cells in profile.texts.items()}
        return Encoder.of(self.schema, self.plan, indices)

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        """Those that the training rows met, as far as this table has their columns."""
        return find_conditions(self.schema.where, self.table, strict=False)

    def adding(self, columns: Sequence[int], **roles: Any) -> "NewRows":
        """With these columns of the table read too, and these fields of the plan changed."""
        names = (*self.plan.names, *(self.table.names[it] for it in columns))
        plan = replace(self.plan, names=names, **roles)
        return replace(self, order=[*self.order, *columns], plan=plan)

    def _matched(self, index: int, cells: Iterable[str]) -> dict[str, int]:
        """Where rare levels were pooled, a level that was never seen is one of them."""
        levels, pooled = self.levels(index), self.schema.pooled.get(self.plan.names[index], ())
        found = match_levels(cells, tuple(dict.fromkeys(levels + pooled)), self.plan.missing(index))
        if not pooled:
            return found
        pool = len(levels) - 1
        return {cell: pool if at == UNKNOWN else min(at, pool) for cell, at in found.items()}

    def levels(self, index: int) -> tuple[str, ...]:
        is_target = index == self.plan.target
        return self.schema.classes if is_target else self.schema.levels[self.plan.names[index]]


def open_new_rows(source: Source, schema: Schema, settings: Settings, labelled: bool) -> NewRows:
    """Match columns by name. With `labelled`, the target is read too where there is one."""
    names = schema.columns
    # Given a target, `cases` must find the very sheet and header that the build found.
    wanted = (settings.target,) if settings.target and not labelled else names
    table = open_source(source, replace(settings, target=schema.target), wanted)
    table = _numbered_as_in_training(table, schema)
    columns = Columns(table.names, table.name)
    absent = [name for name in names if columns.find(name) is None]
    others = f"; it also needs {listed(absent[1:])}" if absent[1:] else ""
    order = [columns.require(name, purpose=f"the model needs it{others}") for name in names]
    if len(set(order)) < len(order):
        alike = [name for name, at in zip(names, order, strict=True) if order.count(at) > 1]
        raise InputError(f"{table.name} has one column where the model needs {listed(alike)}.")
    numeric = tuple(index for index, name in enumerate(names) if name not in schema.levels)
    texts = tuple(index for index, name in enumerate(names) if name in schema.levels)
    given = find_marks(settings.missing, (*names, schema.target), table.name, strict=False)
    marks = Marks(schema.missing, schema.column_marks).joined(given)
    plan = Plan(names, numeric, texts, None, marks=marks, for_testing=True)
    target = columns.find(schema.target) if labelled else None
    if target is not None and target not in order:
        plan = replace(plan, names=(*names, schema.target), target=len(names))
        order.append(target)
    return NewRows(table, schema, order, plan)


def _numbered_as_in_training(table: RawTable, schema: Schema) -> RawTable:
    """In a file with no header and no class column, the later columns have moved up by one."""
    needed = (schema.target, *schema.columns)
    numbered = column_names([""] * (len(table.names) + 1))
    if table.names != numbered[:-1] or not set(needed) <= set(numbered):
        return table
    target, last = numbered.index(schema.target), max(map(numbered.index, needed))
    head = next(table.parsed(), None)
    if target == last or head is None:
        return table
    found = match_levels(coded(head.columns[target]).texts, schema.classes, schema.missing)
    strangers = sum(position == UNKNOWN for position in found.values())
    if last == len(table.names) and strangers:
        return replace(table, names=numbered[:target] + numbered[target + 1 :])
    if strangers > max(2, len(found) / 2):
        raise InputError(
            f"{table.name} has no header, and its column {target + 1} does not hold the classes, "
            "as it did in training. Keep that column, even if empty, or name the columns "
            f"{listed(schema.columns)} in a header."
        )
    return table


@contextmanager
def read_test(
    source: Source, schema: Schema, training: Dataset, settings: Settings
) -> Iterator[tuple[ScannedData, Overlap]]:
    """Read and check a test file, in which every label must be one of the classes."""
    with on_test_sheet(settings) as reading:
        rows = open_new_rows(source, schema, reading, labelled=True)
    checksum = source.checksum()
    rows, subject = _with_roles(rows, training)
    blocks = (partial(selected, block, rows.order) for block in rows.table.blocks())
    with spooled(blocks, rows.plan) as (parts, profile):
        if profile is None:
            raise rows.table.no_rows()
        check_ending(profile, rows.plan, schema.classes)
        encoder = replace(rows.encoder(profile), subject=subject)
        _check_known(rows, profile, encoder)
        if settings.transform:
            check_ranges(rows.table, rows.plan.names, parts, encoder)
        outside, rows_read = _outside(rows, parts), profile.rows
        kept = Filtered(parts, meeting) if outside else parts
        if rows.plan.weight is not None:  # Cases count as the rows read, and weightless rows not.
            check_weights(kept, profile, rows.plan, settings)
            kept, cases = _weighted(kept, source.name, settings)
            rows_read = outside + cases
        test = ScannedData(source.name, checksum, rows_read, kept, encoder)
        if next(test.map(lambda batch: True, "Reading"), None) is None:
            raise InputError(f"Every row of {rows.table.name} lacks a predictor. Fill them in.")
        columns = [training.schema.predictors.index(name) for name in schema.predictors]
        test, overlap = unseen_rows(test, training, columns, keep=settings.copies == "keep")
        yield test, replace(overlap, outside=outside)


def _with_roles(rows: NewRows, training: Dataset) -> tuple[NewRows, tuple[int, ...]]:
    """Read the subjects, the weights and the columns of `--where` too, if the file has them.

    The numbers are for `Encoder.subject`.
    """
    find = Columns(rows.table.names, rows.table.name).find
    names = [it for it in (training.subject, training.subject_within) if it is not None]
    key = [column for name in names if (column := find(name)) is not None]
    detected: tuple[int, ...] = ()
    if training.subject and len(key) == len(names):
        if training.subject_detected:
            rows = rows.adding([it for it in key if it not in rows.order], whole_rows=True)
            detected = tuple(map(rows.order.index, key))
        else:
            rows = rows.adding(key, subject=len(rows.order))
    if (column := find(training.weight or "")) is not None:
        rows = rows.adding([column], weight=len(rows.order))
    more = list(dict.fromkeys(it.column for it in rows.conditions if it.column not in rows.order))
    order = [*rows.order, *more]
    conditions = tuple(replace(it, column=order.index(it.column)) for it in rows.conditions)
    return rows.adding(more, conditions=conditions), detected


def _weighted(parts: Parts, name: str, settings: Settings) -> tuple[Parts, int]:
    """The cases that have a count or weight, and their number."""
    parts = Filtered(parts, has_weight)
    parts = Expanded(parts) if settings.counts else parts
    if not (cases := sum(parts.map(_size))):
        raise InputError(f"No row of {name} has a count or weight above 0.")
    return parts, cases


def _size(part: Part, _: int) -> int:
    return part.rows


def _outside(rows: NewRows, parts: Parts) -> int:
    if not rows.conditions:
        return 0
    inside = sum(int(meets.sum()) for meets in parts.map(meeting))
    if not inside:
        columns = listed(dict.fromkeys(it.name for it in rows.conditions))
        raise InputError(
            f"No row of {rows.table.name} meets --where, which holds for --test too. "
            f"To score them all, take {columns} out of that file."
        )
    return sum(parts.sizes) - inside


@contextmanager
def on_test_sheet(settings: Settings) -> Iterator[Settings]:
    """The settings with which to open `--test`. A doubt about its sheet names `--test-sheet`."""
    try:
        yield replace(settings, sheet=settings.test_sheet or settings.sheet)
    except SheetError as error:
        raise InputError(str(error).replace("--sheet", "--test-sheet")) from None


def _check_known(rows: NewRows, profile: Profile, encoder: Encoder) -> None:
    for index, positions in encoder.indices.items():
        for text, position in positions.items():
            if position == UNKNOWN:
                raise InputError(
                    f"Column {quoted(rows.plan.names[index])} has {quoted(text)} on "
                    f"{profile.first_seen[index][text]}, but the training data has only "
                    f"{listed(rows.levels(index))}. Correct the cell or empty it."
                )
