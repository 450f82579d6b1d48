"""A few other rules, each against the report's own on the same rows and folds."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from reportgen.data.batches import Batch
from reportgen.data.dataset import Dataset
from reportgen.fitting.assessment import Assessment, assess
from reportgen.fitting.choice.views import View, bounded_sample, views_of
from reportgen.fitting.fit import Recipe
from reportgen.fitting.problem import Problem
from reportgen.fitting.splits import Units
from reportgen.fitting.validation import FOLDS, Folds, fold_work
from reportgen.settings import Settings
from reportgen.stats.accuracy import (
    Performance,
    chance_bound,
    confusion_matrix,
    mcnemar,
    performance,
    row_losses,
)
from reportgen.stats.clusters import by_first_appearance, obuchowski
from reportgen.stats.support import Unsupported

MOST_WORK = 1e9
"""Nothing is tried unasked where the fits of one rule take more multiplications than this."""


@dataclass(frozen=True)
class Trial:
    """A rule `found` this where the report's found `own`. `chance` bounds the p of guessing."""

    kind: str
    found: Performance
    own: Performance
    p: float
    chance: float
    view: View | None = None
    column: int = 0


def paired_trial(
    kind: str, problem: Problem, sample: Batch, predicted: np.ndarray, own: np.ndarray
) -> Trial:
    """McNemar's test; or where rows differ in weight or share subjects, Obuchowski's."""
    y, g, stakes = sample.y, len(problem.priors), (problem.priors, problem.costs)
    units = counts = np.bincount(y, minlength=g)
    table = row_losses(counts, *stakes)
    leads = table[y, own] - table[y, predicted]
    if sample.subject is not None:
        subject = by_first_appearance(sample.subject)
        p = obuchowski(np.bincount(subject, leads))
        units = Units(y, subject).per_class(g)
    elif np.allclose(table * len(y), 1 - np.eye(g), rtol=0.05):
        hits, own_hits = predicted == y, own == y
        p = mcnemar(int((hits > own_hits).sum()), int((hits < own_hits).sum()))
    else:
        p = obuchowski(leads)
    confusion, own_confusion = confusion_matrix(y, predicted, g), confusion_matrix(y, own, g)
    found = performance(confusion, *stakes), performance(own_confusion, *stakes)
    return Trial(kind, *found, p, chance_bound(confusion, units))


def try_alternatives(rule: Assessment, dataset: Dataset, settings: Settings) -> list[Trial]:
    """Each is validated as its own report would be. Those that the rows cannot support are left."""
    problem, sample = rule.problem, bounded_sample(rule.problem)
    if fold_work(len(sample.y), problem.summary.p, len(problem.priors)) > MOST_WORK:
        return []
    on = partial(problem.on, y=sample.y, subject=sample.subject)
    recipe = replace(rule.recipe, repeats=1, folds=FOLDS if problem.by_subject else None)
    plain, trials = on(sample.x), []
    own = cache(lambda folds: assess(plain, replace(recipe, folds=folds)))
    for kind, view, changed in _alternatives(dataset, settings, sample, recipe):
        with suppress(Unsupported):
            rows = plain if view.x is sample.x else on(view.x)
            found, baseline = _on_same_folds(rows, changed, own)
            trial = paired_trial(kind, problem, sample, found.predicted, baseline.predicted)
            trials.append(replace(trial, view=view, column=int(found.fit.columns[0])))
    return trials


def _on_same_folds(
    problem: Problem, recipe: Recipe, own: Callable[[int | None], Assessment]
) -> tuple[Assessment, Assessment]:
    if isinstance(own(recipe.folds).validation, Folds):
        recipe = replace(recipe, folds=FOLDS)
    found = assess(problem, recipe)
    return found, own(FOLDS if isinstance(found.validation, Folds) else None)


def _alternatives(
    dataset: Dataset, settings: Settings, sample: Batch, recipe: Recipe
) -> Iterator[tuple[str, View, Recipe]]:
    plain, *others = views_of(dataset, sample)
    several, schema = sample.x.shape[1] > 1, dataset.schema
    if several and not (schema.levels or schema.transforms or settings.include):
        yield "single", plain, replace(recipe, single=True, stepwise=False)
    for view in others:
        if view.extras == 1:
            factors = (*recipe.factors, *view.factors)
            yield "logs" if view.logs else "texts", view, replace(recipe, factors=factors)
    is_wide = sample.x.shape[1] > len(sample.y) - len(schema.classes)
    if several and recipe.shrinkage is None and not is_wide:
        yield "shrinkage", plain, replace(recipe, shrinkage="auto")
    other = "qda" if recipe.method == "lda" else "lda"
    yield other, plain, replace(recipe, method=other)
