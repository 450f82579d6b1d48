"""For `changes`: the signs of a broken feed, which the default gates of `refresh` stop."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from reportgen.fitting.feed.deliveries import AddedRows, Delivery
from reportgen.fitting.feed.snapshot import Snapshot
from reportgen.fitting.feed.summary import RowSummary
from reportgen.fitting.study import Study
from reportgen.results.changes import Fault
from reportgen.stats import drift

WILD_VARIANCE = 0.2  # The share by which wild rows would raise a published variance.
DELIVERY_FALL = 0.1  # In accuracy.
UNUSABLE_RISE = 0.2  # In the share of rows.
FEWEST_UNUSABLE = 3
STEADY_RUNS = 5  # After growing so many times in a row, the data is not expected to shrink.


def faults(study: Study, published: Snapshot, now: Snapshot, new: AddedRows | None) -> list[Fault]:
    found = list(_shrinking(published, now.rows.labelled.n))
    for delivery in new.deliveries if new else ():
        number, rows = delivery.number, delivery.rows
        found += _unusable(published, rows, now, number)
        found += _repeated(published, delivery)
        found += _stuck(published, rows, now, number)
        found += list(_wild(study, published, delivery)) or _misclassified(published, delivery)
    if new is None or published.others is None:
        found += _unusable(published, _growth(published.rows, now.rows), now, None)
    return found or list(_less_accurate(published, now.rows))


def _shrinking(published: Snapshot, rows: int) -> Iterator[Fault]:
    """Against the baseline, and the size from which the data has been shrinking run after run."""
    sizes = published.baseline.sizes
    peak = sizes[-1]
    for size in reversed(sizes):
        if size < peak:
            break
        peak = size
    most, steps = max(peak, published.baseline.rows.labelled.n), list(pairwise(sizes))
    if rows < most / 2:
        yield Fault(kind="halved", rows=rows, of=most)
    elif sum(a < b for a, b in steps[-STEADY_RUNS:]) == STEADY_RUNS and rows < 0.9 * peak:
        yield Fault(kind="shrunk", rows=rows, of=peak)


def _growth(before: RowSummary, now: RowSummary) -> RowSummary:
    """Where the unusable rows that are new cannot be picked out, their number must do."""
    if not 0 < now.unusable - before.unusable <= now.rows - before.rows:
        return now
    return replace(now, rows=now.rows - before.rows, unusable=now.unusable - before.unusable)


def _unusable(
    published: Snapshot, rows: RowSummary, now: Snapshot, number: int | None
) -> Iterator[Fault]:
    if rows.unusable < max(FEWEST_UNUSABLE, rows.rows / 2):
        return
    for usual in published.rows, published.baseline.accepted:
        counts = usual.rows - usual.unusable, usual.rows, rows.rows - rows.unusable, rows.rows
        if usual.rows and not drift.fall(*counts, UNUSABLE_RISE).matters:
            return
    emptiest = [now.predictors[j] for j in np.flatnonzero(rows.gaps >= rows.gaps.max() / 2)]
    yield Fault(
        kind="unusable", rows=rows.unusable, of=rows.rows, brought_by=number, predictors=emptiest
    )


def _repeated(published: Snapshot, delivery: Delivery) -> Iterator[Fault]:
    """Copies that differ only in a column that is not in use, such as the time of an export."""
    are_distinct = len(published.seen.prints) >= 0.98 * published.seen.counts.sum()
    rows = delivery.rows.rows
    if are_distinct and delivery.repeats >= max(drift.FEWEST_ROWS, rows / 3):
        yield Fault(kind="repeated", rows=delivery.repeats, of=rows, brought_by=delivery.number)


def _stuck(
    published: Snapshot, rows: RowSummary, now: Snapshot, number: int | None
) -> Iterator[Fault]:
    """One value in every row, where that is too long a run for how seldom values used to repeat.

    A column that is set once per day or batch repeats often, and is spared.
    """
    n, traits = rows.pooled.n, published.traits
    independent = n / rows.per_subject
    if independent < drift.FEWEST_ROWS:
        return

    def is_constant(these: RowSummary) -> np.ndarray:
        return np.asarray(these.pooled.squares[0] <= 1e-12 * (traits.high - traits.low) ** 2)

    # The commonest value repeats more often than the average one, but at most the root as often.
    chance = traits.persistence ** ((independent - 1) / 2)
    stuck = is_constant(rows) & (chance < drift.LEVEL / len(chance)) & ~np.isnan(traits.kurtosis)
    if published.baseline.accepted.pooled.n > 1:
        stuck &= ~is_constant(published.baseline.accepted)
    if stuck.any():
        names = [now.predictors[j] for j in np.flatnonzero(stuck)]
        yield Fault(kind="stuck", rows=n, of=rows.rows, brought_by=number, predictors=names)


def _wild(study: Study, published: Snapshot, delivery: Delivery) -> Iterator[Fault]:
    harmed = delivery.wild_squares > WILD_VARIANCE * published.rows.labelled.squares.sum(axis=0)
    if harmed.any():
        yield Fault(
            kind="wild",
            rows=delivery.wild,
            of=delivery.rows.rows,
            brought_by=delivery.number,
            predictors=[study.plain.predictors[j] for j in np.flatnonzero(harmed)],
            first_rows=(study.dataset.file_rows(np.array(delivery.wild_rows)) + 1).tolist(),
        )


def _misclassified(published: Snapshot, delivery: Delivery) -> Iterator[Fault]:
    rows, accepted = delivery.rows, published.baseline.accepted
    fall = _fall(published, published.rows, rows, DELIVERY_FALL)
    if fall and (not accepted.scored.any() or _fall(published, accepted, rows, DELIVERY_FALL)):
        right, scored, expected = fall
        yield Fault(
            kind="misclassified",
            rows=right,
            of=scored,
            expected=expected,
            brought_by=delivery.number,
        )


def _less_accurate(published: Snapshot, rows: RowSummary) -> Iterator[Fault]:
    for usual in published.rows, published.baseline.rows:
        if fall := _fall(published, usual, rows, drift.SMALLEST_FALL):
            yield Fault(kind="less_accurate", rows=fall[0], of=fall[1], expected=fall[2])
            return


def _fall(
    published: Snapshot, usual: RowSummary, rows: RowSummary, smallest: float
) -> tuple[int, int, float] | None:
    """The rows that are right, those scored and the share to expect, if there is a clear fall."""
    both = (usual.scored > 0) & (rows.scored > 0)
    if not both.any():
        return None
    right, scored = int(rows.right[both].sum()), int(rows.scored[both].sum())
    expected, worth = drift.at_mix(usual.right[both], usual.scored[both], rows.scored[both])
    before, after = usual.designs(rows, published.traits.hit_likeness)
    counts = expected * worth / before, worth / before, right / after, scored / after
    return (right, scored, expected) if drift.fall(*counts, smallest).matters else None
