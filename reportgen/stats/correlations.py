"""How the predictors relate to each other."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, chdtrc, ndtri

from reportgen.stats.moments import Moments, marginals_of, standardized_within, within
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


def strongest_curvature(x: np.ndarray, y: np.ndarray, g: int) -> Curvature:
    """The pair of predictors for which a parabola improves most on a line, within classes.

    `gain` is the rise in R². Each class is standardized, and the score test uses the rows' own
    squared errors, so that unequal spread is not taken for a bend. Its p-value is
    Bonferroni-adjusted over all ordered pairs. No parabola can be drawn across only two values.
    """
    p, z = x.shape[1], standardized_within(x, y, g)
    squares = z**2 - marginals_of(z**2, y, g).means[y]
    sizes = np.maximum((z**2).sum(axis=0), TOLERANCE)
    bends = squares - z * ((squares * z).sum(axis=0) / sizes)  # What a line leaves of each square.
    bends[:, ((x == x.min(axis=0)) | (x == x.max(axis=0))).all(axis=0)] = 0
    gain = (bends.T @ z) ** 2 / np.outer(np.maximum((bends**2).sum(axis=0), TOLERANCE), sizes)
    across, along = np.unravel_index(np.where(np.eye(p), -1, gain).argmax(), gain.shape)
    line = z[:, across]
    errors = bends[:, across] * (z[:, along] - line * (line @ z[:, along] / sizes[across]))
    score = errors.sum() ** 2 / max(errors @ errors, TOLERANCE)
    adjusted = min(1.0, chdtrc(1, score) * p * (p - 1))
    return Curvature(int(across), int(along), gain[across, along], adjusted)


def canonical_correlation_matrix(between: np.ndarray, total: np.ndarray) -> np.ndarray:
    """R = Rxx⁻¹ Rxy Ryy⁻¹ Ryx, for predictors x and indicators y of the classes.

    It is T⁻¹B of the standardized predictors, so it does not depend on how the classes are coded.
    Its eigenvalues are the squared canonical correlations.
    """
    scale = np.sqrt(np.outer(np.diag(total), np.diag(total)))
    return np.linalg.solve(total / scale, between / scale)
