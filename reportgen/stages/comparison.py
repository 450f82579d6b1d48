"""LDA against QDA, row by row."""

from reportgen.blocks import Column, Section, Table
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.classification import BetterRule, Comparison, Method, PerformanceFacts
from reportgen.stages.classification import succeeds_on_second_look
from reportgen.stages.presentation import confusion_table
from reportgen.stats.accuracy import clustered_mcnemar, mcnemar, performance
from reportgen.stats.rules import linear_rule, quadratic_rule


def run(study: Study, results: Results) -> Section:
    study.classifier.validation.require("qda")
    counts, priors, costs = study.tally.counts, study.model.priors, study.model.costs
    (_, qda_only), (lda_only, _) = counts["right_by_rule"].tolist()
    by_subject = study.settings.subject is not None
    p = clustered_mcnemar(counts["qda_lead"]) if by_subject else mcnemar(lda_only, qda_only)
    ahead: Method = "qda" if qda_only > lda_only else "lda"
    better: BetterRule = ahead if p < study.settings.alpha else "neither"
    apparent = [performance(counts[name], priors, costs) for name in ("lda", "qda")]
    lda, qda = validated = [
        performance(counts[name], priors, costs) for name in ("lda_cv", "qda_cv")
    ]
    other, source = ("qda", quadratic_rule) if study.model.method == "lda" else ("lda", linear_rule)
    gain = lda.weighted_error - qda.weighted_error
    if lda.expected_cost is not None and qda.expected_cost is not None:
        gain = lda.expected_cost - qda.expected_cost
    cheaper: Method = "qda" if gain > 0 else "lda"
    facts = Comparison(
        lda_only=lda_only,
        qda_only=qda_only,
        p=p,
        lda=PerformanceFacts(**vars(lda)),
        qda=PerformanceFacts(**vars(qda)),
        better=better,
        preferred=cheaper if better == cheaper else None,
        other_succeeds=other == cheaper and succeeds_on_second_look(study, counts[f"{other}_cv"]),
    )
    group = "Cross-validated"
    columns = [
        Column("Rule", ["LDA", "QDA"], "text"),
        Column("Apparent error", [each.error for each in apparent], "percent", 1),
        Column("Error", [each.error for each in validated], "percent", 1, group),
        Column(
            "Prior-weighted error", [each.weighted_error for each in validated], "percent", 1, group
        ),
        Column("Rows that only it gets right", [lda_only, qda_only], "count", group=group),
    ]
    if costs is not None:
        columns.append(
            Column("Expected cost", [lda.expected_cost, qda.expected_cost], "number", 3, group)
        )
    tables = {
        "comparison": Table(columns, computed_by=(clustered_mcnemar if by_subject else mcnemar,)),
        "other_confusion": confusion_table(study, counts[f"{other}_cv"], (source,)),
    }
    return Section({"comparison": facts}, tables)
