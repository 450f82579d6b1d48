"""The steps of the selection, and what stayed out."""

import numpy as np

from reportgen.blocks import Column, Section, Table
from reportgen.fitting.study import Study
from reportgen.fitting.validation import Folds
from reportgen.results import Results
from reportgen.results.separation import Stepwise
from reportgen.stages.presentation import PAGE_PREDICTORS, PAGE_ROWS, named
from reportgen.stats.stepwise import F_TO_ENTER, F_TO_REMOVE, stepwise


def run(study: Study, results: Results) -> Section:
    selection, validation = study.fit.selection, study.rule.validation
    if selection is None or not isinstance(validation, Folds):
        return Section()
    terms, steps = selection.terms, selection.steps
    names = study.dataset.schema.select(study.fit.candidates.tolist()).term_names(terms)
    f_on_entry = {step.term: step.test.f for step in steps if step.entered}
    by_f = np.argsort(-selection.f_to_enter, kind="stable")
    left_out = [j for j in by_f if names[j] not in study.term_names]
    chosen_in = [
        sum(np.isin(columns, fit.columns).any() for fit in validation.fits)
        for columns in (
            study.fit.columns[study.rule.terms.columns(term)]
            for term in range(len(study.term_names))
        )
    ]
    facts = Stepwise(
        candidates=names,
        entered=named(names, selection.kept),
        f=[f_on_entry[j] for j in selection.kept],
        removed=[names[step.term] for step in steps if not step.entered],
        left_out=named(names, left_out),
        too_strict=not steps
        and study.anova.p.min() * len(study.fit.candidates) < study.settings.alpha,
        capped=selection.capped,
        has_factors=bool(terms.factors),
        f_to_enter=F_TO_ENTER,
        f_to_remove=F_TO_REMOVE,
        unstable=named(study.term_names, np.array(chosen_in) < len(validation.fits)),
    )
    tables = {}
    if steps:
        columns = [
            Column("Step", range(1, len(steps) + 1), "count"),
            Column("Predictor", study.labels_of([names[step.term] for step in steps]), "text"),
            Column("Action", ["entered" if step.entered else "removed" for step in steps], "text"),
            Column("F", [step.test.f for step in steps], "fixed", 2),
            Column("df₁", [step.test.df1 for step in steps], "count"),
            Column("df₂", [round(step.test.df2) for step in steps], "count"),
            Column("p", [step.test.p for step in steps], "p"),
            Column("Wilks’ Λ after", [step.wilks for step in steps]),
        ]
        shown = range(min(len(steps), PAGE_ROWS))
        tables["stepwise"] = Table(columns, 2, shown, computed_by=(stepwise,))
    if left_out:
        columns = [
            Column("Predictor", study.labels_of(named(names, left_out)), "text"),
            Column("F to enter", selection.f_to_enter[left_out], "fixed", 2),
        ]
        tables["stepwise_left_out"] = Table(columns, 1, range(min(len(left_out), PAGE_PREDICTORS)))
    return Section({"stepwise": facts}, tables)
