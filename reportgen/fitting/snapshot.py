"""The pass of `refresh`: record this run's rows, and find those that the run before lacked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.data.batches import Batch
from reportgen.fitting.rows import Rows, complete, take
from reportgen.fitting.study import Study
from reportgen.model.stored import Model
from reportgen.stats.fingerprints import TOP, Matcher, Seen, fingerprints
from reportgen.stats.moments import Marginals, marginals_of, merge_marginals

Candidates = tuple[np.ndarray, Batch]


@dataclass(frozen=True)
class Snapshot:
    """What the next run needs to know of this one's labelled rows, before any selection."""

    predictors: tuple[str, ...]
    classes: tuple[str, ...]
    marginals: Marginals
    seen: Seen


@dataclass(frozen=True)
class AddedRows:
    """The rows that an earlier run lacked, or a random `share` of them, and how many it lost.

    `right` counts by class those that the earlier model classifies correctly.
    """

    marginals: Marginals
    right: np.ndarray
    gone: int
    share: float


def compare_rows(
    study: Study, earlier: tuple[Snapshot, Model] | None
) -> tuple[Snapshot, AddedRows | None]:
    """New rows cannot be told from old once a predictor has gone, or if many rows are alike."""
    predictors, classes = study.dataset.schema.predictors, study.classes
    comparable = earlier and set(earlier[0].predictors) <= set(predictors)
    finder = _Finder(*earlier, predictors, classes) if earlier and comparable else None
    marginals, seen = _no_rows(classes, predictors), Seen.nothing()
    digest = partial(_digest, predictors, classes, finder.candidates if finder else None)
    for part, prints, candidates in Rows(study.dataset).map(digest, "Comparing"):
        marginals, seen = merge_marginals(marginals, part), seen.including(prints)
        if finder and candidates:
            finder.add(*candidates)
    return Snapshot(predictors, classes, marginals, seen), finder.result() if finder else None


def positions(wanted: Sequence[str], names: Sequence[str]) -> np.ndarray:
    """Where each wanted name stands among the names, or −1."""
    places = {name: place for place, name in enumerate(names)}
    return np.array([places.get(name, -1) for name in wanted], np.intp)


class _Finder:
    """Adds up the new rows. Matching depends on the rows before, so workers cannot do it."""

    def __init__(
        self, snapshot: Snapshot, model: Model, predictors: Sequence[str], classes: Sequence[str]
    ) -> None:
        self.model, self.matcher = model, Matcher(snapshot.seen)
        self.columns = positions(model.schema.predictors, predictors)
        self.to_earlier = positions(classes, model.schema.classes)
        self.marginals, self.right = _no_rows(classes, predictors), np.zeros(len(classes), np.intp)
        columns = positions(snapshot.predictors, predictors)
        ceiling = snapshot.seen.ceiling
        self.candidates = partial(_candidates, columns, snapshot.predictors, classes, ceiling)

    def add(self, prints: np.ndarray, batch: Batch) -> None:
        new, g = complete(take(batch, self.matcher.new(prints))), len(self.right)
        if len(new.y):
            self.marginals = merge_marginals(self.marginals, marginals_of(new.x, new.y, g))
            predicted = self.model.allocate(new.x[:, self.columns])[0]
            self.right += np.bincount(new.y[predicted == self.to_earlier[new.y]], minlength=g)

    def result(self) -> AddedRows | None:
        if not self.matcher.trustworthy:
            return None
        share = self.matcher.seen.ceiling / TOP
        return AddedRows(self.marginals, self.right, self.matcher.gone, share)


def _no_rows(classes: Sequence[str], predictors: Sequence[str]) -> Marginals:
    return marginals_of(np.empty((0, len(predictors))), np.empty(0, np.intp), len(classes))


def _digest(
    predictors: Sequence[str],
    classes: Sequence[str],
    candidates: Callable[[Batch], Candidates] | None,
    batch: Batch,
) -> tuple[Marginals, np.ndarray, Candidates | None]:
    prints = fingerprints(batch.x, batch.y, predictors, classes)
    whole = complete(batch)
    marginals = marginals_of(whole.x, whole.y, len(classes))
    return marginals, prints, candidates(batch) if candidates else None


def _candidates(
    columns: np.ndarray,
    predictors: Sequence[str],
    classes: Sequence[str],
    ceiling: int,
    batch: Batch,
) -> Candidates:
    """The rows of which the earlier snapshot can say whether it saw them."""
    prints = fingerprints(batch.x[:, columns], batch.y, predictors, classes)
    return prints[prints <= ceiling], take(batch, prints <= ceiling)
