"""Gross outliers: values that a wide gap cuts off from the rest of their own distribution.

No shape is assumed. The gap is judged against the spacing of the values just inside it, so a long
tail must show a wider gap than a short one, and the outliers have no part in their own yardstick.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from reportgen.stats.moments import by_class, marginals_of

MOST_OUTLYING = 0.1
"""A larger share of the rows is a part of the population."""
LEVEL = 0.02
"""The chance of such a gap in any column, if all tails fall as a power. Lighter tails give less."""
LEAST_RATIO, LEAST_SDS, LOG_SDS = 2.3, 7.0, 5.0
SKEWED = 2.0
"""A column is skewed if it spreads this many times as far on one side as on the other."""
MAD_TO_SD = 1 / ndtri(0.75)
TAIL_VALUES, FEWEST_VALUES = 20, 12
LIGHTEST_TAIL, HEAVIEST_TAIL = 0.2, 0.5
ROWS_PER_COLUMN, MOST_COLUMNS = 5, 100
MOST_UNEVEN = 1.6
"""The mean absolute deviation over the median one: 1.18 if normal, and 1.9 if log-normal."""


def fences(deviations: np.ndarray, tests: int, growth: float = 1.0) -> np.ndarray:
    """For each column of absolute deviations, the size from which one is gross.

    Let d₁ ≥ d₂ ≥ … be a tail that falls as a power, with index ξ. Then k log(dₖ / dₖ₊₁) are
    independent exponentials of mean ξ. The next m values estimate ξ (Hill's estimator), and the
    ratio exceeds c with probability (1 + c / m)⁻ᵐ. The innermost gap that is too wide sets the
    fence. In a file `growth` times the size of these rows, the tail reaches growth^ξ times as far.
    """
    ordered = np.sort(deviations.T, axis=1)[:, ::-1]
    return np.array([_fence(column[column > 0], len(column), tests, growth) for column in ordered])


def _fence(d: np.ndarray, rows: int, tests: int, growth: float) -> float:
    if len(d) < FEWEST_VALUES:
        return np.inf
    m = min(len(d) // 4, TAIL_VALUES)
    k = np.arange(min(int(MOST_OUTLYING * rows), len(d) // 4) + 1)
    logs = np.log(d[: len(k) + m + 1])
    sums = logs.cumsum() - logs
    index = (sums[k + m] - sums[k]) / m - logs[k + m]
    critical = m * ((tests / LEVEL) ** (1 / m) - 1)
    # Few rows leave ξ so uncertain that no gap would do. The heaviest tail then stands in.
    widest = HEAVIEST_TAIL * np.log(tests / LEVEL)
    log_ratio = critical * np.maximum(index, LIGHTEST_TAIL) / np.maximum(k, 1)
    sd = np.sqrt(((d[::-1] / d[0]) ** 2).cumsum()[::-1][k] / (rows - k)) * d[0]
    # Coarse values leave gaps of one step by nature, and the least deviation is that step.
    inside = (d[k] + d[-1]) * np.exp(np.clip(log_ratio, np.log(LEAST_RATIO), widest))
    fence = np.maximum(inside, LEAST_SDS * sd)
    found = np.flatnonzero(d[k[:-1]] > fence[1:])
    at = found[-1] + 1 if len(found) else 0
    return float(fence[at] * growth ** index[at])


def class_medians(x: np.ndarray, y: np.ndarray, g: int) -> np.ndarray:
    """Of two middle values the lower, so that the median is a value of the data."""
    return np.array([np.sort(rows.T)[:, (len(rows) - 1) // 2] for rows in by_class(x, y, g)])


def widening(deviations: np.ndarray, y: np.ndarray, g: int) -> np.ndarray:
    """How many times wider each class is than the classes together, and at least 1."""
    own, pooled = class_medians(deviations, y, g), np.median(deviations, axis=0)
    return np.maximum(own / np.where(pooled > 0, pooled, np.inf), 1)


@dataclass(frozen=True)
class ValueScreen:
    """The median of each class and column, and the fences around it."""

    medians: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def gross(self, x: np.ndarray) -> np.ndarray:
        """The values that are outside the fences of every class. A mislabelled row has none."""
        outside = np.ones(x.shape, dtype=bool, order="F")
        for low, high in zip(self.low, self.high, strict=True):
            outside &= (x < low) | (x > high)
            if not outside.any():
                break
        return outside


def value_screen(x: np.ndarray, y: np.ndarray, g: int, growth: float = 1.0) -> ValueScreen:
    """Screen each column by its deviations from the class medians.

    Amounts err by factors, so they are also judged by their logarithms: a large one must be far
    out there too, and a small one, which has little room above zero, may show its gap there.
    """
    medians, p = class_medians(x, y, g), x.shape[1]
    deviations = np.abs(x - medians[y])
    reach = _reach(deviations, y, g, p, growth)
    low, high = medians - reach, medians + reach
    for j in np.flatnonzero((x > high[y]).any(axis=0) | (growth > 1)):
        high[:, j] = np.maximum(high[:, j], _lognormal_limit(x[:, j], y, x[:, j] - medians[y, j]))
    for j in np.flatnonzero((x < low[y]).any(axis=0) | (growth > 1)):
        low[:, j] = np.minimum(low[:, j], -_lognormal_limit(-x[:, j], y, medians[y, j] - x[:, j]))
    least = LEAST_SDS * MAD_TO_SD * np.median(deviations, axis=0)
    roomy = np.flatnonzero((x.min(axis=0) > 0) & (medians > least).any(axis=0) & (least > 0))
    if len(roomy):
        centres = medians[:, roomy]
        log_reach = _reach(np.abs(np.log(x[:, roomy] / centres[y])), y, g, p, growth)
        small = np.minimum(centres * np.exp(-log_reach), centres - least[roomy])
        low[:, roomy] = np.maximum(low[:, roomy], small)
    return ValueScreen(medians, low, high)


def _reach(deviations: np.ndarray, y: np.ndarray, g: int, tests: int, growth: float) -> np.ndarray:
    wider = widening(deviations, y, g)
    return wider * fences(deviations / wider[y], tests, growth)


def _lognormal_limit(values: np.ndarray, y: np.ndarray, deviations: np.ndarray) -> float:
    """How high the values would reach if they were log-normal.

    Skewed ones are measured from their least, other amounts from zero. The rest set no limit.
    """
    below, above = np.quantile(deviations, [0.15, 0.85])
    origin = values.min() if above > -SKEWED * below else 0.0
    if values.min() < origin or values.max() == origin:
        return -np.inf
    present, classes = np.unique(y[values > origin], return_inverse=True)
    logs = np.log(values[values > origin, None] - origin)
    medians = class_medians(logs, classes, len(present))
    sd = np.quantile(np.abs(logs - medians[classes]), 0.8) / ndtri(0.9)
    return float(origin + np.exp(min(medians.max() + LOG_SDS * sd, 700)))


@dataclass(frozen=True)
class CombinationScreen:
    """Finds a value that the other values of its row rule out, among some `columns`.

    `weights` takes a row's deviations to the residual of each column's regression on the others,
    in standard deviations, which are `sds`. `limits` are by class and column.
    """

    columns: np.ndarray
    centres: np.ndarray
    weights: np.ndarray
    sds: np.ndarray
    limits: np.ndarray

    def residuals(self, x: np.ndarray, y: np.ndarray | int) -> np.ndarray:
        return (x[:, self.columns] - self.centres[y]) @ self.weights

    def impossible(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The positions of the rows that fit no class. A mislabelled row fits one."""
        rows = np.flatnonzero((np.abs(self.residuals(x, y)) > self.limits[y]).any(axis=1))
        for k, limit in enumerate(self.limits):
            rows = rows[(np.abs(self.residuals(x[rows], k)) > limit).any(axis=1)]
        return rows


def combination_screen(
    x: np.ndarray, y: np.ndarray, g: int, growth: float = 1.0
) -> CombinationScreen | None:
    """Screen the columns that are neither coarse nor strongly skewed.

    None where the rows are too few, or most of them obey an exact linear relation.
    """
    if not np.bincount(y, minlength=g).all():
        return None
    centres = class_medians(x, y, g)
    sizes = x - centres[y]
    scale = np.abs(sizes, out=sizes).mean(axis=0)
    columns = np.flatnonzero(scale < MOST_UNEVEN * np.median(sizes, axis=0, overwrite_input=True))
    if not 2 <= len(columns) <= min((len(y) - g) / ROWS_PER_COLUMN, MOST_COLUMNS):
        return None
    x, scale = x[:, columns], scale[columns]
    if (found := _concentrate((x - centres[:, columns][y]) / scale, y, g)) is None:
        return None
    shifts, precision = found
    centres, root = centres[:, columns] + shifts * scale, np.sqrt(np.diag(precision))
    weights = precision / root / scale[:, None]
    limits = _reach(np.abs((x - centres[y]) @ weights), y, g, len(columns), growth)
    return CombinationScreen(columns, centres, weights, scale / root, limits)


def _concentrate(z: np.ndarray, y: np.ndarray, g: int) -> tuple[np.ndarray, np.ndarray] | None:
    """The class means and inverse covariance matrix of the rows that lie closest together.

    These are the concentration steps of the minimum covariance determinant. They start from the
    rows' directions alone, to which a far row adds no more than a near one.
    """
    lengths = np.linalg.norm(z, axis=1, keepdims=True)
    means, kept = np.zeros((g, z.shape[1])), z / np.where(lengths > 0, lengths, 1)
    for share in (0.75, 0.75, 1 - MOST_OUTLYING, 1 - MOST_OUTLYING):
        values, vectors = np.linalg.eigh(kept.T @ kept / len(kept))
        if values[0] <= 1e-8 * values[-1]:
            return None
        distances = (((z - means[y]) @ vectors) ** 2) @ (1 / values)
        close = distances <= np.quantile(distances, share)
        means = marginals_of(z[close], y[close], g).means
        kept = z[close] - means[y[close]]
    return means, vectors / values @ vectors.T
