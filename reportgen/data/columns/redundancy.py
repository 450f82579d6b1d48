"""Predictors that add nothing: constants, copies of the class, and linear combinations."""

from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from reportgen.data.batches import Encoder
from reportgen.data.scan import Part
from reportgen.data.spool import Parts
from reportgen.stats.moments import by_class, centre, join_means
from reportgen.stats.rank import independent_columns

_ROUNDING = 4 * np.finfo(float).eps


@dataclass(frozen=True)
class _Scatter:
    """Class counts and means, and W or only its diagonal. Unlike `Moments`, one matrix in all."""

    counts: np.ndarray
    means: np.ndarray
    within: np.ndarray

    def merge(self, other: "_Scatter") -> "_Scatter":
        counts, means, gaps = join_means(self.counts, self.means, other.counts, other.means)
        extra = _products(gaps, self.within.ndim == 2)
        return _Scatter(counts, means, self.within + other.within + extra)


def _products(rows: np.ndarray, crossed: bool) -> np.ndarray:
    return np.asarray(rows.T @ rows if crossed else (rows**2).sum(axis=0))


def _scatter(encoder: Encoder, classes: int, crossed: bool, part: Part, row: int) -> _Scatter:
    batch = encoder.batch(part, row)
    x, y = batch.x[batch.y >= 0], batch.y[batch.y >= 0]
    means, deviations = np.zeros((classes, x.shape[1])), [x[:0]]
    for k, rows in enumerate(by_class(x, y, classes)):
        if len(rows):
            means[k], centred = centre(rows)
            deviations.append(centred)
    within = _products(np.concatenate(deviations), crossed)
    return _Scatter(np.bincount(y, minlength=classes), means, within)


def redundant(parts: Parts, encoder: Encoder, classes: int, crossed: bool) -> dict[int, str]:
    """The reason for each such predictor. Combinations are looked for only if `crossed`.

    Predictors that are independent on some rows are so on all, so the first part often settles it.
    """
    measure = partial(_scatter, encoder, classes, crossed)
    found = _reasons(next(parts.map(measure, 1)))
    if found and np.count_nonzero(parts.sizes) > 1:
        return _reasons(reduce(_Scatter.merge, parts.map(measure)))
    return found


def _reasons(scatter: _Scatter) -> dict[int, str]:
    crossed = scatter.within.ndim == 2
    squares = np.diagonal(scatter.within) if crossed else scatter.within
    means = scatter.means[scatter.counts > 0] if scatter.counts.any() else scatter.means
    noise = _ROUNDING * np.abs(means).max(axis=0)
    flat = squares <= noise**2 * scatter.counts.sum()
    level = np.ptp(means, axis=0) <= noise
    found = {int(at): "constant" if level[at] else "label_copy" for at in np.flatnonzero(flat)}
    if crossed and not found:
        dependent = np.delete(np.arange(len(flat)), independent_columns(scatter.within))
        return dict.fromkeys(dependent.tolist(), "collinear")
    return found
