"""Allocation rules. Arrays of distances, scores and posteriors have one row per class."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from scipy.special import logsumexp

from reportgen.stats.moments import Moments, pooled
from reportgen.stats.rank import log_det, whitener
from reportgen.stats.shrinkage import shrink
from reportgen.stats.support import require_class_matrices, require_class_ranks, require_rows
from reportgen.stats.thresholds import Cutoff, evidence

Method = Literal["lda", "qda", "rda"]


@dataclass(frozen=True)
class LinearRule:
    """LDA: all classes share one covariance matrix S, held as its whitener."""

    method: ClassVar[Method] = "lda"
    means: np.ndarray
    centre: np.ndarray
    whitener: np.ndarray

    @property
    def centroids(self) -> np.ndarray:
        return (self.means - self.centre) @ self.whitener

    @property
    def log_dets(self) -> np.ndarray:
        """The shared determinant cancels from every comparison."""
        return np.zeros(len(self.means))

    def squared_distances(self, x: np.ndarray) -> np.ndarray:
        """D²ₖ = (x − x̄ₖ)′ S⁻¹ (x − x̄ₖ)."""
        z, centroids = self.whitener.T @ (x - self.centre).T, self.centroids
        distances = (-2 * centroids) @ z
        distances += np.einsum("ij,ij->j", z, z)
        distances += (centroids**2).sum(axis=1)[:, None]
        return np.maximum(distances, 0, out=distances)


@dataclass(frozen=True)
class QuadraticRule:
    """QDA: each class has its own covariance matrix Sₖ."""

    method: ClassVar[Method] = "qda"
    means: np.ndarray
    whiteners: np.ndarray
    log_dets: np.ndarray

    def squared_distances(self, x: np.ndarray) -> np.ndarray:
        """D²ₖ = (x − x̄ₖ)′ Sₖ⁻¹ (x − x̄ₖ)."""
        distances = np.empty((len(self.means), len(x)))
        for k, mean in enumerate(self.means):
            z = self.whiteners[k].T @ (x - mean).T
            distances[k] = np.einsum("ij,ij->j", z, z)
        return distances


@dataclass(frozen=True)
class RegularizedRule(QuadraticRule):
    """RDA: each Sₖ is part of the way to the pooled matrix."""

    method: ClassVar[Method] = "rda"


Rule = LinearRule | QuadraticRule


def linear_rule(moments: Moments, shrinkage: float = 0) -> LinearRule:
    """Fit LDA: the class means and the pooled covariance matrix."""
    covariance = shrink(pooled(moments), moments.pooled_sd**2, shrinkage)
    return LinearRule(moments.means, moments.grand_mean, whitener(covariance))


def quadratic_rule(moments: Moments, shrinkage: float = 0) -> QuadraticRule:
    """Fit QDA: each class's mean and covariance matrix, shrunk towards the pooled variances."""
    if shrinkage:
        require_rows(moments.counts, 2)
    else:
        require_class_ranks(moments)
    return QuadraticRule(moments.means, *_class_matrices(moments, 0, shrinkage))


def regularized_rule(moments: Moments, pooling: float, shrinkage: float = 0) -> RegularizedRule:
    """Fit RDA, after Friedman (1989): (1 − λ) Sₖ + λ S, shrunk towards the pooled variances."""
    return RegularizedRule(moments.means, *_class_matrices(moments, pooling, shrinkage))


def _class_matrices(
    moments: Moments, pooling: float, shrinkage: float
) -> tuple[np.ndarray, np.ndarray]:
    """Whiteners and log determinants. A class of one row takes the pooled matrix for its own."""
    require_class_matrices(moments)
    whiteners, log_dets = np.zeros_like(moments.sscp), np.zeros(len(moments.counts))
    shared = pooled(moments)
    for k in np.flatnonzero(moments.counts):
        own = moments.sscp[k] / (moments.counts[k] - 1) if moments.counts[k] > 1 else shared
        blend = (1 - pooling) * own + pooling * shared
        covariance = shrink(blend, moments.pooled_sd**2, shrinkage)
        whiteners[k], log_dets[k] = whitener(covariance), log_det(covariance)
    return whiteners, log_dets


def classification_functions(rule: LinearRule, priors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Coefficients S⁻¹x̄ₖ and constants ln πₖ − ½ x̄ₖ′S⁻¹x̄ₖ. The highest score wins."""
    whitened = rule.means @ rule.whitener
    return whitened @ rule.whitener.T, np.log(priors) - (whitened**2).sum(axis=1) / 2


def log_scores(deviances: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """ln πₖ − ½ (D²ₖ + ln|Sₖ|), given the bracket: the log posterior, up to a constant."""
    return np.log(priors)[:, None] - deviances / 2


def posteriors(scores: np.ndarray) -> np.ndarray:
    """Bayes' theorem: each class's prior times its density, as a share of the sum."""
    weights = np.exp(scores - scores.max(axis=0))
    return weights / weights.sum(axis=0)


def allocate(
    scores: np.ndarray, costs: np.ndarray | None, cutoff: Cutoff | None = None
) -> np.ndarray:
    """The most probable class, unless there are costs to minimize or a threshold to reach."""
    if cutoff is not None:
        reached = evidence(scores, cutoff.positive) >= cutoff.log_odds
        return np.where(reached, cutoff.positive, 1 - cutoff.positive)
    if costs is None:
        return scores.argmax(axis=0)
    return (costs.T @ posteriors(scores)).argmin(axis=0)


def fisher_two_classes(rule: LinearRule) -> tuple[np.ndarray, float]:
    """Fisher's vector a = S⁻¹(x̄₂ − x̄₁), and the value of a′x midway between the two means."""
    vector = rule.whitener @ (rule.centroids[1] - rule.centroids[0])
    return vector, float(vector @ rule.means.mean(axis=0))


def log_odds(scores: np.ndarray) -> np.ndarray:
    """Each class against all others. Unlike posteriors, these do not tie at 0 and 1."""
    best = scores.argmax(axis=0), np.arange(scores.shape[1])
    gaps = scores - scores[best]
    weights = np.exp(gaps)
    weights[best] = 0
    odds = gaps - np.log1p(weights.sum(axis=0) - weights)
    gaps[best] = -np.inf  # The best class's rivals may all be too faint for `weights` to hold.
    odds[best] = -logsumexp(gaps, axis=0)
    return odds
