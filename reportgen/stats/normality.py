"""Tests of normality within one class."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, chdtrc, chdtri, ndtr

from reportgen.stats.moments import centre
from reportgen.stats.rank import rank, whitener


def shapiro_wilk(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """W and its p-value for each column. Both need three rows and a column that varies."""
    from scipy.stats import shapiro

    w, p = np.full((2, rows.shape[1]), np.nan)
    spread = np.ptp(rows, axis=0)
    for j in np.flatnonzero(spread) if len(rows) >= 3 else ():
        w[j], p[j] = shapiro((rows[:, j] - rows[0, j]) / spread[j])
    return w, p


@dataclass(frozen=True)
class Mardia:
    """All NaN for a class that is too small or singular."""

    skewness: float = np.nan
    chi2: float = np.nan
    df: float = np.nan
    skewness_p: float = np.nan
    kurtosis: float = np.nan
    expected: float = np.nan
    z: float = np.nan
    kurtosis_p: float = np.nan


def sphere(rows: np.ndarray) -> np.ndarray | None:
    """The rows with mean zero and covariance I (divisor n), or None where they span too little."""
    n, p = rows.shape
    deviations = centre(rows)[1]
    scatter = deviations.T @ deviations
    return deviations @ whitener(scatter / n) if n > p and rank(scatter) == p else None


def chi2_distances(z: np.ndarray) -> np.ndarray:
    """Squared distances of sphered rows, moved from their exact Beta law to χ² with p df."""
    n, p = z.shape
    if n < p + 2:
        return np.full(n, np.nan)
    tails = betainc((n - p - 1) / 2, p / 2, np.maximum(1 - (z**2).sum(axis=1) / (n - 1), 0))
    return chdtri(p, np.maximum(tails, 1e-300))


def mardia(z: np.ndarray) -> Mardia:
    """Multivariate skewness b₁ and kurtosis b₂ of sphered rows.

    The tests use Mardia's (1974) finite-sample moments. The large-sample ones reject normal
    data far too often when a class has few rows per predictor.
    """
    n, p = z.shape
    skewness, kurtosis = _skewness(z), ((z**2).sum(axis=1) ** 2).mean()
    if n < max(p + 2, 4):
        return Mardia(skewness=skewness, kurtosis=kurtosis)
    df = p * (p + 1) * (p + 2) // 6
    chi2 = skewness / 6 * (p + 1) * (n + 1) * (n + 3) / ((n + 1) * (p + 1) - 6)
    expected = p * (p + 2) * (n - 1) / (n + 1)
    variance = 8 * p * (p + 2) * (n - 3) * (n - p - 1) * (n - p + 1)
    score = (kurtosis - expected) / np.sqrt(variance / ((n + 1) ** 2 * (n + 3) * (n + 5)))
    return Mardia(
        skewness, chi2, df, chdtrc(df, chi2), kurtosis, expected, score, 2 * ndtr(-abs(score))
    )


def _skewness(z: np.ndarray) -> float:
    """The mean of (zᵢ′zⱼ)³ over all pairs of rows, which is the sum of squared third moments."""
    n, p = z.shape
    if p * p < n:
        return sum((((z * column[:, None]).T @ z) ** 2).sum() for column in z.T) / n**2
    products = (block @ z.T for block in np.array_split(z, 1 + n // 500))
    return sum(np.vdot(block * block, block) for block in products) / n**2
