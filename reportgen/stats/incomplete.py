"""Rows with gaps, held as NaN, under the normal model (Little and Rubin, 2019, chapter 11)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reportgen.stats.moments import Moments, centre, has_room
from reportgen.stats.rules import LinearRule, Rule

SETTLED, MOST_STEPS = 1e-7, 3_000
"""EM stops once no mean or covariance moves by this much, in standard units."""
_RIDGE, _CELLS = 1e-12, 1_000_000

Gaps = tuple[np.ndarray, np.ndarray]
"""Rows that lack equally many values, and the columns that each of them lacks."""


def gaps_of(x: np.ndarray) -> list[Gaps]:
    """Grouped so that the algebra of many rows is one call, of bounded size."""
    missing, found = np.isnan(x), []
    lacking = missing.sum(axis=1)
    for m in np.unique(lacking[lacking > 0]).tolist():
        rows = np.flatnonzero(lacking == m)
        for part in np.array_split(rows, min(-(-len(rows) * m**2 // _CELLS), len(rows))):
            found.append((part, np.nonzero(missing[part])[1].reshape(-1, m)))
    return found


def expected(
    residuals: np.ndarray, gaps: list[Gaps], precision: np.ndarray
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The residuals with each gap at its conditional mean, and the gaps' conditional covariances.

    With K = S⁻¹, the missing part m given the observed part o has covariance Kₘₘ⁻¹ and mean
    −Kₘₘ⁻¹ Kₘₒ rₒ.
    """
    filled, covariances = np.where(np.isnan(residuals), 0, residuals), []
    pull = filled @ precision
    for rows, columns in gaps:
        at = rows[:, None], columns
        covariances.append(np.linalg.inv(precision[columns[:, :, None], columns[:, None, :]]))
        filled[at] = -np.einsum("nij,nj->ni", covariances[-1], pull[at])
    return filled, covariances


def em_moments(x: np.ndarray, y: np.ndarray, g: int, counts: np.ndarray) -> Moments | None:
    """Maximum-likelihood class means and a shared covariance matrix (Dempster et al., 1977).

    Each row stands for its entry of `counts`. A class's SSCP matrix is the one expected of its
    rows, which includes the uncertainty of the gaps. None if the steps do not settle.
    """
    sizes, p, gaps = np.bincount(y, counts, g), x.shape[1], gaps_of(x)
    shares = counts / sizes[y]
    origin, sd = _available(x, y, g, counts)
    z = (x - origin[y]) / np.where(sd > 0, sd, 1)
    means, covariance = np.zeros((g, p)), np.eye(p)
    for _ in range(MOST_STEPS):
        precision = np.linalg.inv(covariance + _RIDGE * np.eye(p))
        filled, unsure = expected(z - means[y], gaps, precision)
        step = _class_sums(filled * shares[:, None], y, g)
        deviations = (filled - step[y]) * np.sqrt(counts)[:, None]
        w = deviations.T @ deviations + _gap_sums(gaps, unsure, counts, np.zeros_like(y), 1, p)[0]
        before, covariance = covariance, w / sizes.sum()
        means += step
        if max(np.abs(step).max(), np.abs(covariance - before).max()) < SETTLED:
            break
    else:
        return None
    if has_room(g, p):
        sscp = _gap_sums(gaps, unsure, counts, y, g, p)
        sscp += [deviations[y == k].T @ deviations[y == k] for k in range(g)]
        sscp *= np.outer(sd, sd)
        squares = np.diagonal(sscp, axis1=1, axis2=2)
    else:
        spread = deviations**2
        for (rows, columns), each in zip(gaps, unsure, strict=True):
            spread[rows[:, None], columns] += counts[rows, None] * each.diagonal(0, 1, 2)
        sscp, squares = w * np.outer(sd, sd), _class_sums(spread, y, g) * sd**2
    complete = np.bincount(y, counts * ~np.isnan(x).any(axis=1), g).round()
    return Moments(
        sizes.round().astype(int), origin + means * sd, squares, sscp, effective=complete
    )


def _gap_sums(
    gaps: list[Gaps], unsure: list[np.ndarray], counts: np.ndarray, y: np.ndarray, g: int, p: int
) -> np.ndarray:
    """What the uncertainty of the gaps adds to each class's SSCP matrix."""
    sums = np.zeros(g * p * p)
    for (rows, columns), each in zip(gaps, unsure, strict=True):
        cells = (y[rows, None, None] * p + columns[:, :, None]) * p + columns[:, None, :]
        np.add.at(sums, cells.ravel(), (counts[rows, None, None] * each).ravel())
    return sums.reshape(g, p, p)


def _class_sums(values: np.ndarray, y: np.ndarray, g: int) -> np.ndarray:
    p = values.shape[1]
    cells = y[:, None] * p + np.arange(p)
    return np.bincount(cells.ravel(), values.ravel(), g * p).reshape(g, p)


def _available(
    x: np.ndarray, y: np.ndarray, g: int, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Class means and pooled SDs of the values at hand. A constant column gets an exact zero."""
    seen = ~np.isnan(x) * counts[:, None]
    lowest = np.full((g, x.shape[1]), np.nan)
    np.fmin.at(lowest, y, x)
    lowest = np.where(np.isnan(lowest), np.nan_to_num(np.fmin.reduce(x)), lowest)
    sums = _class_sums(np.nan_to_num(x - lowest[y]) * seen, y, g)
    means = lowest + sums / _class_sums(seen, y, g).clip(1)
    squares = (np.nan_to_num(x - means[y]) ** 2 * seen).sum(axis=0)
    return means, np.sqrt(squares / seen.sum(axis=0).clip(1))


def condensed(
    x: np.ndarray, y: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Few rows from which EM gets the very same estimates.

    EM takes only the count, mean and SSCP of the rows that share a class and a pattern of gaps.
    With R′R that SSCP, the mean plus and minus each scaled row of R has all three.
    """
    keys = np.column_stack([np.packbits(np.isnan(x), axis=1), y.astype(np.uint8)])
    keys = np.ascontiguousarray(keys).view(f"V{keys.shape[1]}").ravel()
    _, group, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    large = sizes > 4 * x.shape[1]
    kept, order, ends = ~large[group], np.argsort(group, kind="stable"), sizes.cumsum()
    parts = [(x[kept], y[kept], counts[kept])]
    for end, size in zip(ends[large], sizes[large], strict=True):
        rows = order[end - size : end]
        mean, deviations = centre(x[rows], counts[rows])
        scaled = np.nan_to_num(deviations) * np.sqrt(counts[rows])[:, None]
        root = np.asarray(np.linalg.qr(scaled, mode="r"))
        each = np.full(2 * len(root), counts[rows].sum() / (2 * len(root)))
        points = mean + np.vstack([root, -root]) / np.sqrt(2 * each[0])
        parts.append((points, np.full(len(each), y[rows[0]]), each))
    points, labels, each = map(np.concatenate, zip(*parts, strict=True))
    return points, labels, each


@dataclass(frozen=True)
class Marginal:
    """A rule on the values that each row has. Arrays have one row per class.

    `distances` are D² over those values, and `shifts` what leaving out the others adds to ln|Sₖ|.
    """

    distances: np.ndarray
    shifts: np.ndarray | float = 0.0


def marginal(rule: Rule, x: np.ndarray) -> Marginal:
    """D² over the observed values equals D² of the row filled with its conditional means."""
    distances = rule.squared_distances(x)
    rows = np.flatnonzero(np.isnan(distances[0]))
    if not len(rows):
        return Marginal(distances)
    gaps, shifts = gaps_of(x[rows]), np.zeros_like(distances)
    for k, whitener, filled, unsure in _by_class(rule, x[rows], gaps):
        distances[k, rows] = ((filled @ whitener) ** 2).sum(axis=1)
        if not isinstance(rule, LinearRule):  # A shared determinant cancels.
            for (at, _), each in zip(gaps, unsure, strict=True):
                shifts[k, rows[at]] = -np.linalg.slogdet(each)[1]
    return Marginal(distances, shifts)


def filled_in(rule: Rule, x: np.ndarray, posteriors: np.ndarray) -> np.ndarray:
    """Each gap at its expected value, given the row's other values but not its class."""
    guess = np.zeros_like(x)
    for k, _, filled, _ in _by_class(rule, x, gaps_of(x)):
        guess += posteriors[k, :, None] * (rule.means[k] + filled)
    return np.where(np.isnan(x), guess, x)


def _by_class(
    rule: Rule, x: np.ndarray, gaps: list[Gaps]
) -> Iterator[tuple[int, np.ndarray, np.ndarray, list[np.ndarray]]]:
    for k, mean in enumerate(rule.means):
        whitener = rule.whitener if isinstance(rule, LinearRule) else rule.whiteners[k]
        if k == 0 or not isinstance(rule, LinearRule):
            # A class that a fold lacks has no covariance matrix, and its distances are not used.
            precision = whitener @ whitener.T if whitener.any() else np.eye(len(mean))
        yield k, whitener, *expected(x - mean, gaps, precision)
