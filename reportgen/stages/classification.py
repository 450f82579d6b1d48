"""How well the chosen rule classifies, on its own rows and on rows that it has not seen."""

import numpy as np

from reportgen.blocks import Column, Figure, Section, Table
from reportgen.figures import bars, heatmaps
from reportgen.fitting.assessment import Assessment
from reportgen.fitting.chance import chance_test
from reportgen.fitting.study import Study
from reportgen.fitting.validation import Folds
from reportgen.results import Results
from reportgen.results.classification import Classification, Confused, PerformanceFacts, Weakest
from reportgen.results.record import plain
from reportgen.stages.data import IMBALANCE
from reportgen.stages.presentation import (
    PAGE_CLASSES,
    PAGE_ROWS,
    class_table,
    columns_of,
    confusion_table,
    named,
)
from reportgen.stats.accuracy import (
    Performance,
    confusion_matrix,
    performance,
    weighted_kappa,
    wilson_interval,
    within_one_grade,
)
from reportgen.stats.leave_one_out import linear_leave_one_out, quadratic_leave_one_out
from reportgen.stats.permutation import sequential_test
from reportgen.stats.rules import allocate, log_scores

OVERFIT = 0.05
"""An apparent error this far below the cross-validated one is worth a warning."""
LOPSIDED = 2
SENTENCE_CLASSES = 4
DOMINANT = 1 / 3
"""A pair of classes with this share of the errors is where the rule's trouble lies."""
TRIVIAL = 1.05
"""A balanced accuracy under this multiple of guessing is of no use, however significant."""


def run(study: Study, results: Results) -> Section:
    rule, model, moments, alpha = study.rule, study.model, study.marginals, study.settings.alpha
    apparent, validated, confusion = rule.apparent, rule.validated, rule.confusion
    folds = rule.validation if isinstance(rule.validation, Folds) else None
    interval, chance = rule.interval(alpha), chance_test(rule, alpha)
    baseline = moments.masses.max() / moments.n
    against_baseline = rule.against(rule.actual == moments.masses.argmax())
    beats_chance, smallest = chance.p < alpha, moments.masses.argmin()
    beats_baseline = against_baseline.p < alpha and validated.accuracy > baseline
    is_slight = validated.balanced_accuracy < TRIVIAL / moments.g and not beats_baseline
    # Selection flatters the test of the means, but not cross-validation.
    selected = results.stepwise and not results.stepwise.too_strict
    recall_intervals = np.array([rule.interval(alpha, k) for k in range(moments.g)])
    facts = Classification(
        method=model.method,
        costs=plain(model.costs),
        scheme=rule.validation.scheme,
        folds=len(folds.fits) if folds else moments.n,
        repeats=len(rule.accuracies),
        accuracy_range=[min(rule.accuracies), max(rule.accuracies)],
        units=folds.count if folds else moments.n,
        confusion=confusion.tolist(),
        apparent=performance_facts(study, apparent, rule.weighted[0]),
        validated=performance_facts(study, validated, rule.weighted[1]),
        interval=list(interval),
        recall_intervals=recall_intervals.tolist(),
        highest_error=1 - interval[0],
        weighted_accuracy=1 - validated.weighted_error,
        optimism=validated.error - apparent.error,
        overfit=validated.error - apparent.error >= OVERFIT,
        guessing=1 / moments.g,
        baseline=baseline,
        baseline_error=1 - baseline,
        errors_avoided=1 - validated.error / (1 - baseline),
        baseline_p=against_baseline.p,
        beats_baseline=beats_baseline,
        below_baseline=against_baseline.p < alpha and validated.accuracy < baseline,
        baseline_cost=None if model.costs is None else (model.priors @ model.costs).min(),
        baseline_within_one_grade=np.convolve(moments.masses, np.ones(3)).max() / moments.n
        if study.settings.ordinal
        else None,
        chance_p=chance.p,
        permutations=chance.permutations,
        above_guessing=validated.balanced_accuracy > 1 / moments.g,
        beats_chance=beats_chance,
        trivial=beats_chance and is_slight and model.costs is None,
        doubtful=bool(selected and study.separated and not beats_chance),
        swamped=model.priors.max() >= IMBALANCE * model.priors[smallest]
        and validated.recall[smallest] < 0.5
        and moments.counts[smallest] > 1
        and model.costs is None
        and model.cutoff is None,
        weakest=Weakest(
            classes=named(study.classes, validated.recall == validated.recall.min()),
            recall=validated.recall.min(),
        ),
        reported=named(study.classes, _reported(validated.recall)),
        missed=named(study.classes, validated.recall < 0.5),
        confused=_most_confused(study, confusion),
    )
    closed_form = linear_leave_one_out if model.method == "lda" else quadratic_leave_one_out
    tables = {
        "validated_confusion": confusion_table(study, confusion, () if folds else (closed_form,)),
        "performance": _performance_table(facts.apparent, facts.validated, moments.wide),
        "class_performance": _recall_table(study, recall_intervals),
    }
    if not moments.wide:
        sources = (log_scores, allocate, confusion_matrix)
        tables["confusion"] = confusion_table(study, rule.apparent_confusion, sources)
    if model.costs is not None:
        costs = columns_of(model.costs, study.class_names, digits=3, group="Predicted class")
        tables["costs"] = class_table(study, costs, (), study.largest(PAGE_CLASSES), "Actual class")
    shown = study.largest(PAGE_ROWS)
    figures = {
        "confusion": Figure(heatmaps.confusion, (confusion, study.class_names)),
        "allocation": Figure(
            bars.allocation, (confusion, study.class_names, shown), classes=len(shown)
        ),
    }
    return Section({"classification": facts}, tables, figures)


def performance_facts(study: Study, found: Performance, confusion: np.ndarray) -> PerformanceFacts:
    """With the measures for grades, where the classes are such."""
    if not study.settings.ordinal:
        return PerformanceFacts(**vars(found))
    kappa, near = weighted_kappa(confusion), within_one_grade(confusion)
    return PerformanceFacts(**vars(found), weighted_kappa=kappa, within_one_grade=near)


def loss_of(found: Performance) -> float:
    """What the rules minimize."""
    return found.weighted_error if found.expected_cost is None else found.expected_cost


def succeeds_on_second_look(rule: Assessment, results: Results) -> bool:
    """Whether another rule beats chance where the chosen one does not. It is held to α / 2."""
    level = results.settings.alpha / 2
    return not results.classification.beats_chance and chance_test(rule, level).p < level


def _reported(recall: np.ndarray) -> list[int]:
    """The classes whose recall a sentence gives: the hardest one first."""
    order = np.argsort(recall, kind="stable").tolist()
    return list(order) if len(order) <= SENTENCE_CLASSES else [order[0], order[-1]]


def _most_confused(study: Study, confusion: np.ndarray) -> Confused | None:
    swaps = np.triu(confusion + confusion.T, 1)
    if not swaps.any():
        return None
    a, b = np.unravel_index(swaps.argmax(), swaps.shape)
    tied = (swaps == swaps.max()).sum() > 1
    pair = named(study.classes, [int(a), int(b)])
    if confusion[a, b] < confusion[b, a]:
        a, b = b, a
    return Confused(
        classes=pair,
        source=study.classes[a],
        sink=study.classes[b],
        errors=swaps.max(),
        share=swaps.max() / swaps.sum(),
        forth=int(confusion[a, b]),
        back=int(confusion[b, a]),
        lopsided=confusion[a, b] > LOPSIDED * confusion[b, a] + 1,
        tied=tied,
        dominant=not tied and swaps.max() >= max(DOMINANT * swaps.sum(), 2),
    )


def _performance_table(
    apparent: PerformanceFacts, validated: PerformanceFacts, wide: bool
) -> Table:
    rows = {"Cross-validated": validated}
    if not wide:
        rows = {"Apparent": apparent} | rows
    found = rows.values()
    columns = [
        Column("Estimate", list(rows), "text"),
        Column("Errors", [each.errors for each in found], "count"),
        Column("Error rate", [each.error for each in found], "percent", 1),
        Column("Prior-weighted error", [each.weighted_error for each in found], "percent", 1),
        Column("Accuracy", [each.accuracy for each in found], "percent", 1),
        Column("Balanced accuracy", [each.balanced_accuracy for each in found], "percent", 1),
        Column("Cohen’s κ", [each.kappa for each in found], "fixed", 3),
    ]
    if validated.expected_cost is not None:
        columns.append(Column("Expected cost", [each.expected_cost for each in found], digits=3))
    return Table(columns, computed_by=(performance, wilson_interval, sequential_test))


def _recall_table(study: Study, intervals: np.ndarray) -> Table:
    rule, group = study.rule, "Cross-validated"
    columns = [Column("Prior", study.model.priors, "fixed", 3)]
    if not study.marginals.wide:
        columns.append(Column("Apparent error", 1 - rule.apparent.recall, "percent", 1))
    columns += [
        Column("Error", 1 - rule.validated.recall, "percent", 1, group),
        Column("Recall", rule.validated.recall, "percent", 1, group),
        *columns_of(intervals, ["From", "To"], "percent", 1, group),
        Column("Precision", rule.validated.precision, "percent", 1, group),
    ]
    if study.settings.priors != "proportional":
        columns.append(Column("In these rows", rule.validated.row_precision, "percent", 1, group))
    return class_table(study, columns, ())
