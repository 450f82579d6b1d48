"""Adjusted p-values for families of tests."""

import numpy as np


def adjust(p: np.ndarray, method: str) -> np.ndarray:
    """Adjust by `holm` or `bonferroni`, over the tests that could be made."""
    from statsmodels.stats.multitest import multipletests

    adjusted, made = np.full(p.shape, np.nan), ~np.isnan(p)
    if made.any():
        adjusted[made] = multipletests(p[made], method=method)[1]
    return adjusted
