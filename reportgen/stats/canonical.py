"""Fisher's discriminant functions: the directions that best separate the class means."""

from dataclasses import dataclass

import numpy as np

from reportgen.stats.moments import Marginals


@dataclass(frozen=True)
class Canonical:
    """One column per function. Scores are (x − centre) @ raw."""

    eigenvalues: np.ndarray
    raw: np.ndarray
    standardized: np.ndarray
    structure: np.ndarray
    centroids: np.ndarray
    centre: np.ndarray

    def scores(self, x: np.ndarray, functions: int | None = None) -> np.ndarray:
        return (x - self.centre) @ self.raw[:, :functions]


def discriminants(moments: Marginals, whitener: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues and eigenvectors of W⁻¹B, scaled to unit variance within classes.

    After whitening, W is a multiple of the identity. The eigenvectors are then the principal
    axes of the class means, which the singular value decomposition finds accurately.
    """
    s = min(whitener.shape[1], moments.g - 1)
    _, singular_values, axes = np.linalg.svd(moments.offsets @ whitener, full_matrices=False)
    return singular_values[:s] ** 2 / moments.df, whitener @ axes[:s].T


def largest_positive(columns: np.ndarray) -> np.ndarray:
    """The sign for each column that makes its largest entry positive; the first, in a tie."""
    largest = np.abs(columns).round(12).argmax(axis=0)
    return np.where(columns[largest, np.arange(columns.shape[1])] < 0, -1.0, 1.0)


def canonical(
    moments: Marginals, eigenvalues: np.ndarray, raw: np.ndarray, covariances: np.ndarray
) -> Canonical:
    """Describe the functions, given their within-class `covariances` with the predictors, S·a.

    A standardized coefficient is the raw one times the pooled standard deviation. A structure
    coefficient is the within-class correlation of a predictor with a function's scores.
    """
    sd = moments.pooled_sd[:, None]
    signs = largest_positive(covariances / sd)
    raw, structure = raw * signs, covariances / sd * signs
    centroids = (moments.means - moments.grand_mean) @ raw
    return Canonical(eigenvalues, raw, raw * sd, structure, centroids, moments.grand_mean)


def adjusted_separation(moments: Marginals, centroids: np.ndarray) -> float:
    """The share of LD1's variance that would lie between classes of equal size, less its bias.

    For two classes this rests on the unbiased estimate of D², (N − p − 3) / (N − 2) D² − p Σ 1/nₖ.
    """
    inflation = max(moments.df - moments.p - 1, 1) / moments.df
    noise = (moments.p + moments.g - 2) * (1 / moments.counts).mean() / moments.g
    between = max(centroids.var() * inflation - noise, 0)
    return between / (1 + between)


def midpoints(centroids: np.ndarray) -> np.ndarray:
    """Cut-offs on one function, halfway between neighbouring centroids."""
    ordered = np.sort(centroids)
    return (ordered[:-1] + ordered[1:]) / 2


def allocate_by_cutoffs(scores: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    """The class whose centroid is nearest on this one function."""
    return np.argsort(centroids, kind="stable")[np.searchsorted(midpoints(centroids), scores)]
