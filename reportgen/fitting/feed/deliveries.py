"""The rows that the published run lacks, sorted by the run that brought them.

Each delivery is judged alone, so that no number of later rows can dilute a bad one.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from reportgen.data.batches import Batch
from reportgen.fitting.feed.features import can_score, predicted
from reportgen.fitting.feed.snapshot import Snapshot
from reportgen.fitting.feed.summary import RowSummary, positions
from reportgen.fitting.rows import complete, take
from reportgen.fitting.study import Study
from reportgen.model.stored import Model
from reportgen.stats.fingerprints import TOP, Matcher, Seen, fingerprints
from reportgen.stats.outliers import MOST_OUTLYING

# How far from the middle of the published range a value is wild, in halves of that range.
FAR_IF_GROSS, FAR_IF_MANY, FAR_ANYWAY = 2, 3, 10
MANY = 5  # And too large a share to be outliers.
MOST_NAMED = 5


class Delivery:
    """Adds up the rows of one delivery. `number` is None for those that came with this run.

    `previous_right` counts by class those that the published model gets right. `repeats` equal a
    published row. `wild_squares` sums the squared deviations of the `wild` ones, by predictor.
    """

    def __init__(self, number: int | None, study: Study) -> None:
        g, p = len(study.classes), len(study.plain.predictors)
        self.number, self.seen, self.repeats = number, Seen.nothing(), 0
        self.previous_right = np.zeros(g, np.intp)
        self.wild, self.wild_squares, self.wild_rows = 0, np.zeros(p), list[int]()
        self._rows, self._subjects = RowSummary.nothing(g, p), Seen.nothing()

    def add(self, batch: Batch, prints: np.ndarray, rows: RowSummary) -> None:
        self._rows, self.seen = self._rows + rows, self.seen.including(prints)
        if batch.subject is not None:
            self._subjects = self._subjects.including(batch.subject.view(np.uint64))

    @property
    def rows(self) -> RowSummary:
        """Scored by the better of the two models: rows that either can classify are not broken."""
        right = max(self._rows.right, self.previous_right, key=np.sum)
        return replace(self._rows, right=right, per_subject=self._subjects.crowding)


@dataclass(frozen=True)
class AddedRows:
    """The rows that the published run lacked, or a random `share` of them, and how many it lost.

    They `were_scored` unless the published model needs a text column that this run left out.
    """

    together: Delivery
    deliveries: list[Delivery]
    gone: int
    share: float
    were_scored: bool


class Sorter:
    """Matching depends on the rows before, so workers cannot do it."""

    def __init__(
        self, study: Study, published: Snapshot, model: Model, waiting: Mapping[int, Seen]
    ) -> None:
        self._schema, others = study.plain.dataset.schema, published.others
        self.study, self.model, self.published = study, model, published
        self.ceiling = min(published.seen.ceiling, others.ceiling if others else TOP)
        self.columns = positions(published.predictors, self._schema.predictors)
        self._plain_columns = positions(study.plain.predictors, self._schema.predictors)
        self._matcher = Matcher(published.seen.under(self.ceiling))
        self._others = others and Matcher(others.under(self.ceiling))
        self._waiting = {number: Matcher(seen) for number, seen in waiting.items()}
        self._deliveries = {number: Delivery(number, study) for number in (*waiting, None)}
        self._together = Delivery(None, study)
        self._can_score = can_score(model, self._schema)
        self._to_earlier = positions(study.classes, model.schema.classes)

    def add(self, batch: Batch, prints: np.ndarray, used: np.ndarray) -> None:
        """The next rows, with their fingerprints. Those that are `used` have a label and values."""
        new = np.zeros(len(prints), bool)
        new[used] = self._matcher.new(prints[used])
        if self._others:
            new[~used] = self._others.new(prints[~used])
        if not new.any():
            return
        batch, repeats = take(batch, new), self.published.seen.places(prints[new]) >= 0
        # Without its label, a row stays in its delivery when the label comes or is corrected.
        bare = fingerprints(batch.x[:, self.columns], None, self.published.predictors, ())
        left = np.ones(len(bare), bool)
        for number, delivery in self._deliveries.items():
            own = left.copy()
            if number is not None:
                own[left] = ~self._waiting[number].new(bare[left])
            left &= ~own
            if own.any():
                self._count(delivery, take(batch, own), bare[own])
                delivery.repeats += int(repeats[own].sum())

    def result(self) -> AddedRows | None:
        if not self._matcher.trustworthy:
            return None
        deliveries = [it for it in self._deliveries.values() if it.rows.rows]
        gone, share = self._matcher.gone, self.ceiling / TOP
        return AddedRows(self._together, deliveries, gone, share, self._can_score)

    def _count(self, delivery: Delivery, batch: Batch, prints: np.ndarray) -> None:
        g, plain = len(self.study.classes), replace(batch, x=batch.x[:, self._plain_columns])
        rows = RowSummary.of(plain, g, self._schema.incomplete)
        whole = complete(take(batch, batch.y >= 0))
        known, previous_right = take(whole, self._to_earlier[whole.y] >= 0), np.zeros(g, np.intp)
        if self._can_score:
            then = predicted(self.model, self._schema, known.x)
            previous_right = np.bincount(known.y[then == self._to_earlier[known.y]], minlength=g)
        now = predicted(self.study.model, self._schema, known.x)
        right = np.bincount(known.y[now == known.y], minlength=g)
        rows = replace(rows, scored=np.bincount(known.y, minlength=g), right=right)
        for tally in delivery, self._together:
            tally.add(batch, prints, rows)
            tally.previous_right += previous_right
        self._screen(delivery, complete(take(plain, plain.y >= 0)))

    def _screen(self, delivery: Delivery, batch: Batch) -> None:
        """The screen for gross outliers cannot see a fault that many rows share."""
        traits = self.published.traits
        deviations = np.abs(batch.x - (traits.low + traits.high) / 2)
        is_gross = np.isin(batch.row, self.study.screening.gross_rows)
        reach = (traits.high - traits.low) / 2
        outside = (deviations > FAR_IF_MANY * reach).sum(axis=0)
        are_many = outside >= max(MANY, MOST_OUTLYING * len(batch.y))
        far = np.where(is_gross[:, None], FAR_IF_GROSS, np.where(are_many, FAR_IF_MANY, FAR_ANYWAY))
        wild = deviations > far * reach
        rows = batch.row[wild.any(axis=1)]
        delivery.wild += len(rows)
        delivery.wild_squares += (np.where(wild, deviations, 0) ** 2).sum(axis=0)
        delivery.wild_rows += rows[: MOST_NAMED - len(delivery.wild_rows)].tolist()
