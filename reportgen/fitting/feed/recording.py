"""One pass over every row, usable or not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.data.batches import Batch
from reportgen.data.columns.schema import Schema
from reportgen.fitting.feed.deliveries import Sorter
from reportgen.fitting.feed.snapshot import Baseline, Snapshot
from reportgen.fitting.feed.summary import RowSummary, positions, unusable
from reportgen.fitting.feed.traits import Traits
from reportgen.fitting.rows import complete, take
from reportgen.fitting.study import Study
from reportgen.stats.fingerprints import Seen, fingerprints


@dataclass(frozen=True)
class _Digest:
    """`candidates` are the rows of which the published run can say whether it saw them.

    `stays` counts, by predictor, the usable rows that have the value of the row before.
    """

    rows: RowSummary
    prints: np.ndarray
    used: np.ndarray
    subjects: np.ndarray | None
    ends: np.ndarray
    stays: np.ndarray
    candidates: tuple[Batch, np.ndarray, np.ndarray] | None


def record(study: Study, number: int, confusion: np.ndarray, sorter: Sorter | None) -> Snapshot:
    """This run as its own baseline. `confusion` is cross-validated. The `sorter` sees the rows."""
    schema, predictors = study.plain.dataset.schema, study.plain.predictors
    rows = RowSummary.nothing(len(schema.classes), len(predictors))
    seen = others = subjects = Seen.nothing()
    (low, high), stays = np.full((2, len(predictors)), np.nan), np.zeros(len(predictors))
    earlier = (sorter.columns, sorter.published.predictors, sorter.ceiling) if sorter else None
    digest = partial(_digest, schema, predictors, earlier)
    for part in study.plain.dataset.with_gaps().map(digest, "Comparing"):
        stays += part.stays
        rows += part.rows
        seen = seen.including(part.prints[part.used])
        others = others.including(part.prints[~part.used])
        low, high = np.fmin(low, part.ends[0]), np.fmax(high, part.ends[1])
        if part.subjects is not None:
            subjects = subjects.including(part.subjects.view(np.uint64))
        if sorter and part.candidates:
            sorter.add(*part.candidates)
    scored, right = confusion.sum(axis=1), confusion.diagonal()
    rows = replace(rows, scored=scored, right=right, per_subject=subjects.crowding)
    traits = Traits.of(complete(study.plain.sample), low, high, stays / sum(study.dataset.counts))
    sample = complete(study.candidate_sample)
    if sample.subject is not None:
        hits = study.model.allocate(study.fit.narrow(sample.x))[0] == sample.y
        traits = traits.with_outcomes(sample.y, hits, sample.subject)
    baseline = Baseline.starting(number, rows)
    return Snapshot(predictors, schema.classes, rows, traits, seen, others, baseline, {})


def _digest(
    schema: Schema,
    predictors: tuple[str, ...],
    earlier: tuple[np.ndarray, Sequence[str], int] | None,
    whole: Batch,
) -> _Digest:
    batch, candidates = whole, None
    if predictors != schema.predictors:
        batch = replace(whole, x=whole.x[:, positions(predictors, schema.predictors)])
    used = (batch.y >= 0) & ~unusable(batch, schema.incomplete)
    prints = fingerprints(batch.x, batch.y, predictors, schema.classes)
    if earlier:
        columns, names, ceiling = earlier
        then = prints
        if names != predictors:
            then = fingerprints(whole.x[:, columns], batch.y, names, schema.classes)
        under = then <= ceiling
        candidates = take(whole, under), then[under], used[under]
    x = take(batch, used).x
    ends = np.array([end.reduce(x, axis=0, initial=np.nan) for end in (np.fmin, np.fmax)])
    rows = RowSummary.of(batch, len(schema.classes), schema.incomplete)
    stays = (x[1:] == x[:-1]).sum(axis=0)
    return _Digest(rows, prints, used, batch.subject, ends, stays, candidates)
