"""Adjusted p-values for families of tests."""

import numpy as np


def bonferroni(p: np.ndarray) -> np.ndarray:
    """Each p times the number of tests that could be made."""
    return np.asarray(np.minimum(p * np.count_nonzero(~np.isnan(p)), 1))


def holm(p: np.ndarray) -> np.ndarray:
    """The smallest p times the number of tests, the next times one fewer, and so on."""
    made = np.count_nonzero(~np.isnan(p))
    order, adjusted = np.argsort(p, axis=None)[:made], np.full(p.shape, np.nan)
    adjusted.flat[order] = np.maximum.accumulate(p.flat[order] * np.arange(made, 0, -1)).clip(max=1)
    return adjusted


def benjamini_hochberg(p: np.ndarray) -> np.ndarray:
    """The least false discovery rate at which each test is a discovery: the ith smallest p times
    the number of tests over i, or a later one's value if that is less.
    """
    made = np.count_nonzero(~np.isnan(p))
    order, adjusted = np.argsort(p)[:made][::-1], np.full(p.shape, np.nan)
    adjusted[order] = np.minimum.accumulate(p[order] * made / np.arange(made, 0, -1))
    return adjusted
