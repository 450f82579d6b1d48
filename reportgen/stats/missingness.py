"""Whether missing values depend on the class, and whether zeros stand for them."""

import numpy as np
from scipy.special import chdtrc, ndtri

FEWEST_ZEROS, MOST_ZEROS = 3, 1 / 3
FEWEST_DISTINCT, FEWEST_STEPS = 10, 20
MOST_REPEATED = 0.25
ZERO_SDS = 4.0
NEAR_ZERO, MOST_NEAR_ZERO = 1 / 3, 0.005


def independence_p(complete: np.ndarray, incomplete: np.ndarray) -> float:
    """Pearson's χ² test of class against being incomplete, with Yates's correction."""
    table = np.array([complete, incomplete], dtype=float)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    chi2 = (np.maximum(np.abs(table - expected) - 0.5, 0) ** 2 / expected).sum()
    return float(chdtrc(len(complete) - 1, chi2))


def placeholder_columns(x: np.ndarray) -> list[int]:
    """The columns of measurements that hold some zeros, though nothing else comes near zero."""
    zeros = np.count_nonzero(x == 0, axis=0)
    possible = (zeros >= FEWEST_ZEROS) & (zeros <= MOST_ZEROS * len(x)) & (x.min(axis=0) == 0)
    return [j for j in np.flatnonzero(possible).tolist() if _far_from_zero(x[x[:, j] > 0, j])]


def _far_from_zero(values: np.ndarray) -> bool:
    """Counts and amounts run down towards zero. A blood pressure stops well short of it."""
    low, median = np.quantile(values, [0.1, 0.5])
    lower_sd = (median - low) / ndtri(0.9)
    sds = ZERO_SDS * (1 + 10 / len(values))
    distinct, repeats = np.unique(values, return_counts=True)
    return bool(
        len(distinct) >= FEWEST_DISTINCT
        and repeats.max() <= MOST_REPEATED * len(values)
        and median >= FEWEST_STEPS * np.diff(distinct).min()
        and median > sds * lower_sd > 0
        and np.mean(values < NEAR_ZERO * median) <= MOST_NEAR_ZERO
    )
