"""Whether new rows differ from earlier ones by more than chance, and by enough to matter."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, stdtr

from reportgen.stats.moments import Marginals
from reportgen.stats.multiplicity import bonferroni

# A scheduled test is repeated for ever, so its level is stricter than a report's alpha.
LEVEL = 0.01
SMALLEST_SHIFT = 0.25  # In standard deviations within classes.
SMALLEST_SHARE_CHANGE = 0.2  # Cohen's w.
SMALLEST_FALL = 0.05  # In accuracy.
SMALLEST_TURN = 20  # In degrees.
FEWEST_ROWS = 10  # The mean of fewer rows of a skewed predictor is too far from normal.


@dataclass(frozen=True)
class Shifts:
    """One row per class, then one for all classes together; one column per predictor.

    NaN marks a class with too few rows. `p` is Bonferroni-adjusted, within the tests of single
    classes and within those of all together.
    """

    effect: np.ndarray
    t: np.ndarray
    p: np.ndarray

    @property
    def matters(self) -> np.ndarray:
        return (self.p < LEVEL) & (np.abs(self.effect) >= SMALLEST_SHIFT)


def shifts(before: Marginals, after: Marginals) -> Shifts:
    """Cohen's d and Student's t for each predictor's move within each class.

    The move of all classes together weighs each class by nm / (n + m), so that a change in the
    mix of classes is no shift. Its variance lets every class keep its own spread.
    """
    counts = before.counts + after.counts
    weight = (before.counts * after.counts / np.maximum(counts, 1))[:, None]
    df = np.where(weight > 0, np.maximum(counts - 2, 0)[:, None], 0)
    weight = weight * (df > 0)
    variance = (before.squares + after.squares) / np.maximum(df, 1)
    gap = after.means - before.means
    enough = np.minimum(before.counts, after.counts)
    with np.errstate(divide="ignore", invalid="ignore"):
        sd = np.sqrt((df * variance).sum(axis=0) / df.sum())
        single_t = gap / np.sqrt(variance / weight)
        joint_t = (weight * gap).sum(axis=0) / np.sqrt((weight * variance).sum(axis=0))
        effect = np.vstack([gap, (weight * gap).sum(axis=0) / weight.sum()]) / sd
    single_t[enough < FEWEST_ROWS] = np.nan
    if enough[weight[:, 0] > 0].sum() < FEWEST_ROWS:
        joint_t[:] = np.nan
    p = np.vstack([_bonferroni(single_t, df), _bonferroni(joint_t, df.sum())])
    return Shifts(np.where(np.isnan(p), np.nan, effect), np.vstack([single_t, joint_t]), p)


def _bonferroni(t: np.ndarray, df: np.ndarray) -> np.ndarray:
    return bonferroni(2 * stdtr(df, -np.abs(t)))


@dataclass(frozen=True)
class Change:
    size: float
    p: float
    matters: bool


def share_change(before: np.ndarray, after: np.ndarray) -> Change | None:
    """Pearson's test of equal class shares in two sets of rows, and Cohen's w of the change."""
    table = np.array([before, after], float)[:, before > 0]
    if table.shape[1] < 2 or table.sum(axis=1).min() < FEWEST_ROWS:
        return None
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    p = float(chdtrc(table.shape[1] - 1, ((table - expected) ** 2 / expected).sum()))
    old, new = table / table.sum(axis=1, keepdims=True)
    w = float(np.sqrt(((new - old) ** 2 / old).sum()))
    return Change(w, p, p < LEVEL and w >= SMALLEST_SHARE_CHANGE)


def accuracy_fall(right_before: int, before: int, right_after: int, after: int) -> Change:
    """How far accuracy fell, with Fisher's exact one-sided test."""
    from scipy.stats import hypergeom

    fall = right_before / before - right_after / after
    p = float(hypergeom.cdf(right_after, before + after, right_before + right_after, after))
    return Change(fall, p, p < LEVEL and fall >= SMALLEST_FALL)


def turns(within: np.ndarray) -> np.ndarray:
    """The angle in degrees between each earlier function and its successor.

    `within` is the within-class SSCP matrix of s earlier scores and then s later ones. The
    cosine is their correlation, which no change of units alters, and whose sign is arbitrary.
    """
    s = len(within) // 2
    spread = np.sqrt(np.diag(within))
    with np.errstate(divide="ignore", invalid="ignore"):
        cosine = np.abs(np.diag(within, s)) / (spread[:s] * spread[s:])
    return np.degrees(np.arccos(np.minimum(cosine.round(14), 1)))
