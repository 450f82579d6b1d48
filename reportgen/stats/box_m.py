"""Box's test of equal covariance matrices."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, digamma, fdtrc, gammaincc, polygamma

from reportgen.stats.moments import Moments, pooled
from reportgen.stats.rank import log_det
from reportgen.stats.support import require_class_ranks


@dataclass(frozen=True)
class BoxM:
    m: float
    chi2: float
    df: int
    p: float
    f: float
    df2: float
    f_p: float
    log_dets: np.ndarray
    log_det_pooled: float


def box_m(moments: Moments) -> BoxM:
    """M = (N − g) ln|S| − Σ (nₖ − 1) ln|Sₖ|, with Box's (1949) χ² and F approximations."""
    require_class_ranks(moments)
    p, g, dfs = moments.p, moments.g, moments.counts - 1.0
    log_dets = np.array([log_det(sscp / df) for sscp, df in zip(moments.sscp, dfs, strict=True)])
    log_det_pooled = log_det(pooled(moments))
    m = max(0.0, dfs @ (log_det_pooled - log_dets))

    df = p * (p + 1) * (g - 1) // 2
    c1 = ((1 / dfs).sum() - 1 / moments.df) * (2 * p**2 + 3 * p - 1) / (6 * (p + 1) * (g - 1))
    c2 = ((1 / dfs**2).sum() - 1 / moments.df**2) * (p - 1) * (p + 2) / (6 * (g - 1))
    chi2 = m * (1 - c1)
    f, df2 = _box_f(m, df, c1, c2)
    return BoxM(
        m, chi2, df, chdtrc(df, chi2), f, df2, float(fdtrc(df, df2, f)), log_dets, log_det_pooled
    )


def calibrated_p(m: float, moments: Moments) -> float:
    """The p-value from a gamma law with the exact mean and variance of M for normal data.

    Box's approximations reject far too often when a class has few more rows than predictors.
    A Wishart log determinant is a sum of log χ² variables, hence the digamma functions.
    """
    dfs = np.append(moments.counts - 1.0, moments.df)
    signs = np.append(np.full(moments.g, -1), 1)
    halves = (dfs[:, None] - np.arange(moments.p)) / 2
    mean = (signs * dfs) @ (digamma(halves) - np.log(dfs / 2)[:, None]).sum(axis=1)
    variance = -(signs * dfs**2) @ polygamma(1, halves).sum(axis=1)
    return float(gammaincc(mean**2 / variance, m * mean / variance))


def _box_f(m: float, df: int, c1: float, c2: float) -> tuple[float, float]:
    df2 = (df + 2) / abs(c2 - c1**2)
    if c2 > c1**2:
        return m * (1 - c1 - df / df2) / df, df2
    ceiling = df2 / (1 - c1 + 2 / df2)
    return (df2 * m / (df * (ceiling - m)) if m < ceiling else np.nan), df2
