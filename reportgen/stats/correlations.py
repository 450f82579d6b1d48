"""How the predictors relate to each other."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, ndtri

from reportgen.stats.moments import Moments, marginals_of, within
from reportgen.stats.rank import TOLERANCE, correlation, inverse_diagonal


@dataclass(frozen=True)
class Correlations:
    first: np.ndarray
    second: np.ndarray
    r: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p: np.ndarray


def correlation_p(r: np.ndarray, df: int) -> np.ndarray:
    """The two-sided p-value of t = r √(df / (1 − r²))."""
    return betainc(df / 2, 0.5, np.maximum(1 - r**2, 0))


def strongest_correlations(scatter: np.ndarray, n: int, alpha: float) -> Correlations:
    """Pearson's r for every pair, strongest first, with its test and Fisher's z interval."""
    first, second = np.triu_indices(len(scatter), 1)
    r = correlation(scatter)[first, second]
    order = np.argsort(-np.abs(r), kind="stable")
    r = r[order]
    z = np.arctanh(r.clip(-1 + 1e-16, 1 - 1e-16))
    margin = ndtri(1 - alpha / 2) / np.sqrt(n - 3) if n > 3 else np.inf
    low, high = np.tanh(z - margin), np.tanh(z + margin)
    return Correlations(first[order], second[order], r, low, high, correlation_p(r, n - 2))


def variance_inflation(moments: Moments) -> np.ndarray:
    """VIF = 1 / (1 − R²), where R² is from regressing a predictor on the others within classes."""
    return inverse_diagonal(correlation(within(moments)))


@dataclass(frozen=True)
class Curvature:
    across: int
    along: int
    gain: float
    p: float


def strongest_curvature(residuals: np.ndarray, y: np.ndarray, g: int) -> Curvature:
    """The pair of predictors for which a parabola improves most on a line, within classes.

    `gain` is the rise in R². The p-value is Bonferroni-adjusted over all ordered pairs.
    """
    n, p = residuals.shape
    squares = residuals**2 - marginals_of(residuals**2, y, g).means[y]
    both = np.column_stack([residuals, squares])
    r = correlation(both.T @ both)
    linear, square = r[:p, :p], r[p:, :p]
    overlap = np.diag(square)[:, None]
    gain = (square - overlap * linear) ** 2 / np.maximum(1 - overlap**2, TOLERANCE)
    across, along = np.unravel_index(np.where(np.eye(p), -1, gain).argmax(), gain.shape)
    partial = np.sqrt(gain[across, along] / max(1 - linear[across, along] ** 2, TOLERANCE))
    adjusted = min(1.0, float(correlation_p(partial, n - g - 2)) * p * (p - 1))
    return Curvature(int(across), int(along), gain[across, along], adjusted)
