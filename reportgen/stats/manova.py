"""Tests of equal mean vectors, from the eigenvalues λ of W⁻¹B."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, fdtrc


@dataclass(frozen=True)
class FTest:
    """A statistic with its F approximation. The p-value is NaN where df2 is not positive."""

    value: float
    f: float
    df1: float
    df2: float
    p: float


def f_test(value: float, ratio: float, df1: float, df2: float) -> FTest:
    """F is the ratio of explained to unexplained variation, each per degree of freedom."""
    if df2 <= 0:
        return FTest(value, np.nan, df1, np.nan, np.nan)
    f = ratio * df2 / df1
    return FTest(value, f, df1, df2, float(fdtrc(df1, df2, f)))


def wilks(eigenvalues: np.ndarray, n: int, p: int, g: int) -> FTest:
    """Λ = |W| / |T| = Π 1 / (1 + λ), with Rao's F (Rencher and Christensen, 2012, §6.1)."""
    q = g - 1
    t = np.sqrt((p**2 * q**2 - 4) / (p**2 + q**2 - 5)) if p**2 + q**2 > 5 else 1.0
    log_wilks = -np.log1p(eigenvalues).sum()
    df2 = (n - 1 - (p + g) / 2) * t - (p * q - 2) / 2
    return f_test(np.exp(log_wilks), np.expm1(-log_wilks / t), p * q, df2)


def pillai(eigenvalues: np.ndarray, n: int, p: int, g: int) -> FTest:
    """V = Σ λ / (1 + λ), the sum of the squared canonical correlations."""
    s = len(eigenvalues)
    value = (eigenvalues / (1 + eigenvalues)).sum()
    unexplained = (1 / (1 + eigenvalues)).sum()
    return f_test(value, value / unexplained, p * (g - 1), s * (n - g - p + s))


def hotelling_lawley(eigenvalues: np.ndarray, n: int, p: int, g: int) -> FTest:
    """U = Σ λ, the trace of W⁻¹B, with the F approximation that R uses."""
    s = len(eigenvalues)
    value = eigenvalues.sum()
    return f_test(value, value / s, p * (g - 1), s * (n - g - p - 1) + 2)


def roy(eigenvalues: np.ndarray, n: int, p: int, g: int) -> FTest:
    """The largest λ. With several functions its F is an upper bound, so its p is too small."""
    df1 = max(p, g - 1)
    return f_test(eigenvalues[0], eigenvalues[0], df1, n - 1 - df1)


STATISTICS = (pillai, wilks, hotelling_lawley, roy)


@dataclass(frozen=True)
class SequentialTests:
    wilks: np.ndarray
    chi2: np.ndarray
    df: np.ndarray
    p: np.ndarray


def sequential_tests(eigenvalues: np.ndarray, n: int, p: int, g: int) -> SequentialTests:
    """Bartlett's χ² test that function m and all later ones carry no separation, for each m."""
    log_wilks = -np.log1p(eigenvalues)[::-1].cumsum()[::-1]
    earlier = np.arange(len(eigenvalues))
    chi2 = -(n - 1 - (p + g) / 2) * log_wilks
    df = (p - earlier) * (g - 1 - earlier)
    return SequentialTests(np.exp(log_wilks), chi2, df, chdtrc(df, chi2))


def statsmodels_manova(x: np.ndarray, y: np.ndarray, g: int) -> np.ndarray:
    """Pillai, Wilks, Hotelling-Lawley and Roy, from statsmodels' regression on the raw rows."""
    from statsmodels.multivariate.manova import MANOVA

    design = np.eye(g)[y]
    equal_means = np.diff(np.eye(g), axis=0)
    model = MANOVA((x - x.mean(axis=0)) / x.std(axis=0), design, hasconst=True)
    with np.errstate(all="ignore"):
        table = model.mv_test([("class", equal_means)]).results["class"]["stat"]
    return table["Value"].to_numpy(dtype=float)[[1, 0, 2, 3]]
