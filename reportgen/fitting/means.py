"""Whether the class means differ, on as many independent rows as the data is worth."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from reportgen.data.batches import Batch
from reportgen.fitting.assessment import Assessment
from reportgen.fitting.rows import subsample
from reportgen.stats.canonical import discriminants
from reportgen.stats.clusters import cells_of, effective_moments, has_interaction
from reportgen.stats.manova import STATISTICS, FTest
from reportgen.stats.moments import Marginals, Moments, for_tests
from reportgen.stats.permutation import permuted_roots, rotated_roots
from reportgen.stats.rules import linear_rule

MOST_CELLS = 2_000_000
"""How subjects vary is estimated from as many of them as have this many sums."""
PERMUTATIONS, MOST_ROWS = 1_999, 4_000
AMPLE_DF, BEYOND_DOUBT = 30, 1e-8


@dataclass(frozen=True)
class MeansTest:
    """`effective` are the moments that every test of means takes, and `eigenvalues` are theirs.

    Too few subjects for the predictors leave no eigenvalues. The `statistics` always describe the
    rows, but their p-values are by subject. Wide data has none.
    """

    effective: Marginals
    eigenvalues: np.ndarray | None
    statistics: dict[str, FTest]
    permutations: int = 0
    rotated: bool = False  # Rotations took the place of the permutations.

    def rejects(self, alpha: float) -> bool | None:
        return bool(self.statistics["wilks"].p < alpha) if self.statistics else None


def means_test(rule: Assessment) -> MeansTest:
    """Subjects are permuted, unless they are so many, or so unlike, that F settles it."""
    moments = rule.moments
    effective = _effective(rule) if rule.problem.by_subject else moments
    if moments.wide:
        return MeansTest(effective, None, {})
    if moments.effective is not None:
        return _thinned_test(rule)
    by_row = _tests(rule.functions.eigenvalues, moments)
    if effective is moments:
        return MeansTest(moments, rule.functions.eigenvalues, by_row)
    eigenvalues, spare_df = None, effective.df - moments.p
    if isinstance(effective, Moments):
        eigenvalues = discriminants(effective, linear_rule(effective).whitener)[0]
        tests = _tests(eigenvalues, effective)
        is_clear = spare_df >= AMPLE_DF and tests["wilks"].p < BEYOND_DOUBT
        if is_clear or (moments.n > MOST_ROWS and spare_df >= 10 * AMPLE_DF):
            by_subject = {name: replace(it, p=tests[name].p) for name, it in by_row.items()}
            return MeansTest(effective, eigenvalues, by_subject)
    p, is_rotated = _resampled_p(rule)
    by_subject = {name: replace(test, p=p[name]) for name, test in by_row.items()}
    return MeansTest(effective, eigenvalues, by_subject, PERMUTATIONS, is_rotated)


def _thinned_test(rule: Assessment) -> MeansTest:
    """For weighted or incomplete rows. F and p are those of the effective rows."""
    assert isinstance(rule.moments, Moments)
    effective, by_row = for_tests(rule.moments), _tests(rule.functions.eigenvalues, rule.moments)
    eigenvalues = discriminants(effective, linear_rule(effective).whitener)[0]
    tests = _tests(eigenvalues, effective)
    statistics = {name: replace(tests[name], value=it.value) for name, it in by_row.items()}
    return MeansTest(effective, eigenvalues, statistics)


def _tests(eigenvalues: np.ndarray, moments: Marginals) -> dict[str, FTest]:
    return {it.__name__: it(eigenvalues, moments.n, moments.p, moments.g) for it in STATISTICS}


def _resampled_p(rule: Assessment) -> tuple[dict[str, float], bool]:
    """Each statistic's p, and whether the subjects were rotated, not permuted."""
    problem = rule.problem
    rows = subsample(problem.sample, rule.moments.counts, MOST_ROWS, problem.seed, whole=False)
    assert rows.subject is not None
    sample = rule.fit.narrow(rows.x), rows.y, rows.subject
    is_rotated = has_interaction(*sample)
    roots = (rotated_roots if is_rotated else permuted_roots)(*sample, problem.seed)
    theta = np.array(list(islice(roots, 1 + PERMUTATIONS)))
    values = {
        "pillai": theta.sum(axis=1),
        "wilks": -np.log1p(-theta).sum(axis=1),
        "hotelling_lawley": (theta / (1 - theta)).sum(axis=1),
        "roy": theta[:, 0],
    }
    p = {name: float(np.mean(it >= it[0] * (1 - 1e-9))) for name, it in values.items()}
    return p, is_rotated


def _effective(rule: Assessment) -> Marginals:
    units, moments = rule.problem.units(), rule.moments
    assert units.subject is not None
    step = -(-units.count * moments.p // MOST_CELLS)
    taken = np.flatnonzero(units.subject % step == 0)
    cell, subjects, classes = cells_of(rule.actual[taken], units.subject[taken] // step)
    cell_of_row = np.full(rule.problem.span, -1, dtype=np.int32)
    cell_of_row[np.flatnonzero(units.label >= 0)[taken]] = cell
    sums = np.zeros((len(subjects), moments.p))
    task = partial(_residual_sums, cell_of_row, rule.fit.columns, moments.means)
    for found, part in rule.problem.rows.map(task, "Summing subjects"):
        sums[found] += part
    return effective_moments(moments, sums, np.bincount(cell), subjects, classes)


def _residual_sums(
    cell_of_row: np.ndarray, columns: np.ndarray, means: np.ndarray, batch: Batch
) -> tuple[np.ndarray, np.ndarray]:
    rows = np.flatnonzero(cell_of_row[batch.row] >= 0)
    found, cell = np.unique(cell_of_row[batch.row[rows]], return_inverse=True)
    residuals = batch.x[np.ix_(rows, columns)] - means[batch.y[rows]]
    return found, np.array([np.bincount(cell, column, len(found)) for column in residuals.T]).T
