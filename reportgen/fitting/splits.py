"""Seeded, stratified splits into a holdout and folds. A subject's rows always stay together."""

from dataclasses import dataclass

import numpy as np

from reportgen.data.batches import Batch
from reportgen.fitting.rows import Rows
from reportgen.stats.clusters import by_first_appearance


@dataclass(frozen=True)
class Units:
    """The independent units: subjects where there are any, else the rows themselves.

    `label` is each row's class, or −1 where it takes no part. `subject` numbers the subjects of
    the rows that do, and `weight` has their weights. These few bytes per row are all that a split
    keeps in memory.
    """

    label: np.ndarray
    subject: np.ndarray | None
    weight: np.ndarray | None = None

    @property
    def count(self) -> int:
        return len(self._classes()) if self.subject is None else int(self.subject.max()) + 1

    def per_class(self, g: int) -> np.ndarray:
        """How many units have a row in each class."""
        if self.subject is None:
            return np.bincount(self._classes(), minlength=g)
        return np.bincount(np.unique(self.subject * g + self._classes()) % g, minlength=g)

    def holdout(self, share: float, seed: int) -> np.ndarray:
        """Mark `share` of each class's units, leaving at least one of them unmarked."""
        held = np.zeros(self.count, dtype=bool)
        for members in self._shuffled_strata(seed):
            held[members[: min(int(share * len(members) + 0.5), len(members) - 1)]] = True
        return self._spread(held)

    def folds(self, k: int, seed: int, repeat: int = 0) -> np.ndarray:
        """Deal the units of each class in turn into k folds."""
        fold = np.empty(self.count, dtype=np.int16)
        dealt = 0
        for members in self._shuffled_strata(seed + (repeat << 32)):
            turn = np.roll(np.arange(k, dtype=np.int16), -dealt)
            fold[members] = np.tile(turn, len(members) // k + 1)[: len(members)]
            dealt += len(members)
        return self._spread(fold)

    def _classes(self) -> np.ndarray:
        return self.label[self.label >= 0]

    def _shuffled_strata(self, seed: int) -> list[np.ndarray]:
        """A subject belongs to the stratum of its first row."""
        strata = self._classes()
        if self.subject is not None:
            strata = strata[np.unique(self.subject, return_index=True)[1]]
        rng = np.random.default_rng(seed)
        return [
            rng.permutation(np.flatnonzero(strata == k).astype(np.uint32))
            for k in np.unique(strata)
        ]

    def _spread(self, per_unit: np.ndarray) -> np.ndarray:
        per_row = np.zeros(len(self.label), dtype=per_unit.dtype)
        per_row[self.label >= 0] = per_unit if self.subject is None else per_unit[self.subject]
        return per_row


def read_units(rows: Rows, span: int) -> Units:
    label, subjects, weights = np.full(span, -1, dtype=np.int16), [], []
    for row, y, subject, weight in rows.map(_keys, "Planning validation"):
        label[row] = y
        if subject is not None:
            subjects.append(subject)
        if weight is not None:
            weights.append(weight)
    subject = by_first_appearance(np.concatenate(subjects)) if subjects else None
    return Units(label, subject, np.concatenate(weights) if weights else None)


def _keys(batch: Batch) -> tuple[np.ndarray, np.ndarray, np.ndarray | None, np.ndarray | None]:
    return batch.row, batch.y, batch.subject, batch.weight
