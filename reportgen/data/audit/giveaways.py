"""Columns that give the class away, because it was made from them or they from it."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Literal

import numpy as np
from scipy.special import ndtr

from reportgen.data.audit.sample import RowSample
from reportgen.data.columns.roles import name_words

Giveaway = Literal["cut", "output", "near_copy", "weight"]

_NAMES_OUTPUT = re.compile(
    r"(.* )?(pred|predicted|prediction|prob|proba|probability|posterior|propensity|fitted|yhat"
    r"|logit|model score)( .*)?"
)
_LEAST_ROWS = 30
_MOST_CUTS = 3  # Classes that more columns than this part completely are simply far apart.


def find_giveaways(sample: RowSample, columns: Mapping[int, str]) -> dict[int, Giveaway]:
    """`columns` has the names of the numeric columns to look at, by position."""
    members = [np.flatnonzero(sample.y == label) for label in np.unique(sample.y)]
    if len(sample.y) < _LEAST_ROWS or len(members) < 2:
        return {}
    found: dict[int, Giveaway] = {}
    parted = 0
    for index in _suspects(sample, members, columns):
        cells = sample.cells[index]
        classes = [np.sort(it[~np.isnan(it)]) for it in (cells[rows] for rows in members)]
        if min(map(len, classes)) < 2 or all(it[0] == it[-1] for it in classes):
            continue
        classes.sort(key=lambda values: (values[len(values) // 2], values.mean()))
        apart = all(_apart(low, high) for low, high in pairwise(classes))
        parted += apart
        if _is_output(classes, columns[index]):
            found[index] = "output"
        elif _is_near_copy(classes):
            found[index] = "near_copy"
        elif apart and all(_meet(low, high) for low, high in pairwise(classes)):
            found[index] = "cut"
    return {at: kind for at, kind in found.items() if kind != "cut" or parted <= _MOST_CUTS}


def _suspects(
    sample: RowSample, members: list[np.ndarray], columns: Mapping[int, str]
) -> list[int]:
    """A quick sieve: the means of some two classes differ by more than either's SD."""
    indices = np.array(list(columns), dtype=int)
    means, spreads = [], []
    for rows in members:
        values = sample.cells[np.ix_(indices, rows)]
        count = np.count_nonzero(~np.isnan(values), axis=1).clip(1)
        means.append(np.nansum(values, axis=1) / count)
        spreads.append(np.sqrt(np.nansum((values - means[-1][:, None]) ** 2, axis=1) / count))
    return list(indices[np.ptp(means, axis=0) > np.min(spreads, axis=0)].tolist())


def _apart(low: np.ndarray, high: np.ndarray) -> bool:
    """No overlap, but for a few values that were rounded onto the boundary."""
    if low[-1] != high[0]:
        return bool(low[-1] < high[0])
    return bool(max(np.mean(low == low[-1]), np.mean(high == high[0])) <= 0.1)


def _meet(low: np.ndarray, high: np.ndarray) -> bool:
    """Whether a class is still dense where the other begins. Before a natural gap it thins out.

    The window holds the nearest tenth of the smaller class, and as many rows of the other. The
    density in it, times the interquartile range, is 0.5 for a flat class and 0.66 for half a
    normal curve, and falls towards 0 in a tail.
    """
    fewest = min(len(low), len(high))
    if fewest < 8:
        return False
    near = max(5, fewest // 10)
    start, end = low[-near], high[near - 1]
    shares = np.mean(low >= start), np.mean(high <= end)
    ranges = [np.ptp(np.quantile(values, [0.25, 0.75])) for values in (low, high)]
    steps = np.diff(np.unique(np.concatenate([low, high])))
    density = np.multiply(shares, ranges).max() / ((end - start + steps.min()) / 2)
    return bool(density >= 0.33 and _expected_across(low, high) >= 2.5)


def _expected_across(low: np.ndarray, high: np.ndarray) -> float:
    """The rows that normal classes would put on the wrong side. None, of very few, is no sign."""
    boundary = (low[-1] + high[0]) / 2
    varying = [values for values in (low, high) if values[0] < values[-1]]
    return float(sum(len(it) * ndtr(-abs(boundary - it.mean()) / it.std(ddof=1)) for it in varying))


def _is_output(classes: list[np.ndarray], name: str) -> bool:
    """A probability that is nearly always sure and right, or a strong column named as output."""
    low, high = classes[0], classes[-1]
    bounded = len(classes) == 2 and min(low[0], high[0]) >= 0 and max(low[-1], high[-1]) <= 1
    sure = bounded and 0 < np.median(low) < 0.1 and np.median(high) > 0.9
    if sure and min(np.mean(low < 0.5), np.mean(high > 0.5)) >= 0.9:
        return True
    above = np.searchsorted(low, high).mean() / len(low)  # The area under the ROC curve.
    return bool(_NAMES_OUTPUT.fullmatch(name_words(name)) and above >= 0.85)


def _is_near_copy(classes: list[np.ndarray]) -> bool:
    """One value for each class, but for a few slips or a little noise."""
    centres = np.array([values[len(values) // 2] for values in classes])
    gap = np.diff(centres).min()
    if not gap > 0:
        return False
    exact = [values == centre for values, centre in zip(classes, centres, strict=True)]
    if np.concatenate(exact).mean() >= 0.97 and min(map(np.mean, exact)) >= 0.9:
        return True
    codes = np.allclose(centres, np.arange(len(centres)) + (centres[0] > 0.5), rtol=0, atol=0.05)
    spread = max(values.std() for values in classes)
    return bool(min(map(len, classes)) >= 5 and gap >= (8 if codes else 50) * spread)
