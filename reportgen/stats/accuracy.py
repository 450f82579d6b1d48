"""What a confusion matrix says. Actual classes are its rows, and predicted classes its columns."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import bdtr, ndtri


def confusion_matrix(
    actual: np.ndarray, predicted: np.ndarray, g: int, weights: np.ndarray | None = None
) -> np.ndarray:
    """Count the rows of each actual class that went to each predicted class, or weigh them."""
    return np.bincount(actual * g + predicted, weights, g * g).reshape(g, g)


def share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """part / whole, or NaN where there is no whole."""
    return part / np.where(whole > 0, whole, np.nan)


@dataclass(frozen=True)
class Performance:
    accuracy: float
    error: float
    errors: int
    recall: np.ndarray
    precision: np.ndarray
    row_precision: np.ndarray
    balanced_accuracy: float
    weighted_error: float
    kappa: float
    expected_cost: float | None


def performance(confusion: np.ndarray, priors: np.ndarray, costs: np.ndarray | None) -> Performance:
    """Rates of success, overall and by class.

    Recall is the share of a class that is found, and precision the share of its predictions
    that are right: if classes come as the priors say, or as in these rows. Cohen's κ discounts
    the agreement that the two margins give by chance.
    """
    n, right = confusion.sum(), np.diag(confusion)
    actual, predicted = confusion.sum(axis=1), confusion.sum(axis=0)
    rates = share(confusion, actual[:, None])
    recall, chance = np.diag(rates), (actual / n) @ (predicted / n)
    joint = priors[:, None] * np.nan_to_num(rates)
    return Performance(
        accuracy=right.sum() / n,
        error=(n - right.sum()) / n,
        errors=n - right.sum(),
        recall=recall,
        precision=share(np.diag(joint), joint.sum(axis=0)),
        row_precision=share(right, predicted),
        balanced_accuracy=recall[actual > 0].mean(),
        weighted_error=priors @ (1 - recall),
        kappa=(right.sum() / n - chance) / (1 - chance) if chance < 1 else np.nan,
        expected_cost=None if costs is None else priors @ (rates * costs).sum(axis=1),
    )


def row_losses(counts: np.ndarray, priors: np.ndarray, costs: np.ndarray | None) -> np.ndarray:
    """What one row adds to the prior-weighted error or expected cost, by actual and predicted."""
    return (priors / counts.clip(1))[:, None] * (
        1 - np.eye(len(priors)) if costs is None else costs
    )


def weighted_performance(
    confusion: np.ndarray, weighted: np.ndarray, priors: np.ndarray, costs: np.ndarray | None
) -> Performance:
    """The rates of the `weighted` matrix. The errors are still counted in rows."""
    errors = int(confusion.sum() - confusion.trace())
    return replace(performance(weighted, priors, costs), errors=errors)


def wilson_interval(rate: float, n: float, alpha: float) -> tuple[float, float]:
    """Wilson's (1927) interval for a proportion of n independent trials."""
    z = -ndtri(alpha / 2)
    middle = (rate + z**2 / (2 * n)) / (1 + z**2 / n)
    margin = z * np.sqrt(rate * (1 - rate) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    low, high = middle - margin, middle + margin
    return (0.0 if rate == 0 else float(low)), (1.0 if rate == 1 else float(high))


def chance_bound(confusion: np.ndarray, units: np.ndarray) -> float:
    """Chernoff's bound on the chance that guessing reaches this balanced accuracy.

    If predictions ignore the class, the recall of class k is binomial, with the share of all
    predictions that go to k as its rate. `units` counts the independent rows or subjects of each
    class. Under cross-validation they help to classify each other, which this leaves out.
    """
    recall = np.diag(confusion) / confusion.sum(axis=1)
    rate = (confusion.sum(axis=0) / confusion.sum()).clip(1e-300, 1 - 1e-16)
    tilts = np.geomspace(0.1, 1e8, 200)
    cumulants = units * np.logaddexp(np.log1p(-rate), np.log(rate) + tilts[:, None] / units)
    return float(np.exp(min((cumulants.sum(axis=1) - tilts * recall.sum()).min(), 0)))


def mcnemar(first_only: int, second_only: int) -> float:
    """The exact two-sided test that two rules are equally often the only one to be right."""
    discordant = first_only + second_only
    tail = float(bdtr(min(first_only, second_only), discordant, 0.5))
    return min(1.0, 2 * tail) if discordant else 1.0


@dataclass(frozen=True)
class Roc:
    """The rates start at zero. Each later point calls the rows that reach the next of `levels`."""

    levels: np.ndarray
    false_positive: np.ndarray
    true_positive: np.ndarray
    auc: float


def roc(evidence: np.ndarray, positive: np.ndarray, weights: np.ndarray) -> Roc:
    """Recall against false alarms as the threshold on `evidence` falls, and the area below."""
    levels, level = np.unique(-evidence, return_inverse=True)
    false, true = (
        np.append(0, np.bincount(level, weights * rows).cumsum()) for rows in (~positive, positive)
    )
    false, true = false / false[-1], true / true[-1]
    return Roc(-levels, false, true, float(np.trapezoid(true, false)))


def weighted_kappa(confusion: np.ndarray) -> float:
    """Cohen's (1968) κ for grades, in which a miss counts as the square of its length."""
    misses = _grades_apart(len(confusion)) ** 2
    by_chance = confusion.sum(axis=1) @ misses @ confusion.sum(axis=0) / confusion.sum()
    return 1 - (misses * confusion).sum() / by_chance if by_chance else np.nan


def within_one_grade(confusion: np.ndarray) -> float:
    """The share of rows that go to their own grade or to one beside it."""
    return float(confusion[_grades_apart(len(confusion)) <= 1].sum() / confusion.sum())


def _grades_apart(g: int) -> np.ndarray:
    return np.abs(np.arange(g) - np.arange(g)[:, None])
