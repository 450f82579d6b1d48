"""Which classes differ on which predictor."""

from dataclasses import replace

import numpy as np

from reportgen.blocks import Column, Section, Table
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.separation import Difference, Pairwise
from reportgen.stages.presentation import first, named, unit_steps
from reportgen.stats.anova import pairwise

MOST_CONTRASTS = 50_000
PAGE_CONTRASTS = 18


def run(study: Study, results: Results) -> Section:
    """A protected follow-up: only predictors whose ANOVA is significant are taken apart."""
    a, b = np.triu_indices(study.marginals.g, 1)
    terms, significant = study.rule.terms, np.isin(study.term_names, results.anova.significant)
    ranking = study.ranking[significant[terms.of_column[study.ranking]]]
    count = min(len(ranking), max(MOST_CONTRASTS // len(a), 1))
    if not count:
        return Section()
    columns, alpha = ranking[:count], study.settings.alpha
    found = pairwise(study.means_test.effective.select(columns), alpha)
    found = replace(found, d=found.difference / study.marginals.pooled_sd[columns, None])
    differs = found.p < alpha
    j, at = np.unravel_index(np.abs(found.d).argmax(), found.d.shape)
    facts = Pairwise(
        predictors=named(study.predictors, columns),
        contrasts=differs.size,
        significant=differs.sum(),
        split_all=named(study.predictors, columns[differs.all(axis=1)]),
        largest=Difference(
            predictor=study.predictors[columns[j]],
            classes=named(study.classes, [b[at], a[at]] if found.d[j, at] > 0 else [a[at], b[at]]),
            d=np.abs(found.d).max(),
        ),
    )
    difference, margin = found.difference.ravel(), found.margin.ravel()
    steps = np.repeat(unit_steps(study)[columns], len(a))
    table = Table(
        [
            Column("Predictor", study.labels(np.repeat(columns, len(a))), "text"),
            Column("Class", named(study.class_names, b) * count, "text"),
            Column("Minus", named(study.class_names, a) * count, "text"),
            Column("Difference", difference, steps=steps),
            Column("From", difference - margin, steps=steps, group="Interval"),
            Column("To", difference + margin, steps=steps, group="Interval"),
            Column("d", found.d.ravel(), "fixed", 2),
            Column("p", found.p.ravel(), "p"),
        ],
        stub=3,
        shown_rows=first(np.argsort(-np.abs(found.d.ravel()), kind="stable"), PAGE_CONTRASTS),
        computed_by=(pairwise,),
    )
    return Section({"pairwise": facts}, {"pairwise": table})
