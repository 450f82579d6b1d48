"""Principal components of the standardized predictors, ignoring the classes."""

from dataclasses import dataclass

import numpy as np

from reportgen.stats.canonical import largest_positive
from reportgen.stats.rank import correlation


@dataclass(frozen=True)
class Components:
    sdev: np.ndarray
    loadings: np.ndarray


def principal_components(scatter: np.ndarray) -> Components:
    """The eigenvectors of the correlation matrix, in order of the variance along them."""
    variances, loadings = np.linalg.eigh(correlation(scatter))
    variances, loadings = np.maximum(variances[::-1], 0), loadings[:, ::-1]
    return Components(np.sqrt(variances), loadings * largest_positive(loadings))


def row_span(z: np.ndarray, most: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """An orthonormal basis of the space that the rows span, and the sums of squares along it.

    It comes from the N × N matrix of products between rows, so no p × p matrix is formed.
    The basis may be cut to the `most` longest directions.
    """
    squares, vectors = np.linalg.eigh(z @ z.T)
    kept = np.flatnonzero(squares > squares[-1] * 1e-12)[::-1]
    return z.T @ (vectors[:, kept] / np.sqrt(squares[kept]))[:, :most], squares[kept]


def wide_components(standardized: np.ndarray, most: int) -> Components:
    """The same components, for standardized data with more columns than rows.

    Only the first `most` get their loadings.
    """
    loadings, squares = row_span(standardized, most)
    sdev = np.sqrt(squares / (len(standardized) - 1))
    return Components(sdev, loadings * largest_positive(loadings))
