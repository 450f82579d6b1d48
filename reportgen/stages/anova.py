"""Each predictor on its own, and what it adds to the others. A text predictor counts as one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.blocks import Column, Figure, Section, Table
from reportgen.figures import bars, spectra
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.separation import AnovaFacts, FactorFacts
from reportgen.stages.presentation import PAGE_PREDICTORS, Sources, first, named, yes_no
from reportgen.stages.spectrum import axis_of
from reportgen.stats.anova import anova, f_to_remove, partial_f
from reportgen.stats.factors import equivalent_f, factor_roots, factor_test
from reportgen.stats.manova import FTest
from reportgen.stats.moments import Moments, total, within
from reportgen.stats.multiplicity import benjamini_hochberg, bonferroni
from reportgen.stats.stepwise import removal_tests

SMALL, LARGE = 0.01, 0.14
"""Cohen's benchmarks for η²."""
MANY_TESTS = 20
"""From this many on, the false discovery rate stands beside Bonferroni's level."""


def run(study: Study, results: Results) -> Section:
    names, alpha, effective = study.term_names, study.settings.alpha, study.means_test.effective
    factors = {term: _alone(study, it) for term, it in study.rule.terms.factors.items()}
    p, eta2 = (_by_term(study, getattr(study.anova, it), factors, it) for it in ("p", "eta2"))
    order, alone = _ranking(study), bonferroni(p) < alpha
    q = benjamini_hochberg(p) if len(p) >= MANY_TESTS else None

    def ranked(which: np.ndarray) -> list[str]:
        return named(names, order[which[order]])

    facts = AnovaFacts(
        **vars(study.anova),
        df1=effective.g - 1,
        df2=effective.df,
        level=alpha / len(names),
        strongest=names[order[0]],
        strongest_eta2=eta2[order[0]],
        significant=ranked(alone),
        large=ranked(alone & (eta2 >= LARGE)),
        negligible=ranked(alone & (eta2 < SMALL)),
        factors=list(factors.values()),
        q=None if q is None else q.tolist(),
        discoveries=None if q is None else ranked(q < alpha),
    )
    columns = [*_alone_columns(study, factors, p, eta2), Column("Sig.", yes_no(alone), "text")]
    columns += [] if q is None else [Column("q", q, "p")]
    tables = {"anova": _table(study, columns, (anova, *[factor_test] * bool(factors)), order)}
    if isinstance(effective, Moments) and not effective.wide:
        partial = f_to_remove(effective)
        tests = removal_tests(within(effective), total(effective), study.rule.terms, effective)
        each = [tests[term] for term in range(len(names))]
        adds = bonferroni(np.array([it.p for it in each])) < alpha
        by_partial = np.argsort(-tests.f, kind="stable")
        facts = replace(
            facts,
            df2_to_remove=partial.df2,
            f_to_remove=partial.f.tolist(),
            p_to_remove=partial.p.tolist(),
            needed=named(names, by_partial[adds[by_partial]]),
            hidden=ranked(adds & ~alone),
            redundant=ranked(alone & ~adds),
            idle=ranked(~alone & ~adds),
        )
        if len(names) > 1:
            sources = (removal_tests,) if factors else (f_to_remove, partial_f)
            columns = _removal_columns(each, adds, bool(factors))
            tables["f_to_remove"] = _table(study, columns, sources, by_partial)
    return Section({"anova": facts}, tables, {"effects": _figure(study, eta2, order)})


def _alone(study: Study, columns: np.ndarray) -> FactorFacts:
    """Subjects too few for a joint test leave Bonferroni's bound over the indicators."""
    rows, effective = study.rule.moments_of(columns), study.means_test.effective
    test = factor_test(within(rows), total(rows), 0, rows)
    wilks, root = test.value, factor_roots(within(rows), total(rows))[0]
    if effective is not study.marginals and isinstance(effective, Moments):
        fewer = effective.select(columns)
        test = factor_test(within(fewer), total(fewer), 0, fewer)
    elif study.rule.problem.by_subject:
        test = FTest(wilks, np.nan, np.nan, np.nan, bonferroni(study.anova.p[columns]).min())
    name = study.term_names[study.rule.terms.of_column[columns[0]]]
    return FactorFacts(**vars(replace(test, value=wilks)), name=name, eta2=root / (1 + root))


def _by_term(
    study: Study, values: np.ndarray, factors: Mapping[int, FactorFacts], name: str = ""
) -> np.ndarray:
    """Each single predictor's value, and each factor's fact of this name, if it has one."""
    found = np.asarray(values, dtype=float)[study.rule.terms.first]
    found[list(factors)] = np.array([it.get(name) for it in factors.values()], dtype=float)
    return np.asarray(found)


def _ranking(study: Study) -> np.ndarray:
    """By η². Levels add to it by chance, so a factor takes the η² that has the same p-value."""
    terms, df1, df2 = study.rule.terms, study.marginals.g - 1, study.marginals.df
    eta2 = study.anova.eta2[terms.first]
    for term, columns in terms.factors.items():
        rows = study.rule.moments_of(columns)
        f = equivalent_f(factor_test(within(rows), total(rows), 0, rows), df1, df2)
        eta2[term] = f * df1 / (f * df1 + df2)
    return np.argsort(-eta2, kind="stable")


def _alone_columns(
    study: Study, factors: Mapping[int, FactorFacts], p: np.ndarray, eta2: np.ndarray
) -> list[Column]:
    tests, effective = study.anova, study.means_test.effective
    before = [
        Column(heading, _by_term(study, values, factors), group="Sum of squares")
        for heading, values in (("Between", tests.ss_between), ("Within", tests.ss_within))
    ]
    dfs = [
        _by_term(study, np.full(effective.p, df), factors, name)
        for name, df in (("df1", effective.g - 1), ("df2", effective.df))
    ]
    return [
        *([] if factors else before),
        Column("Λ", _by_term(study, 1 - tests.eta2, factors, "value"), "fixed", 3),
        Column("F", _by_term(study, tests.f, factors, "f"), "fixed", 2),
        *(_df_columns(*dfs) if factors else []),
        Column("p", p, "p"),
        Column("η²", eta2, "fixed", 3),
    ]


def _removal_columns(tests: Sequence[FTest], adds: np.ndarray, with_df: bool) -> list[Column]:
    wilks, f, df1, df2, p = np.array([list(vars(it).values()) for it in tests]).T
    return [
        Column("Partial Λ", wilks, "fixed", 3),
        Column("F to remove", f, "fixed", 2),
        *(_df_columns(df1, df2) if with_df else []),
        Column("p", p, "p"),
        Column("Significant", yes_no(adds), "text"),
    ]


def _df_columns(df1: np.ndarray, df2: np.ndarray) -> list[Column]:
    return [Column("df₁", df1, "fixed", 0), Column("df₂", df2, "fixed", 0)]


def _table(study: Study, columns: list[Column], sources: Sources, order: np.ndarray) -> Table:
    stub = Column("Predictor", study.labels_of(study.term_names), "text")
    return Table([stub, *columns], shown_rows=first(order, PAGE_PREDICTORS), computed_by=sources)


def _figure(study: Study, eta2: np.ndarray, order: np.ndarray) -> Figure:
    if axis := axis_of(study.model.schema):
        along = axis.positions, study.anova.eta2[axis.columns]
        return Figure(spectra.effects, along, predictors=len(axis.columns))
    top = order[:12]
    labels = study.labels_of(named(study.term_names, top))
    return Figure(bars.effects, (eta2[top], labels), predictors=len(top))
