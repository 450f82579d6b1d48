"""Settle the predictors: leave out redundant ones, and count the rows that missing values cost."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Predictors:
    """Counts are per class, with a last entry for unlabelled rows."""

    schema: Schema
    left_out: dict[str, str]
    complete: np.ndarray
    incomplete: np.ndarray


def select_predictors(
    schema: Schema,
    parts: Parts,
    encode: Callable[[Schema], Encoder],
    totals: np.ndarray,
    missing: Mapping[str, int],
) -> Predictors:
    """`totals` counts the rows read of each class, and `missing` the gaps in each column."""
    classes = len(schema.classes)
    left_out: dict[str, str] = {}
    while schema.predictors:
        encoder = encode(schema)
        gappy = [index for index, (column, _) in enumerate(schema.terms) if column in missing]
        lost = np.zeros((1 + len(gappy), classes + 1), dtype=int)
        if gappy:
            lost = sum(parts.map(partial(_gaps, encode(schema.select(gappy)), classes)), lost)
        complete = totals - lost[0]
        df = complete[:-1].sum() - np.count_nonzero(complete[:-1])
        found = redundant(parts, encoder, classes, len(schema.predictors) <= df) if df else {}
        # Once a column with gaps is gone its rows are back, and the others are judged on those.
        found = {index: found[index] for index in gappy if index in found} or found
        if not found or not set(found) & set(gappy):
            by_column = {schema.terms[at][0]: row for at, row in zip(gappy, lost[1:], strict=True)}
            _check_losses(schema.classes, totals[:-1], lost[0, :-1], by_column)
        if not found:
            _check_rows(schema, int(df))
            return Predictors(schema, left_out, complete, lost[0])
        left_out |= {schema.predictors[index]: reason for index, reason in found.items()}
        schema = schema.select([at for at in range(len(schema.predictors)) if at not in found])
    return Predictors(schema, left_out, totals, 0 * totals)


def _gaps(encoder: Encoder, classes: int, part: Part, _: int) -> np.ndarray:
    """By class: the rows with any gap, then those with a gap in each predictor."""
    gaps = np.isnan(encoder.values(part))
    labels = encoder.labels(part) % (classes + 1)
    rows = [gaps.any(axis=0), *gaps]
    return np.array([np.bincount(labels[row], minlength=classes + 1) for row in rows])


def _check_losses(
    classes: Sequence[str], totals: np.ndarray, lost: np.ndarray, gaps: Mapping[str, np.ndarray]
) -> None:
    gone = np.flatnonzero(lost == totals)
    if 2 * lost.sum() > totals.sum():
        among = np.arange(len(classes))
        loss = f"{lost.sum():,} of the {totals.sum():,} labelled rows"
    elif len(gone):
        among = gone
        loss = f"every row of class {listed(classes[index] for index in gone.tolist())}"
    else:
        return
    costs = {column: int(row[among].sum()) for column, row in gaps.items() if row[among].any()}
    worst = sorted(costs, key=lambda column: -costs[column])[:8]
    named = ", ".join(f"{quoted(column)} ({costs[column]:,})" for column in worst)
    more = f" and {len(costs) - len(worst):,} more" * (len(costs) > len(worst))
    raise InputError(
        f"Missing values would cost {loss}. The columns responsible, with their missing cells in "
        f"those rows: {named}{more}. Fill them in, remove those rows, or leave columns out, as in "
        f"--exclude {as_argument(worst[0])}."
    )


def _check_rows(schema: Schema, df: int) -> None:
    if not df:
        raise InputError(
            f"No class of {quoted(schema.target)} has two complete rows, so the variation within "
            "classes cannot be estimated. Add rows."
        )
    if len(schema.predictors) <= df:
        limits.check_covariances(len(schema.classes), len(schema.predictors))
