"""Principal components, as a view of the data that is blind to the classes."""

import numpy as np

from reportgen.blocks import Column, Figure, Section, Table
from reportgen.data import limits
from reportgen.figures import curves, scatter
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.data import Pca
from reportgen.stages.presentation import (
    PAGE_PREDICTORS,
    columns_of,
    function_names,
    named,
    plotted_points,
    predictor_table,
)
from reportgen.stats.moments import total
from reportgen.stats.pca import principal_components, wide_components

ENOUGH = 0.8


def run(study: Study, results: Results) -> Section:
    moments = study.marginals
    z = (study.sample.x - moments.grand_mean) / moments.total_sd
    if moments.wide:
        found = wide_components(z, limits.STORED_COMPONENTS)
    else:
        found = principal_components(total(study.moments))
    loadings = found.loadings
    kept = None if moments.p <= limits.STORED_PREDICTORS else limits.STORED_COMPONENTS
    variances = found.sdev**2
    shares = variances / moments.p
    cumulative = np.minimum(shares.cumsum().round(12), 1)
    between = ((moments.offsets / moments.total_sd @ loadings[:, 0]) ** 2).sum()
    facts = Pca(
        sdev=found.sdev.tolist(),
        loadings=loadings[:, :kept].tolist(),
        shares=shares,
        cumulative=cumulative,
        above_one=(variances > 1 + 1e-9).sum(),
        enough=ENOUGH,
        needed=int(np.searchsorted(cumulative, ENOUGH)) + 1,
        leaders=named(study.predictors, np.argsort(-np.abs(loadings[:, 0]), kind="stable")[:2]),
        between_share=between / (variances[0] * (moments.n - 1)),
    )
    if len(variances) < 2:
        return Section({"pca": facts})
    names = function_names(len(variances), "PC")
    components = [
        Column("Component", names, "text"),
        Column("SD", found.sdev, "fixed", 3),
        Column("Variance", variances, "fixed", 3),
        Column("Share", shares, "percent", 1),
        Column("Cumulative", cumulative, "percent", 1),
    ]
    source = wide_components if moments.wide else principal_components
    order = np.argsort(-(loadings[:, :2] ** 2).sum(axis=1), kind="stable")
    columns = columns_of(loadings, names[: loadings.shape[1]], "fixed", 3)
    tables = {
        "pca": Table(components, 1, range(min(len(names), PAGE_PREDICTORS)), None, (source,)),
        "loadings": predictor_table(study, columns, (), order, range(min(len(columns), 6))),
    }
    axes = [f"{name} ({share:.1%})" for name, share in zip(names[:2], shares, strict=False)]
    figures = {
        "scree": Figure(curves.scree, (variances[:30],)),
        "pca_scores": Figure(
            scatter.scores, (plotted_points(study, z @ loadings[:, :2], axes), None)
        ),
    }
    return Section({"pca": facts}, tables, figures)
