"""Thresholds for two classes. They are held as log odds, which do not tie at 0 and 1."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from reportgen.stats.accuracy import roc


@dataclass(frozen=True)
class Threshold:
    """What is asked for: a given `posterior`, a least `sensitivity`, or else Youden's best."""

    positive: int
    posterior: float | None = None
    sensitivity: float | None = None


@dataclass(frozen=True)
class Cutoff:
    """A row is called `positive` when the log odds of that class reach `log_odds`.

    Under cross-validation each row has its own.
    """

    positive: int
    log_odds: float | np.ndarray

    @property
    def posterior(self) -> float:
        return float(expit(self.log_odds))


def implied_costs(positive: int, posterior: float) -> np.ndarray:
    """The costs under which this threshold t is the best: t for a false alarm, 1 − t for a miss."""
    costs = np.zeros((2, 2))
    costs[1 - positive, positive], costs[positive, 1 - positive] = posterior, 1 - posterior
    return costs


def evidence(scores: np.ndarray, positive: int) -> np.ndarray:
    """The log odds of the positive class, from the log scores of both."""
    return scores[positive] - scores[1 - positive]


def best_threshold(
    odds: np.ndarray, positive: np.ndarray, weights: np.ndarray, sensitivity: float | None = None
) -> float:
    """The highest threshold with this `sensitivity`, or else with the largest J of Youden (1950).

    J is sensitivity + specificity − 1. A threshold lies midway between two neighbouring rows.
    """
    curve = roc(odds, positive, weights)
    levels, false, true = curve.levels, curve.false_positive[1:], curve.true_positive[1:]
    merit = (true - false).round(12) if sensitivity is None else true >= sensitivity - 1e-12
    at = merit.argmax()
    return float(np.append(levels, levels[-1] - 1)[at : at + 2].mean())
