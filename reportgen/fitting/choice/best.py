"""`--method rda` and `--method best`: from a search to the data set and the rule that it chose."""

from dataclasses import dataclass, replace

from reportgen.data.dataset import Dataset
from reportgen.errors import InputError
from reportgen.fitting.assessment import LEAST_REPEATS, Assessment, assess
from reportgen.fitting.choice.grid import SHRINKAGES
from reportgen.fitting.choice.search import Dealing, Nested, Search
from reportgen.fitting.choice.views import View, bounded_sample, views_of, with_squares
from reportgen.fitting.fit import Fit, Recipe
from reportgen.fitting.problem import Problem
from reportgen.fitting.validation import FOLDS, Folds, plan_validation
from reportgen.settings import Settings
from reportgen.stats.shrinkage import LEAST

FEW_FOLDS, HEAVY = 5, 2e8
"""Fewer folds are used once a single fit takes this many multiplications."""
FEW_ROWS, FEW_CELLS = 500, 20_000
"""Data as small as this has its folds dealt several times."""


@dataclass(frozen=True)
class Chosen:
    """`dataset` has the logs, texts and squares of the rule that the `first` dealing chose.

    `plain` has only the texts.
    """

    dataset: Dataset
    plain: Dataset
    search: Search
    first: Dealing
    folds: int

    def assess(self, problem: Problem, recipe: Recipe) -> Assessment:
        """On the rows of `dataset`. The recipe that it ends with is that of the chosen rule."""
        if recipe.chooses_threshold:
            raise InputError(
                "--method rda and --method best cannot be combined with a --threshold that is "
                "chosen from the data. Give the threshold as a number."
            )
        rule, (n, p) = self.first.chosen, self.search.sample.x.shape
        is_small = n <= FEW_ROWS and n * p <= FEW_CELLS
        recipe = replace(
            recipe,
            method=rule.method,
            pooling=rule.pooling,
            shrinkage=rule.shrinkage or None,
            folds=self.folds,
            repeats=recipe.repeats or (LEAST_REPEATS if is_small else 1),
        )
        return assess(problem, recipe, self._plan)

    def _plan(self, problem: Problem, recipe: Recipe, fit: Fit, repeat: int) -> Nested:
        if repeat and recipe.method == "qda" and recipe.shrinkage is None:
            # New folds can leave a class singular. The search then gives their rows another rule.
            recipe = replace(recipe, shrinkage=LEAST)
        folds = plan_validation(problem, recipe, fit, repeat)
        assert isinstance(folds, Folds)
        dealing = self.search.run(folds.fold[self.search.sample.row]) if repeat else self.first
        dealing = replace(dealing, chosen=self.first.chosen, losses=self.first.losses)
        return Nested(**vars(folds), search=self.search, dealing=dealing)


def choose(dataset: Dataset, problem: Problem, settings: Settings) -> Chosen:
    """Text columns give way if the whole file does not bear out what its first rows promised."""
    sample = bounded_sample(problem)
    views = [View(sample.x)]
    if settings.method == "best":
        views = with_squares(dataset, views_of(dataset, sample))
    given = settings.shrinkage
    shrinkages = (given,) if isinstance(given, float) else SHRINKAGES
    try:
        return _choose(dataset, problem, Search.of(problem, sample, views, shrinkages))
    except InputError:
        views = [view for view in views if not view.texts]
    return _choose(dataset, problem, Search.of(problem, sample, views, shrinkages))


def _choose(dataset: Dataset, problem: Problem, search: Search) -> Chosen:
    (n, p), units = search.views[-1].x.shape, problem.units()
    k = min(FOLDS if n * p * min(n, p) < HEAVY else FEW_FOLDS, units.count)
    dealing = search.run(units.folds(k, problem.seed)[search.sample.row])
    view = search.views[dealing.chosen.view]
    dataset = plain = dataset.including(view.texts) if view.texts else dataset
    for transform in view.logs:
        dataset = dataset.transformed(transform)
    if view.squares:
        dataset = dataset.squared(view.squares)
    return Chosen(dataset, plain, search, dealing, k)
