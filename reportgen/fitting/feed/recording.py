"""One pass over every row, usable or not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.data.batches import Batch
from reportgen.data.columns.schema import Schema
from reportgen.fitting.feed.deliveries import Sorter
from reportgen.fitting.feed.snapshot import Baseline, Snapshot
from reportgen.fitting.feed.summary import RowSummary, unusable
from reportgen.fitting.feed.traits import Traits
from reportgen.fitting.rows import complete, take
from reportgen.fitting.study import Study
from reportgen.stats.fingerprints import Seen, fingerprints


@dataclass(frozen=True)
class _Digest:
    """`candidates` are the rows of which the published run can say whether it saw them."""

    rows: RowSummary
    prints: np.ndarray
    used: np.ndarray
    subjects: np.ndarray | None
    ends: np.ndarray
    candidates: tuple[Batch, np.ndarray, np.ndarray] | None


def record(study: Study, number: int, confusion: np.ndarray, sorter: Sorter | None) -> Snapshot:
    """This run as its own baseline. `confusion` is cross-validated. The `sorter` sees the rows."""
    schema = study.dataset.schema
    rows = RowSummary.nothing(len(schema.classes), len(schema.predictors))
    seen = others = subjects = Seen.nothing()
    low, high = np.full((2, len(schema.predictors)), np.nan)
    earlier = (sorter.columns, sorter.published.predictors, sorter.ceiling) if sorter else None
    for part in study.dataset.with_gaps().map(partial(_digest, schema, earlier), "Comparing"):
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
    sample = complete(study.candidate_sample)
    hits = study.model.allocate(study.fit.narrow(sample.x))[0] == sample.y
    traits, baseline = Traits.of(sample, hits, low, high), Baseline.starting(number, rows)
    return Snapshot(schema.predictors, schema.classes, rows, traits, seen, others, baseline, {})


def _digest(
    schema: Schema, earlier: tuple[np.ndarray, Sequence[str], int] | None, batch: Batch
) -> _Digest:
    used, candidates = (batch.y >= 0) & ~unusable(batch, schema.incomplete), None
    prints = fingerprints(batch.x, batch.y, schema.predictors, schema.classes)
    if earlier:
        columns, names, ceiling = earlier
        then = prints
        if names != schema.predictors:
            then = fingerprints(batch.x[:, columns], batch.y, names, schema.classes)
        under = then <= ceiling
        candidates = take(batch, under), then[under], used[under]
    x = take(batch, used).x
    ends = np.array([end.reduce(x, axis=0, initial=np.nan) for end in (np.fmin, np.fmax)])
    rows = RowSummary.of(batch, len(schema.classes), schema.incomplete)
    return _Digest(rows, prints, used, batch.subject, ends, candidates)
