"""Read a source for analysis: its classes, its predictors, and what was left out."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.data import limits
from reportgen.data.audit.copies import find_copies
from reportgen.data.audit.giveaways import Giveaway, find_giveaways
from reportgen.data.audit.sample import RowSample, sample_rows, sample_size
from reportgen.data.audit.subjects import find_subject
from reportgen.data.batches import Encoder, ScannedData
from reportgen.data.columns.checks import check_ending, check_numbers, check_summary_rows
from reportgen.data.columns.labels import Levels, find_levels
from reportgen.data.columns.names import Columns, quoted
from reportgen.data.columns.notation import is_number
from reportgen.data.columns.profile import Profile
from reportgen.data.columns.roles import (
    Roles,
    assign_roles,
    looks_like_code,
    make_plan,
    unfit_reason,
)
from reportgen.data.columns.schema import Schema, dummy_name
from reportgen.data.columns.selection import Predictors, select_predictors
from reportgen.data.columns.targets import check_classes
from reportgen.data.filters import Without, filtered, numbered
from reportgen.data.readers.formats import open_source
from reportgen.data.readers.table import RawTable
from reportgen.data.scan import Plan
from reportgen.data.sources.source import Source
from reportgen.data.spool import Parts, spooled
from reportgen.errors import InputError
from reportgen.settings import Settings


@dataclass(frozen=True)
class Dropped:
    """`reason` is one of those in docs/data.md."""

    column: str
    reason: str


@dataclass(frozen=True)
class Dataset(ScannedData):
    """The training data, with what was decided in reading it."""

    schema: Schema
    counts: tuple[int, ...]  # Complete rows of each class.
    rows_unlabelled: int  # Complete rows with no label.
    incomplete: tuple[int, ...]  # Rows with a missing predictor: by class, then unlabelled.
    missing: dict[str, int]  # Missing cells in each column in use that has any.
    dropped: tuple[Dropped, ...]
    automatic: bool  # The user did not name the predictors.
    code_like: tuple[str, ...]
    merged: dict[str, str]  # Rare spellings, and the label that each joined.
    labels: dict[str, str]  # By exact column name: `--labels`, over those stored in the file.
    subject: str | None  # The column that groups the rows, as `Batch.subject` does.
    subject_detected: bool
    copies: int  # Rows left out as copies of earlier ones.
    rows_dropped: int  # Rows that the settings leave out.
    giveaways: dict[str, Giveaway]  # Columns that give the class away, or a declared weight.
    _table: RawTable
    _id: int | None
    subject_unused: str | None = None  # A detected subject that the analysis could not respect.

    def without_subject(self) -> "Dataset":
        """The same rows, taken as independent after all."""
        return replace(
            self,
            subject=None,
            subject_detected=False,
            subject_unused=self.subject,
            _encoder=replace(self._encoder, subject=None),
        )

    def ids(self, rows: Sequence[int]) -> list[str] | None:
        """What `--id`, or else a column found to be an identifier, calls these few rows."""
        return None if self._id is None else self._table.texts(self._id, rows, self._parts.sizes)


@contextmanager
def read(source: Source, settings: Settings, checksum: str | None = None) -> Iterator[Dataset]:
    """Read and check all of the data once. Raises InputError if it is unfit or in doubt.

    Give the source's `checksum` if it is known, to spare a pass over the bytes.
    """
    table = open_source(source, settings)
    checksum = checksum or source.checksum()
    roles = assign_roles(table, settings)
    plan = make_plan(table, roles, settings)
    _check_size_early(table, plan)
    if settings.scheduler:
        from reportgen.data.cluster import on_cluster

        scanned = on_cluster(source, plan, settings)
    else:
        scanned = spooled(table.blocks(), plan)
    with scanned as (parts, profile):
        if profile is None:
            raise table.no_rows()
        check_ending(profile, plan)
        if settings.drop_rows:
            parts, profile = filtered(parts, profile, numbered(settings.drop_rows, profile.rows))
        copies = find_copies(parts, profile.rows, len(plan.names), settings.copies)
        if copies is not None:
            parts, profile = filtered(parts, profile, Without.marked(copies))
        yield _Reading(table, roles, plan, profile, parts, settings).dataset(source.name, checksum)


def _check_size_early(table: RawTable, plan: Plan) -> None:
    """Parsing thousands of columns takes much memory, which a refusal should not need."""
    if table.glance and len(plan.numeric) > limits.PREDICTORS:
        first, rows = table.glance(limits.WIDE_ROWS + 1)
        if rows and first:
            limits.check_size(rows, sum(is_number(first[index]) for index in plan.numeric))


@dataclass(frozen=True)
class _Reading:
    """The decisions that follow from a scan."""

    table: RawTable
    roles: Roles
    plan: Plan
    profile: Profile
    parts: Parts
    settings: Settings

    def dataset(self, name: str, checksum: str) -> Dataset:
        names, target = self.plan.names, self.roles.target
        levels = {index: self._text_levels(index) for index in self.plan.texts}
        classes, totals = self._classes()
        unfit = self._unfit(levels)
        indices = {index: it.index for index, it in {**levels, target: classes}.items()}
        encode = partial(Encoder.of, plan=self.plan, indices=indices)
        share = sample_size(len(names)) / self.profile.rows
        draw = partial(sample_rows, self.parts, encode(self._schema(classes, [], {})), share)
        sample = draw()
        subject = self._subject(sample, draw)
        numeric = [it for it in self.roles.candidates if it not in unfit and it not in levels]
        giveaways = find_giveaways(sample, {it: names[it] for it in numeric if it != subject})
        guarded = self._guarded(subject, giveaways)
        select = partial(self._select, classes, totals, levels, encode)
        chosen, dropped, missing = select(unfit | guarded)
        if not chosen.schema.predictors and guarded:  # A report with a warning is better than none.
            chosen, dropped, missing = select(unfit | self._guarded(subject, {}))
        if not chosen.schema.predictors and subject is not None:
            subject, (chosen, dropped, missing) = None, select(unfit)
        if not chosen.schema.predictors:
            raise _no_predictors(self.table, dropped)
        used = set(chosen.schema.columns)
        automatic = self.settings.predictors is None
        grouping = self.roles.subject if subject is None else subject
        rows_read, rows_dropped = sum(self.parts.sizes), len(self.settings.drop_rows)
        return Dataset(
            name=name,
            checksum=checksum,
            schema=chosen.schema,
            counts=tuple(chosen.complete[:-1].tolist()),
            rows_read=rows_read,
            rows_unlabelled=int(chosen.complete[-1]),
            incomplete=tuple(chosen.incomplete.tolist()),
            missing={column: gaps for column, gaps in missing.items() if column in used},
            dropped=dropped,
            automatic=automatic,
            code_like=tuple(
                names[it]
                for it in numeric
                if it not in self.roles.asked
                and names[it] in used
                and looks_like_code(names[it], self.profile, it)
            ),
            merged={k: v for it in (*levels.values(), classes) for k, v in it.merged.items()},
            labels=self._labels(),
            subject=None if grouping is None else names[grouping],
            subject_detected=subject is not None,
            copies=rows_read - rows_dropped - self.profile.rows,
            rows_dropped=rows_dropped,
            giveaways={names[index]: kind for index, kind in giveaways.items()}
            | {names[index]: "weight" for index, reason in unfit.items() if reason == "weight"},
            _table=self.table,
            _parts=self.parts,
            _encoder=replace(encode(chosen.schema), subject=subject),
            _id=self._id_column(),
        )

    def _subject(self, sample: RowSample, draw: Callable[[int], RowSample]) -> int | None:
        """A column that the user asked for as a predictor is not the subject."""
        if self.settings.subject is not None:
            return None
        roles = self.roles
        return find_subject(sample, draw, self.plan.names, self.profile, roles.asked, roles.target)

    def _guarded(self, subject: int | None, giveaways: Iterable[int]) -> dict[int, str]:
        """The candidates that the audit leaves out."""
        unasked = [it for it in giveaways if not (it in self.roles.asked or self.roles.include_all)]
        reasons = dict.fromkeys(unasked, "defines_class")
        if subject is not None and subject in self.roles.candidates:
            reasons[subject] = "identifier"
        return reasons

    def _select(
        self,
        classes: Levels,
        totals: np.ndarray,
        levels: Mapping[int, Levels],
        encode: Callable[[Schema], Encoder],
        unfit: Mapping[int, str],
    ) -> tuple[Predictors, tuple[Dropped, ...], dict[str, int]]:
        """The predictors, the columns left out, and the missing cells of each usable column."""
        usable = [index for index in self.roles.candidates if index not in unfit]
        check_numbers(self.profile, self.plan, [it for it in usable if it not in levels])
        names = self.plan.names
        missing = {names[it]: gaps for it in usable if (gaps := self._missing(it, levels))}
        candidates = self._schema(classes, usable, levels)
        chosen = select_predictors(candidates, self.parts, encode, totals, missing)
        return chosen, self._dropped(unfit, candidates, chosen.left_out), missing

    def _levels(self, index: int) -> Levels:
        cells = self.profile.texts[index]
        settings = replace(self.settings, missing=self.plan.missing(index))
        return find_levels(self.plan.names[index], cells, self.profile.marks, settings)

    def _counts(self, index: int, levels: Levels) -> np.ndarray:
        """The rows of each level, and last those with none."""
        counts = np.zeros(len(levels.names) + 1, dtype=int)
        for cell, count in self.profile.texts[index].items():
            counts[levels.index[cell]] += count
        return counts

    def _classes(self) -> tuple[Levels, np.ndarray]:
        target = self.roles.target
        classes = self._levels(target)
        totals = self._counts(target, classes)
        check_classes(self.table, target, dict(zip(classes.names, totals.tolist(), strict=False)))
        check_summary_rows(self.profile, target, classes.names)
        return classes, totals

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

    def _unfit(self, levels: Mapping[int, Levels]) -> dict[int, str]:
        """Columns that are left out whatever the others hold."""
        reasons = {}
        for index in self.roles.candidates:
            if index in (self.roles.id, self.roles.subject):
                reason: str | None = "identifier"
            elif index in levels:
                reason = {0: "empty", 1: "constant"}.get(len(levels[index].names))
            elif index in self.roles.asked:
                reason = "empty" if self.profile.empty[index] else None
            elif self.plan.names[index] == self.table.weight and not self.roles.include_all:
                reason = "weight"
            else:
                reason = unfit_reason(self.table, self.profile, index)
            if reason:
                reasons[index] = reason
        return reasons

    def _missing(self, index: int, levels: Mapping[int, Levels]) -> int:
        if index in levels:
            return int(self._counts(index, levels[index])[-1])
        return self.profile.rows - int(self.profile.numbers[index])

    def _schema(self, classes: Levels, usable: list[int], levels: Mapping[int, Levels]) -> Schema:
        names, predictors = self.plan.names, []
        for index in usable:
            if index in levels:
                predictors += [dummy_name(names[index], it) for it in levels[index].names[1:]]
            else:
                predictors.append(names[index])
        references = [dummy_name(names[it], levels[it].names[0]) for it in usable if it in levels]
        for name, count in Counter(predictors + references).most_common(1):
            if count > 1:
                raise InputError(f"{quoted(name)} names a column and a dummy. Rename the column.")
        limits.check_size(self.profile.rows, len(predictors))
        return Schema(
            names[self.roles.target],
            classes.names,
            tuple(predictors),
            {names[index]: levels[index].names for index in usable if index in levels},
            self.plan.marks.general,
            dict(self.plan.marks.own),
        )

    def _dropped(
        self, unfit: Mapping[int, str], candidates: Schema, left_out: Mapping[str, str]
    ) -> tuple[Dropped, ...]:
        names = self.plan.names
        position = {name: index for index, name in enumerate(names)}
        found = [(index, Dropped(names[index], reason)) for index, reason in unfit.items()]
        for name, (column, _) in zip(candidates.predictors, candidates.terms, strict=True):
            if name in left_out:
                found.append((position[column], Dropped(name, left_out[name])))
        return tuple(dropped for _, dropped in sorted(found, key=lambda pair: pair[0]))

    def _labels(self) -> dict[str, str]:
        names, given = self.table.names, self.settings.labels or {}
        columns = Columns(names, self.table.name)
        named = {names[columns.require(typed, "labels")]: it for typed, it in given.items()}
        return {**self.table.labels, **named}

    def _id_column(self) -> int | None:
        if self.roles.id is not None:
            return self.roles.id
        unique = (
            it for it in np.flatnonzero(self.profile.distinct).tolist() if it != self.roles.target
        )
        return next(
            (it for it in unique if unfit_reason(self.table, self.profile, it) == "identifier"),
            None,
        )


def _no_predictors(table: RawTable, dropped: Sequence[Dropped]) -> InputError:
    reasons = ", ".join(
        f"{quoted(it.column)} ({it.reason.replace('_', ' ')})" for it in dropped[:8]
    )
    left_out = f" Left out: {reasons}{', ...' * (len(dropped) > 8)}." if dropped else ""
    return InputError(
        f"{table.name} has no usable predictor.{left_out} The analysis needs a column that varies "
        "within the classes. To use a text column, name it in --include."
    )
