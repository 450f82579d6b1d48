"""Rows that resemble their neighbours in the file, as replicates or the steps of a series do."""

from dataclasses import dataclass

import numpy as np

from reportgen.stats.clusters import centred_within, midranks

FEWEST_PAIRS = 15
CORRELATED, Z = 0.25, 3.0
"""Neighbours are alike from this correlation on, if it is so many standard errors from zero."""
INFLATED = 1.5
"""The least factor on the variance of the class means that is worth a second analysis."""
LENGTH = 2.5
"""Blocks are so many times that factor long, which leaves one all but independent of the next."""
SORTED, FEW_VALUES = 0.5, 8
"""A column may be a sort key if its rises and falls differ by this share, or it has few values."""


@dataclass(frozen=True)
class SerialBlocks:
    """The `correlation` of neighbours, and each row's `block` of consecutive rows."""

    correlation: float
    block: np.ndarray


def serial_blocks(x: np.ndarray, y: np.ndarray, contrast: np.ndarray) -> SerialBlocks | None:
    """None unless neighbours are alike, and so often of one class that this flatters the tests.

    They may be alike in all columns on average, or plainly in one. `contrast` scores the classes.
    """
    together, sizes = y[1:] == y[:-1], np.bincount(y)
    by_chance = sizes @ (sizes - 1.0) / len(y)
    if together.sum() < max(FEWEST_PAIRS, by_chance + 0.1 * (len(y) - by_chance)):
        return None
    kept, z = _residuals(x, y, together)
    if not z.size:
        return None
    lagged = (z[1:] * z[:-1])[together].mean(axis=0)
    spread = np.sqrt(((z.T @ z / len(z)) ** 2).mean() / together.sum())
    if lagged.mean() < max(CORRELATED, Z * spread):
        if lagged.max() < max(2 * CORRELATED, (Z + 1) / np.sqrt(together.sum())):
            return None
        lagged, kept = lagged[[lagged.argmax()]], kept[:, [lagged.argmax()]]
    if (factor := inflation(kept * (contrast[y] - contrast[y].mean())[:, None])) < INFLATED:
        return None
    jumps = np.where(together, (np.diff(kept, axis=0) ** 2).sum(axis=1), np.inf)
    length = max(min(round(LENGTH * factor), int(np.median(sizes[y])) // 3), 2)
    return SerialBlocks(float(min(lagged.mean(), 1)), _cut(jumps, length))


def _residuals(x: np.ndarray, y: np.ndarray, together: np.ndarray) -> list[np.ndarray]:
    """The measurements' standardized ranks, less what the file may be sorted by.

    That is a column of few values, or one that seldom turns back. The second result lacks each
    class's trend too, since the key of the sorting may not be here.
    """
    ranks, steps = np.empty(x.shape), np.sign(np.diff(x, axis=0)[together])
    keys = np.abs(steps.sum(axis=0)) >= SORTED * np.abs(steps).sum(axis=0)
    for column, values in enumerate(x.T):
        distinct, codes = np.unique(values, return_inverse=True)
        ranks[:, column] = midranks(codes)
        keys[column] |= len(distinct) <= FEW_VALUES
    trends = np.equal.outer(y, np.unique(y)) * np.linspace(0, 1, len(y))[:, None]
    order, z = np.hstack([ranks[:, keys], x[:, keys]]), centred_within(ranks[:, ~keys], y)
    bases = (centred_within(it, y) for it in (order, np.hstack([order, trends])))
    rests = [z - basis @ np.linalg.lstsq(basis, z, rcond=None)[0] for basis in bases]
    varies = rests[1].std(axis=0) > 0.3 * z.std(axis=0) + 1e-9
    return [rest[:, varies] / rest[:, varies].std(axis=0) for rest in rests]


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
