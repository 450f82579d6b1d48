"""Which headlines change when some rows are left out."""

from dataclasses import replace

import numpy as np

from reportgen.fitting.assessment import Assessment, assess
from reportgen.fitting.chance import chance_test
from reportgen.fitting.classes import resolve_priors
from reportgen.fitting.means import means_test
from reportgen.fitting.study import Study
from reportgen.results.classification import BetterRule
from reportgen.results.robustness import Claim, Headlines, Refit
from reportgen.stages.comparison import better_of
from reportgen.stats.support import Unsupported

P_FACTOR = 3
"""A verdict that turns on a smaller change in p was borderline, and is not overturned."""
LEAD = 0.75
"""The leading predictor is overturned once its weight is under this share of the new leader's."""
ACCURACY_MOVES, ERRORS_MOVE = 0.05, 3
"""Accuracy is clearly different from this change on, if that is worth so many rows more than
the loss of rows explains."""


def refit_without(study: Study, rows: np.ndarray) -> Refit | None:
    """None if the other rows cannot support the same analysis."""
    if (rest := _rule_without(study, rows)) is None:
        return None
    before, after = _headlines(study, study.rule), _headlines(study, rest)
    alpha, largest = study.settings.alpha, np.abs(_weights(rest)).max()
    ranked = bool(before.separated and after.separated) and study.marginals.p > 1
    moved = abs(after.accuracy - before.accuracy)
    changed: dict[Claim, bool] = {
        "separated": turns(before.p, after.p, alpha),
        "beats_chance": turns(before.chance_p, after.chance_p, alpha),
        "top_predictor": ranked and abs(after.weight) < LEAD * largest,
        "sign": ranked and before.weight * after.weight < 0,
        "accuracy": (before.beats_chance or after.beats_chance)
        and moved >= max(ACCURACY_MOVES, (ERRORS_MOVE + len(rows) ** 0.5) / after.rows),
        "better_rule": {before.better_rule, after.better_rule} == {"lda", "qda"}
        or (before.better_rule != "neither" and turns(before.rules_p, after.rules_p, alpha)),
    }
    return Refit(before=before, after=after, changed=[it for it in changed if changed[it]])


def _rule_without(study: Study, rows: np.ndarray) -> Assessment | None:
    problem, g = study.rule.problem, len(study.classes)
    counts = problem.summary.counts - np.bincount(problem.units().label[rows], minlength=g)
    if not counts.all():
        return None
    rest = problem.without(rows)
    rest = replace(rest, priors=resolve_priors(study.settings, study.classes, rest.summary.masses))
    if (worth := rest.summary.effective) is not None and (
        not worth.all() or worth.sum() < rest.summary.p + g
    ):
        return None
    if not rest.summary.squares.any() or rest.units().per_class(g).max() < 2:
        return None
    try:
        return assess(rest, study.rule.recipe)
    except Unsupported:
        return None


def turns(before: float | None, after: float | None, alpha: float) -> bool:
    if before is None or after is None:
        return False
    low, high = sorted([before, after])
    return low < alpha <= high and high > P_FACTOR * low


def _headlines(study: Study, rule: Assessment) -> Headlines:
    alpha = study.settings.alpha
    means = study.means_test if rule is study.rule else means_test(rule)
    chance_p = chance_test(rule, alpha).p
    better_rule, rules_p = (
        (None, None) if study.settings.chooses_rule else _better_rule(rule, alpha, chance_p < alpha)
    )
    return Headlines(
        rows=rule.moments.n,
        p=means.statistics["wilks"].p if means.statistics else None,
        separated=means.rejects(alpha),
        chance_p=chance_p,
        beats_chance=chance_p < alpha,
        accuracy=rule.validated.accuracy,
        error=rule.validated.error,
        leader=_leader_name(study, rule),
        weight=_weight(rule, study.rule),
        better_rule=better_rule,
        rules_p=rules_p,
    )


def _weights(rule: Assessment) -> np.ndarray:
    return rule.term_weights(rule.functions.standardized[:, 0])


def _leader(rule: Assessment) -> int:
    """The term of most weight on LD1."""
    return int(np.abs(_weights(rule)).argmax())


def _leader_name(study: Study, rule: Assessment) -> str:
    schema = study.dataset.schema.select(rule.fit.columns.tolist())
    return schema.term_names(rule.terms)[_leader(rule)]


def _weight(rule: Assessment, whole: Assessment) -> float:
    """That of the whole's leader, with LD1 turned so that the classes run the same way."""
    columns = whole.fit.columns[whole.terms.columns(_leader(whole))]
    weight = _weights(rule)[np.isin(rule.fit.columns[rule.terms.first], columns)].sum()
    if len(columns) > 1:
        return float(abs(weight))
    agreement = rule.functions.centroids[:, 0] * whole.functions.centroids[:, 0]
    return float(weight if agreement @ rule.moments.counts >= 0 else -weight)


def _better_rule(
    rule: Assessment, alpha: float, works: bool
) -> tuple[BetterRule | None, float | None]:
    try:
        linear, quadratic = (
            rule
            if it == rule.recipe.method
            else assess(rule.problem, replace(rule.recipe, method=it))
            for it in ("lda", "qda")
        )
    except Unsupported:
        return None, None
    test = linear.against(quadratic.right)
    other = quadratic if rule is linear else linear
    return better_of(test, alpha, works or chance_test(other, alpha / 2).p < alpha / 2), test.p
