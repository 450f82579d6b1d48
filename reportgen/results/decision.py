"""The facts on deciding between two classes."""

from typing import Literal

from reportgen.results.record import Record, Vector


class Estimate(Record):
    value: float | None
    low: float | None
    high: float | None


class ThresholdFacts(Record):
    chosen_by: Literal["user", "youden", "sensitivity"]
    goal: float | None
    posterior: float
    log_odds: float
    fold_range: Vector | None


class Decision(Record):
    """For two classes, and all cross-validated. The `threshold` is the model's, and `fold_range`
    spans those that the folds chose. `ppv`, `npv` and `brier` hold where the positive class has the
    share `prevalence`, its prior. `brier_baseline` is the score of always stating that share.
    """

    threshold: ThresholdFacts | None
    prevalence: float
    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate
    npv: Estimate
    auc: Estimate
    brier: float
    brier_baseline: float
