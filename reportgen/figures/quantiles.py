"""The coordinates of Q-Q plots. They are computed before drawing, which then needs no SciPy."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import chdtri, ndtri

from reportgen.figures.points import Points

_MOST = 90

Quantile = Callable[[np.ndarray], np.ndarray]


def plots(points: Points, distances: np.ndarray | None, df: int) -> list[tuple[str, Points]]:
    """A normal Q-Q plot of each standardized column, and a χ² one of the squared `distances`."""

    def plot(values: np.ndarray, quantile: Quantile, *titles: str) -> Points:
        members = (np.flatnonzero(points.y == index) for index in range(len(points.classes)))
        parts = [_against(values, rows, quantile) for rows in members]
        rows, expected = map(np.concatenate, zip(*parts, strict=True))
        return replace(points.rows(rows), x=np.column_stack([expected, values[rows]]), axes=titles)

    found = [
        (name, plot(column, ndtri, "Normal quantile", "z-score"))
        for name, column in zip(points.axes, points.x.T, strict=True)
    ]
    if distances is not None:
        titles = f"χ² quantile, {df:,} df", "Squared distance"
        found.append(("All predictors", plot(distances, lambda p: chdtri(df, 1 - p), *titles)))
    return found


def _against(
    values: np.ndarray, rows: np.ndarray, quantile: Quantile
) -> tuple[np.ndarray, np.ndarray]:
    """The `rows` by rising value, and their quantiles at the plotting positions of R's `ppoints`.

    Of many values, those in the middle would hide each other and are thinned. Tails stay whole.
    """
    rows = rows[np.isfinite(values[rows])]
    rows, n = rows[np.argsort(values[rows], kind="stable")], len(rows)
    ranks = np.arange(n)
    if n > _MOST:
        logits = np.linspace(-np.log(2 * n), np.log(2 * n), _MOST)
        ranks = np.unique((n / (1 + np.exp(-logits))).astype(int))
    shift = 3 / 8 if n <= 10 else 1 / 2
    return rows[ranks], quantile((ranks + 1 - shift) / (n + 1 - 2 * shift))
