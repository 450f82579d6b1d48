"""Rows that resemble their neighbours in the file, as replicates or the steps of a series do."""

from dataclasses import dataclass

import numpy as np

from reportgen.stats.clusters import centred_within

FEWEST_PAIRS = 15
CORRELATED, Z = 0.25, 3.0
"""Neighbours are alike from this correlation on, if it is so many standard errors from zero."""
INFLATED = 1.5
"""The least factor on the variance of the class means that is worth a second analysis."""
SORTED, COARSE = 0.5, 0.25
"""A column may be a sort key if its rises and falls differ by this share, or so many steps tie."""


@dataclass(frozen=True)
class Blocks:
    """The `correlation` of neighbours, and each row's `block` of consecutive rows."""

    correlation: float
    block: np.ndarray


def serial_blocks(x: np.ndarray, y: np.ndarray, contrast: np.ndarray) -> Blocks | None:
    """None unless neighbours are alike, and so often of one class that this flatters the tests.

    They may be alike in all columns on average, or plainly in one. `contrast` scores the classes.
    """
    together, sizes = y[1:] == y[:-1], np.bincount(y)
    by_chance = sizes @ (sizes - 1.0) / len(y)
    if together.sum() < max(FEWEST_PAIRS, by_chance + 0.1 * (len(y) - by_chance)):
        return None
    if not (z := _residuals(x, y, together)).size:
        return None
    lagged = (z[1:] * z[:-1])[together].mean(axis=0)
    spread = np.sqrt(((z.T @ z / len(z)) ** 2).mean() / together.sum())
    if lagged.mean() >= max(CORRELATED, Z * spread):
        correlation, alike = lagged.mean(), z
    elif lagged.max() >= max(2 * CORRELATED, (Z + 1) / np.sqrt(together.sum())):
        correlation, alike = lagged.max(), z[:, [lagged.argmax()]]
    else:
        return None
    if (factor := inflation(alike * (contrast[y] - contrast[y].mean())[:, None])) < INFLATED:
        return None
    jumps = np.where(together, (np.diff(alike, axis=0) ** 2).sum(axis=1), np.inf)
    longest = int(np.median(sizes)) // 3
    return Blocks(float(min(correlation, 1)), _cut(jumps, max(min(round(2 * factor), longest), 2)))


def _residuals(x: np.ndarray, y: np.ndarray, together: np.ndarray) -> np.ndarray:
    """The measurements' standardized ranks, less all that the sorting of the file may explain.

    It may be sorted by a coarse column, by one that seldom turns back, or by one that is not here.
    """
    ranks, steps = np.empty(x.shape), np.sign(np.diff(x, axis=0)[together])
    keys = np.abs(steps.sum(axis=0)) >= SORTED * np.abs(steps).sum(axis=0)
    keys |= (steps == 0).mean(axis=0) >= COARSE
    for column, values in enumerate(x.T):
        _, code, counts = np.unique(values, return_inverse=True, return_counts=True)
        ranks[:, column] = (np.cumsum(counts) - counts / 2)[code] / len(y)
    trends = np.equal.outer(y, np.unique(y)) * np.linspace(0, 1, len(y))[:, None]
    order = centred_within(np.column_stack([trends, ranks[:, keys], x[:, keys]]), y)
    z = centred_within(ranks[:, ~keys], y)
    rest = z - order @ np.linalg.lstsq(order, z, rcond=None)[0]
    varies = rest.std(axis=0) > 0.3 * z.std(axis=0) + 1e-9
    return np.asarray(rest[:, varies] / rest[:, varies].std(axis=0))


def inflation(scores: np.ndarray) -> float:
    """By what factor serial correlation raises the variance of the columns' sums, on average.

    The autocorrelations are added up for as long as they are positive.
    """
    n = len(scores)
    power = (np.abs(np.fft.rfft(scores, 2 * n, axis=0)) ** 2).sum(axis=1)
    covariances = np.fft.irfft(power)[:n]
    if covariances[0] <= 0:
        return 1.0
    return float(
        2 * covariances[: np.argmax(np.append(covariances, 0) <= 0)].sum() / covariances[0] - 1
    )


def _cut(jumps: np.ndarray, length: int) -> np.ndarray:
    """Blocks of about this length, which end where the rows change most."""
    windows = jumps[length // 2 :]
    windows = windows[: len(windows) // length * length].reshape(-1, length)
    starts = length // 2 + length * np.arange(len(windows)) + windows.argmax(axis=1) + 1
    return np.searchsorted(starts, np.arange(len(jumps) + 1), side="right")
