"""Rank, inverses and determinants, all on the correlation scale so that units do not matter."""

from contextlib import suppress

import numpy as np

TOLERANCE = 1e-8
"""A column is dependent when earlier ones leave less than this share of its variance."""


def correlation(scatter: np.ndarray) -> np.ndarray:
    """Rescale a covariance or SSCP matrix to a unit diagonal. A constant column gives zeros."""
    scale = np.sqrt(scatter.diagonal())
    scale = np.where(scale > 0, scale, np.inf)
    return scatter / scale / scale[:, None]


def independent_columns(scatter: np.ndarray) -> np.ndarray:
    """The columns that are neither constant nor a linear combination of earlier ones.

    This is a Cholesky factorization that skips each column whose pivot, 1 − R², is negligible.
    """
    correlations = correlation(scatter)
    with suppress(np.linalg.LinAlgError):
        if (np.linalg.cholesky(correlations).diagonal() ** 2 > TOLERANCE).all():
            return np.arange(len(correlations))
    factor = np.zeros_like(correlations)
    kept: list[int] = []
    for j in range(len(correlations)):
        rank = len(kept)
        residual = correlations[j:, j] - factor[j:, :rank] @ factor[j, :rank]
        if residual[0] > TOLERANCE:
            factor[j:, rank] = residual / np.sqrt(residual[0])
            kept.append(j)
    return np.array(kept, dtype=np.intp)


def rank(scatter: np.ndarray) -> int:
    """The number of linearly independent columns."""
    return len(independent_columns(scatter))


def whitener(covariance: np.ndarray) -> np.ndarray:
    """A matrix A with A′SA = I. Mahalanobis distances are plain distances after x ↦ A′x."""
    factor = np.linalg.cholesky(correlation(covariance))
    return np.linalg.inv(factor).T / np.sqrt(covariance.diagonal())[:, None]


def inverse_diagonal(scatter: np.ndarray) -> np.ndarray:
    """The diagonal of the inverse: one over what the other columns leave of each column."""
    return (whitener(scatter) ** 2).sum(axis=1)


def log_det(scatter: np.ndarray) -> float:
    """The natural logarithm of the determinant, which itself would often overflow."""
    return float(np.linalg.slogdet(correlation(scatter))[1] + np.log(scatter.diagonal()).sum())
