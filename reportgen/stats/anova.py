"""One predictor at a time: alone, given the others, and between pairs of classes."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc, stdtr, stdtrit

from reportgen.stats.moments import Marginals, Moments, total, within
from reportgen.stats.rank import inverse_diagonal


@dataclass(frozen=True)
class Anova:
    ss_between: np.ndarray
    ss_within: np.ndarray
    ms_between: np.ndarray
    ms_within: np.ndarray
    f: np.ndarray
    p: np.ndarray
    eta2: np.ndarray


def anova(moments: Marginals) -> Anova:
    """F is the variance between classes over that within; η² is the share between classes."""
    ss_between, ss_within = (moments.offsets**2).sum(axis=0), moments.over_classes(moments.squares)
    ms_between, ms_within = ss_between / (moments.g - 1), ss_within / moments.df
    f = ms_between / ms_within
    p = fdtrc(moments.g - 1, moments.df, f)
    eta2 = ss_between / (ss_between + ss_within)
    return Anova(ss_between, ss_within, ms_between, ms_within, f, p, eta2)


@dataclass(frozen=True)
class PartialF:
    wilks: np.ndarray
    f: np.ndarray
    df2: int
    p: np.ndarray


def partial_f(wilks: np.ndarray, others: int, moments: Marginals) -> PartialF:
    """Test a partial Λ: the factor by which one predictor lowers the Λ of `others` predictors."""
    df1, df2 = moments.g - 1, moments.df - others
    f = np.maximum(1 / wilks - 1, 0) * df2 / df1
    return PartialF(wilks, f, df2, fdtrc(df1, df2, f))


def f_to_remove(moments: Moments) -> PartialF:
    """What each predictor adds to all the others: an analysis of covariance."""
    wilks = inverse_diagonal(total(moments)) / inverse_diagonal(within(moments))
    return partial_f(wilks, moments.p - 1, moments)


@dataclass(frozen=True)
class Contrasts:
    """One row per predictor, and one column per pair of classes."""

    difference: np.ndarray
    margin: np.ndarray
    d: np.ndarray
    p: np.ndarray


def pairwise(moments: Marginals, alpha: float) -> Contrasts:
    """Pooled t tests and intervals, Bonferroni-adjusted over the pairs of each predictor."""
    first, second = np.triu_indices(moments.g, 1)
    sd = moments.pooled_sd[:, None]
    difference = (moments.means[second] - moments.means[first]).T
    error = sd * np.sqrt(1 / moments.counts[first] + 1 / moments.counts[second])
    p = 2 * stdtr(moments.df, -np.abs(difference / error))
    margin = error * stdtrit(moments.df, 1 - alpha / (2 * len(first)))
    return Contrasts(difference, margin, difference / sd, np.minimum(p * len(first), 1))
