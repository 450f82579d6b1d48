"""Each predictor on its own, and what it adds to the others."""

from dataclasses import replace

import numpy as np

from reportgen.blocks import Column, Figure, Section
from reportgen.figures import bars
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.separation import AnovaFacts
from reportgen.stages.presentation import named, predictor_table, yes_no
from reportgen.stats.anova import anova, f_to_remove, partial_f
from reportgen.stats.moments import Moments
from reportgen.stats.multiplicity import bonferroni

SMALL, LARGE = 0.01, 0.14
"""Cohen's benchmarks for η²."""


def run(study: Study, results: Results) -> Section:
    moments, order, alpha = study.marginals, study.ranking, study.settings.alpha
    tests, effective = study.anova, study.means_test.effective
    alone = bonferroni(tests.p) < alpha

    def ranked(which: np.ndarray) -> list[str]:
        return named(study.predictors, order[which[order]])

    facts = AnovaFacts(
        **vars(tests),
        df1=moments.g - 1,
        df2=effective.df,
        level=alpha / moments.p,
        strongest=study.predictors[order[0]],
        significant=ranked(alone),
        large=ranked(alone & (tests.eta2 >= LARGE)),
        negligible=ranked(alone & (tests.eta2 < SMALL)),
    )
    columns = [
        Column("Between", tests.ss_between, group="Sum of squares"),
        Column("Within", tests.ss_within, group="Sum of squares"),
        Column("Λ", 1 - tests.eta2, "fixed", 3),
        Column("F", tests.f, "fixed", 2),
        Column("p", tests.p, "p"),
        Column("η²", tests.eta2, "fixed", 3),
        Column("Sig.", yes_no(alone), "text"),
    ]
    tables = {"anova": predictor_table(study, columns, (anova,))}
    if isinstance(effective, Moments) and not effective.wide:
        partial = f_to_remove(effective)
        adds, by_partial = bonferroni(partial.p) < alpha, np.argsort(-partial.f, kind="stable")
        facts = replace(
            facts,
            df2_to_remove=partial.df2,
            f_to_remove=partial.f.tolist(),
            p_to_remove=partial.p.tolist(),
            needed=named(study.predictors, by_partial[adds[by_partial]]),
            hidden=ranked(adds & ~alone),
            redundant=ranked(alone & ~adds),
            idle=ranked(~alone & ~adds),
        )
        columns = [
            Column("Partial Λ", partial.wilks, "fixed", 3),
            Column("F to remove", partial.f, "fixed", 2),
            Column("p", partial.p, "p"),
            Column("Significant", yes_no(adds), "text"),
        ]
        if moments.p > 1:
            tables["f_to_remove"] = predictor_table(
                study, columns, (f_to_remove, partial_f), by_partial
            )
    top = order[:12]
    figure = Figure(bars.effects, (tests.eta2[top], study.labels(top)), predictors=len(top))
    return Section({"anova": facts}, tables, {"effects": figure})
