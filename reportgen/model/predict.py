"""Classify new rows with a fitted model: one row out for each row in."""

import operator
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
import pyarrow as pa

from reportgen.data import export
from reportgen.data.arrays import select, to_arrow
from reportgen.data.batches import Encoder
from reportgen.data.columns.checks import check_ending
from reportgen.data.columns.levels import UNKNOWN
from reportgen.data.columns.schema import Schema
from reportgen.data.conditions import blanked
from reportgen.data.new_rows import NewRows, open_new_rows
from reportgen.data.readers.table import RawRows
from reportgen.data.scan import Part, examine
from reportgen.data.sources.source import Source, fetched
from reportgen.data.threads import in_order, one_blas_thread
from reportgen.model.validated import ValidatedRows
from reportgen.progress import track
from reportgen.settings import Settings

if TYPE_CHECKING:
    from pandas import DataFrame

_CELLS = 400_000  # Of output at a time, which bounds memory with many classes.
_MISSING, _UNKNOWN_LEVEL, _OUT_OF_RANGE = 1, 2, 3


class FittedModel(Protocol):
    """What is needed here of a fitted model."""

    @property
    def schema(self) -> Schema: ...

    def classify(self, x: np.ndarray) -> dict[str, np.ndarray]: ...


@dataclass(frozen=True)
class Summary:
    """What became of the rows."""

    rows: int
    classified: int
    atypical: int

    def __str__(self) -> str:
        text = f"Classified {self.classified:,} of {self.rows:,} row{'s' * (self.rows != 1)}."
        if self.classified < self.rows:
            text += " For the others, `predicted` gives the reason."
        if self.atypical:
            verb = "is" if self.atypical == 1 else "are"
            text += f" {self.atypical:,} {verb} atypical of every class."
        return text


def predict_frame(
    model: FittedModel, data: "Source | DataFrame | Any", settings: Settings
) -> "DataFrame":
    """The input's own columns and the predictions. A DataFrame keeps its index."""
    import pandas as pd

    from reportgen.data.dataframes import frame_of

    with nullcontext(data) if isinstance(data, Source) else fetched(data, settings.query) as source:
        rows = open_new_rows(source, model.schema, settings, labelled=False)
        parsed = list(rows.table.parsed())
    if not parsed:
        raise rows.table.no_rows()
    with one_blas_thread():
        table = pa.concat_tables(map(pa.table, in_order(partial(_classify, model, rows), parsed)))
    added = table.to_pandas(types_mapper={pa.bool_(): pd.BooleanDtype()}.get)
    own = source.frame
    if own is None:
        own = frame_of(rows.table, parsed, settings, rows.plan.marks)
    own = own.set_axis(_own_names(list(own.columns), list(added.columns)), axis=1)
    return pd.concat([own.reset_index(drop=True), added], axis=1).set_axis(own.index)


def write_cases(
    model: FittedModel,
    source: Source,
    settings: Settings,
    path: Path | None,
    validated: ValidatedRows | None = None,
    without: Collection[int] = (),
) -> Summary:
    """Stream the predictions as CSV to `path`, whole or not at all, or to standard output.

    `without` has the positions of the input's columns that are not to be copied.
    """
    rows = open_new_rows(source, model.schema, settings, labelled=False)
    kept = [index for index in range(len(rows.table.names)) if index not in without]
    names = [rows.table.names[index] for index in kept]
    added = list(model.classify(np.zeros((1, len(model.schema.predictors)))))
    added += ["meets_where"] * bool(rows.conditions)
    added += validated.names if validated else []
    jobs = _jobs(rows, max(200, _CELLS // len(added)), validated, source.left_out)
    tally: Counter[str] = Counter()
    with export.opened(path, source.files) as sink, one_blas_thread():
        pieces = in_order(lambda job: _as_csv(model, rows, kept, *job), jobs)
        for text, counts in track(pieces, "Classifying"):
            if not tally:
                sink.write(export.header([*_own_names(names, added), *added]))
            sink.write(text)
            tally.update(counts)
        if not tally:
            raise rows.table.no_rows()
    return Summary(tally["rows"], tally["classified"], tally["atypical"])


def _jobs(
    rows: NewRows, size: int, validated: ValidatedRows | None, left_out: np.ndarray | None
) -> Iterator[tuple[RawRows, dict[str, pa.Array]]]:
    """Slices of the rows that are not `left_out`, each with its validated columns."""
    end = 0
    for block in in_order(operator.call, rows.table.blocks()):
        for raw in (block.slice(start, size) for start in range(0, len(block), size)):
            start, end = end, end + len(raw)
            more = validated.take(len(raw)) if validated else {}
            if left_out is None:
                yield raw, more
            elif (keep := ~left_out[start:end]).any():
                yield raw.only(keep), {name: select(it, keep) for name, it in more.items()}


def _as_csv(
    model: FittedModel, rows: NewRows, kept: list[int], raw: RawRows, more: dict[str, pa.Array]
) -> tuple[pa.Buffer, dict[str, int]]:
    added = _classify(model, rows, raw) | more
    flags = added["atypical"]
    classified = len(raw) - flags.null_count
    counts = {"rows": len(raw), "classified": classified, "atypical": flags.true_count}
    return export.lines([*raw.select(kept).columns, *added.values()]), counts


def _classify(model: FittedModel, rows: NewRows, raw: RawRows) -> dict[str, pa.Array]:
    """The columns to add. A row that was not classified has nulls."""
    part, profile = examine(raw.select(rows.order), rows.plan)
    check_ending(profile, replace(rows.plan, numeric=()), sum(model.schema.levels.values(), ()))
    scope = {}
    if rows.conditions:
        meets = replace(rows.plan, conditions=rows.conditions).meets(raw)
        scope["meets_where"] = pa.array(meets)
        # An odd cell is no fault in a row that the build would have left out.
        inside = examine(blanked(raw, meets).select(rows.order), rows.plan)[1]
        profile = replace(profile, odd=inside.odd, sentinels=inside.sentinels, units=inside.units)
    encoder = rows.encoder(profile)
    values = encoder.values(part)
    skipped = encoder.unusable(values)
    if encoder.incomplete:  # A wrong value is no gap.
        skipped |= (_faults(rows, encoder, part) > _MISSING).any(axis=0)
    columns = model.classify((np.where(skipped, 0.0, values) if skipped.any() else values).T)
    reasons, reason_of = _reasons(rows, encoder, part, skipped)
    predicted = columns.pop("predicted")
    predicted[skipped] = len(model.schema.classes) + reason_of
    outcomes = pa.array([*model.schema.classes, *reasons], pa.string())
    mask = skipped if skipped.any() else None
    added = {name: pa.array(column, mask=mask) for name, column in columns.items()}
    return {"predicted": outcomes.take(to_arrow(predicted)), **added, **scope}


def _faults(rows: NewRows, encoder: Encoder, part: Part) -> np.ndarray:
    """For each column and row, the number of its fault, or 0."""
    faults = np.isnan(part.numbers(np.arange(len(rows.plan.names)))).astype(np.uint8)
    for column in rows.plan.texts:
        positions = encoder.positions(part, column)
        faults[column] = np.where(positions == UNKNOWN, _UNKNOWN_LEVEL, positions < 0)
    for columns, _, undefined in encoder.transformed(part)[1]:
        faults[columns] = np.where(undefined, _OUT_OF_RANGE, faults[columns])
    return np.asarray(faults)


def _reasons(
    rows: NewRows, encoder: Encoder, part: Part, skipped: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """The distinct reasons for not classifying a row, and which one each such row has."""
    faults = _faults(rows, encoder, part.where(skipped))
    patterns, reason_of = np.unique(faults.T, axis=0, return_inverse=True)
    names = np.array(rows.plan.names, dtype=object)
    return [_reason(names, it) for it in patterns], reason_of.ravel()


def _reason(columns: np.ndarray, faults: np.ndarray) -> str:
    return "; ".join(
        f"{fault} {', '.join(names[:5])}{', ...' * (len(names) > 5)}"
        for code, fault in enumerate(("missing:", "unknown level:", "out of range:"), _MISSING)
        if len(names := columns[faults == code])
    )


def _own_names(names: Sequence[Any], added: Sequence[str]) -> list[Any]:
    """The added columns keep their names, so an input column of the same name gives way."""
    clashing, taken, renamed = set(added), {*names, *added}, []
    for name in names:
        if name in clashing:
            while name in taken:
                name = f"{name} (input)"
        renamed.append(name)
    return renamed
