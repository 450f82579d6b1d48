"""How well the chosen rule classifies, on its own rows and on rows that it has not seen."""

import numpy as np

from reportgen.blocks import Column, Figure, Section, Table
from reportgen.figures import bars, heatmaps
from reportgen.fitting.study import Study
from reportgen.fitting.validation import Folds
from reportgen.results import Results
from reportgen.results.classification import Classification, Confused, PerformanceFacts, Weakest
from reportgen.results.record import plain
from reportgen.stages.data import IMBALANCE
from reportgen.stages.manova import means_differ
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
    chance_test,
    confusion_matrix,
    performance,
    wilson_interval,
)
from reportgen.stats.leave_one_out import linear_leave_one_out, quadratic_leave_one_out
from reportgen.stats.rules import allocate, log_scores

OVERFIT = 0.05
"""An apparent error this far below the cross-validated one is worth a warning."""
LOPSIDED = 2
DOMINANT = 1 / 3
"""A pair of classes with this share of the errors is where the rule's trouble lies."""


def run(study: Study, results: Results) -> Section:
    model, moments, validation = study.model, study.marginals, study.classifier.validation
    alpha, method = study.settings.alpha, model.method
    fitted, confusion = study.tally.counts[method], study.tally.counts[f"{method}_cv"]
    apparent, validated = (performance(m, model.priors, model.costs) for m in (fitted, confusion))
    folds = validation if isinstance(validation, Folds) else None
    units = folds.count if folds else moments.n
    interval = wilson_interval(validated.accuracy, units, alpha)
    baseline = moments.counts.max() / moments.n
    chance_p = chance_test(confusion, validation.units, study.settings.stepwise)
    beats_chance = chance_p < alpha
    # Selection and repeated measures both flatter the test of the means, but not cross-validation.
    selected = results.stepwise and not results.stepwise.too_strict
    flattered = selected or study.settings.subject is not None
    smallest = moments.counts.argmin()
    facts = Classification(
        method=method,
        costs=plain(model.costs),
        scheme=validation.scheme,
        folds=len(folds.fits) if folds else moments.n,
        units=units,
        confusion=confusion.tolist(),
        apparent=PerformanceFacts(**vars(apparent)),
        validated=PerformanceFacts(**vars(validated)),
        interval=list(interval),
        highest_error=1 - interval[0],
        weighted_accuracy=1 - validated.weighted_error,
        optimism=validated.error - apparent.error,
        overfit=validated.error - apparent.error >= OVERFIT,
        guessing=1 / moments.g,
        baseline=baseline,
        baseline_error=1 - baseline,
        errors_avoided=1 - validated.error / (1 - baseline),
        beats_baseline=interval[0] > baseline,
        below_baseline=interval[1] < baseline,
        baseline_cost=None if model.costs is None else (model.priors @ model.costs).min(),
        chance_p=chance_p,
        beats_chance=beats_chance,
        doubtful=bool(flattered and means_differ(study) and not beats_chance),
        swamped=model.priors.max() >= IMBALANCE * model.priors[smallest]
        and validated.recall[smallest] < 0.5
        and moments.counts[smallest] > 1
        and model.costs is None,
        weakest=Weakest(
            classes=named(study.classes, validated.recall == validated.recall.min()),
            recall=validated.recall.min(),
        ),
        missed=named(study.classes, validated.recall < 0.5),
        confused=_most_confused(study, confusion),
    )
    closed_form = linear_leave_one_out if method == "lda" else quadratic_leave_one_out
    tables = {
        "validated_confusion": confusion_table(study, confusion, () if folds else (closed_form,)),
        "performance": _performance_table(apparent, validated, moments.wide),
        "class_performance": _recall_table(study, apparent, validated),
    }
    if not moments.wide:
        sources = (log_scores, allocate, confusion_matrix)
        tables["confusion"] = confusion_table(study, fitted, sources)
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


def succeeds_on_second_look(study: Study, confusion: np.ndarray) -> bool:
    """Whether a rule other than the chosen one beats chance. A second try is held to α / 2."""
    p = chance_test(confusion, study.classifier.validation.units, study.settings.stepwise)
    return p < study.settings.alpha / 2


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


def _performance_table(apparent: Performance, validated: Performance, wide: bool) -> Table:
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
    return Table(columns, computed_by=(performance, wilson_interval, chance_test))


def _recall_table(study: Study, apparent: Performance, validated: Performance) -> Table:
    columns = [Column("Prior", study.model.priors, "fixed", 3)]
    if not study.marginals.wide:
        columns.append(Column("Apparent error", 1 - apparent.recall, "percent", 1))
    columns += [
        Column("Error", 1 - validated.recall, "percent", 1, "Cross-validated"),
        Column("Recall", validated.recall, "percent", 1, "Cross-validated"),
        Column("Precision", validated.precision, "percent", 1, "Cross-validated"),
    ]
    return class_table(study, columns, ())
