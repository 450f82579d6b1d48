"""The rows that share each value of a column, and measures of whether they belong together."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc


@dataclass(frozen=True)
class Likeness:
    """An intraclass correlation and its p-value, for each of several columns."""

    correlation: np.ndarray
    p: np.ndarray

    def exceeds(self, correlation: float, level: float) -> bool:
        """Whether some column does, allowing for their number."""
        return bool(((self.correlation >= correlation) & (self.p * len(self.p) < level)).any())


class Groups:
    """Rows without a value are in no group. Groups are numbered in the order of their values."""

    def __init__(self, cells: np.ndarray) -> None:
        self.rows = np.flatnonzero(~np.isnan(cells))
        self.values, self.group, self.sizes = np.unique(
            cells[self.rows], return_inverse=True, return_counts=True
        )
        self.n, self.k = len(self.rows), len(self.sizes)
        self.codes = np.full(len(cells), np.nan)
        self.codes[self.rows] = self.group

    @property
    def recurring(self) -> float:
        """The share of rows that are not alone in their group."""
        return float(self.sizes[self.sizes > 1].sum() / self.n)

    @property
    def evenness(self) -> float:
        """Simpson's evenness: 1 for groups of one size, and near 0 where a few hold most rows."""
        return float(self.n**2 / (self.sizes**2).sum() / self.k)

    @property
    def regular(self) -> bool:
        """The sizes are closer to equal than chance would leave them, as they are by design."""
        return bool(self.sizes.var() <= 0.25 * (self.sizes.mean() - 1))

    @property
    def changes(self) -> int:
        """How often a row's group is not that of the row before."""
        return int(np.count_nonzero(np.diff(self.group)))

    @property
    def in_runs(self) -> bool:
        """The rows of a group follow one another."""
        return self.changes < self.k + 0.1 * (self.n - self.k)

    def mixing(self, y: np.ndarray) -> tuple[float, float]:
        """Gini's variation of the class, summed within the groups, and what chance would give."""
        counts = self._by_class(y)
        within = (self.sizes - (counts**2).sum(axis=1) / self.sizes).sum()
        differ = 1 - ((counts.sum(axis=0) / self.n) ** 2).sum()
        return float(within), float(differ * (self.n - self.k))

    def scatters(self, y: np.ndarray) -> bool:
        """Whether the class changes from one value to the next as often as at random, or nearly."""
        commonest = self._by_class(y).argmax(axis=1)
        shares = np.bincount(commonest) / self.k
        least = max(0.6 * (1 - (shares**2).sum()) * self.k, 2 * len(shares))
        return bool(np.count_nonzero(np.diff(commonest)) >= least)

    def per_class(self, y: np.ndarray) -> np.ndarray:
        """How many groups have a row in each class."""
        return np.asarray(np.count_nonzero(self._by_class(y), axis=0))

    def _by_class(self, y: np.ndarray) -> np.ndarray:
        g = int(y.max()) + 1
        return np.bincount(self.group * g + y[self.rows], minlength=self.k * g).reshape(-1, g)

    def counted_by(self, codes: np.ndarray) -> bool:
        """Whether a column all but never repeats in a group, though by chance it often would."""
        codes = codes[self.rows]
        counts = np.bincount(codes)
        match = (counts * (counts - 1.0)).sum() / (self.n * (self.n - 1))
        expected = match * (self.sizes * (self.sizes - 1.0)).sum() / 2
        if expected < 8:
            return False
        cells = np.unique(self.group * len(counts) + codes, return_counts=True)[1]
        return bool((cells * (cells - 1.0)).sum() / 2 <= expected / 20)

    def means(self, scores: np.ndarray) -> np.ndarray:
        """Of each row of `scores`, with a column for each group."""
        sums = np.array([np.bincount(self.group, row[self.rows]) for row in scores])
        return np.asarray(sums.reshape(-1, self.k) / self.sizes)

    def likeness(self, scores: np.ndarray, ordered: bool) -> Likeness:
        """How alike a group's rows are, by one-way ANOVA of each row of `scores`.

        If the values may be `ordered` amounts, a smooth trend along them is no likeness. Groups
        are then compared with their neighbours only, by von Neumann's successive differences.
        """
        means, scores, df = self.means(scores), scores[:, self.rows], self.k - 1.0
        within = ((scores**2).sum(axis=1) - means**2 @ self.sizes).clip(1e-9) / (self.n - self.k)
        between = (means - scores.mean(axis=1, keepdims=True)) ** 2 @ self.sizes / df
        if ordered:
            steps = (np.diff(means) ** 2 / (1 / self.sizes[1:] + 1 / self.sizes[:-1])).mean(axis=1)
            between, df = np.where(steps >= 0.4 * between, steps, 0), 2 * df / 3
        ratio = between / within
        correlation = (ratio - 1) / (ratio - 1 + self.n / self.k)
        return Likeness(correlation, fdtrc(df, self.n - self.k, ratio))
