"""From the columns that could be predictors to those that are."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from reportgen.data import limits
from reportgen.data.batches import Encoder
from reportgen.data.columns.checks import check_numbers, check_summary_rows
from reportgen.data.columns.levels import Levels, find_levels, in_given_order
from reportgen.data.columns.names import Columns, quoted
from reportgen.data.columns.pooling import pool_rare
from reportgen.data.columns.profile import Profile
from reportgen.data.columns.roles import Roles, unfit_reason
from reportgen.data.columns.schema import Schema, dummy_name
from reportgen.data.columns.selection import Predictors, select_predictors
from reportgen.data.columns.targets import check_classes
from reportgen.data.columns.transforms import find_transforms
from reportgen.data.ranges import check_ranges
from reportgen.data.readers.table import RawTable
from reportgen.data.scan import Plan
from reportgen.data.spool import Parts
from reportgen.errors import InputError
from reportgen.settings import Settings


@dataclass(frozen=True)
class Dropped:
    """`reason` is one of those in docs/columns.md."""

    column: str
    reason: str


@dataclass(frozen=True)
class Candidates:
    """The columns of a scan, with the levels of its classes and of its text predictors."""

    table: RawTable
    roles: Roles
    plan: Plan
    profile: Profile
    settings: Settings
    cases: Mapping[int, Mapping[str, int]] | None = None  # With counts, those of each text.

    @cached_property
    def levels(self) -> dict[int, Levels]:
        return {index: levels for index, (levels, _) in self._pooled.items()}

    @cached_property
    def _pooled(self) -> dict[int, tuple[Levels, tuple[str, ...]]]:
        found = {index: self._text_levels(index) for index in self.plan.texts}
        if self.settings.factors == "levels":
            return {index: (levels, ()) for index, levels in found.items()}
        counts = {at: self._counts(at, it, self.cases).tolist() for at, it in found.items()}
        return {at: pool_rare(it, counts[at]) for at, it in found.items()}

    @cached_property
    def classes(self) -> Levels:
        target = self.roles.target
        classes = self._levels(target)
        totals = self._counts(target, classes).tolist()
        check_classes(
            self.table, target, dict(zip(classes.names, totals, strict=False)), totals[-1]
        )
        check_summary_rows(self.profile, target, classes.names)
        order = self.settings.classes
        return classes if order is None else in_given_order(classes, order)

    def encoder(self, schema: Schema | None = None) -> Encoder:
        """Without a schema, it gives only the labels."""
        coded = {**self.levels, self.roles.target: self.classes}
        indices = {index: levels.index for index, levels in coded.items()}
        return Encoder.of(schema or self._schema([]), self.plan, indices)

    def select(
        self, parts: Parts, unfit: Mapping[int, str]
    ) -> tuple[Predictors, tuple[Dropped, ...], dict[str, int]]:
        """The predictors, the columns left out, and the missing cells of each usable column."""
        usable = [index for index in self.roles.candidates if index not in unfit]
        check_numbers(self.profile, self.plan, [it for it in usable if it not in self.levels])
        missing = {self.plan.names[it]: gaps for it in usable if (gaps := self._missing(it))}
        schema, totals = self._schema(usable), self._counts(self.roles.target, self.classes)
        schema = self._transformed(schema, usable)
        check_ranges(self.table, self.plan.names, parts, self.encoder(schema))
        use_incomplete = self.settings.incomplete == "use"
        chosen = select_predictors(schema, parts, self.encoder, totals, missing, use_incomplete)
        return chosen, self._dropped(unfit, schema, chosen.left_out), missing

    def _levels(self, index: int) -> Levels:
        return self.levels_of(index, self.profile.texts[index])

    def levels_of(self, index: int, cells: Mapping[str, int]) -> Levels:
        """The levels of a column whose spellings have these counts."""
        settings = replace(self.settings, missing=self.plan.missing(index))
        order = self.table.orders.get(self.plan.names[index], ())
        return find_levels(self.plan.names[index], cells, self.profile.marks, settings, order)

    def _counts(
        self, index: int, levels: Levels, cases: Mapping[int, Mapping[str, int]] | None = None
    ) -> np.ndarray:
        """The rows of each level, or its `cases`, and last those with none."""
        counts = np.zeros(len(levels.names) + 1, dtype=int)
        for cell, count in (cases or self.profile.texts)[index].items():
            counts[levels.index[cell]] += count
        return counts

    def _text_levels(self, index: int) -> Levels:
        levels = self._levels(index)
        count = len(levels.names)
        if count > limits.LEVELS or count == self.profile.rows > 2:
            raise InputError(
                f"The text column {quoted(self.plan.names[index])} has at least {count:,} "
                f"different values, such as {quoted(levels.names[0])}. A text predictor needs "
                f"values that recur, and at most {limits.LEVELS}. Leave it out of the predictors."
            )
        return levels

    def unfit(self) -> dict[int, str]:
        """Columns that are left out whatever the others hold."""
        reasons = {}
        for index in self.roles.candidates:
            if index in (self.roles.id, self.roles.subject):
                reason: str | None = "identifier"
            elif self._is_hidden(index):
                reason = "hidden"
            elif index in self.levels:
                reason = {0: "empty", 1: "constant"}.get(len(self.levels[index].names))
                if self.profile.mirrors[index] and index not in self.roles.asked:
                    reason = "label_copy"
            elif index in self.roles.asked:
                reason = "empty" if self.profile.empty[index] else None
            elif self.plan.names[index] == self.table.weight and not self.roles.include_all:
                reason = "weight"
            else:
                reason = unfit_reason(self.table, self.profile, index)
            if reason:
                reasons[index] = reason
        return reasons

    def _is_hidden(self, index: int) -> bool:
        asked = index in self.roles.asked or self.roles.include_all
        return self.plan.names[index] in self.table.hidden and not asked

    def _missing(self, index: int) -> int:
        if index in self.levels:
            return int(self._counts(index, self.levels[index])[-1])
        return self.profile.rows - int(self.profile.numbers[index])

    def _schema(self, usable: list[int]) -> Schema:
        names, predictors = self.plan.names, []
        for index in usable:
            if index in self.levels:
                predictors += [dummy_name(names[index], it) for it in self.levels[index].names[1:]]
            else:
                predictors.append(names[index])
        references = [
            dummy_name(names[it], self.levels[it].names[0]) for it in usable if it in self.levels
        ]
        _check_unique(predictors + references, "dummy")
        limits.check_size(self.profile.rows, len(predictors))
        units = {at: unit for at, (unit, _) in self.profile.units.items() if at not in self.levels}
        return Schema(
            names[self.roles.target],
            self.classes.names,
            tuple(predictors),
            {names[index]: self.levels[index].names for index in usable if index in self.levels},
            self.plan.marks.general,
            dict(self.plan.marks.own),
            pooled={names[at]: it for at, (_, it) in self._pooled.items() if it and at in usable},
            units={names[at]: units[at] for at in usable if at in units},
        )

    def _transformed(self, schema: Schema, usable: list[int]) -> Schema:
        names = self.plan.names
        numeric = {index: names[index] for index in usable if index not in self.levels}
        typed = self.settings.transform if usable else ()
        transforms = find_transforms(typed, Columns(names, self.table.name), numeric)
        schema = reduce(Schema.transformed, transforms, schema)
        _check_unique(schema.predictors, "transform")
        return schema

    def _dropped(
        self, unfit: Mapping[int, str], candidates: Schema, left_out: Mapping[str, str]
    ) -> tuple[Dropped, ...]:
        names = self.plan.names
        found = [(index, Dropped(names[index], reason)) for index, reason in unfit.items()]
        for name, (column, _) in zip(candidates.predictors, candidates.terms, strict=True):
            if name in left_out:
                found.append((self.plan.position[column], Dropped(name, left_out[name])))
        return tuple(dropped for _, dropped in sorted(found, key=lambda pair: pair[0]))


def _check_unique(names: Iterable[str], kind: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{quoted(name)} names a column and a {kind}. Rename the column.")
