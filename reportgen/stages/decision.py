"""The two-class rule as a diagnostic test: at its own threshold, at others, and its calibration."""

import numpy as np
from scipy.special import expit, logit

from reportgen.blocks import Column, Figure, Section, Table
from reportgen.figures import curves
from reportgen.fitting.rows import class_shares
from reportgen.fitting.study import Study
from reportgen.fitting.validation import Folds
from reportgen.results import Results
from reportgen.results.decision import Decision, Estimate, ThresholdFacts
from reportgen.stats.accuracy import wilson_interval
from reportgen.stats.clusters import by_first_appearance, effective_size
from reportgen.stats.decision import (
    brier_score,
    calibration_groups,
    delong_interval,
    predictive_interval,
    predictive_value,
)
from reportgen.stats.thresholds import evidence

THRESHOLDS = np.array([0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9])
GROUPS, ROWS_PER_GROUP = (3, 10), 20
"""The calibration plot has between so many groups, and this many rows in each if it can."""


def run(study: Study, results: Results) -> Section:
    if (yes := study.positive) is None:
        return Section()
    sample, prior, alpha = study.sample, study.model.priors[yes], study.settings.alpha
    odds, positive = evidence(study.validated_scores, yes), sample.y == yes
    weights = study.model.priors[sample.y] * class_shares(sample)
    unit = np.arange(len(odds)) if sample.subject is None else by_first_appearance(sample.subject)
    scored = results.classification
    recall = np.column_stack([study.rule.validated.recall, np.array(scored.recall_intervals)])
    missed, precision = 1 - recall[:, [0, 2, 1]], scored.validated.precision
    auc = results.posteriors.auc[yes]
    facts = Decision(
        threshold=_threshold(study),
        prevalence=prior,
        sensitivity=_estimate(*recall[yes]),
        specificity=_estimate(*recall[1 - yes]),
        ppv=_estimate(precision[yes], *predictive_interval(recall[yes], missed[1 - yes], prior)),
        npv=_estimate(
            precision[1 - yes], *predictive_interval(recall[1 - yes], missed[yes], 1 - prior)
        ),
        auc=_estimate(auc, *delong_interval(odds, positive, weights, unit, alpha)),
        brier=brier_score(expit(odds), positive, weights),
        brier_baseline=prior * (1 - prior),
    )
    tables = {
        "decision": _measures_table(facts),
        "thresholds": _thresholds_table(odds, positive, weights, prior),
    }
    groups = _calibration(expit(odds), positive, weights, unit, alpha)
    figure = Figure(curves.calibration, (groups, yes))
    return Section({"decision": facts}, tables, {"calibration": figure})


def _estimate(value: float | None, low: float, high: float) -> Estimate:
    return Estimate(value=value, low=low, high=high)


def _threshold(study: Study) -> ThresholdFacts | None:
    goal, cutoff, validation = (
        study.rule.recipe.threshold,
        study.model.cutoff,
        study.rule.validation,
    )
    if goal is None or cutoff is None:
        return None
    in_folds = []
    if goal.posterior is None and isinstance(validation, Folds):
        in_folds = [fit.cutoff.posterior for fit in validation.fits if fit.cutoff]
    return ThresholdFacts(
        chosen_by="user" if goal.posterior else "sensitivity" if goal.sensitivity else "youden",
        goal=goal.sensitivity,
        posterior=goal.posterior or cutoff.posterior,
        log_odds=float(cutoff.log_odds),
        fold_range=[min(in_folds), max(in_folds)] if in_folds else None,
    )


def _measures_table(facts: Decision) -> Table:
    rows = {
        "Sensitivity": facts.sensitivity,
        "Specificity": facts.specificity,
        "Positive predictive value (PPV)": facts.ppv,
        "Negative predictive value (NPV)": facts.npv,
    }
    columns = [
        Column(heading, [each[name] for each in rows.values()], "percent", 1)
        for heading, name in (("Estimate", "value"), ("From", "low"), ("To", "high"))
    ]
    sources = (wilson_interval, predictive_interval)
    return Table([Column("Measure", list(rows), "text"), *columns], computed_by=sources)


def _thresholds_table(
    odds: np.ndarray, positive: np.ndarray, weights: np.ndarray, prior: float
) -> Table:
    called = odds >= logit(THRESHOLDS)[:, None]
    found, false = (np.average(called[:, it], 1, weights[it]) for it in (positive, ~positive))
    rates = {
        "Called positive": prior * found + (1 - prior) * false,
        "Sensitivity": found,
        "Specificity": 1 - false,
        "PPV": predictive_value(found, false, prior),
        "NPV": predictive_value((1 - false).round(12), (1 - found).round(12), 1 - prior),
    }
    columns = [Column(heading, values, "percent", 1) for heading, values in rates.items()]
    stub = Column("Threshold", THRESHOLDS, "fixed", 2)
    return Table([stub, *columns], computed_by=(predictive_value,))


def _calibration(
    chances: np.ndarray, positive: np.ndarray, weights: np.ndarray, unit: np.ndarray, alpha: float
) -> np.ndarray:
    """For each group its mean posterior, its share of positive rows, and that share's limits."""
    count, groups = int(np.clip(len(chances) // ROWS_PER_GROUP, *GROUPS)), []
    for rows in calibration_groups(chances, weights, count):
        own, hits = weights[rows], positive[rows]
        clusters = effective_size(np.bincount(unit[rows], hits), np.bincount(unit[rows]))
        size = own.sum() ** 2 / (own @ own) * clusters / len(rows)
        rate = np.average(hits, weights=own)
        stated = np.average(chances[rows], weights=own)
        groups.append([stated, rate, *wilson_interval(rate, size, alpha)])
    return np.array(groups)
