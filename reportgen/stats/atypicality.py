"""The share of a class that is more typical than a given row (Aitchison and Dunsmore, 1975)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, betaincinv


@dataclass(frozen=True)
class Atypicality:
    """The index is the Beta(a, b) distribution function at D² / (D² + c). One entry per class."""

    a: np.ndarray
    b: np.ndarray
    c: np.ndarray

    def of(self, distances: np.ndarray, gaps: np.ndarray | int = 0, p: int = 1) -> np.ndarray:
        """A row with `gaps` among its p predictors has its D² over the others."""
        a, b = self.a[:, None] * (1 - gaps / p), self.b[:, None] + gaps / 2
        return betainc(a, b, distances / (distances + self.c[:, None]))


def pooled_atypicality(counts: np.ndarray, p: int) -> Atypicality:
    """Exact for a new row of a normal class, under one shared covariance matrix."""
    df, each = counts.sum() - len(counts), np.ones(len(counts))
    return Atypicality(each * p / 2, each * (df - p + 1) / 2, df * (counts + 1.0) / counts)


def separate_atypicality(counts: np.ndarray, p: int) -> Atypicality:
    """Exact for a new row of a normal class with its own covariance matrix."""
    return Atypicality(np.full(len(counts), p / 2), (counts - p) / 2, (counts**2.0 - 1) / counts)


def matched_atypicality(held_out: np.ndarray, g: int) -> Atypicality:
    """For shrunk rules, which have no exact law: match the mean and variance of held-out D².

    As b grows, the law of D² tends to a gamma distribution with shape a and scale c / b.
    """
    mean = max(held_out.mean(), 1e-12)
    variance, b = held_out.var() or 2 * mean**2, 1e4
    return Atypicality(
        np.full(g, mean**2 / variance), np.full(g, b), np.full(g, b * variance / mean)
    )


def outlier_limits(counts: np.ndarray, p: int, level: float) -> np.ndarray:
    """The D² from its own class mean that a training row exceeds with probability `level`.

    Under normality, nₖ D² / ((nₖ − 1)(N − g)) follows Beta(p / 2, (N − g − p) / 2).
    """
    df = counts.sum() - len(counts)
    limits = betaincinv(p / 2, (df - p) / 2, 1 - level) * df * (counts - 1) / counts
    return np.where((counts > 1) & (df > p), limits, np.inf)
