"""Stepwise selection of predictors by Wilks' lambda."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reportgen.stats.anova import partial_f
from reportgen.stats.moments import Marginals
from reportgen.stats.rank import inverse_diagonal, whitener

F_TO_ENTER = 3.84
F_TO_REMOVE = 2.71
LEAST_TOLERANCE = 1e-3


@dataclass(frozen=True)
class Step:
    column: int
    entered: bool
    f: float
    df2: int
    p: float
    wilks: float


@dataclass(frozen=True)
class Selection:
    """`kept` is in order of entry. `f_to_enter` is for the final set, NaN where it has no sense."""

    steps: list[Step]
    kept: list[int]
    f_to_enter: np.ndarray
    capped: bool


def stepwise(moments: Marginals, within_columns: Callable[[list[int]], np.ndarray]) -> Selection:
    """Enter the predictor with the largest F, remove any whose F has fallen, and repeat.

    `within_columns` gives the named columns of W, so wide data needs no p × p matrix. There,
    chance alone would fill every degree of freedom, so selection stops at half of them.
    """
    most = max(moments.df // 2, 1) if moments.wide else moments.p
    offsets, w_diagonal = moments.offsets, moments.squares.sum(axis=0)
    t_diagonal = w_diagonal + (offsets**2).sum(axis=0)
    kept: list[int] = []
    steps: list[Step] = []
    wilks = 1.0
    while True:
        w = within_columns(kept)
        t = w + offsets.T @ offsets[:, kept]
        leaving = partial_f(
            inverse_diagonal(t[kept]) / inverse_diagonal(w[kept]), len(kept) - 1, moments
        )
        w_left, t_left = _unexplained(w_diagonal, w, kept), _unexplained(t_diagonal, t, kept)
        w_left[w_left <= LEAST_TOLERANCE * w_diagonal] = np.nan
        entering = partial_f(w_left / t_left, len(kept), moments)
        best = int(np.nan_to_num(entering.f, nan=-1).argmax())
        if kept and leaving.f.min() < F_TO_REMOVE:
            at = int(leaving.f.argmin())
            wilks /= leaving.wilks[at]
            steps.append(
                Step(kept.pop(at), False, leaving.f[at], leaving.df2, leaving.p[at], wilks)
            )
        elif entering.f[best] >= F_TO_ENTER and len(kept) < most:
            kept.append(best)
            wilks *= entering.wilks[best]
            steps.append(Step(best, True, entering.f[best], entering.df2, entering.p[best], wilks))
        else:
            return Selection(steps, kept, entering.f, bool(entering.f[best] >= F_TO_ENTER))


def _unexplained(diagonal: np.ndarray, columns: np.ndarray, kept: list[int]) -> np.ndarray:
    """Each predictor's sum of squares after regressing it on the kept ones."""
    return diagonal - ((columns @ whitener(columns[kept])) ** 2).sum(axis=1)
