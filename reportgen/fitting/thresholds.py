"""Give a rule its threshold. One that comes from the data is chosen again in every fold."""

from dataclasses import replace

import numpy as np
from scipy.special import logit

from reportgen.fitting.fit import Fit, Recipe
from reportgen.fitting.problem import Problem
from reportgen.fitting.validation import FOLDS, Folds, Validation, plan_validation
from reportgen.stats.rules import log_scores
from reportgen.stats.support import InFold, SmallClass, Unsupported
from reportgen.stats.thresholds import Cutoff, best_threshold, evidence, implied_costs

FEWEST_UNITS = 2
FARTHEST = 1e12
"""Stands for the infinite log odds of a row whose class is lacking from its fold's rule."""


def at_threshold(problem: Problem, recipe: Recipe) -> Problem:
    """With a given threshold as costs, so that a search looks for the rule that is best there."""
    if (goal := recipe.threshold) is None or goal.posterior is None:
        return problem
    return replace(problem, costs=implied_costs(goal.positive, goal.posterior))


def with_cutoff(problem: Problem, recipe: Recipe, fit: Fit) -> Fit:
    """A threshold is chosen on cross-validated posteriors, since a rule is too sure of its own."""
    if (goal := recipe.threshold) is None:
        return fit
    if goal.posterior is not None:
        return replace(fit, cutoff=Cutoff(goal.positive, float(logit(goal.posterior))))
    inner = plan_validation(problem, replace(recipe, threshold=None, most_folds=FOLDS), fit)
    sample = problem.sample
    scores = log_scores(inner.deviances(sample, fit.distances(sample.x)), problem.priors)
    odds = evidence(scores, goal.positive).clip(-FARTHEST, FARTHEST)
    weights = np.ones(len(odds)) if sample.weight is None else sample.weight
    chosen = best_threshold(odds, sample.y == goal.positive, weights, goal.sensitivity)
    return replace(fit, cutoff=Cutoff(goal.positive, chosen))


def with_fold_cutoffs(problem: Problem, recipe: Recipe, validation: Validation) -> Validation:
    """Each fold's threshold comes from the rows outside it alone."""
    if recipe.threshold is None or not isinstance(validation, Folds):
        return validation
    fits = []
    try:
        for number, fit in enumerate(validation.fits):
            rest = problem
            if recipe.chooses_threshold:
                if (rows := int(fit.counts.min())) < FEWEST_UNITS:
                    raise SmallClass(int(fit.counts.argmin()), rows, FEWEST_UNITS)
                rest = problem.without(np.flatnonzero(validation.fold == number))
            fits.append(with_cutoff(rest, recipe, fit))
    except Unsupported as error:
        raise InFold(error) from None
    return replace(validation, fits=tuple(fits))
