"""Whether a rule beats chance: its fitting and validation, repeated on permuted classes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, starmap

import numpy as np

from reportgen.fitting.assessment import Assessment, assess
from reportgen.fitting.choice.search import Nested
from reportgen.fitting.rows import subsample
from reportgen.fitting.validation import FOLDS
from reportgen.stats.accuracy import chance_bound
from reportgen.stats.permutation import PermutationTest, permuted_labels, sequential_test
from reportgen.stats.support import Unsupported

BEYOND_DOUBT = 2e-5
"""Cross-validation makes `chance_bound` too small, but not by this factor."""
PERMUTATIONS = 399
MOST_ROWS, MOST_PREDICTORS = 500, 100


def chance_test(rule: Assessment, alpha: float) -> PermutationTest:
    """The one-sided test of balanced accuracy (Ojala and Garriga, 2010), where it is in doubt.

    The lead over guessing is scaled by its standard error's dependence on the class sizes. That
    changes nothing for a small file, and lets a bounded sample stand in for a large one.
    """
    if rule.validated.balanced_accuracy <= 1 / len(rule.confusion):
        return PermutationTest(1.0, 0)
    if (bound := chance_bound(rule.weighted[1], rule.units)) < BEYOND_DOUBT * alpha:
        return PermutationTest(bound, 0)
    least = min(round(5 / min(alpha, 0.05)), 2_500) - 1
    most = max(2 * least + 1, PERMUTATIONS)
    least = most if rule.validation.scheme == "leave_one_out" else least
    observed = _lead(rule.weighted[1], rule.units)
    return sequential_test(observed, starmap(_lead, _permuted(rule, 3 * most)), least, most, alpha)


def _lead(confusion: np.ndarray, units: np.ndarray) -> float:
    lead = (confusion.diagonal() / confusion.sum(axis=1)).mean() - 1 / len(confusion)
    return float(lead / np.sqrt((1 / units).sum()))


def _permuted(rule: Assessment, attempts: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Labels that cannot support the rule are passed over, since the real ones can."""
    if isinstance(nested := rule.validation, Nested):
        yield from nested.search.permuted(len(nested.fits), rule.problem.seed, attempts)
        return
    problem, recipe = rule.problem, replace(rule.recipe, repeats=1, most_folds=FOLDS)
    rows = subsample(problem.sample, problem.summary.counts, MOST_ROWS, problem.seed)
    x = rows.x[:, :: -(-rows.x.shape[1] // MOST_PREDICTORS)]
    if rule.fit.wide_functions is not None and recipe.shrinkage is None:
        recipe = replace(recipe, shrinkage="auto")
    for y in islice(permuted_labels(rows.y, rows.subject, problem.seed), attempts):
        with suppress(Unsupported):
            found = assess(problem.on(x, y, rows.subject, rows.weight), recipe)
            if found.validation.units.all():
                yield found.weighted[1], found.units
