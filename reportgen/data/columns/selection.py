"""Settle the predictors: leave out redundant ones, and count the rows that missing values cost."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.data import limits
from reportgen.data.batches import Encoder
from reportgen.data.columns.names import as_argument, listed, quoted
from reportgen.data.columns.redundancy import redundant
from reportgen.data.columns.schema import Schema
from reportgen.data.scan import Part
from reportgen.data.spool import Parts
from reportgen.errors import InputError

_MOST_NAMED = 60


@dataclass(frozen=True)
class Predictors:
    """Counts are per class, with a last entry for unlabelled rows.

    The `partial` rows have gaps, yet are used, and count among the `complete`.
    """

    schema: Schema
    left_out: dict[str, str]
    complete: np.ndarray
    incomplete: np.ndarray
    partial: np.ndarray


def select_predictors(
    schema: Schema,
    parts: Parts,
    encode: Callable[[Schema], Encoder],
    totals: np.ndarray,
    missing: Mapping[str, int],
    use_incomplete: bool,
) -> Predictors:
    """`totals` counts the rows read of each class, and `missing` the gaps in each column."""
    classes = len(schema.classes)
    left_out: dict[str, str] = {}
    while schema.predictors:
        encoder = encode(schema)
        gappy = schema.depending_on(missing)
        lost = np.zeros((1 + len(gappy), classes + 1), dtype=int)
        if gappy:
            lost = sum(parts.map(partial(_gaps, encode(schema.select(gappy)), classes)), lost)
        complete = totals - lost[0]
        df = complete[:-1].sum() - np.count_nonzero(complete[:-1])
        found = redundant(parts, encoder, classes, len(schema.predictors) <= df) if df else {}
        # Once a column with gaps is gone its rows are back, and the others are judged on those.
        found = {index: found[index] for index in gappy if index in found} or found
        if found.keys().isdisjoint(gappy):
            by_column = {schema.terms[at][0]: at for at in gappy}
            costs = {schema.terms[at][0]: row for at, row in zip(gappy, lost[1:], strict=True)}
            if _ruinous(totals[:-1], lost[0, :-1]) and not (use_incomplete and complete[:-1].all()):
                losses = partial(_losses_without, schema, parts, encode, by_column)
                raise _too_many_lost(schema.classes, totals[:-1], lost[0, :-1], costs, losses)
        if not found:
            _check_rows(schema, int(df))
            if use_incomplete:
                return count_rows(replace(schema, incomplete=True), left_out, parts, encode)
            return Predictors(schema, left_out, complete, lost[0], 0 * totals)
        left_out |= {schema.predictors[index]: reason for index, reason in found.items()}
        schema = schema.select([at for at in range(len(schema.predictors)) if at not in found])
    return Predictors(schema, left_out, totals, 0 * totals, 0 * totals)


def count_rows(
    schema: Schema, left_out: dict[str, str], parts: Parts, encode: Callable[[Schema], Encoder]
) -> Predictors:
    """One pass, to count the rows that settled predictors leave."""
    counts = parts.map(partial(_usable, encode(schema), len(schema.classes)))
    return Predictors(schema, left_out, *np.sum(list(counts), axis=0))


def _by_class(encoder: Encoder, classes: int, part: Part, sets: Iterable[np.ndarray]) -> np.ndarray:
    """Count the marked rows of each set by class, with the unlabelled ones last."""
    labels = encoder.labels(part) % (classes + 1)
    return np.array([np.bincount(labels[rows], minlength=classes + 1) for rows in sets])


def _usable(encoder: Encoder, classes: int, part: Part, _: int) -> np.ndarray:
    """The rows that are used, those that are lost, and those used in spite of a gap."""
    lost = encoder.unusable(values := encoder.values(part))
    return _by_class(encoder, classes, part, [~lost, lost, np.isnan(values).any(axis=0) & ~lost])


def _gaps(encoder: Encoder, classes: int, part: Part, _: int) -> np.ndarray:
    """The rows with any gap, then those with a gap in each predictor."""
    gaps = np.isnan(encoder.values(part))
    return _by_class(encoder, classes, part, [gaps.any(axis=0), *gaps])


def _ruinous(totals: np.ndarray, lost: np.ndarray) -> bool:
    return bool(2 * lost.sum() > totals.sum() or (lost == totals).any())


def _losses_without(
    schema: Schema,
    parts: Parts,
    encode: Callable[[Schema], Encoder],
    predictors: Mapping[str, int],
    columns: Sequence[str],
) -> np.ndarray:
    """By class, the labelled rows still lost without the first column, the first two, and so on."""
    encoder = encode(schema.select([predictors[column] for column in columns]))
    return np.asarray(sum(parts.map(partial(_later_gaps, encoder, len(schema.classes)))))[:, :-1]


def _later_gaps(encoder: Encoder, classes: int, part: Part, _: int) -> np.ndarray:
    later = np.logical_or.accumulate(np.isnan(encoder.values(part))[::-1])[::-1]
    return _by_class(encoder, classes, part, [*later[1:], np.zeros(part.rows, dtype=bool)])


def _too_many_lost(
    classes: Sequence[str],
    totals: np.ndarray,
    lost: np.ndarray,
    gaps: Mapping[str, np.ndarray],
    losses: Callable[[Sequence[str]], np.ndarray],
) -> InputError:
    """It names enough columns that leaving them out ends the refusal."""
    among = np.flatnonzero(lost == totals)
    loss = f"every row of class {listed(classes[index] for index in among.tolist())}"
    if 2 * lost.sum() > totals.sum():
        among = np.arange(len(classes))
        loss = f"{lost.sum():,} of the {totals.sum():,} labelled rows"
    costs = {column: int(row[among].sum()) for column, row in gaps.items()}
    worst = sorted(costs, key=lambda column: -costs[column])
    left = losses(worst)
    enough = 1 + next(at for at, still in enumerate(left) if not _ruinous(totals, still))
    enough = max(enough, sum(4 * cost > int(totals[among].sum()) for cost in costs.values()))
    worst, kept = worst[:enough], totals.sum() - left[enough - 1].sum()
    named = ", ".join(f"{quoted(column)} ({costs[column]:,})" for column in worst[:12])
    more = f" and {enough - 12:,} more" * (enough > 12)
    remedy = f"keep {kept:,} rows with --exclude {as_argument(*worst)}"
    if enough > _MOST_NAMED:
        remedy = "name the fuller columns in --predictors"
    keep = "" if (lost == totals).any() else " --incomplete use keeps such rows."
    return InputError(
        f"Missing values would cost {loss}. The columns responsible, with their missing cells in "
        f"those rows: {named}{more}. Fill them in, remove those rows, or {remedy}.{keep}"
    )


def _check_rows(schema: Schema, df: int) -> None:
    if not df:
        raise InputError(
            f"No class of {quoted(schema.target)} has two complete rows, so the variation within "
            "classes cannot be estimated. Add rows."
        )
    limits.check_means(len(schema.classes), len(schema.predictors))
