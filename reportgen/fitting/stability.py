"""How far the weights of LD1 can be trusted, by the bootstrap."""

from dataclasses import dataclass

import numpy as np

from reportgen.fitting.assessment import Assessment
from reportgen.fitting.rows import class_shares, complete, subsample
from reportgen.stats.bootstrap import first_function, resampled_weights

MOST_ROWS = 2_000
RESAMPLES, LEAST_RESAMPLES = 200, 50
MOST_WORK = 4e9
"""Resamples × rows × predictors². Fewer are drawn to stay under this, or none."""


@dataclass(frozen=True)
class Stability:
    """For each predictor, the interval of its standardized weight and how often that is largest.

    The indicators of a factor lead together.
    """

    resamples: int
    low: np.ndarray
    high: np.ndarray
    leads: np.ndarray


def weight_stability(rule: Assessment, alpha: float) -> Stability | None:
    """Where a sample stands in for the rows, its variation is scaled to their number."""
    problem, moments = rule.problem, rule.moments
    most = max(MOST_ROWS, 10 * moments.p)
    rows = subsample(complete(problem.sample), moments.counts, most, problem.seed)
    resamples = min(RESAMPLES, int(MOST_WORK / (len(rows.y) * moments.p**2)))
    if moments.wide or moments.p == 1 or resamples < LEAST_RESAMPLES:
        return None
    unit = rows.row if rows.subject is None else rows.subject
    weights = resampled_weights(rows.y, unit, resamples, problem.seed)
    x = (rule.fit.narrow(rows.x) - moments.grand_mean) / moments.pooled_sd
    weights = np.vstack([np.ones(len(x)), weights])
    if rows.weight is not None:
        weights *= class_shares(rows) * np.bincount(rows.y)[rows.y]
    found = first_function(x, rows.y, moments.masses, weights)
    found *= np.where(found @ rule.functions.structure[:, 0] < 0, -1, 1)[:, None]
    drawn = np.array([len(np.unique(unit[rows.y == k])) for k in range(moments.g)])
    units = moments.effective if moments.imputed else rule.validation.units
    assert units is not None
    scale = np.sqrt((1 / units).sum() / (1 / drawn).sum())
    draws = rule.functions.standardized[:, 0] + scale * (found[1:] - found[0])
    leaders = np.abs(rule.term_weights(draws)).argmax(axis=1)
    leads = np.bincount(leaders, minlength=moments.p)[rule.terms.of_column] / resamples
    low, high = np.quantile(draws, [alpha / 2, 1 - alpha / 2], axis=0)
    return Stability(resamples, low, high, leads)
