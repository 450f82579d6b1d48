"""Whether two categorical columns go together."""

import numpy as np
from scipy.special import chdtrc, xlogy


def association_p(first: np.ndarray, second: np.ndarray) -> float:
    """The smaller of Pearson's χ² and the likelihood ratio G², against the χ² distribution.

    Sparse cells inflate the one or the other, but seldom both.
    """
    rows, columns = (np.unique(it, return_inverse=True)[1] for it in (first, second))
    table = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(table, (rows, columns), 1)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    pearson = ((table - expected) ** 2 / expected).sum()
    ratio = 2 * xlogy(table, table / expected).sum()
    df = rows.max() * columns.max()
    return float(chdtrc(df, max(min(pearson, ratio), 0))) if df else 1.0
