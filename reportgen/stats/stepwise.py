"""Stepwise selection of predictors by Wilks' lambda."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.stats.anova import PartialF, partial_f
from reportgen.stats.factors import Terms, equivalent_f, factor_test
from reportgen.stats.manova import FTest
from reportgen.stats.moments import Marginals
from reportgen.stats.rank import rank, whitener

F_TO_ENTER = 3.84
F_TO_REMOVE = 2.71
LEAST_TOLERANCE = 1e-3


@dataclass(frozen=True)
class Step:
    """`wilks` is that of all the terms kept after it."""

    term: int
    entered: bool
    test: FTest
    wilks: float


@dataclass(frozen=True)
class Selection:
    """`kept` has terms in order of entry. `f_to_enter` is for the final set, NaN where it has no
    sense. A factor's is the F that would give a single predictor the same p-value.
    """

    terms: Terms
    steps: list[Step]
    kept: list[int]
    f_to_enter: np.ndarray
    capped: bool

    @property
    def columns(self) -> np.ndarray:
        """Where nothing enters, the best single term stands in, so that there is a rule."""
        kept = self.kept or [int(np.nan_to_num(self.f_to_enter, nan=-1).argmax())]
        return np.flatnonzero(np.isin(self.terms.of_column, kept))


@dataclass(frozen=True)
class TermTests:
    """The partial test of each term. `f` is on a single predictor's scale, for comparing them."""

    singles: PartialF
    factors: dict[int, FTest]
    df1: int

    @property
    def f(self) -> np.ndarray:
        f = self.singles.f.copy()
        for term, test in self.factors.items():
            f[term] = equivalent_f(test, self.df1, self.singles.df2)
        return f

    def __getitem__(self, term: int) -> FTest:
        it = self.singles
        single = FTest(it.wilks[term], it.f[term], self.df1, it.df2, it.p[term])
        return self.factors.get(term, single)


def stepwise(
    moments: Marginals, within_columns: Callable[[list[int]], np.ndarray], terms: Terms
) -> Selection:
    """Enter the term with the largest F, remove any whose F has fallen, and repeat.

    `within_columns` gives the named columns of W, so wide data needs no p × p matrix. There,
    chance alone would fill every degree of freedom, so selection stops at half of them.
    """
    most = max(moments.df // 2, 1) if moments.wide else moments.p
    own = {term: within_columns(it.tolist())[it] for term, it in terms.factors.items()}
    kept: list[int] = []
    steps: list[Step] = []
    wilks, visited = 1.0, set[frozenset[int]]()
    while True:
        columns = [int(column) for term in kept for column in terms.columns(term)]
        w = within_columns(columns)
        t = w + moments.offsets.T @ moments.offsets[:, columns]
        inside = Terms.by(np.array([kept.index(it) for it in terms.of_column[columns]], int))
        roots = whitener(w[columns]), whitener(t[columns])
        leaving = _removal_tests(roots, inside, moments)
        entering = _entry_tests(w @ roots[0], t @ roots[1], terms, own, moments)
        f_in, f_out = entering.f, leaving.f
        best = int(np.nan_to_num(f_in, nan=-1).argmax())
        fits = len(columns) + len(terms.columns(best)) <= most
        is_new = frozenset(kept) not in visited  # Terms of unlike sizes could take turns forever.
        visited.add(frozenset(kept))
        if is_new and kept and f_out.min() < F_TO_REMOVE:
            at = int(f_out.argmin())
            wilks /= leaving[at].value
            steps.append(Step(kept.pop(at), False, leaving[at], wilks))
        elif is_new and f_in[best] >= F_TO_ENTER and fits:
            kept.append(best)
            wilks *= entering[best].value
            steps.append(Step(best, True, entering[best], wilks))
        else:
            return Selection(terms, steps, kept, f_in, bool(f_in[best] >= F_TO_ENTER and not fits))


def removal_tests(w: np.ndarray, t: np.ndarray, terms: Terms, moments: Marginals) -> TermTests:
    """What each term adds to all the others. A block of W⁻¹ inverts what they leave of it."""
    return _removal_tests((whitener(w), whitener(t)), terms, moments)


def _removal_tests(roots: tuple[np.ndarray, ...], terms: Terms, moments: Marginals) -> TermTests:
    p = len(roots[0])
    w_inverse, t_inverse = ((root**2).sum(axis=1)[terms.first] for root in roots)
    factors = {}
    for term, it in terms.factors.items():
        w_left, t_left = (np.linalg.inv(root[it] @ root[it].T) for root in roots)
        factors[term] = factor_test(w_left, t_left, p - len(it), moments)
    return TermTests(partial_f(t_inverse / w_inverse, p - 1, moments), factors, moments.g - 1)


def _entry_tests(
    w_fit: np.ndarray,
    t_fit: np.ndarray,
    terms: Terms,
    own: Mapping[int, np.ndarray],
    moments: Marginals,
) -> TermTests:
    """The fits are the kept columns of W and T, whitened. `own` has each factor's block of W."""
    offsets, w_diagonal = moments.offsets, moments.squares.sum(axis=0)
    kept = w_fit.shape[1]
    w_left = w_diagonal - (w_fit**2).sum(axis=1)
    t_left = w_diagonal + (offsets**2).sum(axis=0) - (t_fit**2).sum(axis=1)
    w_left[w_left <= LEAST_TOLERANCE * w_diagonal] = np.nan
    partial_wilks, factors = (w_left / t_left)[terms.first], {}
    for term, it in terms.factors.items():
        partial_wilks[term] = np.nan
        left = own[term] - w_fit[it] @ w_fit[it].T
        if not np.isnan(w_left[it]).any() and rank(left) == len(it):
            total = own[term] + offsets[:, it].T @ offsets[:, it] - t_fit[it] @ t_fit[it].T
            factors[term] = factor_test(left, total, kept, moments)
    return TermTests(partial_f(partial_wilks, kept, moments), factors, moments.g - 1)
