"""The order of the passes: split, summarize, fit, validate, classify."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial

import numpy as np

from reportgen.data.batches import Batch
from reportgen.data.costs import read_costs
from reportgen.data.dataset import Dataset
from reportgen.data.new_rows import read_test
from reportgen.data.sources.source import Source
from reportgen.errors import InputError, SettingError
from reportgen.fitting.classes import display_names, resolve_priors
from reportgen.fitting.fit import Fit, fit_rules
from reportgen.fitting.rows import Rows, first_pass
from reportgen.fitting.splits import Units, read_units
from reportgen.fitting.study import OUTLIER_LEVEL, Study, TestFile
from reportgen.fitting.tally import Classifier, OutlierScreen, Tally, classify_new
from reportgen.fitting.validation import Folds, Validation, obstacle, plan_validation
from reportgen.model.stored import Model
from reportgen.settings import Settings
from reportgen.stats.atypicality import (
    Atypicality,
    matched_atypicality,
    outlier_limits,
    pooled_atypicality,
    separate_atypicality,
)
from reportgen.stats.canonical import canonical, discriminants
from reportgen.stats.moments import Marginals, Moments, pooled
from reportgen.stats.rules import linear_rule
from reportgen.stats.support import Unsupported


def run_passes(dataset: Dataset, settings: Settings, sources: Mapping[str, Source]) -> Study:
    """Make every pass that the settings call for. `sources` has their `costs` and `test` files.

    A subject that nobody asked for gives way where the settings cannot be met with it.
    """
    try:
        return _passes(dataset, settings, sources)
    except InputError:
        if not dataset.subject_detected:
            raise
    return _passes(dataset.without_subject(), settings, sources)


def _passes(dataset: Dataset, settings: Settings, sources: Mapping[str, Source]) -> Study:
    classes, counts = dataset.schema.classes, np.array(dataset.counts)
    names = display_names(settings, classes)
    costs = read_costs(sources["costs"], classes, settings) if settings.costs else None

    rows, held_out, held_units = Rows(dataset), None, 0
    units: Callable[[], Units] = cache(partial(read_units, rows, dataset.rows_read))
    if settings.holdout:
        held_out = units().holdout(settings.holdout, settings.seed)
        training = units().without(held_out)
        counts = np.bincount(training.label + 1, minlength=len(classes) + 1)[1:]
        _check_holdout(held_out, counts, classes)
        held_units = units().count - training.count
        rows, units = rows.where(~held_out), lambda: training
    priors = resolve_priors(settings, classes, counts)
    p = len(dataset.schema.predictors)
    rows, summary, sample = first_pass(rows, counts, p, settings.seed)

    def assess(choices: Settings) -> tuple[Classifier, Marginals, Tally]:
        fit, chosen = fit_rules(rows, summary, choices)
        _check_fit(fit, chosen, choices)
        validation = plan_validation(rows, summary, fit, choices, units)
        if choices.method == "qda" and (error := obstacle(validation, "qda")):
            raise _no_qda(error, names, dataset.schema.select(fit.columns.tolist()).predictors)
        classifier = _classifier(
            dataset, fit, chosen, validation, choices.method, priors, costs, sample
        )
        classifier = replace(classifier, held_out=held_out)
        return classifier, chosen, sum(dataset.map(classifier, "Classifying"), Tally())

    classifier, chosen, tally = assess(settings)
    rival = None
    if settings.shrinkage is None and chosen.p > 1 and chosen.p <= chosen.df < 2 * chosen.p:
        rival_classifier, _, rival_tally = assess(replace(settings, shrinkage="auto"))
        rival = (rival_classifier, rival_tally.counts[f"{settings.method}_cv"])
    test_file = None
    if settings.test:
        test_file, test_tally = _classify_test_file(
            sources["test"], classifier.model, dataset, settings
        )
        tally += test_tally
    return Study(
        dataset, settings, names, chosen, sample, classifier, tally, rival, test_file, held_units
    )


def _classifier(
    dataset: Dataset,
    fit: Fit,
    moments: Marginals,
    validation: Validation,
    method: str,
    priors: np.ndarray,
    costs: np.ndarray | None,
    sample: Batch,
) -> Classifier:
    """Shrinkage changes the rule. The functions stay classical wherever they can."""
    functions, screen = fit.wide_functions, None
    if functions is None:
        assert isinstance(moments, Moments)
        classical = linear_rule(moments) if fit.shrinkage else fit.lda
        eigenvalues, raw = discriminants(moments, classical.whitener)
        functions = canonical(moments, eigenvalues, raw, pooled(moments) @ raw)
        screen = OutlierScreen(classical, outlier_limits(fit.counts, moments.p, OUTLIER_LEVEL))
    model = Model(
        schema=dataset.schema.select(fit.columns.tolist()),
        rule=fit.rule(method),
        priors=priors,
        costs=costs,
        centre=functions.centre,
        functions=functions.raw,
        atypicality=_atypicality(fit, validation, method, sample),
    )
    fitted = ("lda",) if isinstance(fit.qda, Unsupported) else ("lda", "qda")
    validated = tuple(name for name in fitted if not obstacle(validation, name))
    return Classifier(fit, validation, fitted, validated, model, functions, screen, None)


def _atypicality(fit: Fit, validation: Validation, method: str, sample: Batch) -> Atypicality:
    if fit.shrinkage and isinstance(validation, Folds):
        own = validation.distances(method, sample)[sample.y, np.arange(len(sample.y))]
        return matched_atypicality(own[np.isfinite(own)], len(fit.counts))
    exact = pooled_atypicality if method == "lda" else separate_atypicality
    return exact(fit.counts, len(fit.columns))


def _classify_test_file(
    source: Source, model: Model, dataset: Dataset, settings: Settings
) -> tuple[TestFile, Tally]:
    with read_test(source, model.schema, dataset, settings) as (test, overlap):
        tally = sum(test.map(partial(classify_new, model, "test"), "Testing"), Tally())
        if not np.any(tally.counts.get("test_predicted", 0)):
            raise InputError(f"No row of {test.name} has a value for every predictor.")
        return TestFile(test.name, test.checksum, test.rows_read, overlap), tally


def _check_holdout(held_out: np.ndarray, counts: np.ndarray, classes: tuple[str, ...]) -> None:
    if not held_out.any():
        raise SettingError(
            "--holdout sets no row aside with classes this small. Raise the share.", "holdout"
        )
    if not counts.all():
        raise SettingError(
            f"--holdout leaves no row of {classes[counts.argmin()]!r} to fit. "
            "Lower the share, or try another --seed.",
            "holdout",
        )


def _check_fit(fit: Fit, moments: Marginals, settings: Settings) -> None:
    if not len(fit.columns):
        remedy = "Lower --holdout." if settings.holdout else "More rows per class are needed."
        raise InputError(f"No predictor varies within the classes of the rows to fit. {remedy}")
    if moments.wide and settings.shrinkage == 0:
        raise InputError(
            f"{moments.p:,} predictors need shrinkage with only {moments.n:,} rows. "
            "Type --shrinkage auto."
        )


def _no_qda(error: Unsupported, names: list[str], predictors: tuple[str, ...]) -> InputError:
    remedy = "--stepwise" if error.cause == "wide" else "--shrinkage auto"
    return InputError(
        f"QDA cannot be fitted and cross-validated: {error.reason(names, predictors)}. "
        f"Use --method lda, fewer --predictors, or {remedy}."
    )
