"""Counts, means and centred sums of squares and cross-products (SSCP), class by class."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

CLASS_CELLS = 16_000_000
"""Classes keep their own SSCP matrices while classes × predictors² is no more than this."""


@dataclass(frozen=True)
class Marginals:
    """What is known of each predictor alone. Arrays have one row per class.

    Where rows are weighted or incomplete, `effective` is how many plain rows each class is worth
    in a test. `weights` are the classes' total weights. Their `counts` still count rows, and
    their sums of squares are those of weights that average 1 within the class.
    """

    counts: np.ndarray
    means: np.ndarray
    squares: np.ndarray
    effective: np.ndarray | None = field(default=None, kw_only=True)
    weights: np.ndarray | None = field(default=None, kw_only=True)

    @property
    def imputed(self) -> bool:
        """Whether these were estimated from rows with gaps."""
        return self.effective is not None and self.weights is None

    @cached_property
    def masses(self) -> np.ndarray:
        """The counts, with the N rows shared out as the weights say."""
        return self.counts if self.weights is None else self.n * self.weights / self.weights.sum()

    @property
    def effective_total(self) -> float:
        """How many plain rows all classes together are worth, for a figure that pools them."""
        if self.effective is None or self.weights is None:
            return self.n if self.effective is None else self.effective.sum()
        return self.weights.sum() ** 2 / _squared_weights(self).sum()

    def over_classes(self, sums: np.ndarray) -> np.ndarray:
        """Add up the classes' sums of squares or products, each with its class's mean weight."""
        if self.weights is None:
            return sums.sum(axis=0)
        return np.einsum("k,k...->...", self.masses / np.maximum(self.counts, 1), sums)

    @cached_property
    def n(self) -> int:
        return round(self.counts.sum().item())

    @cached_property
    def g(self) -> int:
        return int(np.count_nonzero(self.counts))

    @property
    def p(self) -> int:
        return self.means.shape[1]

    @property
    def df(self) -> int:
        """The degrees of freedom within classes, N − g."""
        return self.n - self.g

    @property
    def wide(self) -> bool:
        """Whether there are too many predictors for W to be invertible."""
        return self.p > self.df

    @cached_property
    def grand_mean(self) -> np.ndarray:
        return self.masses @ self.means / self.masses.sum()

    @cached_property
    def offsets(self) -> np.ndarray:
        """√nₖ (x̄ₖ − x̄) for each class, so that B is this matrix times its transpose."""
        return np.sqrt(self.masses)[:, None] * (self.means - self.grand_mean)

    @cached_property
    def pooled_sd(self) -> np.ndarray:
        return np.sqrt(self.over_classes(self.squares) / self.df)

    @property
    def total_sd(self) -> np.ndarray:
        squares = self.over_classes(self.squares) + (self.offsets**2).sum(axis=0)
        return np.sqrt(squares / (self.n - 1))

    def select(self, columns: np.ndarray) -> "Marginals":
        return replace(self, means=self.means[:, columns], squares=self.squares[:, columns])


@dataclass(frozen=True)
class Moments(Marginals):
    """The marginals, and each class's p × p SSCP matrix. Every classical test follows from them.

    Where those would be too large, `sscp` is the one matrix W, which is all that LDA needs.
    """

    sscp: np.ndarray

    @property
    def only_pooled(self) -> bool:
        return self.sscp.ndim == 2

    def select(self, columns: np.ndarray) -> "Moments":
        if len(columns) == self.p and np.array_equal(columns, np.arange(self.p)):
            return self
        sscp = self.sscp[..., columns, :][..., columns]
        return replace(
            self, means=self.means[:, columns], squares=self.squares[:, columns], sscp=sscp
        )


def has_room(g: int, p: int) -> bool:
    """Whether each of g classes can have a p × p matrix of its own."""
    return g * p**2 <= CLASS_CELLS


def _moments(
    counts: np.ndarray,
    means: np.ndarray,
    sscp: np.ndarray,
    effective: np.ndarray | None = None,
    weights: np.ndarray | None = None,
) -> Moments:
    squares = np.diagonal(sscp, axis1=1, axis2=2)
    return Moments(counts, means, squares, sscp, effective=effective, weights=weights)


def centre(rows: np.ndarray, weights: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The mean of some rows, and the deviations from it.

    Measuring from the first row keeps the digits that a large offset would cost,
    and leaves exact zeros in a constant column.
    """
    shifted = rows - rows[0]
    mean = shifted.mean(axis=0) if weights is None else weights @ shifted / weights.sum()
    return rows[0] + mean, shifted - mean


def by_class(x: np.ndarray, y: np.ndarray, g: int) -> list[np.ndarray]:
    """The rows of each of g classes, in their order."""
    order = np.argsort(y.astype(np.min_scalar_type(g)), kind="stable")
    ordered = x.T.take(order, axis=-1).T
    ends = np.bincount(y, minlength=g).cumsum().tolist()
    return [ordered[start:end] for start, end in pairwise([0, *ends])]


def marginals_of(x: np.ndarray, y: np.ndarray, g: int) -> Marginals:
    """Each class's count, means and sums of squared deviations."""
    means, squares = np.zeros((2, g, x.shape[1]))
    for k, rows in enumerate(by_class(x, y, g)):
        if len(rows):
            means[k], deviations = centre(rows)
            squares[k] = np.einsum("ij,ij->j", deviations, deviations)
    return Marginals(np.bincount(y, minlength=g), means, squares)


def moments_of(
    x: np.ndarray, y: np.ndarray, g: int, weights: np.ndarray | None = None, pool: bool = False
) -> Moments:
    """Each class's count nₖ, mean x̄ₖ and SSCP matrix Σ (x − x̄ₖ)(x − x̄ₖ)′.

    With weights w, a class is worth (Σw)² / Σw² plain rows (Kish, 1965). With `pool`, or without
    room for the classes' matrices, only W is formed.
    """
    counts, p = np.bincount(y, minlength=g), x.shape[1]
    means, deviations = np.zeros((g, p)), by_class(x, y, g)
    shares = None if weights is None else by_class(weights, y, g)
    for k in np.flatnonzero(counts):
        w = None if shares is None else shares[k]
        means[k], deviations[k] = centre(deviations[k], w)
        if w is not None:
            deviations[k] *= np.sqrt(w / w.mean())[:, None]
    effective = totals = None
    if weights is not None:
        totals = np.bincount(y, weights, g).astype(float)
        effective = _ratio(totals**2, np.bincount(y, weights**2, g))
    if has_room(g, p) and not pool:
        sscp = np.zeros((g, p, p))
        for k in np.flatnonzero(counts):
            sscp[k] = deviations[k].T @ deviations[k]
        return _moments(counts, means, sscp, effective, totals)
    squares = np.array([(it**2).sum(axis=0) for it in deviations], dtype=float)
    rows = np.concatenate(deviations, dtype=float)
    if totals is not None and len(rows):
        rows *= np.sqrt(_ratio(totals, counts) * len(rows) / totals.sum()).repeat(counts)[:, None]
    return Moments(counts, means, squares, rows.T @ rows, effective=effective, weights=totals)


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Zero for a class with no rows."""
    return part / np.where(whole > 0, whole, 1)


def _squared_weights(moments: Marginals) -> np.ndarray:
    assert moments.weights is not None and moments.effective is not None
    return _ratio(moments.weights**2, moments.effective)


def for_tests(moments: Moments) -> Moments:
    """The same means and covariances, as if from only the `effective` number of rows."""
    if moments.effective is None:
        return moments
    thinning = moments.effective / moments.counts
    if moments.only_pooled:  # Each sum of squares is thinned by class, and the correlations stay.
        squares = moments.squares * thinning[:, None]
        scale = np.sqrt(_ratio(squares.sum(axis=0), moments.sscp.diagonal()))
        return Moments(
            moments.effective, moments.means, squares, moments.sscp * np.outer(scale, scale)
        )
    return _moments(moments.effective, moments.means, moments.sscp * thinning[:, None, None])


def join_means(
    counts: np.ndarray, means: np.ndarray, more_counts: np.ndarray, more_means: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The counts and means of two sets of rows together (Chan, Golub and LeVeque, 1983).

    Also gives, per class, the one deviation whose products the gap between the sets adds.
    """
    share = _ratio(more_counts, counts + more_counts)[:, None]
    gaps = more_means - means
    return counts + more_counts, means + share * gaps, np.sqrt(counts[:, None] * share) * gaps


def merge(a: Moments, b: Moments) -> Moments:
    """The moments of two sets of rows together."""
    if a.weights is not None:
        return _merge_weighted(a, b)
    counts, means, gaps = join_means(a.counts, a.means, b.counts, b.means)
    if a.only_pooled:
        squares = a.squares + b.squares + gaps**2
        return Moments(counts, means, squares, a.sscp + b.sscp + gaps.T @ gaps)
    sscp = gaps[:, :, None] * gaps[:, None, :]
    sscp += a.sscp
    sscp += b.sscp
    return _moments(counts, means, sscp)


def _merge_weighted(a: Moments, b: Moments) -> Moments:
    """With total weights in place of counts, the plain formula holds."""
    assert a.weights is not None and b.weights is not None
    both = merge(_recounted(a, a.weights), _recounted(b, b.weights))
    effective = _ratio(both.counts**2, _squared_weights(a) + _squared_weights(b))
    return replace(_recounted(both, a.counts + b.counts), effective=effective, weights=both.counts)


def _recounted(moments: Moments, counts: np.ndarray) -> Moments:
    """With each class's weights scaled to add up to its entry of `counts`."""
    scale = _ratio(counts, moments.counts)
    if not moments.only_pooled:
        return _moments(counts, moments.means, moments.sscp * scale[:, None, None])
    w = moments.sscp * _ratio(counts.sum(), moments.counts.sum())
    return Moments(counts, moments.means, moments.squares * scale[:, None], w)


def merge_marginals(a: Marginals, b: Marginals) -> Marginals:
    """The same without the cross-products, which wide data has no room for."""
    counts, means, gaps = join_means(a.counts, a.means, b.counts, b.means)
    return Marginals(counts, means, a.squares + b.squares + gaps**2)


def split(keyed: Moments, parts: int) -> Sequence[Moments]:
    """Moments whose classes were numbered part × g + class, as one `Moments` per part."""
    held = keyed.counts, keyed.means, keyed.sscp, keyed.effective, keyed.weights
    arrays = (np.split(array, parts) for array in held if array is not None)
    return [_moments(*part) for part in zip(*arrays, strict=True)]


def between(moments: Marginals) -> np.ndarray:
    """B = Σ nₖ (x̄ₖ − x̄)(x̄ₖ − x̄)′: how the class means scatter around the grand mean."""
    gaps = moments.means - moments.grand_mean
    return gaps.T @ (moments.masses[:, None] * gaps)


def within(moments: Moments) -> np.ndarray:
    """W: how the rows scatter around their own class mean, summed over the classes."""
    return moments.sscp if moments.only_pooled else moments.over_classes(moments.sscp)


def total(moments: Moments) -> np.ndarray:
    """T = B + W: how the rows scatter around the grand mean."""
    return between(moments) + within(moments)


def pooled(moments: Moments) -> np.ndarray:
    """S = W / (N − g), the covariance matrix that LDA takes all classes to share."""
    return within(moments) / moments.df


def class_sds(moments: Marginals) -> np.ndarray:
    """Standard deviations with divisor nₖ − 1. A class of one row has none."""
    df = np.where(moments.counts > 1, moments.counts - 1, np.nan)
    return np.sqrt(moments.squares / df[:, None])


def standardized_within(x: np.ndarray, y: np.ndarray, g: int) -> np.ndarray:
    """z-scores within each class; zero where a class does not vary."""
    found = marginals_of(x, y, g)
    sds = np.nan_to_num(class_sds(found))
    return (x - found.means[y]) / np.where(sds > 0, sds, 1)[y]
