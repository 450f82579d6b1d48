"""From rows to rules. The full data and each fold go through the same choices."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.data.batches import Batch
from reportgen.fitting.rows import Rows, with_class_matrices
from reportgen.stats.canonical import Canonical
from reportgen.stats.factors import Factors, Terms
from reportgen.stats.incomplete import marginal
from reportgen.stats.moments import Marginals, Moments, moments_of, within
from reportgen.stats.rank import correlation, independent_columns
from reportgen.stats.rules import LinearRule, Rule, linear_rule, quadratic_rule, regularized_rule
from reportgen.stats.shrinkage import LEAST, ledoit_wolf, wide_functions
from reportgen.stats.stepwise import Selection, stepwise
from reportgen.stats.support import TooWide
from reportgen.stats.thresholds import Cutoff, Threshold


@dataclass(frozen=True)
class Recipe:
    """How a rule is made from rows, and how it is cross-validated if it is not left to the data.

    `pooling` is the λ of RDA, and `single` keeps only the predictor with the largest η². `folds`
    asks for that many, even where one row or subject at a time could be left out.
    """

    method: str
    shrinkage: str | float | None = None
    stepwise: bool = False
    repeats: int | None = None
    most_folds: int | None = None
    pooling: float = 1.0
    single: bool = False
    folds: int | None = None
    threshold: Threshold | None = None
    factors: Factors = ()

    @property
    def chooses_threshold(self) -> bool:
        return self.threshold is not None and self.threshold.posterior is None


@dataclass(frozen=True)
class Fit:
    """A rule on the `columns` that were kept out of the usable `candidates`."""

    candidates: np.ndarray
    selection: Selection | None
    columns: np.ndarray
    counts: np.ndarray
    shrinkage: float
    rule: Rule
    wide_functions: Canonical | None = None
    cutoff: Cutoff | None = None

    @property
    def cells(self) -> int:
        """About how many numbers it holds."""
        rule = self.rule
        whiteners = rule.whitener if isinstance(rule, LinearRule) else rule.whiteners
        return whiteners.size + 4 * rule.means.size

    def narrow(self, x: np.ndarray) -> np.ndarray:
        return _narrow(x, self.columns)

    def distances(self, x: np.ndarray) -> np.ndarray:
        """Squared distances from each class, of rows with a column for every candidate.

        Those of a row with gaps include what the gaps change in the rule's log determinants.
        """
        found = marginal(self.rule, self.narrow(x))
        return found.distances + found.shifts


def fit_rule(rows: Rows, summary: Marginals, recipe: Recipe) -> tuple[Fit, Marginals]:
    """Choose the predictors and the shrinkage, and fit. Also gives the chosen ones' moments."""
    candidates, summary = _usable(rows, summary, np.arange(summary.p))
    columns, selection = candidates, None
    if recipe.stepwise and len(columns):
        selection = _select(rows, summary, columns, Terms.of(recipe.factors, columns))
        kept = selection.columns
        columns, summary = _usable(rows, summary.select(kept), candidates[kept])
    if recipe.single and len(columns):
        best = np.argmax(summary.total_sd / summary.pooled_sd, keepdims=True)
        columns, summary = _usable(rows, summary.select(best), columns[best])
    chosen = partial(Fit, candidates, selection, columns, summary.counts)
    given = recipe.shrinkage if isinstance(recipe.shrinkage, float) else None

    if summary.wide and recipe.method != "lda":
        raise TooWide(summary.p, summary.df)
    if not isinstance(summary, Moments):
        held = rows.gather()
        functions, shrinkage = wide_functions(_narrow(held.x, columns), held.y, summary, given)
        lda = LinearRule(summary.means, functions.centre, functions.raw)
        return chosen(shrinkage, lda, functions), summary

    if recipe.method != "lda":
        summary = with_class_matrices(rows, summary, columns)
    assert isinstance(summary, Moments)
    shrinkage = given or 0.0
    if given is None and len(columns) and (recipe.shrinkage == "auto" or summary.wide):
        shrinkage = _choose_shrinkage(rows, summary, columns)
    if summary.wide:  # A fold of data that is not. Its distances must be in as many dimensions.
        shrinkage = max(shrinkage, LEAST)
    return chosen(shrinkage, _rule(summary, recipe, shrinkage)), summary


def _narrow(x: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return x if len(columns) == x.shape[1] else x[:, columns]


def _rule(moments: Moments, recipe: Recipe, shrinkage: float) -> Rule:
    if recipe.method == "rda":
        return regularized_rule(moments, recipe.pooling, shrinkage)
    return (linear_rule if recipe.method == "lda" else quadratic_rule)(moments, shrinkage)


def _usable(rows: Rows, summary: Marginals, columns: np.ndarray) -> tuple[np.ndarray, Marginals]:
    """A part of the rows can leave a column constant or dependent that is not so in the whole.

    It can even leave one class, and then no column is of any use.
    """
    varying = np.flatnonzero(summary.squares.sum(axis=0) * (summary.g > 1))
    if len(varying) < summary.p:
        columns, summary = columns[varying], summary.select(varying)
    if summary.wide:
        return columns, summary
    if not isinstance(summary, Moments):
        held = rows.gather()
        summary = moments_of(held.x[:, columns], held.y, len(summary.counts))
    independent = independent_columns(within(summary))
    return columns[independent], summary.select(independent)


def _select(rows: Rows, summary: Marginals, columns: np.ndarray, terms: Terms) -> Selection:
    if isinstance(summary, Moments):
        w = within(summary)
        return stepwise(summary, lambda kept: w[:, kept], terms)
    held = rows.gather()
    residuals = held.x[:, columns] - summary.means[held.y]
    return stepwise(summary, lambda kept: residuals.T @ residuals[:, kept], terms)


def _choose_shrinkage(rows: Rows, moments: Moments, columns: np.ndarray) -> float:
    task = partial(_fourth_powers, columns, moments.means, moments.pooled_sd)
    fourth = sum(rows.map(task, "Choosing shrinkage"))
    return ledoit_wolf(correlation(within(moments)), fourth, moments)


def _fourth_powers(columns: np.ndarray, means: np.ndarray, sd: np.ndarray, batch: Batch) -> float:
    """A row's gaps count as much as its other values do on average."""
    z = (batch.x[:, columns] - means[batch.y]) / sd
    seen = np.count_nonzero(~np.isnan(z), axis=1)
    return float(((np.nansum(z**2, axis=1) * len(columns) / seen.clip(1)) ** 2).sum())
