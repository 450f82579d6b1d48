"""Every regularized rule on one view of a sample, fitted without one or two of its folds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.stats.moments import by_class, marginals_of
from reportgen.stats.regularized import gram_eigen, linear_grid, quadratic_grid

POOLINGS = (1.0, 0.75, 0.5, 0.25, 0.0)
SHRINKAGES = (0.0, 0.1, 0.4, 0.8)
MOST_CELLS = 100_000
"""Classes get matrices of their own while these hold no more numbers than this."""


def poolings_for(n: int, p: int, g: int) -> tuple[float, ...]:
    """Only linear rules where rows are scarce, or matrices too large."""
    return POOLINGS if 1.5 * p <= n - g and g * p**2 <= MOST_CELLS else POOLINGS[:1]


@dataclass(frozen=True)
class Grid:
    """The rules are each of `poolings`, which start with 1, with each of `shrinkages`."""

    x: np.ndarray
    y: np.ndarray
    fold: np.ndarray
    g: int
    poolings: tuple[float, ...]
    shrinkages: tuple[float, ...]

    def deviances(self, *folds: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows of these folds, and their deviances by rule, class and row."""
        inside = np.ones(self.fold.max() + 1, dtype=bool)
        inside[list(folds)] = False
        rows = np.flatnonzero(~inside[self.fold])
        counts, sums, squares = (part[inside].sum(axis=0) for part in self._sums)
        shifts = sums / counts.clip(1)[:, None]
        df = counts.sum() - np.count_nonzero(counts)
        within = (squares - shifts * sums).sum(axis=0)
        varies = within > 1e-10 * squares.sum(axis=0)
        scale = varies * np.sqrt(df / np.where(varies, within, 1))
        centre, class_means, residuals = self._centred
        x, means = (self.x[rows] - centre) * scale, (class_means + shifts) * scale
        gammas = np.array(self.shrinkages)
        if len(self.poolings) == 1:
            kept = inside[self.fold]
            scaled = (residuals[kept] - shifts[self.y[kept]]) * (scale / np.sqrt(max(df, 1)))
            found = linear_grid(*gram_eigen(scaled), means, x, gammas)
        else:
            sscp = self._products[inside].sum(axis=0) - shifts[:, :, None] * sums[:, None]
            found = self._with_class_matrices(sscp * scale * scale[:, None], counts, means, x)
        if np.count_nonzero(varies) > df:
            found[np.resize(gammas == 0, len(found))] = np.nan
        found[:, counts == 0] = np.inf
        return rows, found

    def _with_class_matrices(
        self, sscp: np.ndarray, counts: np.ndarray, means: np.ndarray, x: np.ndarray
    ) -> np.ndarray:
        gammas, poolings = np.array(self.shrinkages), np.array(self.poolings[1:])
        pooled = sscp.sum(axis=0) / max(counts.sum() - np.count_nonzero(counts), 1)
        df = (counts - 1)[:, None, None]
        own = np.where(df > 0, sscp / df.clip(1), pooled)
        blends = own + poolings[:, None, None, None] * (pooled - own)
        blends += np.diag(pooled.diagonal() == 0)  # A constant column takes no part.
        quadratic = quadratic_grid(blends, means, x, gammas)
        if (counts == 1).any():
            quadratic[np.repeat(poolings == 0, len(gammas))] = np.nan
        return np.vstack([linear_grid(*np.linalg.eigh(pooled), means, x, gammas), quadratic])

    @cached_property
    def _centred(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Sums are taken about the class means, so that no digits are lost."""
        found = marginals_of(self.x, self.y, self.g)
        return found.grand_mean, found.means - found.grand_mean, self.x - found.means[self.y]

    @cached_property
    def _cells(self) -> list[np.ndarray]:
        keys = self.fold.astype(np.intp) * self.g + self.y
        return by_class(self._centred[2], keys, (int(self.fold.max()) + 1) * self.g)

    @cached_property
    def _sums(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Counts, sums and sums of squares, by fold and class."""
        shape = -1, self.g, self.x.shape[1]
        return (
            np.reshape([len(it) for it in self._cells], shape[:2]),
            np.reshape([it.sum(axis=0) for it in self._cells], shape),
            np.reshape([(it * it).sum(axis=0) for it in self._cells], shape),
        )

    @cached_property
    def _products(self) -> np.ndarray:
        p = self.x.shape[1]
        return np.reshape([it.T @ it for it in self._cells], (-1, self.g, p, p))
