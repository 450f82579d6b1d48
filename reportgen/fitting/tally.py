"""The second pass: classify each batch, and add up what happened."""

from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from reportgen.data.batches import Batch
from reportgen.fitting.fit import Fit
from reportgen.fitting.rows import take
from reportgen.fitting.validation import Folds, Validation
from reportgen.model.stored import Model
from reportgen.stats.accuracy import confusion_matrix
from reportgen.stats.canonical import Canonical, allocate_by_cutoffs
from reportgen.stats.rules import LinearRule, allocate, log_scores, posteriors

MOST_CASES = 1_000
CELLS_AT_ONCE = 60_000
"""Working arrays of this size stay in the processor's cache."""


@dataclass(frozen=True)
class Tally:
    """`counts` add up across batches. Each list of `cases` keeps the rows that `rank` first."""

    counts: dict[str, np.ndarray] = field(default_factory=dict)
    cases: dict[str, dict[str, np.ndarray]] = field(default_factory=dict)

    def __add__(self, other: "Tally") -> "Tally":
        counts, cases = self.counts | other.counts, self.cases | other.cases
        for name in self.counts.keys() & other.counts.keys():
            counts[name] = self.counts[name] + other.counts[name]
        for name in self.cases.keys() & other.cases.keys():
            a, b = self.cases[name], other.cases[name]
            cases[name] = _foremost({key: np.concatenate([a[key], b[key]]) for key in a})
        return Tally(counts, cases)


def _foremost(cases: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    order = np.argsort(cases["rank"], kind="stable")[:MOST_CASES]
    return {key: values[order] for key, values in cases.items()}


@dataclass(frozen=True)
class OutlierScreen:
    """The unshrunk pooled fit, and the D² beyond which a row is an outlier of its class."""

    rule: LinearRule
    limits: np.ndarray


@dataclass(frozen=True)
class Classifier:
    """All that a worker needs to classify a batch."""

    fit: Fit
    validation: Validation
    fitted: tuple[str, ...]
    validated: tuple[str, ...]
    model: Model
    functions: Canonical
    screen: OutlierScreen | None
    held_out: np.ndarray | None

    def __call__(self, batch: Batch) -> Tally:
        step = max(1_000, CELLS_AT_ONCE // max(batch.x.shape[1], len(self.fit.counts)))
        parts = (take(batch, slice(at, at + step)) for at in range(0, len(batch.y), step))
        return reduce(Tally.__add__, map(self._route, parts), Tally())

    def validated_scores(self, batch: Batch) -> np.ndarray:
        """The chosen rule's cross-validated log scores."""
        distances = self.model.rule.squared_distances(self.fit.narrow(batch.x))
        deviances = self.validation.deviances(self.model.method, batch, distances)
        return log_scores(deviances, self.model.priors)

    def _route(self, batch: Batch) -> Tally:
        unlabelled = batch.y < 0
        held = np.zeros_like(unlabelled) if self.held_out is None else self.held_out[batch.row]
        tally = self._training(take(batch, ~(unlabelled | held)))
        for name, which in (("test", held), ("unlabelled", unlabelled)):
            if which.any():
                part = take(batch, which)
                narrowed = Batch(self.fit.narrow(part.x), part.y, part.row, None)
                tally += classify_new(self.model, name, narrowed)
        return tally

    def _training(self, batch: Batch) -> Tally:
        x, y, g = self.fit.narrow(batch.x), batch.y, len(self.fit.counts)
        priors, costs = self.model.priors, self.model.costs
        ld1 = self.functions.scores(x, 1)[:, 0]
        predicted = {"ld1": allocate_by_cutoffs(ld1, self.functions.centroids[:, 0])}
        tally = Tally()
        for method in self.fitted:
            rule = self.fit.rule(method)
            distances = rule.squared_distances(x)
            scores = log_scores(distances + rule.log_dets[:, None], priors)
            predicted[method] = allocate(scores, costs)
            if method in self.validated:
                scores = log_scores(self.validation.deviances(method, batch, distances), priors)
                predicted[f"{method}_cv"] = allocated = allocate(scores, costs)
                if method == self.model.method:
                    tally.cases["misclassified"] = _misclassified(batch, allocated, scores)
            if method == "lda" and self.screen:
                if self.screen.rule is not rule:
                    distances = self.screen.rule.squared_distances(x)
                tally += _outliers(batch, distances, self.screen.limits)
        tally.counts.update({name: confusion_matrix(y, to, g) for name, to in predicted.items()})
        if "qda" in self.validated:
            right = [predicted[name] == y for name in ("lda_cv", "qda_cv")]
            tally.counts["right_by_rule"] = confusion_matrix(right[0], right[1], 2)
            if isinstance(folds := self.validation, Folds):
                lead = right[1].astype(int) - right[0]
                tally.counts["qda_lead"] = np.bincount(folds.fold[batch.row], lead, len(folds.fits))
        return tally


def _misclassified(
    batch: Batch, predicted: np.ndarray, scores: np.ndarray
) -> dict[str, np.ndarray]:
    wrong = np.flatnonzero(predicted != batch.y)
    actual, predicted, each = batch.y[wrong], predicted[wrong], np.arange(len(wrong))
    chances = posteriors(scores.take(wrong, axis=1))
    return _foremost(
        {
            "rank": chances[actual, each],
            "row": batch.row[wrong],
            "actual": actual,
            "predicted": predicted,
            "posterior_actual": chances[actual, each],
            "posterior": chances[predicted, each],
        }
    )


def _outliers(batch: Batch, distances: np.ndarray, limits: np.ndarray) -> Tally:
    own = distances[batch.y, np.arange(len(batch.y))]
    far = np.flatnonzero(own > limits[batch.y])
    cases = {
        "rank": -own[far],
        "row": batch.row[far],
        "actual": batch.y[far],
        "nearest": distances[:, far].argmin(axis=0),
        "d2": own[far],
    }
    counts = np.bincount(batch.y[far], minlength=len(limits))
    return Tally({"outliers": counts}, {"outliers": _foremost(cases)})


def classify_new(model: Model, name: str, batch: Batch) -> Tally:
    """Tally rows that had no part in the fit, under keys that start with `name`."""
    g, labelled = len(model.priors), batch.y >= 0
    predicted, chances, atypical = model.allocate(batch.x)
    counts = {
        f"{name}_confusion": confusion_matrix(batch.y[labelled], predicted[labelled], g),
        f"{name}_predicted": np.bincount(predicted, minlength=g),
        f"{name}_atypical": atypical.sum(),
    }
    cases = {
        "rank": batch.row,
        "row": batch.row,
        "predicted": predicted,
        "posterior": chances[predicted, np.arange(len(predicted))],
        "atypical": atypical,
    }
    return Tally(counts, {name: _foremost(cases)})
