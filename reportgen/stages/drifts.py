"""For `changes`: the predictors that have drifted, from the published run or from the baseline."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.fitting.feed.snapshot import Baseline, Snapshot
from reportgen.fitting.feed.summary import RowSummary
from reportgen.fitting.feed.traits import Traits
from reportgen.results.changes import Drift, DriftKind
from reportgen.stats import drift

ENOUGH_RECENT = 100
"""Smaller deliveries are added up to about this many rows, to be compared with the baseline."""


def recent(baseline: Baseline, new: RowSummary) -> RowSummary:
    is_full = baseline.recent.rows >= 2 * ENOUGH_RECENT
    return new if new.rows >= ENOUGH_RECENT or (is_full and new.rows) else baseline.recent + new


def evidence(
    before: RowSummary, after: RowSummary, published: Snapshot
) -> dict[DriftKind, drift.Shifts]:
    """What is no further from the rows that were accepted is the new normal."""
    found = _tests(before, after, published.traits)
    if published.baseline.accepted.rows:
        for kind, own in _tests(published.baseline.accepted, after, published.traits).items():
            excused = ~own.matters & (np.abs(own.effect) < np.abs(found[kind].effect))
            found[kind] = replace(found[kind], excused=excused)
    return found


def _tests(before: RowSummary, after: RowSummary, traits: Traits) -> dict[DriftKind, drift.Shifts]:
    designs = partial(before.designs, after)
    labelled, unlabelled = (before.labelled, after.labelled), (before.pooled, after.unlabelled)
    within, overall = traits.likeness, np.maximum(traits.likeness, traits.class_likeness)
    return {
        "mean": drift.shifts(*labelled, designs(within)),
        "spread": drift.spreads(*labelled, traits.kurtosis, designs(within**2)),
        "unlabelled_mean": drift.shifts(*unlabelled, designs(overall)).together(),
        "unlabelled_spread": drift.spreads(*unlabelled, traits.kurtosis, designs(overall**2)),
        "missing": drift.gaps(before.gaps, before.rows, after.gaps, after.rows, designs(1.0)),
    }


def drifts(
    published: Snapshot, now: Snapshot, sets: Sequence[tuple[int | None, RowSummary]], are_new: bool
) -> list[Drift]:
    """One for each predictor and kind, from the first of the sets of rows that shows it.

    Each set comes with the run that brought it.
    """
    baseline = published.baseline
    pairs = [(False, number, published.rows, rows) for number, rows in sets]
    if are_new:
        pairs += [(True, number, baseline.rows, recent(baseline, rows)) for number, rows in sets]
    found: dict[tuple[str, str], Drift] = {}
    for from_baseline, number, before, after in pairs:
        for kind, tests in evidence(before, after, published).items():
            for k, j in strongest(tests):
                size = tests.effect[k, j]
                one = Drift(
                    predictor=now.predictors[j],
                    kind=kind,
                    within=now.classes[k] if k < len(tests.effect) - 1 else None,
                    size=np.exp(size) if kind.endswith("spread") else size,
                    p=tests.p[k, j],
                    from_baseline=from_baseline,
                    brought_by=number,
                )
                found.setdefault((one.predictor, kind), one)
    return list(found.values())


def strongest(tests: drift.Shifts) -> Iterator[tuple[int, int]]:
    """The row and column of the best evidence on each predictor that has moved, largest first.

    A move of all classes has its smallest p in the joint test; a move of one, in its own.
    """
    matters = tests.matters
    rows = np.where(matters, -np.abs(tests.t), np.inf).argmin(axis=0)
    moved = [(int(k), j) for j, k in enumerate(rows) if matters[k, j]]
    yield from sorted(moved, key=lambda at: -abs(tests.effect[at]))
