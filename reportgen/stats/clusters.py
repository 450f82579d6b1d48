"""Tests and intervals where rows come in clusters, such as the visits of one patient."""

import numpy as np
from scipy.special import chdtrc, fdtrc

from reportgen.stats.moments import Marginals, Moments

INTERACTION = 0.1
"""The level of the test of subject × class. To miss an interaction is the worse error."""


def by_first_appearance(subject: np.ndarray) -> np.ndarray:
    """The subjects numbered from 0, so that their names do not affect a random draw."""
    _, first, code = np.unique(subject, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[code]


def cells_of(y: np.ndarray, subject: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's cell, and each cell's subject and class. A cell is a subject's rows of a class."""
    g = int(y.max(initial=0)) + 1
    cells, cell = np.unique(subject * g + y, return_inverse=True)
    return cell, cells // g, cells % g


def has_interaction(x: np.ndarray, y: np.ndarray, subject: np.ndarray) -> bool:
    """Whether the effect of the class varies by subject, so that a cell's rows belong together.

    It is the F test of subject × class among subjects of several classes, pooled over the columns.
    Correlated columns count as fewer, by Satterthwaite's approximation.
    """
    cell, owner, _ = cells_of(y, by_first_appearance(subject))
    mixed = np.bincount(owner)[owner[cell]] > 1
    x, y, subject = x[mixed], y[mixed], by_first_appearance(subject[mixed])
    cell, owner, _ = cells_of(y, subject)
    if len(owner) == len(y):
        return False
    classes = centred_within(1.0 * np.equal.outer(y, np.unique(y)), subject)
    residuals, errors = centred_within(x, subject), centred_within(x, cell)
    effects, _, rank, _ = np.linalg.lstsq(classes, residuals, rcond=1e-8)
    residuals -= classes @ effects
    df = len(owner) - owner[-1] - 1 - rank, len(y) - len(owner)
    sizes = np.linalg.norm(residuals, axis=0)
    varies = sizes > 1e-9 * np.linalg.norm(x, axis=0)
    if df[0] < 1 or not varies.any():
        return False
    errors, residuals = (it[:, varies] / sizes[varies] for it in (errors, residuals))
    unexplained = (errors**2).sum(axis=0).clip(1e-12)
    shares = np.linalg.svd(residuals, compute_uv=False) ** 2
    columns = shares.sum() ** 2 / (shares**2).sum()
    f = (1 / unexplained - 1).clip(0).mean() * df[1] / df[0]
    return bool(fdtrc(df[0] * columns, df[1] * columns, f) < INTERACTION)


def group_sums(x: np.ndarray, group: np.ndarray) -> np.ndarray:
    """The sum of each group's rows. Groups are numbered from 0."""
    sums = np.zeros((group.max() + 1, x.shape[1]))
    np.add.at(sums, group, x)
    return sums


def centred_within(x: np.ndarray, group: np.ndarray) -> np.ndarray:
    """The rows less the mean of their group."""
    return np.asarray(x - group_sums(x, group)[group] / np.bincount(group)[group, None])


def midranks(codes: np.ndarray) -> np.ndarray:
    """Ranks between 0 and 1, shared by ties, given each value's place among the distinct ones."""
    counts = np.bincount(codes)
    return np.asarray((np.cumsum(counts) - counts / 2)[codes] / len(codes))


def effective_moments(
    moments: Marginals, sums: np.ndarray, sizes: np.ndarray, subject: np.ndarray, y: np.ndarray
) -> Marginals:
    """The moments of independent rows that would say as much about the class means.

    Each row of `sums` adds up the `sizes` residuals of one `subject` in one class `y`. From them
    comes the B that chance alone would give, as in Rao and Scott's (1981) design effects, and it
    takes the place of W, with Satterthwaite's degrees of freedom. In a balanced design the usual
    tests then equal those on the subjects' means, or those of a repeated-measures analysis.
    """
    rows = np.bincount(y, sizes)[y]
    is_alone = sizes == rows  # A class's only subject says nothing of how subjects vary.
    scaled = sums / np.sqrt(np.where(is_alone, np.inf, 1 - sizes / rows))[:, None]
    totals = group_sums(scaled, subject)
    apart, together = scaled / np.sqrt(rows)[:, None], totals / np.sqrt(sizes.sum())
    weights = np.bincount(subject, ~is_alone * sizes / rows * (1 - rows / sizes.sum())) + 1e-100
    means_fitted = len(np.unique(y[~is_alone])) * len(weights) / len(y)
    df = max(round(weights.sum() ** 2 / (weights**2).sum() - means_fitted), 1)
    thinning = (df + moments.g) / moments.n
    counts, each = moments.counts * thinning, df * thinning / weights.sum() / moments.g
    # A predictor on which all subjects agree, such as the time of a visit, would make it singular.
    floor = 1e-6 * moments.pooled_sd**2
    squares = each * ((apart**2).sum(axis=0) - (together**2).sum(axis=0) + floor)
    squares = np.tile(squares, (moments.g, 1))
    if moments.p > df or moments.wide:
        return Marginals(counts, moments.means, squares)
    w = moments.g * each * (apart.T @ apart - together.T @ together + np.diag(floor))
    return Moments(counts, moments.means, squares, w)


def obuchowski(leads: np.ndarray) -> float:
    """Obuchowski's (1998) form of McNemar's test, given one rule's net lead in each cluster."""
    clusters, spread = len(leads), leads @ leads
    return (
        float(chdtrc(1, (clusters - 1) / clusters * leads.sum() ** 2 / spread)) if spread else 1.0
    )


def effective_size(hits: np.ndarray, sizes: np.ndarray) -> float:
    """How many independent rows would fix a proportion as well as these clusters (Kish, 1965).

    Where all or none are hits the clusters' likeness cannot be seen, so each counts once.
    """
    hits, sizes = hits[sizes > 0], sizes[sizes > 0]
    clusters, n = len(sizes), sizes.sum()
    rate = hits.sum() / n
    squares = ((hits - rate * sizes) ** 2).sum()
    if clusters < 2 or not 0 < rate < 1:
        return clusters
    variance = clusters / (clusters - 1) * squares / n**2
    return float(np.clip(rate * (1 - rate) / variance, clusters, n)) if variance else n


def intraclass_correlation(x: np.ndarray, subject: np.ndarray) -> np.ndarray:
    """How alike the rows of one subject are in each column, from a one-way analysis of variance."""
    _, code, sizes = np.unique(subject, return_inverse=True, return_counts=True)
    n, k = len(code), len(sizes)
    if not 1 < k < n:
        return np.zeros(x.shape[1])
    centred = x - x.mean(axis=0)
    explained = (group_sums(centred, code) ** 2 / sizes[:, None]).sum(axis=0)
    between, within = explained / (k - 1), ((centred**2).sum(axis=0) - explained) / (n - k)
    total = between + ((n - sizes @ sizes / n) / (k - 1) - 1) * within
    return np.asarray(np.clip((between - within) / np.where(total > 0, total, np.inf), 0, 1))


def design_effect(size: float, correlation: np.ndarray | float) -> np.ndarray | float:
    """By what factor clusters of this size raise the variance of a mean (Kish, 1965)."""
    return 1 + (size - 1) * correlation
