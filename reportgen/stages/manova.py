"""Whether the class means differ at all."""

import numpy as np

from reportgen.blocks import Column, Section, Table
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.separation import Confirmation, FTestFacts, Manova
from reportgen.stats.canonical import adjusted_separation, discriminants
from reportgen.stats.manova import STATISTICS, statsmodels_manova
from reportgen.stats.moments import moments_of, within
from reportgen.stats.rank import rank
from reportgen.stats.rules import linear_rule

NAMES = ("Pillai’s trace", "Wilks’ Λ", "Hotelling–Lawley trace", "Roy’s largest root λ")
STRONG, MODERATE = 0.5, 0.06
"""Values of `adjusted_separation`: two classes that lie 2 and 0.5 standard deviations apart."""


def run(study: Study, results: Results) -> Section:
    moments, eigenvalues, alpha = study.moments, study.functions.eigenvalues, study.settings.alpha
    tests = study.means_test.statistics
    separated, theta = study.separated, eigenvalues[0] / (1 + eigenvalues[0])
    size = adjusted_separation(moments, study.functions.centroids[:, 0])
    confirmation = _confirmation(study)
    facts = Manova(
        **{name: FTestFacts(**vars(test)) for name, test in tests.items()},
        permutations=study.means_test.permutations,
        rotated=study.means_test.rotated,
        theta=theta,
        eta2=1 - tests["wilks"].value ** (1 / len(eigenvalues)),
        strength="strong" if size >= STRONG else "moderate" if size >= MODERATE else "weak",
        dissenting=[
            name
            for name, test in zip(NAMES, tests.values(), strict=True)
            if np.isfinite(test.p) and (test.p < alpha) != separated
        ],
        confirmation=confirmation,
    )
    rows = list(tests.values())
    columns = [
        Column("Statistic", NAMES, "text"),
        Column("Value", [test.value for test in rows]),
        Column("F", [test.f for test in rows], "fixed", 2),
        Column("df₁", [test.df1 for test in rows], "count"),
        Column("df₂", [test.df2 for test in rows], "fixed", int(tests["wilks"].df2 % 1 > 1e-9)),
        Column("p", [test.p for test in rows], "p"),
    ]
    if study.rule.problem.by_subject:  # These F would count the rows as independent.
        del columns[2:5]
    if confirmation and confirmation.rows == moments.n:
        columns.insert(2, Column("statsmodels", confirmation.statistics))
    table = Table(columns, computed_by=STATISTICS)
    return Section({"manova": facts}, {"manova": table})


def _confirmation(study: Study) -> Confirmation | None:
    """statsmodels needs raw rows, so on a large file both sides work from the sample."""
    if study.marginals.effective is not None:  # It takes neither weights nor gaps.
        return None
    sample, g = study.sample, study.marginals.g
    moments = moments_of(sample.x, sample.y, g)
    if moments.p == 1 or rank(within(moments)) < moments.p:
        return None
    eigenvalues, _ = discriminants(moments, linear_rule(moments).whitener)
    ours = [test(eigenvalues, moments.n, moments.p, g).value for test in STATISTICS]
    try:
        theirs = statsmodels_manova(sample.x, sample.y, g)
    except ValueError:  # It refuses classes whose means are all equal.
        return None
    agrees = np.allclose(ours, theirs, rtol=1e-5, atol=1e-7)
    return Confirmation(rows=moments.n, statistics=theirs.tolist(), agrees=agrees)
