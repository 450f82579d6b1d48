"""The coordinates of Q-Q plots, without SciPy, whose import costs more than any figure."""

from collections.abc import Callable
from statistics import NormalDist

import numpy as np

_MOST = 90


def normal(probabilities: np.ndarray) -> np.ndarray:
    """Quantiles of the standard normal distribution."""
    return np.array([NormalDist().inv_cdf(p) for p in probabilities])


def chi_square(probabilities: np.ndarray, df: int) -> np.ndarray:
    """Quantiles of χ², to about four digits, by summing the smooth density of its square root."""
    edges = np.linspace(max(df**0.5 - 7, 0), df**0.5 + 7, 4001)
    roots = (edges[1:] + edges[:-1]) / 2
    log_density = (df - 1) * np.log(roots) - roots**2 / 2
    cumulative = np.append(0, np.exp(log_density - log_density.max()).cumsum())
    return np.interp(probabilities, cumulative / cumulative[-1], edges) ** 2


def against(values: np.ndarray, quantile: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Rows of expected and observed quantile, at the plotting positions of R's `ppoints`.

    Of many values, those in the middle would hide each other and are thinned. Tails stay whole.
    """
    observed = np.sort(values[np.isfinite(values)])
    n = len(observed)
    ranks = np.arange(n)
    if n > _MOST:
        logits = np.linspace(-np.log(2 * n), np.log(2 * n), _MOST)
        ranks = np.unique((n / (1 + np.exp(-logits))).astype(int))
    shift = 3 / 8 if n <= 10 else 1 / 2
    return np.column_stack([quantile((ranks + 1 - shift) / (n + 1 - 2 * shift)), observed[ranks]])
