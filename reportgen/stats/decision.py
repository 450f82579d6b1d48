"""How good a test for one class is: its AUC, its predictive values and its calibration."""

import numpy as np
from scipy.special import ndtri

from reportgen.stats.accuracy import share


def placements(odds: np.ndarray, others: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted share of the `others` that lie below each row. Ties count half."""
    order = np.argsort(others)
    below = np.append(0, weights[order].cumsum()) / weights.sum()
    left, right = (np.searchsorted(others[order], odds, side) for side in ("left", "right"))
    return (below[left] + below[right]) / 2


def delong_interval(
    odds: np.ndarray, positive: np.ndarray, weights: np.ndarray, unit: np.ndarray, alpha: float
) -> tuple[float, float]:
    """The interval for the AUC of DeLong and others (1988), or by subject of Obuchowski (1997).

    `unit` numbers the independent rows or subjects. Where nothing varies, there is no interval.
    """
    count, sums, variance = unit.max() + 1, [], 0.0
    for own, sign in (positive, 1), (~positive, -1):
        placed = placements(sign * odds[own], sign * odds[~own], weights[~own])
        auc, units = np.average(placed, weights=weights[own]), len(np.unique(unit[own]))
        if units < 2:
            return np.nan, np.nan
        shares = weights[own] / weights[own].sum()
        sums.append(np.bincount(unit[own], shares * (placed - auc), count))
        variance += units / (units - 1) * float(sums[-1] @ sums[-1])
    variance += 2 * count / (count - 1) * float(sums[0] @ sums[1])
    margin = -ndtri(alpha / 2) * np.sqrt(variance) if variance > 1e-24 else np.nan
    low, high = np.clip([auc - margin, auc + margin], 0, 1)
    return low, high


def predictive_value(hits: np.ndarray, false_alarms: np.ndarray, prior: float) -> np.ndarray:
    """Bayes' theorem: the share of the calls for a class that are right, from the two rates."""
    return share(prior * hits, prior * hits + (1 - prior) * false_alarms)


def predictive_interval(hits: np.ndarray, false_alarms: np.ndarray, prior: float) -> np.ndarray:
    """Each rate comes as its estimate and its two limits. The prior is taken as known.

    The limits of their ratio are recovered from those (Donner and Zou, 2012).
    """
    if hits[0] == false_alarms[0] == 0:
        return np.full(2, np.nan)
    low = predictive_value(_lowest_ratio(hits, false_alarms), np.ones(1), prior)
    high = predictive_value(np.ones(1), _lowest_ratio(false_alarms, hits), prior)
    return np.append(low, high)


def _lowest_ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """The r at which the lower limit of top − r × bottom is 0."""
    (a, low, _), (b, _, high) = top, bottom
    reach = low * (2 * a - low)
    root = np.sqrt(max((a * b) ** 2 - reach * high * (2 * b - high), 0))
    return np.array([reach / (a * b + root) if a else 0.0])


def brier_score(chances: np.ndarray, positive: np.ndarray, weights: np.ndarray) -> float:
    """Brier's (1950) mean squared gap between the posterior and what happened, 1 or 0."""
    return float(np.average((chances - positive) ** 2, weights=weights))


def calibration_groups(chances: np.ndarray, weights: np.ndarray, count: int) -> list[np.ndarray]:
    """The rows in up to `count` groups of equal weight, by their posterior. Ties stay together."""
    group = np.floor(placements(chances, chances, weights) * count + 1e-9).clip(max=count - 1)
    return [np.flatnonzero(group == each) for each in np.unique(group)]
