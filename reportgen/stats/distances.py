"""How far apart the class means are."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc

from reportgen.stats.moments import Marginals


@dataclass(frozen=True)
class Distances:
    """Matrices with a row and a column per class."""

    squared: np.ndarray
    t2: np.ndarray
    f: np.ndarray
    df1: int
    df2: int
    p: np.ndarray


def squared_gaps(points: np.ndarray) -> np.ndarray:
    """The squared Euclidean distance between every two rows."""
    return np.array([((points - point) ** 2).sum(axis=1) for point in points])


def class_distances(moments: Marginals, centroids: np.ndarray) -> Distances:
    """Mahalanobis D² between class means, with Hotelling's T² for each pair and its exact F.

    The discriminant functions span the class means, so D² is the plain squared distance
    between centroids.
    """
    squared = squared_gaps(centroids)
    t2 = squared / np.add.outer(1 / moments.counts, 1 / moments.counts)
    df1, df2 = moments.p, moments.df - moments.p + 1
    f = t2 * df2 / (df1 * moments.df)
    return Distances(squared, t2, f, df1, df2, fdtrc(df1, df2, f))
