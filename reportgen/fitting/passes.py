"""The order of the passes: split, summarize, fit and validate, list cases."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.data.costs import read_costs
from reportgen.data.dataset import Dataset
from reportgen.data.new_rows import read_test
from reportgen.data.sources.source import Source
from reportgen.errors import InputError, SettingError
from reportgen.fitting.assessment import Assessment, assess
from reportgen.fitting.choice.best import choose
from reportgen.fitting.classes import (
    check_grades,
    display_names,
    positive_class,
    resolve_priors,
    resolve_threshold,
)
from reportgen.fitting.fit import Recipe, fit_rule
from reportgen.fitting.problem import Problem, check_effective_rows, check_plain_only
from reportgen.fitting.rows import Rows, complete
from reportgen.fitting.splits import read_units
from reportgen.fitting.study import OUTLIER_LEVEL, PlainData, Study, TestFile
from reportgen.fitting.tally import Classifier, OutlierScreen, Tally, classify_new
from reportgen.fitting.thresholds import at_threshold
from reportgen.fitting.validation import Folds
from reportgen.model.stored import Model
from reportgen.settings import Settings
from reportgen.stats.atypicality import (
    Atypicality,
    matched_atypicality,
    outlier_limits,
    pooled_atypicality,
    separate_atypicality,
)
from reportgen.stats.moments import Moments
from reportgen.stats.rules import LinearRule, linear_rule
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
    names, positive = display_names(settings, classes), positive_class(settings, classes, counts)
    check_grades(settings, classes)
    costs = read_costs(sources["costs"], classes, settings) if settings.costs else None

    rows, held_out, held_units = Rows(dataset), None, 0
    if settings.holdout:
        units = read_units(rows, dataset.span)
        held_out = units.holdout(settings.holdout, settings.seed)
        counts = counts - np.bincount(units.label[held_out], minlength=len(classes))
        _check_holdout(held_out, counts, classes)
        rows, held_units = rows.where(~held_out), units.count
    priors, p = resolve_priors(settings, classes, counts), len(dataset.schema.predictors)
    check_plain_only(dataset.subject, counts, p, settings)
    problem = Problem.of(rows, dataset.span, counts, p, priors, costs, settings.seed)
    check_effective_rows(problem, settings, names)
    priors = resolve_priors(settings, classes, problem.summary.masses)  # Now with the weights.
    problem = replace(problem, priors=priors)
    held_units = held_units and held_units - problem.units().count
    _check_problem(problem, settings, dataset)
    recipe = Recipe(settings.method, settings.shrinkage, settings.stepwise, settings.repeats)
    recipe = replace(recipe, threshold=resolve_threshold(settings, positive, problem, names))
    validate: Callable[[Problem, Recipe], Assessment] = assess
    plain = PlainData(dataset, dataset.schema.predictors, problem.sample)
    if settings.chooses_rule:
        chosen = choose(dataset, at_threshold(problem, recipe), settings)
        if chosen.dataset is not dataset:
            dataset, p = chosen.dataset, len(chosen.dataset.schema.predictors)
            rows, stakes = replace(rows, source=dataset), (priors, costs, settings.seed)
            problem = Problem.of(rows, dataset.span, counts, p, *stakes)
        validate, plain = chosen.assess, replace(plain, dataset=chosen.plain)
    if settings.factors != "levels":
        recipe = replace(recipe, factors=dataset.schema.factors)
    rule = _assessed(validate, problem, recipe, dataset, names)
    if settings.analyses:  # They are compared row by row, after the data is closed.
        problem.units()
    model = Model(
        schema=dataset.schema.select(rule.fit.columns.tolist()),
        rule=rule.fit.rule,
        priors=priors,
        costs=costs,
        centre=rule.functions.centre,
        functions=rule.functions.raw,
        atypicality=_atypicality(rule),
        cutoff=rule.fit.cutoff,
    )
    classifier = Classifier(
        rule.fit, rule.validation, model, rule.functions, _screen(rule), held_out
    )
    tally, test_file = sum(dataset.map(classifier, "Classifying"), Tally()), None
    if settings.test:
        test_file, test_tally = _classify_test_file(sources["test"], model, dataset, settings)
        tally += test_tally
    return Study(
        dataset, settings, names, positive, rule, model, tally, test_file, held_units, plain
    )


def _check_problem(problem: Problem, settings: Settings, dataset: Dataset) -> None:
    if problem.by_subject and problem.units().per_class(len(problem.priors)).max() < 2:
        raise InputError(
            f"Every class has a single value of {dataset.subject!r}, so no subject can be left "
            "out. Give another column as --subject, or none."
        )
    if not problem.summary.squares.any():
        remedy = "Lower --holdout." if settings.holdout else "More rows per class are needed."
        raise InputError(f"No predictor varies within the classes of the rows to fit. {remedy}")


def _assessed(
    validate: Callable[[Problem, Recipe], Assessment],
    problem: Problem,
    recipe: Recipe,
    dataset: Dataset,
    names: list[str],
) -> Assessment:
    try:
        rule = validate(problem, recipe)
    except Unsupported as error:
        linear, _ = fit_rule(problem.rows, problem.summary, replace(recipe, method="lda"))
        predictors = dataset.schema.select(linear.columns.tolist()).predictors
        remedy = "--stepwise" if error.cause in ("wide", "large") else "--shrinkage auto"
        raise InputError(
            f"QDA cannot be fitted and cross-validated: {error.reason(names, predictors)}. "
            f"Use --method lda, fewer --predictors, or {remedy}."
        ) from None
    if rule.moments.wide and recipe.shrinkage == 0:
        raise InputError(
            f"{rule.moments.p:,} predictors need shrinkage with only {rule.moments.n:,} rows. "
            "Type --shrinkage auto."
        )
    return rule


def _screen(rule: Assessment) -> OutlierScreen | None:
    fit, moments = rule.fit, rule.moments
    if moments.wide or not isinstance(moments, Moments):
        return None
    is_classical = isinstance(fit.rule, LinearRule) and not fit.shrinkage
    classical = fit.rule if is_classical else linear_rule(moments)
    return OutlierScreen(classical, outlier_limits(fit.counts, moments.p, OUTLIER_LEVEL))


def _atypicality(rule: Assessment) -> Atypicality:
    fit, sample = rule.fit, complete(rule.problem.sample)
    if (fit.shrinkage or fit.rule.method == "rda") and isinstance(rule.validation, Folds):
        own = rule.validation.distances(sample)[sample.y, np.arange(len(sample.y))]
        return matched_atypicality(own[np.isfinite(own)], len(fit.counts))
    exact = pooled_atypicality if isinstance(fit.rule, LinearRule) else separate_atypicality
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
