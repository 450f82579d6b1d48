"""The last pass: single rows that are misclassified, outlying, held out or unlabelled."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.data.batches import Batch
from reportgen.data.dataset import Dataset
from reportgen.fitting.assessment import Assessment
from reportgen.fitting.fit import Fit
from reportgen.fitting.rows import pieces, take
from reportgen.fitting.validation import Validation
from reportgen.model.stored import Model
from reportgen.stats.accuracy import confusion_matrix
from reportgen.stats.canonical import Canonical, allocate_by_cutoffs
from reportgen.stats.incomplete import marginal
from reportgen.stats.rules import Rule, allocate, log_scores, posteriors

MOST_CASES = 1_000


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

    rule: Rule
    limits: np.ndarray


@dataclass(frozen=True)
class Classifier:
    """All that a worker needs to list the rows of a batch that are worth a look."""

    fit: Fit
    validation: Validation
    model: Model
    functions: Canonical
    screen: OutlierScreen | None
    held_out: np.ndarray | None

    def __call__(self, batch: Batch) -> Tally:
        return sum(map(self._route, pieces(batch, len(self.fit.counts))), Tally())

    def _route(self, batch: Batch) -> Tally:
        unlabelled = batch.y < 0
        held = np.zeros_like(unlabelled) if self.held_out is None else self.held_out[batch.row]
        tally = self._training(take(batch, ~(unlabelled | held)))
        for name, which in (("test", held), ("unlabelled", unlabelled)):
            if which.any():
                part = take(batch, which)
                tally += classify_new(self.model, name, replace(part, x=self.fit.narrow(part.x)))
        return tally

    def _training(self, batch: Batch) -> Tally:
        x, distances = self.fit.narrow(batch.x), self.fit.distances(batch.x)
        ld1 = self.functions.scores(self.model.filled(x), 1)[:, 0]
        by_ld1 = allocate_by_cutoffs(ld1, self.functions.centroids[:, 0])
        scores = log_scores(self.validation.deviances(batch, distances), self.model.priors)
        predicted = allocate(scores, self.model.costs, self.validation.cutoff(batch))
        tally = Tally(
            _confusions("ld1", batch, by_ld1, len(self.fit.counts)),
            {"misclassified": _misclassified(batch, predicted, scores)},
        )
        if self.screen is None:
            return tally
        if self.screen.rule is not self.fit.rule:
            distances = marginal(self.screen.rule, x).distances
        return tally + _outliers(batch, distances, self.screen.limits)


def _confusions(name: str, batch: Batch, predicted: np.ndarray, g: int) -> dict[str, np.ndarray]:
    """The confusion matrix and, for rows with weights, that of those and of their squares."""
    found = {name: confusion_matrix(batch.y, predicted, g)}
    if batch.weight is not None:
        found[f"{name}_weighted"] = confusion_matrix(batch.y, predicted, g, batch.weight)
        found[f"{name}_squares"] = confusion_matrix(batch.y, predicted, g, batch.weight**2)
    return found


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


def validated_rows(rule: Assessment, dataset: Dataset) -> Iterator[np.ndarray]:
    """A pass that gives each fitted row's position, cross-validated class and posteriors."""
    for batch in rule.problem.rows.batches():
        for piece in pieces(batch, len(rule.confusion)):
            scores = rule.validated_scores(piece)
            rows, classes = dataset.file_rows(piece.row), rule.validated_classes(piece, scores)
            yield np.vstack([rows, classes, posteriors(scores)])


def classify_new(model: Model, name: str, batch: Batch) -> Tally:
    """Tally rows that had no part in the fit, under keys that start with `name`."""
    g, labelled = len(model.priors), batch.y >= 0
    predicted, chances, atypical = model.allocate(batch.x)
    counts = {
        **_confusions(f"{name}_confusion", take(batch, labelled), predicted[labelled], g),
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
