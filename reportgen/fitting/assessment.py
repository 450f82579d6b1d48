"""One rule, fitted and cross-validated. Every comparison is between two of these."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from itertools import chain

import numpy as np

from reportgen.data.batches import Batch
from reportgen.fitting.fit import Fit, Recipe, fit_rule
from reportgen.fitting.problem import Problem
from reportgen.fitting.rows import pieces, with_class_matrices
from reportgen.fitting.thresholds import with_cutoff, with_fold_cutoffs
from reportgen.fitting.validation import (
    FOLDS,
    MOST_REPEATS,
    Validation,
    most_repeats,
    plan_validation,
)
from reportgen.stats.accuracy import (
    Performance,
    confusion_matrix,
    mcnemar,
    weighted_performance,
    wilson_interval,
)
from reportgen.stats.canonical import Canonical, canonical, discriminants
from reportgen.stats.clusters import effective_size, obuchowski
from reportgen.stats.factors import Terms, joint_weight
from reportgen.stats.moments import Marginals, Moments, moments_of, pooled
from reportgen.stats.rank import correlation
from reportgen.stats.rules import allocate, linear_rule, log_scores

LEAST_REPEATS = 5
STEADY = 0.005
"""Folds are dealt again until the mean accuracy has a standard error as small as this."""
KEPT_CELLS = 20_000_000
"""Dealings are kept while they hold about this many numbers. One that is not is made again."""


@dataclass(frozen=True)
class PairedTest:
    """The rows that only the first rule gets right, and those that only the second does.

    The first rule's `lead` is their difference, with weights if there are any.
    """

    first_only: int
    second_only: int
    p: float
    lead: float


@dataclass(frozen=True)
class Assessment:
    """`moments` are those of the predictors that the fit kept.

    `actual` and `predicted` have a byte for each row, in the file's order. The prediction is the
    cross-validated one, from the most typical of as many dealings of folds as have `accuracies`.
    `weighted` has both confusion matrices again, with survey weights if there are any.
    """

    problem: Problem
    recipe: Recipe
    fit: Fit
    moments: Marginals
    validation: Validation
    apparent_confusion: np.ndarray
    confusion: np.ndarray
    weighted: np.ndarray
    actual: np.ndarray
    predicted: np.ndarray
    accuracies: list[float]

    @property
    def right(self) -> np.ndarray:
        return self.actual == self.predicted

    @property
    def units(self) -> np.ndarray:
        """How many independent rows of equal weight each class's recall is worth."""
        effective = None if self.moments.weights is None else self.moments.effective
        return self.validation.units if effective is None else effective

    @property
    def _stakes(self) -> tuple[np.ndarray, np.ndarray | None]:
        return self.problem.priors, self.problem.costs

    @cached_property
    def validated(self) -> Performance:
        return weighted_performance(self.confusion, self.weighted[1], *self._stakes)

    @cached_property
    def apparent(self) -> Performance:
        return weighted_performance(self.apparent_confusion, self.weighted[0], *self._stakes)

    @cached_property
    def functions(self) -> Canonical:
        """Shrinkage changes the rule. The functions stay classical wherever they can."""
        if self.fit.wide_functions is not None:
            return self.fit.wide_functions
        assert isinstance(self.moments, Moments)
        eigenvalues, raw = discriminants(self.moments, linear_rule(self.moments).whitener)
        return canonical(self.moments, eigenvalues, raw, pooled(self.moments) @ raw)

    @cached_property
    def terms(self) -> Terms:
        return Terms.of(self.recipe.factors, self.fit.columns)

    def moments_of(self, columns: np.ndarray) -> Moments:
        """Of a few kept predictors. Wide data has none stored, but all its rows are at hand."""
        if isinstance(self.moments, Moments):
            return self.moments.select(columns)
        rows = self.problem.sample
        return moments_of(rows.x[:, self.fit.columns[columns]], rows.y, self.moments.g)

    def term_weights(self, standardized: np.ndarray) -> np.ndarray:
        """From a weight per predictor, on the last axis, to one per term."""
        weights = standardized[..., self.terms.first]
        for term, columns in self.terms.factors.items():
            correlations = correlation(pooled(self.moments_of(columns)))
            weights[..., term] = joint_weight(standardized[..., columns], correlations)
        return weights

    def validated_scores(self, batch: Batch) -> np.ndarray:
        """The log scores of some of the rows under the rules that never saw them."""
        deviances = self.validation.deviances(batch, self.fit.distances(batch.x))
        return log_scores(deviances, self.problem.priors)

    def validated_classes(self, batch: Batch, scores: np.ndarray) -> np.ndarray:
        """Where those scores put the rows."""
        return allocate(scores, self.problem.costs, self.validation.cutoff(batch))

    def interval(self, alpha: float, label: int | None = None) -> tuple[float, float]:
        """Wilson's interval for the accuracy, or for the recall of one class."""
        which = slice(None) if label is None else slice(label, label + 1)
        hits, size = self.weighted[1].diagonal()[which].sum(), self.weighted[1][which].sum()
        if self.moments.weights is not None:
            rows_worth = self.moments.effective_total if label is None else self.units[label]
            return wilson_interval(min(hits / size, 1), rows_worth, alpha)
        if (subject := self._subject) is None:
            return wilson_interval(hits / size, size, alpha)
        rows = slice(None) if label is None else self.actual == label
        clusters = np.bincount(subject[rows], self.right[rows]), np.bincount(subject[rows])
        return wilson_interval(hits / size, effective_size(*clusters), alpha)

    def against(self, other_right: np.ndarray) -> PairedTest:
        """McNemar's test against the rule right on these rows, or else Obuchowski's form of it."""
        leads = self.right.astype(np.int8) - other_right
        only = int(np.count_nonzero(leads > 0)), int(np.count_nonzero(leads < 0))
        if self.moments.weights is not None:
            leads = leads * self.problem.units().weight
        elif (subject := self._subject) is not None:
            leads = np.bincount(subject, leads)
        else:
            return PairedTest(*only, mcnemar(*only), only[0] - only[1])
        return PairedTest(*only, obuchowski(leads), leads.sum())

    @property
    def _subject(self) -> np.ndarray | None:
        return self.problem.units().subject if self.problem.by_subject else None


Planner = Callable[[Problem, Recipe, Fit, int], Validation]


def assess(problem: Problem, recipe: Recipe, plan: Planner = plan_validation) -> Assessment:
    """Raises `Unsupported` if the rule cannot be fitted, to all rows or to those of some fold."""
    fit, moments = fit_rule(problem.rows, problem.summary, recipe)
    fit = with_cutoff(problem, recipe, fit)
    moments = with_class_matrices(problem.rows, moments, fit.columns)
    cells = FOLDS * fit.cells + problem.span + len(fit.counts) * len(problem.sample.y)

    @lru_cache(max(KEPT_CELLS // cells, 1))
    def dealt(repeat: int) -> Assessment:
        validation = plan(problem, recipe, fit, repeat)
        validation = with_fold_cutoffs(problem, recipe, validation)
        tables, (actual, predicted) = _classify_all(problem, fit, validation)
        apparent, confusion = tables[:2].astype(np.intp)
        found = validation, apparent, confusion, tables[-2:], actual, predicted
        return Assessment(problem, recipe, fit, moments, *found, [])

    accuracies: list[float] = []
    most = min(most_repeats(problem), LEAST_REPEATS if recipe.chooses_threshold else MOST_REPEATS)
    for repeat in range(recipe.repeats or most):
        dealing = dealt(repeat)
        accuracies.append(dealing.weighted[1].trace() / dealing.weighted[1].sum())
        if not dealing.validation.is_random or (not recipe.repeats and _is_steady(accuracies)):
            break
    typical = np.abs(np.array(accuracies) - np.mean(accuracies)).round(12).argmin()
    return replace(dealt(int(typical)), accuracies=accuracies)


def apparent_confusion(problem: Problem, fit: Fit) -> np.ndarray:
    """For a rule that cannot be cross-validated."""
    return _classify_all(problem, fit, None)[0][0].astype(np.intp)


def _is_steady(accuracies: list[float]) -> bool:
    count = len(accuracies)
    return count >= LEAST_REPEATS and np.std(accuracies, ddof=1) <= STEADY * np.sqrt(count)


def _classify_all(
    problem: Problem, fit: Fit, validation: Validation | None
) -> tuple[np.ndarray, np.ndarray]:
    task = partial(_classify, fit, validation, problem.priors, problem.costs)
    tables, classes = np.zeros(1, dtype=np.intp), []
    for more, each in chain.from_iterable(problem.rows.map(task, "Validating")):
        tables = tables + more
        classes.append(each)
    return tables, np.hstack(classes)


def _classify(
    fit: Fit,
    validation: Validation | None,
    priors: np.ndarray,
    costs: np.ndarray | None,
    batch: Batch,
) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each piece, both confusion matrices, and its actual and cross-validated classes.

    Where the rows have weights, both matrices follow again with those.
    """
    found = []
    for piece in pieces(batch, len(priors)):
        distances = fit.distances(piece.x)
        rules = [(distances + fit.rule.log_dets[:, None], fit.cutoff)]
        if validation:
            rules.append((validation.deviances(piece, distances), validation.cutoff(piece)))
        predicted = [allocate(log_scores(each, priors), costs, cutoff) for each, cutoff in rules]
        weights = [None] if piece.weight is None else [None, piece.weight]
        count = partial(confusion_matrix, piece.y, g=len(priors))
        tables = np.array([count(each, weights=it) for it in weights for each in predicted])
        found.append((tables, np.array([piece.y, predicted[-1]], dtype=np.uint8)))
    return found
