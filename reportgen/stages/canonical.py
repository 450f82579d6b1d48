"""The discriminant functions: their eigenvalues, coefficients and centroids."""

from dataclasses import replace

import numpy as np

from reportgen.blocks import Column, Figure, Section, Table
from reportgen.figures import bars, spectra
from reportgen.fitting.stability import Stability, weight_stability
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.record import PartialMatrix
from reportgen.results.separation import Bootstrap, CanonicalFacts, Reading
from reportgen.stages.presentation import (
    PAGE_PREDICTORS,
    PAGE_ROWS,
    class_table,
    columns_of,
    first,
    function_names,
    named,
    predictor_table,
    weight_steps,
    with_stub,
)
from reportgen.stages.spectrum import axis_of
from reportgen.stats.canonical import canonical, discriminants
from reportgen.stats.manova import SequentialTests, sequential_tests
from reportgen.stats.moments import Moments, class_sds, total, within
from reportgen.stats.shrinkage import wide_functions
from reportgen.stats.stepwise import removal_tests

PAGE_FUNCTIONS = 4
NOTABLE = 0.3
"""The customary size from which a structure coefficient is interpreted."""
LONGEST_EQUATION = 15
CLEAR_LEAD = 2 / 3
"""A predictor is called the leading one if it leads in this share of the resamples."""


def run(study: Study, results: Results) -> Section:
    moments, functions = study.marginals, study.functions
    eigenvalues = functions.eigenvalues
    shares = eigenvalues / (eigenvalues.sum() or 1)
    terms = functions.centre[:, None] * functions.raw
    readings = [_reading(study, m, share) for m, share in enumerate(shares[:PAGE_FUNCTIONS])]
    tests, significant = {}, None
    if not moments.wide:
        tests = vars(_sequential_tests(study))
        significant = np.cumprod(tests["p"] < study.settings.alpha).sum()
    described = min(significant or 1, len(readings))
    facts = CanonicalFacts(
        **vars(functions),
        **tests,
        count=len(eigenvalues),
        significant=significant,
        shares=shares,
        correlations=None if moments.wide else np.sqrt(eigenvalues / (1 + eigenvalues)).tolist(),
        constants=-functions.centre @ functions.raw,
        score_sds=_score_sds(study),
        notable=NOTABLE,
        readings=readings,
        bootstrap=_bootstrap(study, readings[0]),
        described=described,
        equations=min(max(described, 2), len(eigenvalues)),
        digits=int(np.clip(np.log10(np.abs(terms).max() + 1) + 4, 5, 15)),
        written_out=moments.p <= LONGEST_EQUATION,
    )
    # Potency: each predictor's squared weights, weighted by the functions' shares.
    order = np.argsort(-(functions.standardized**2 @ shares), kind="stable")
    tables = _coefficient_tables(study, facts, order)
    if not moments.wide:
        tables |= _test_tables(facts)
    return Section({"canonical": facts}, tables, {"coefficients": _figure(study, order)})


def _figure(study: Study, order: np.ndarray) -> Figure:
    functions, axis = study.functions, axis_of(study.model.schema)
    shown, drawn = axis.columns if axis else order[:12], min(len(functions.eigenvalues), 2)
    kinds = functions.standardized[shown, :drawn], functions.structure[shown, :drawn]
    names = function_names(drawn)
    if axis:
        return Figure(spectra.coefficients, (axis.positions, *kinds, names), predictors=len(shown))
    return Figure(bars.coefficients, (*kinds, study.labels(shown), names), predictors=len(shown))


def _sequential_tests(study: Study) -> SequentialTests:
    """With subjects the first is the overall test again, and Λ stays that of the rows."""
    moments, test = study.marginals, study.means_test
    tests = sequential_tests(study.functions.eigenvalues, moments.n, moments.p, moments.g)
    if test.effective is moments:
        return tests
    eigenvalues = np.full_like(tests.p, np.nan) if test.eigenvalues is None else test.eigenvalues
    later = sequential_tests(eigenvalues, test.effective.n, moments.p, moments.g)
    if not study.rule.problem.by_subject:
        return replace(tests, chi2=later.chi2, p=later.p)
    chi2, p = np.append(np.nan, later.chi2[1:]), np.append(test.statistics["wilks"].p, later.p[1:])
    return replace(tests, chi2=chi2, p=p)


def _bootstrap(study: Study, reading: Reading) -> Bootstrap | None:
    if (found := weight_stability(study.rule, study.settings.alpha)) is None:
        return None
    weights = study.rule.term_weights(study.functions.standardized[:, 0])
    leads = found.leads[study.rule.terms.first[np.abs(weights).argmax()]]
    is_sure = dict(zip(study.term_names, _sure(study, found), strict=True))
    followers = [name for name in reading.leaders[1:] if is_sure[name]]
    return Bootstrap(
        **vars(found), top_leads=leads, top_is_clear=leads >= CLEAR_LEAD, followers=followers
    )


def _sure(study: Study, found: Stability) -> np.ndarray:
    """The terms whose weight is not zero. A factor's has no sign, so it is tested instead."""
    terms, moments = study.rule.terms, study.means_test.effective
    sure = np.asarray(found.low * found.high > 0)[terms.first]
    sure[list(terms.factors)] = False
    if terms.factors and isinstance(moments, Moments) and not moments.wide:
        tests = removal_tests(within(moments), total(moments), terms, moments).factors
        sure[list(tests)] = [it.p < study.settings.alpha for it in tests.values()]
    return np.asarray(sure)


def _score_sds(study: Study) -> PartialMatrix | None:
    moments, raw = study.marginals, study.functions.raw
    if not isinstance(moments, Moments) or moments.wide:
        return None
    if moments.only_pooled:
        return None if moments.imputed else list(class_sds(study.score_moments()))
    squares = np.maximum((moments.sscp @ raw * raw).sum(axis=1), 0)
    df = np.where(moments.counts > 1, moments.counts - 1, np.nan)
    return list(np.sqrt(squares / df[:, None]))


def _reading(study: Study, m: int, share: float) -> Reading:
    """What function m contrasts, and which predictors make it up."""
    functions = study.functions
    weights, structure = functions.standardized[:, m], functions.structure[:, m]
    centroids = functions.centroids[:, m]
    by_term = study.rule.term_weights(weights)
    leaders = np.argsort(-np.abs(by_term), kind="stable")[:3]
    leaders = leaders[np.abs(by_term[leaders]) >= NOTABLE * np.abs(by_term).max()]
    by_structure = np.argsort(-np.abs(structure), kind="stable")
    opposed = (weights * structure < 0) & (np.minimum(abs(weights), abs(structure)) >= NOTABLE)
    return Reading(
        name=f"LD{m + 1}",
        share=share,
        low=study.classes[centroids.argmin()],
        high=study.classes[centroids.argmax()],
        gap=np.ptp(centroids),
        leaders=named(study.term_names, leaders),
        weights=by_term[leaders],
        rising=named(study.predictors, by_structure[structure[by_structure] >= NOTABLE]),
        falling=named(study.predictors, by_structure[structure[by_structure] <= -NOTABLE]),
        opposed=named(study.predictors, opposed),
    )


def _coefficient_tables(study: Study, facts: CanonicalFacts, order: np.ndarray) -> dict[str, Table]:
    functions, p, s = study.functions, study.marginals.p, facts.count
    names, shown = function_names(s), range(min(s, PAGE_FUNCTIONS))
    both_halves = [*shown, *(s + m for m in shown)]
    raw = [
        Column("Predictor", [*study.labels(), "(Constant)"], "text"),
        *columns_of(np.vstack([functions.raw, facts.constants]), names, steps=weight_steps(study)),
    ]
    scaled = [
        *columns_of(functions.standardized, names, "fixed", 3, "Standardized"),
        *columns_of(functions.structure, names, "fixed", 3, "Structure"),
    ]
    centroid_columns = both_halves
    if found := facts.bootstrap:
        ends = np.column_stack([found.low, found.high])
        scaled += columns_of(ends, ["From", "To"], "fixed", 2, "LD1, resampled")
        scaled.append(Column("Leads", found.leads, "percent", 0, "LD1, resampled"))
        both_halves = [*both_halves, *range(2 * s, len(scaled))]
    centroids = columns_of(functions.centroids, names, "fixed", 3, "Centroid")
    if facts.score_sds is not None:
        centroids += columns_of(np.array(facts.score_sds, float), names, "fixed", 3, "SD of scores")
    source = wide_functions if study.marginals.wide else discriminants
    return {
        "raw_coefficients": Table(
            raw, 1, [*first(order, PAGE_PREDICTORS), p], with_stub(shown), (source,)
        ),
        "standardized_coefficients": predictor_table(
            study, scaled, (canonical,), order, both_halves
        ),
        "centroids": class_table(
            study, centroids, (), [m for m in centroid_columns if m < len(centroids)]
        ),
    }


def _test_tables(facts: CanonicalFacts) -> dict[str, Table]:
    names = function_names(facts.count)
    shown = range(min(len(names), PAGE_ROWS))
    eigenvalues = [
        Column("Function", names, "text"),
        Column("Eigenvalue λ", facts.eigenvalues),
        Column("Share", facts.shares, "percent", 1),
        Column("Cumulative", np.minimum(np.cumsum(facts.shares).round(12), 1), "percent", 1),
        Column("Canonical correlation", facts.correlations, "fixed", 3),
        Column("Squared", np.array(facts.correlations) ** 2, "fixed", 3),
    ]
    sequential = [
        Column(
            "Functions", [*(f"{name} to {names[-1]}" for name in names[:-1]), names[-1]], "text"
        ),
        Column("Wilks’ Λ", facts.wilks),
        Column("χ²", facts.chi2, "fixed", 2),
        Column("df", facts.df, "count"),
        Column("p", facts.p, "p"),
    ]
    return {
        "eigenvalues": Table(eigenvalues, 1, shown, computed_by=(discriminants,)),
        "sequential_tests": Table(sequential, 1, shown, computed_by=(sequential_tests,)),
    }
