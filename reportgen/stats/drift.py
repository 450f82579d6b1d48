"""Whether new rows differ from earlier ones by more than chance, and by enough to matter."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, fdtr, fdtrc, ndtri, stdtr

from reportgen.stats.moments import Marginals
from reportgen.stats.multiplicity import bonferroni

# A scheduled test is repeated for ever, and an alarm can stop a feed, so its level is strict.
LEVEL = 0.001
SMALLEST_SHIFT = 0.25  # In standard deviations within classes.
SMALLEST_SPREAD = 1.5  # A ratio of standard deviations.
SMALLEST_GAP_RISE = 0.1  # In the share of missing values.
SMALLEST_SHARE_CHANGE = 0.2  # Cohen's w.
SMALLEST_FALL = 0.05  # In accuracy.
SMALLEST_TURN = 20  # In degrees.
FEWEST_ROWS = 10  # The mean of fewer rows of a skewed predictor is too far from normal.

Designs = tuple[np.ndarray | float, np.ndarray | float]
"""The design effects of the earlier rows and of the later ones; 1 where rows are independent."""


@dataclass(frozen=True)
class Shifts:
    """One row per class, then one for all classes together; one column per predictor.

    NaN marks a class with too few rows. `p` is Bonferroni-adjusted, within the tests of single
    classes and within those of all together.
    """

    effect: np.ndarray
    t: np.ndarray
    p: np.ndarray
    smallest: float = SMALLEST_SHIFT
    excused: np.ndarray | np.bool_ = np.False_

    @property
    def matters(self) -> np.ndarray:
        return np.asarray((self.p < LEVEL) & (np.abs(self.effect) >= self.smallest) & ~self.excused)

    def together(self) -> "Shifts":
        return Shifts(self.effect[-1:], self.t[-1:], self.p[-1:])


def shifts(before: Marginals, after: Marginals, designs: Designs = (1, 1)) -> Shifts:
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
    n, m = before.counts[:, None], after.counts[:, None]
    design = np.maximum((designs[0] * m + designs[1] * n) / np.maximum(n + m, 1), 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        sd = np.sqrt((df * variance).sum(axis=0) / df.sum())
        single_t = gap / np.sqrt(design * variance / weight)
        joint_t = (weight * gap).sum(axis=0) / np.sqrt((design * weight * variance).sum(axis=0))
        effect = np.vstack([gap, (weight * gap).sum(axis=0) / weight.sum()]) / sd
    single_t[enough < FEWEST_ROWS] = np.nan
    if enough[weight[:, 0] > 0].sum() < FEWEST_ROWS:
        joint_t[:] = np.nan
    free = df / np.maximum(*designs)
    p = np.vstack([_bonferroni(single_t, free), _bonferroni(joint_t, free.sum(axis=0))])
    return Shifts(np.where(np.isnan(p), np.nan, effect), np.vstack([single_t, joint_t]), p)


def _bonferroni(t: np.ndarray, df: np.ndarray) -> np.ndarray:
    return bonferroni(2 * stdtr(df, -np.abs(t)))


def spreads(
    before: Marginals, after: Marginals, kurtosis: np.ndarray, designs: Designs = (1, 1)
) -> Shifts:
    """The log of each predictor's ratio of standard deviations within classes, with an F test.

    The earlier variances are pooled in the later mix of classes. A variance on df degrees of
    freedom has the relative variance (kurtosis − 1) / df, so heavy tails cost degrees of freedom.
    """
    old, new = np.maximum(before.counts - 1, 0), np.maximum(after.counts - 1, 0)
    both = (old >= FEWEST_ROWS) & (new > 0)
    df = new[both].sum()
    ratio = p = np.full(before.p, np.nan)
    if df >= 2 * FEWEST_ROWS:
        parts = before.squares[both] * (new[both] / old[both])[:, None]
        tails = np.maximum(kurtosis - 1, 2) / 2
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = np.maximum(after.squares[both].sum(axis=0) / parts.sum(axis=0), 1e-300)
            shares = (parts / parts.sum(axis=0)) ** 2
            earlier = 1 / ((1 / old[both]) @ shares * designs[0] * tails)
            later = 1 / ((1 / new[both]) @ shares * designs[1] * tails)
        p = bonferroni(2 * np.minimum(fdtr(later, earlier, ratio), fdtrc(later, earlier, ratio)))
    effect = np.log(ratio)[None] / 2
    return Shifts(effect, effect, p[None], float(np.log(SMALLEST_SPREAD)))


def gaps(before: np.ndarray, n: int, after: np.ndarray, m: int, designs: Designs) -> Shifts:
    """The rise in each predictor's share of missing values, from n earlier rows to m later ones."""
    rise, p = np.full((2, 1, len(before)), np.nan)
    if n and m:
        rise[0], first, second = after / m - before / n, float(designs[0]), float(designs[1])
        for j in np.flatnonzero(rise[0] >= SMALLEST_GAP_RISE):
            filled = (n - before[j]) / first, n / first, (m - after[j]) / second, m / second
            p[0, j] = min(fall(*filled).p * len(before), 1)
    return Shifts(rise, rise, p, SMALLEST_GAP_RISE)


@dataclass(frozen=True)
class Change:
    size: float
    p: float
    matters: bool


def share_change(before: np.ndarray, after: np.ndarray, designs: Designs = (1, 1)) -> Change | None:
    """Pearson's test of equal class shares in two sets of rows, and Cohen's w of the change."""
    table = np.array([before, after], float)[:, before > 0]
    if table.shape[1] < 2 or table.sum(axis=1).min() < FEWEST_ROWS:
        return None
    table /= np.array(designs)[:, None]
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    p = float(chdtrc(table.shape[1] - 1, ((table - expected) ** 2 / expected).sum()))
    old, new = table / table.sum(axis=1, keepdims=True)
    w = float(np.sqrt(((new - old) ** 2 / old).sum()))
    return Change(w, p, p < LEVEL and w >= SMALLEST_SHARE_CHANGE)


def fall(
    hits_before: float, before: float, hits: float, after: float, smallest: float = SMALLEST_FALL
) -> Change:
    """How far a share fell, with Fisher's exact one-sided test. Effective counts are rounded."""
    from scipy.stats import hypergeom

    size = hits_before / before - hits / after
    a, n, b, m = (round(count) for count in (hits_before, before, hits, after))
    p = float(hypergeom.cdf(b, n + m, a + b, m)) if n and m else 1.0
    return Change(size, p, p < LEVEL and size >= smallest)


def at_mix(right: np.ndarray, scored: np.ndarray, mix: np.ndarray) -> tuple[float, float]:
    """The accuracy that the classes' recalls give in another mix, and how many rows it is worth."""
    shares = mix / mix.sum()
    return float(shares @ (right / scored)), float(1 / (shares**2 / scored).sum())


def differ(first: float, second: float) -> bool:
    """Whether two p-values are further apart than two samples of one population would give.

    Each one's normal score has a variance of about 1.
    """
    scores = ndtri(np.clip([first, second], 1e-300, 0.5))
    return bool(np.ptp(scores) / np.sqrt(2) > -ndtri(LEVEL))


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


def turn_p(degrees: float, k: int, eigenvalues: np.ndarray, p: int, noise: float) -> float:
    """The chance that sampling alone turns function k so far. `noise` is 1 / n + 1 / m.

    To first order it leans towards each other direction j by a normal angle, whose variance is
    (λₖ + λⱼ + λₖλⱼ + λₖ²) / (λₖ − λⱼ)² times the noise. So functions with like eigenvalues turn
    freely. The sum of the squared angles is taken as a scaled χ², after Satterthwaite.
    """
    own, others = eigenvalues[k], np.delete(np.pad(eigenvalues, (0, p - len(eigenvalues))), k)
    if not len(others) or (others == own).any():
        return 1.0
    variances = noise * (own + others) * (1 + own) / (own - others) ** 2
    scale = (variances**2).sum() / variances.sum()
    return float(chdtrc(variances.sum() / scale, np.radians(degrees) ** 2 / scale))
