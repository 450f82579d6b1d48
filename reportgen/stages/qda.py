"""The quadratic rule's confusion matrices."""

from dataclasses import replace

from reportgen.blocks import Section
from reportgen.fitting.assessment import apparent_confusion
from reportgen.fitting.fit import fit_rule
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.classification import Qda
from reportgen.stats.support import Unsupported


def run(study: Study, results: Results) -> Section:
    try:
        rule = study.variant(method="qda")
        fit, apparent, validated = rule.fit, rule.apparent_confusion, rule.confusion.tolist()
    except Unsupported:  # All rows together may still support it.
        problem, recipe = study.rule.problem, replace(study.rule.recipe, method="qda")
        fit, _ = fit_rule(problem.rows, problem.summary, recipe)
        fit = replace(fit, cutoff=study.model.cutoff)
        apparent, validated = apparent_confusion(problem, fit), None
    log_dets = fit.rule.log_dets.tolist()
    facts = Qda(log_dets=log_dets, confusion=apparent.tolist(), loo_confusion=validated)
    return Section({"qda": facts})
