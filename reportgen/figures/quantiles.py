"""The coordinates of Q-Q plots. They are computed before drawing, which then needs no SciPy."""

from collections.abc import Callable

import numpy as np
from scipy.special import chdtri, ndtri

from reportgen.figures.points import Points

_MOST = 90

Quantile = Callable[[np.ndarray], np.ndarray]


def plots(points: Points, distances: np.ndarray | None, df: int) -> list[tuple[str, Points]]:
    """A normal Q-Q plot of each standardized column, and a χ² one of the squared `distances`."""

    def plot(values: np.ndarray, quantile: Quantile, *titles: str) -> Points:
        classes = range(len(points.classes))
        parts = [_against(values[points.y == index], quantile) for index in classes]
        y = np.repeat(classes, [len(part) for part in parts])
        return Points(np.concatenate(parts), y, points.classes, titles)

    found = [
        (name, plot(column, ndtri, "Normal quantile", "z-score"))
        for name, column in zip(points.axes, points.x.T, strict=True)
    ]
    if distances is not None:
        titles = f"χ² quantile, {df:,} df", "Squared distance"
        found.append(("All predictors", plot(distances, lambda p: chdtri(df, 1 - p), *titles)))
    return found


def _against(values: np.ndarray, quantile: Quantile) -> np.ndarray:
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
