"""The indicators of a text predictor, taken together as one term."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import betaincinv

from reportgen.stats.manova import FTest, wilks
from reportgen.stats.moments import Marginals
from reportgen.stats.rank import independent_columns, whitener

Factors = Sequence[Sequence[int]]
"""The columns of each factor that has several."""


@dataclass(frozen=True)
class Terms:
    """`of_column` has each column's term, and `first` each term's first column."""

    of_column: np.ndarray
    first: np.ndarray

    @classmethod
    def of(cls, factors: Factors, columns: np.ndarray) -> "Terms":
        """Among some of the columns, which keep their order and are numbered anew."""
        keys = np.array(columns)
        for members in factors:
            keys[np.isin(columns, members)] = members[0]
        return cls.by(keys)

    @classmethod
    def by(cls, keys: np.ndarray) -> "Terms":
        """Columns with equal keys make a term, and the terms are in the order of their keys."""
        _, first, of_column = np.unique(keys, return_index=True, return_inverse=True)
        return cls(of_column, first)

    @cached_property
    def factors(self) -> dict[int, np.ndarray]:
        """The columns of each term that has several."""
        several = np.flatnonzero(np.bincount(self.of_column) > 1).tolist()
        return {term: self.columns(term) for term in several}

    def columns(self, term: int) -> np.ndarray:
        return np.flatnonzero(self.of_column == term)


def factor_roots(within: np.ndarray, total: np.ndarray) -> np.ndarray:
    """The eigenvalues of W⁻¹B, largest first, from those of T⁻¹W, for W may be singular."""
    kept = independent_columns(total)
    scale = whitener(total[np.ix_(kept, kept)])
    unexplained = np.linalg.eigvalsh(scale.T @ within[np.ix_(kept, kept)] @ scale)
    return np.asarray(1 / unexplained.clip(1e-15, 1) - 1)


def factor_test(within: np.ndarray, total: np.ndarray, others: int, moments: Marginals) -> FTest:
    """Wilks' test of what a factor adds to `others` predictors, from the parts of W and T that
    they leave unexplained (Rencher and Christensen, 2012, §6.10).
    """
    roots = factor_roots(within, total)
    return wilks(roots, moments.n - others, len(roots), moments.g)


def equivalent_f(test: FTest, df1: float, df2: float) -> float:
    """The F at which a single predictor, on these degrees of freedom, has the same p-value.

    Where p is too small to hold, the two χ² values are matched.
    """
    if test.p < 1e-200:
        return test.f * test.df1 / df1
    return float((1 / betaincinv(df2 / 2, df1 / 2, test.p) - 1) * df2 / df1)


def joint_weight(standardized: np.ndarray, correlations: np.ndarray) -> np.ndarray:
    """The SD within classes of a factor's part of a score, whatever its reference level. For one
    predictor that is the size of its standardized coefficient (Heise, 1972).
    """
    return np.asarray(np.sqrt((standardized @ correlations * standardized).sum(axis=-1).clip(0)))
