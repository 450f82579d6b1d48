"""The linear rule: its classification functions and confusion matrices."""

import numpy as np

from reportgen.blocks import Column, Section, Table
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.classification import Example, Lda
from reportgen.stages.presentation import (
    PAGE_PREDICTORS,
    column_classes,
    columns_of,
    first,
    weight_steps,
    with_stub,
)
from reportgen.stats.rules import classification_functions, linear_rule

PAGE_CELLS = 130
"""A rule with no more coefficients than this is shown for every class."""


def run(study: Study, results: Results) -> Section:
    linear = study.variant(method="lda")
    coefficients, constants = classification_functions(study.linear_rule, study.model.priors)
    scores = coefficients @ study.complete_sample.x[0] + constants
    facts = Lda(
        priors=study.model.priors.tolist(),
        coefficients=coefficients.tolist(),
        constants=constants.tolist(),
        example=Example(
            row=study.dataset.file_rows(study.complete_sample.row)[0] + 1,
            scores=scores,
            runner_up=np.sort(scores)[-2],
            winner=study.classes[scores.argmax()],
        ),
        confusion=linear.apparent_confusion.tolist(),
        loo_confusion=linear.confusion.tolist(),
    )
    columns = [
        Column("Predictor", [*study.labels(), "(Constant)"], "text"),
        *columns_of(
            np.vstack([coefficients.T, constants]), study.class_names, steps=weight_steps(study)
        ),
    ]
    table = Table(
        columns,
        shown_rows=[*first(study.ranking, PAGE_PREDICTORS), study.marginals.p],
        shown_columns=None if coefficients.size <= PAGE_CELLS else with_stub(column_classes(study)),
        computed_by=(linear_rule, classification_functions),
    )
    return Section({"lda": facts}, {"classification_functions": table})
