"""LDA against QDA, row by row."""

from reportgen.blocks import Column, Section, Table
from reportgen.fitting.assessment import PairedTest
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.classification import BetterRule, Comparison, Method, PerformanceFacts
from reportgen.stages.classification import loss_of, succeeds_on_second_look
from reportgen.stages.presentation import confusion_table
from reportgen.stats.accuracy import mcnemar, performance
from reportgen.stats.clusters import obuchowski
from reportgen.stats.rules import linear_rule, quadratic_rule
from reportgen.stats.thresholds import implied_costs

BALANCED_GAP = 0.03
"""A lead in balanced accuracy of this size is reported where accuracy tells another story."""


def better_of(test: PairedTest, alpha: float, either_works: bool) -> BetterRule:
    """LDA against QDA. Of two rules that only guess, neither is the better, whatever their luck."""
    if test.p >= alpha or not either_works:
        return "neither"
    return "qda" if test.lead < 0 else "lda"


def run(study: Study, results: Results) -> Section:
    if study.settings.chooses_rule:  # The search has compared them.
        return Section()
    rules = linear, quadratic = study.variant(method="lda"), study.variant(method="qda")
    test = linear.against(quadratic.right)
    lda_only, qda_only, costs = test.first_only, test.second_only, study.model.costs
    ahead: Method = "qda" if test.lead < 0 else "lda"
    apparent = [rule.apparent for rule in rules]
    lda, qda = validated = [rule.validated for rule in rules]
    other, source = (quadratic, quadratic_rule) if study.rule is linear else (linear, linear_rule)
    judged = validated
    if cutoff := study.model.cutoff:
        stakes = study.model.priors, implied_costs(cutoff.positive, cutoff.posterior)
        judged = [performance(it.weighted[1], *stakes) for it in rules]
    cheaper: Method = "qda" if loss_of(judged[1]) < loss_of(judged[0]) else "lda"
    gap = qda.balanced_accuracy - lda.balanced_accuracy
    broader: Method = "qda" if gap > 0 else "lda"
    is_hopeful = other.recipe.method in (cheaper, broader, ahead)
    other_succeeds = is_hopeful and succeeds_on_second_look(other, results)
    either_works = results.classification.beats_chance or other_succeeds
    better = better_of(test, study.settings.alpha, either_works)
    disagrees = gap * test.lead >= 0 or (results.data.imbalanced and broader != better)
    facts = Comparison(
        lda_only=lda_only,
        qda_only=qda_only,
        p=test.p,
        lda=PerformanceFacts(**vars(lda)),
        qda=PerformanceFacts(**vars(qda)),
        better=better,
        either_works=either_works,
        preferred=cheaper if better == cheaper else None,
        balanced_lead=broader if either_works and disagrees and abs(gap) >= BALANCED_GAP else None,
        other_succeeds=other_succeeds,
    )
    group = "Cross-validated"
    columns = [
        Column("Rule", ["LDA", "QDA"], "text"),
        Column("Apparent error", [each.error for each in apparent], "percent", 1),
        Column("Error", [each.error for each in validated], "percent", 1, group),
        Column(
            "Prior-weighted error", [each.weighted_error for each in validated], "percent", 1, group
        ),
        Column(
            "Balanced accuracy", [it.balanced_accuracy for it in validated], "percent", 1, group
        ),
        Column("Rows that only it gets right", [lda_only, qda_only], "count", group=group),
    ]
    if costs is not None:
        columns.append(
            Column("Expected cost", [lda.expected_cost, qda.expected_cost], "number", 3, group)
        )
    tables = {
        "comparison": Table(
            columns,
            computed_by=(
                obuchowski if linear.problem.by_subject or study.settings.weights else mcnemar,
            ),
        ),
        "other_confusion": confusion_table(study, other.confusion, (source,)),
    }
    return Section({"comparison": facts}, tables)
