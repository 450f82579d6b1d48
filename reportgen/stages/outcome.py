"""The verdicts, and the one story that the findings, discussion and conclusion tell."""

import numpy as np

from reportgen.blocks import Section
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.classification import Classification
from reportgen.results.outcome import Means, MixUps, OutcomeFacts, Story, Verdicts
from reportgen.stages.presentation import named


def run(study: Study, results: Results) -> Section:
    data, classification, verdicts = results.data, results.classification, _verdicts(study, results)
    means, confused = _means(verdicts, classification), classification.confused
    collinear = results.diagnostics.collinear if results.diagnostics else []
    closest = results.distances.closest if results.distances else None
    is_tangled = verdicts.top_predictor in collinear
    bootstrap = results.canonical.bootstrap
    story = _story(means, results)
    withheld = story in ("dependent", "unsettled")
    settled = not withheld and not {"top_predictor", "sign"} & set(results.audit.overturned)
    is_joint_failure = means == "not_shown" and len(data.terms) > 1 and not results.stepwise
    outcome = OutcomeFacts(
        story=story,
        withheld=withheld,
        means=means,
        mix_ups=_mix_ups(classification),
        ranks_predictors=means == "differ" and len(data.terms) > 1 and settled,
        differ_alone=results.anova.significant if is_joint_failure else [],
        dispensable=_dispensable(study, results),
        clear_leader=bool(bootstrap and bootstrap.top_is_clear and not is_tangled),
        leads_by_class=data.imbalanced
        or study.model.cutoff is not None
        or bool(
            verdicts.beats_chance and classification.missed and not classification.beats_baseline
        ),
        ranking_unstable=is_tangled,
        priors_hide_class=means == "differ" and classification.swamped,
        priors_are_free=study.settings.priors == "proportional"
        and not (classification.costs or study.model.cutoff),
        not_normal=_not_normal(results),
        unequal_spread=results.box_m is not None and results.box_m.unequal,
        spread_untested=results.box_m is None and not data.wide,
        closest_confused=bool(confused and closest and confused.classes == closest.classes),
        closest_alike=bool(data.g > 2 and closest and (closest.p or 0) >= study.settings.alpha),
        smallest_auc=results.posteriors.auc[data.classes.index(data.smallest)],
        recall_step=100 / min(data.counts),
    )
    return Section({"verdicts": verdicts, "outcome": outcome})


def _dispensable(study: Study, results: Results) -> list[str]:
    """Bonferroni's level is too strict to show that a predictor can be spared."""
    anova, canonical = results.anova, results.canonical
    if not anova.idle:
        return []
    hinted = np.array([anova.p, anova.p_to_remove], float).min(axis=0) < study.settings.alpha
    kept = [anova.strongest, canonical.readings[0].leaders[0]]
    kept += named(study.term_names, study.rule.terms.of_column[hinted])
    kept += canonical.bootstrap.followers if canonical.bootstrap else []
    return [name for name in anova.idle if name not in kept]


def _not_normal(results: Results) -> str | None:
    worst = results.normality.least_normal if results.normality else None
    return worst.predictor if worst and worst.clear else next(iter(results.data.indicators), None)


def _verdicts(study: Study, results: Results) -> Verdicts:
    separated, normality, box_m = study.separated, results.normality, results.box_m
    normal = None
    if normality and (normality.rejected or not normality.untested):
        normal = not normality.rejected
    return Verdicts(
        separated=separated,
        functions=results.canonical.significant,
        top_predictor=results.canonical.readings[0].leaders[0] if separated else None,
        normal=normal,
        equal_covariances=box_m.p >= box_m.level if box_m else None,
        beats_chance=results.classification.beats_chance,
        better_rule=results.comparison.better if results.comparison else None,
    )


def _means(verdicts: Verdicts, classification: Classification) -> Means:
    if verdicts.separated is None:
        return "untested"
    if classification.doubtful:
        return "doubtful"
    return "differ" if verdicts.separated else "not_shown"


def _story(means: Means, results: Results) -> Story:
    if results.neighbours and results.neighbours.changed:
        return "dependent"
    if {"separated", "beats_chance", "accuracy"} & set(results.audit.overturned):
        return "unsettled"
    if results.classification.trivial:
        return "trivial"
    if results.classification.beats_chance:
        return "separates" if means == "differ" else "rule_only"
    if results.shrinkage.rival and results.shrinkage.rival.succeeds:
        return "shrunk_rule"
    if results.comparison and results.comparison.other_succeeds:
        return "other_rule"
    if means == "differ":
        return "swamped" if results.classification.swamped else "means_only"
    return "doubtful" if means == "doubtful" else "nothing"


def _mix_ups(classification: Classification) -> MixUps:
    confused, errors = classification.confused, classification.validated.errors
    if confused is None:
        return "none"
    if confused.errors == errors:
        return "single" if errors == 1 else "one_pair"
    return "scattered" if confused.errors == 1 else "recurring"
