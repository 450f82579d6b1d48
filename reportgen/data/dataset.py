"""Read a source for analysis: its classes, its predictors, and what was left out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from reportgen.data import limits
from reportgen.data.audit.copies import find_copies
from reportgen.data.audit.giveaways import Giveaway, find_giveaways
from reportgen.data.audit.sample import RowSample, sample_rows, sample_size
from reportgen.data.audit.spare import Spare
from reportgen.data.audit.subjects import find_subject
from reportgen.data.batches import Encoder, ScannedData
from reportgen.data.cases.counts import Expanded, cases_by_text
from reportgen.data.cases.weights import check_weights, has_weight
from reportgen.data.columns.candidates import Candidates, Dropped
from reportgen.data.columns.checks import check_ending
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
from reportgen.data.columns.schema import Schema
from reportgen.data.columns.selection import count_rows
from reportgen.data.columns.transforms import Transform
from reportgen.data.readers.formats import lacks_columns, open_source
from reportgen.data.readers.table import RawTable
from reportgen.data.row_filters import Without, filtered, meeting, numbered
from reportgen.data.scan import Plan
from reportgen.data.sources.source import Source
from reportgen.data.spool import Parts, spooled
from reportgen.errors import InputError
from reportgen.settings import Settings


@dataclass(frozen=True)
class Dataset(ScannedData):
    """The training data, with what was decided in reading it."""

    schema: Schema
    counts: tuple[int, ...]  # Complete rows of each class.
    rows_unlabelled: int  # Complete rows with no label.
    incomplete: tuple[int, ...]  # Rows with a missing predictor: by class, then unlabelled.
    partial: tuple[int, ...]  # Likewise those that have one too, but are among the `counts`.
    missing: dict[str, int]  # Missing cells in each column in use that has any.
    dropped: tuple[Dropped, ...]
    automatic: bool  # The user did not name the predictors.
    code_like: tuple[str, ...]
    merged: dict[str, str]  # Rare spellings, and the label that each joined.
    labels: dict[str, str]  # By exact column name: `--labels`, over those stored in the file.
    subject: str | None  # The column that groups the rows, as `Batch.subject` does.
    subject_detected: bool
    subject_within: str | None  # The column in which the numbers of a detected one start again.
    copies: int  # Rows left out as copies of earlier ones.
    rows_dropped: int  # Rows that the settings leave out.
    rows_outside: int  # Those of them that fail `--where`.
    rows_weightless: int  # Those of them whose count or weight is zero or missing.
    weight: str | None  # The column of `--counts` or `--weights`.
    giveaways: dict[str, Giveaway]  # Columns that give the class away, or a declared weight.
    durations: tuple[str, ...]  # Columns written as mm:ss or h:mm:ss.
    hidden_rows: int
    private: frozenset[int]  # Columns found to be identifiers, which no setting asks for.
    spare: Spare
    _read_again: Callable[[Settings], "Dataset"]
    _table: RawTable
    _rows: Parts  # Those of the file, where `_parts` has cases.
    _id: int | None
    subject_unused: str | None = None  # A detected subject that the analysis could not respect.
    rows_filtered: int = 0  # Further rows that a document's chunks left out.
    files: dict[str, int] = field(default_factory=dict)  # The rows read from each.

    def without_subject(self) -> "Dataset":
        """The same rows, taken as independent after all."""
        return replace(
            self,
            subject=None,
            subject_detected=False,
            subject_unused=self.subject,
            _encoder=replace(self._encoder, subject=()),
        )

    def transformed(self, transform: Transform) -> "Dataset":
        """The same rows with one more transform, which must be defined for all of them."""
        columns = np.array([self.spare.columns.plan.position[name] for name in transform.columns])
        transforms = (*self._encoder.transforms, (transform.kind, columns))
        encoder = replace(self._encoder, transforms=transforms)
        schema = self.schema.transformed(transform)
        return replace(self, schema=schema, labels=schema.labelled(self.labels), _encoder=encoder)

    def squared(self, centres: Mapping[str, float]) -> "Dataset":
        """The same rows, with the squares of these columns about these centres added."""
        schema, old = self.schema.squared(centres), self._encoder
        new = Encoder.of(schema, self.spare.columns.plan, old.indices)
        encoder = replace(old, columns=new.columns, levels=new.levels, squares=new.squares)
        return replace(self, schema=schema, _encoder=encoder)

    def including(self, columns: Sequence[str]) -> "Dataset":
        """Read again with these text columns. Raises InputError if that changes the rows."""
        settings = self.spare.columns.settings
        wider = self._read_again(replace(settings, include=(*settings.include, *columns)))
        wider = wider.without_subject() if self.subject_unused else wider
        if (wider.counts, wider.subject) != (self.counts, self.subject):
            raise InputError(f"{quoted(columns[0])} cannot be added on the same rows.")
        return wider

    def file_rows(self, positions: np.ndarray) -> np.ndarray:
        """Where the file has the rows at these positions of the batches."""
        return self._parts.rows_of(positions) if isinstance(self._parts, Expanded) else positions

    def ids(self, rows: Sequence[int]) -> list[str] | None:
        """What `--id` calls these few rows. An identifier that was only detected stays private."""
        return None if self._id is None else self._table.texts(self._id, rows, self._rows.sizes)


@contextmanager
def read(source: Source, settings: Settings, checksum: str | None = None) -> Iterator[Dataset]:
    """Read and check all of the data once. Raises InputError if it is unfit or in doubt.

    Give the source's `checksum` if it is known, to spare a pass over the bytes.
    """
    table = open_source(source, settings)
    checksum = checksum or source.checksum()
    roles = assign_roles(table, settings)
    attempt = partial(_read, source, table, settings, checksum)
    with ExitStack() as stack:
        try:
            dataset = stack.enter_context(attempt(roles))
        except _NoPredictors:
            if settings.predictors is not None or roles.include_all:
                raise
            dataset = stack.enter_context(attempt(replace(roles, all_texts=True)))
        yield dataset


@contextmanager
def _read(
    source: Source, table: RawTable, settings: Settings, checksum: str, roles: Roles
) -> Iterator[Dataset]:
    plan = make_plan(table, roles, settings)
    _check_size_early(table, plan)
    if settings.scheduler:
        from reportgen.data.cluster import on_cluster

        scanned = on_cluster(source, plan, settings)
    else:
        scanned = spooled(table.blocks(), plan)
    with scanned as (parts, profile), ExitStack() as later:

        def read_again(changed: Settings) -> Dataset:
            return later.enter_context(read(source, changed, checksum))

        if profile is None:
            raise table.no_rows()
        _check_absent(source, table, roles, plan, profile)
        check_ending(profile, plan)
        files = {name: profile.files[at] for at, name in enumerate(source.file_names())}
        rows_read = profile.rows
        if source.left_out is not None:
            parts, profile = filtered(parts, profile, Without.marked(source.left_out), "data")
        prepared = profile.rows
        if plan.conditions:
            parts, profile = filtered(parts, profile, meeting, "where")
        meet = profile.rows
        if settings.drop_rows:
            keep = numbered(settings.drop_rows, rows_read)
            parts, profile = filtered(parts, profile, keep, "drop_rows")
        asked = profile.rows
        if plan.weight is not None:
            check_weights(parts, profile, plan, settings)
            setting = "counts" if settings.counts else "weights"
            parts, profile = filtered(parts, profile, has_weight, setting)
        left_out = prepared - meet, meet - asked, asked - profile.rows
        copies = find_copies(parts, profile.rows, len(plan.names), settings.copies)
        if copies is not None:
            parts, profile = filtered(parts, profile, Without.marked(copies), "copies")
        reading = _Reading(table, roles, plan, profile, parts, settings, read_again)
        data, by_chunks = reading.dataset(source.name, checksum, *left_out), rows_read - prepared
        yield replace(data, copies=data.copies - by_chunks, rows_filtered=by_chunks, files=files)


def _check_absent(
    source: Source, table: RawTable, roles: Roles, plan: Plan, profile: Profile
) -> None:
    """A folder's later files may lack only columns that would not be used anyway."""
    named = {roles.target, roles.id, roles.subject, roles.weight, *roles.asked}
    named |= {condition.column for condition in plan.conditions}
    needed = [
        index
        for index in profile.absent
        if index in named
        or index in plan.texts
        or (index in roles.candidates and not unfit_reason(table, profile, index))
    ]
    if needed:
        file = min(profile.absent[index] for index in needed)
        lacking = sorted(index for index in needed if profile.absent[index] == file)
        remedy = "--exclude would leave that out. " if named.isdisjoint(lacking) else ""
        raise lacks_columns(source.file_names()[file], [plan.names[it] for it in lacking], remedy)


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
    read_again: Callable[[Settings], Dataset]

    def dataset(
        self, name: str, checksum: str, outside: int, dropped_rows: int, weightless: int
    ) -> Dataset:
        names = self.plan.names
        cases = Expanded(self.parts) if self.settings.counts else self.parts
        texts = cases_by_text(self.parts) if self.settings.counts else None
        columns = Candidates(self.table, self.roles, self.plan, self.profile, self.settings, texts)
        levels, classes, unfit = columns.levels, columns.classes, columns.unfit()
        share = sample_size(len(names)) / self.profile.rows
        draw = partial(sample_rows, self.parts, columns.encoder(), share)
        sample = draw()
        key = self._subject(sample, draw)
        found = key[0] if key else None
        numeric = [it for it in self.roles.candidates if it not in unfit and it not in levels]
        giveaways = find_giveaways(sample, {it: names[it] for it in numeric if it != found})
        # No guard costs the last predictor: a report with a warning is better than none.
        for subject, guarded in (found, giveaways), (found, {}), (None, {}):
            left_out = unfit | self._guarded(subject, guarded)
            chosen, dropped, missing = columns.select(self.parts, left_out)
            if chosen.schema.predictors:
                break
        else:
            raise _no_predictors(self.table, dropped)
        if self.settings.counts:
            chosen = count_rows(chosen.schema, chosen.left_out, cases, columns.encoder)
        used = set(chosen.schema.columns)
        automatic = self.settings.predictors is None
        grouping, key = (self.roles.subject, ()) if subject is None else (subject, key)
        rows_read, rows_dropped = sum(self.parts.sizes), outside + dropped_rows + weightless
        return Dataset(
            name=name,
            checksum=checksum,
            schema=replace(chosen.schema, where=tuple(dict.fromkeys(self.settings.where))),
            counts=tuple(chosen.complete[:-1].tolist()),
            rows_read=rows_read,
            rows_unlabelled=int(chosen.complete[-1]),
            incomplete=tuple(chosen.incomplete.tolist()),
            partial=tuple(chosen.partial.tolist()),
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
            labels=chosen.schema.labelled(self._labels()),
            subject=None if grouping is None else names[grouping],
            subject_detected=subject is not None,
            subject_within=names[key[1]] if key[1:] else None,
            copies=rows_read - rows_dropped - self.profile.rows,
            rows_dropped=rows_dropped,
            rows_outside=outside,
            rows_weightless=weightless,
            weight=None if self.roles.weight is None else names[self.roles.weight],
            giveaways={names[index]: kind for index, kind in giveaways.items()}
            | {names[index]: "weight" for index, reason in unfit.items() if reason == "weight"},
            durations=tuple(
                name
                for name, hour in zip(names, self.profile.latest, strict=True)
                if hour >= 0 and name in used and name not in chosen.schema.levels
            ),
            hidden_rows=self.table.hidden_rows,
            private=self._private(used, subject),
            spare=Spare(columns, cases, dropped),
            _read_again=self.read_again,
            _table=self.table,
            _parts=cases,
            _rows=self.parts,
            _encoder=replace(columns.encoder(chosen.schema), subject=key),
            _id=self.roles.id,
        )

    def _subject(self, sample: RowSample, draw: Callable[[int], RowSample]) -> tuple[int, ...]:
        """A column that the user asked for as a predictor is not the subject."""
        if self.settings.subject is not None:
            return ()
        roles = self.roles
        return find_subject(sample, draw, self.plan.names, self.profile, roles.asked, roles.target)

    def _guarded(self, subject: int | None, giveaways: Iterable[int]) -> dict[int, str]:
        """The candidates that the audit leaves out."""
        unasked = [it for it in giveaways if not (it in self.roles.asked or self.roles.include_all)]
        reasons = dict.fromkeys(unasked, "defines_class")
        if subject is not None and subject in self.roles.candidates:
            reasons[subject] = "identifier"
        return reasons

    def _labels(self) -> dict[str, str]:
        names, given = self.table.names, self.settings.labels or {}
        columns = Columns(names, self.table.name)
        named = {names[columns.require(typed, "labels")]: it for typed, it in given.items()}
        return {**self.table.labels, **named}

    def _private(self, used: set[str], subject: int | None) -> frozenset[int]:
        """Numbers that only count the rows or the subjects tell nothing of anyone."""
        roles, profile = self.roles, self.profile
        named = {roles.target, roles.id, roles.subject, roles.weight}
        return frozenset(
            index
            for index, name in enumerate(self.plan.names)
            if index not in named
            and name not in used
            and (index == subject or unfit_reason(self.table, profile, index) == "identifier")
            and not (profile.numeric[index] and profile.high[index] <= sum(self.parts.sizes))
        )


class _NoPredictors(InputError):
    """Every column was left out."""


def _no_predictors(table: RawTable, dropped: Sequence[Dropped]) -> InputError:
    reasons = ", ".join(
        f"{quoted(it.column)} ({it.reason.replace('_', ' ')})" for it in dropped[:8]
    )
    left_out = f" Left out: {reasons}{', ...' * (len(dropped) > 8)}." if dropped else ""
    return _NoPredictors(
        f"{table.name} has no usable predictor.{left_out} The analysis needs a column that varies "
        "within the classes. To use a text column, name it in --include."
    )
