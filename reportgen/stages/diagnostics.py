"""Outliers, collinearity, class sizes and linearity."""

import numpy as np
from scipy.special import bdtrc

from reportgen.blocks import Column, Section
from reportgen.fitting.study import OUTLIER_LEVEL, Study
from reportgen.results import Results
from reportgen.results.assumptions import CurvatureFacts, Diagnostics, Outliers
from reportgen.stages.presentation import named, predictor_table
from reportgen.stats.correlations import strongest_curvature, variance_inflation

HIGH_VIF = 10
ENOUGH_ROWS = 20
CURVED = 0.05
"""A parabola must explain this much more of the variance than a line does to count as a bend."""


def run(study: Study, results: Results) -> Section:
    moments = study.moments
    vif = variance_inflation(moments)
    order = np.argsort(-vif, kind="stable")
    needed = max(ENOUGH_ROWS, moments.p + 1)
    facts = Diagnostics(
        outliers=_outliers(study),
        vif=vif.tolist(),
        tolerance=1 / vif,
        vif_limit=HIGH_VIF,
        most_inflated=study.predictors[order[0]],
        collinear=named(study.predictors, order[vif[order] > HIGH_VIF]),
        rows_wanted=needed,
        small_classes=named(study.classes, moments.counts < needed),
        curvature=_curvature(study),
    )
    columns = [Column("Tolerance", 1 / vif, "number", 3), Column("VIF", vif, "fixed", 2)]
    table = predictor_table(study, columns, (variance_inflation,), order)
    return Section({"diagnostics": facts}, {"collinearity": table} if moments.p > 1 else {})


def _outliers(study: Study) -> Outliers | None:
    moments = study.marginals
    if moments.df == moments.p:
        return None
    counts = study.tally.counts["outliers"]
    count, expected = int(counts.sum()), moments.n * OUTLIER_LEVEL
    surprising = bdtrc(count - 1, moments.n, OUTLIER_LEVEL) < study.settings.alpha
    return Outliers(
        one_in=1 / OUTLIER_LEVEL,
        level=OUTLIER_LEVEL,
        counts=counts.tolist(),
        count=count,
        expected=expected,
        excess=bool(surprising) and count > 2 * expected,
    )


def _curvature(study: Study) -> CurvatureFacts | None:
    """A square bends against its own column by construction."""
    sample, g, squares = study.complete_sample, study.marginals.g, study.model.schema.square_names
    columns = [it for it in study.telling(20) if study.predictors[it] not in squares]
    if len(columns) < 2 or len(sample.y) - g < ENOUGH_ROWS:
        return None
    found = strongest_curvature(sample.x[:, columns], sample.y, g)
    return CurvatureFacts(
        predictors=len(columns),
        across=study.predictors[columns[found.across]],
        along=study.predictors[columns[found.along]],
        gain=found.gain,
        p=found.p,
        curved=found.gain > CURVED and found.p < study.settings.alpha,
    )
