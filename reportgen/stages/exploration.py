"""A first look at the predictors: profiles, separations and correlations."""

from dataclasses import replace

import numpy as np

from reportgen.blocks import Column, Figure, Section, Table
from reportgen.figures import curves, heatmaps, scatter
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.data import Exploration, Extreme, TestedCorrelation
from reportgen.results.record import plain
from reportgen.stages.presentation import (
    PAGE_CLASSES,
    PAGE_PREDICTORS,
    columns_of,
    first,
    function_names,
    named,
    plotted_points,
    predictor_table,
)
from reportgen.stats.correlations import strongest_correlations
from reportgen.stats.moments import between, class_sds, moments_of, pooled, total
from reportgen.stats.rank import correlation

WIDE_PAIRED = 50
"""Of wide data, at most this many predictors are paired, so that no p × p matrix is formed."""
MOST_PAIRS = 5_000


def run(study: Study, results: Results) -> Section:
    moments, x, g = study.marginals, study.sample.x, study.marginals.g
    sd, tests = moments.total_sd, study.anova
    means = (moments.means - moments.grand_mean) / sd
    separations = None if moments.wide else study.functions.eigenvalues * moments.df / (g - 1)
    k, j = np.unravel_index(np.abs(means).argmax(), means.shape)
    facts = Exploration(
        standardized_means=means,
        extreme=Extreme(label=study.classes[k], predictor=study.predictors[j], z=means[k, j]),
        best_separation=(tests.ms_between / tests.ms_within).max(),
        separations=plain(separations),
        strongest=None,
    )
    scaled = [
        *columns_of(means.T, study.class_names, "fixed", 2, "Mean"),
        *columns_of((class_sds(moments) / sd).T, study.class_names, "fixed", 2, "SD"),
    ]
    shown = [half + k for half in (0, g) for k in study.largest(PAGE_CLASSES // 2)]
    tables = {
        "standardized_means": predictor_table(study, scaled, (), shown=shown),
        "separations": _separations(study, tests.ms_within, tests.ms_between, separations),
    }
    rows, classes, lines = study.telling(12), study.largest(26), study.ranking[:5]
    grid = (means[classes][:, rows].T, study.labels(rows), named(study.class_names, classes))
    profile = (x[:, lines] - moments.grand_mean[lines]) / sd[lines]
    figures = {
        "standardized_means": Figure(
            heatmaps.grid, (*grid, "Standardized mean"), predictors=len(rows), classes=len(classes)
        ),
        "profile": Figure(
            curves.profile,
            (plotted_points(study, profile, study.labels(lines)),),
            predictors=len(lines),
        ),
    }
    if moments.p > 1:
        strongest, tables["correlations"] = _correlations(study)
        facts = replace(facts, strongest=strongest)
        top = study.telling(4)
        points = plotted_points(study, x[:, top], study.labels(top))
        figures["scatter_matrix"] = Figure(scatter.matrix, (points,), predictors=len(top))
    return Section({"exploration": facts}, tables, figures)


def _separations(
    study: Study, within: np.ndarray, between: np.ndarray, functions: np.ndarray | None
) -> Table:
    """The functions have unit variance within classes, so their rows need no more sums."""
    functions = np.empty(0) if functions is None else functions
    within, between = np.append(within, np.ones_like(functions)), np.append(between, functions)
    columns = [
        Column("Variable", [*study.labels(), *function_names(len(functions))], "text"),
        Column("Within classes", within, group="Variance"),
        Column("Between classes", between, group="Variance"),
        Column("Separation", between / within, "fixed", 2),
    ]
    p = study.marginals.p
    shown = [*first(study.ranking, PAGE_PREDICTORS), *range(p, p + min(len(functions), 4))]
    return Table(columns, shown_rows=shown)


def _correlations(study: Study) -> tuple[TestedCorrelation, Table]:
    sample, wide = study.sample, study.marginals.wide
    columns = study.telling(
        min(WIDE_PAIRED, max(study.marginals.df, 2)) if wide else study.marginals.p
    )
    moments = (
        moments_of(sample.x[:, columns], sample.y, study.marginals.g) if wide else study.moments
    )
    found = strongest_correlations(
        total(moments), round(moments.effective_total), study.settings.alpha
    )
    top = slice(MOST_PAIRS)
    a, b = pairs = found.first[top], found.second[top]
    within_r = correlation(pooled(moments))[pairs]
    strongest = TestedCorrelation(
        among=len(columns),
        predictors=named(study.predictors, columns[[a[0], b[0]]]),
        r=found.r[0],
        interval=[found.low[0], found.high[0]],
        p=found.p[0],
        within=within_r[0],
        from_classes=found.p[0] < study.settings.alpha and within_r[0] / found.r[0] < 0.5,
    )
    table = Table(
        [
            Column("Predictor", study.labels(columns[a]), "text"),
            Column("With", study.labels(columns[b]), "text"),
            Column("r", found.r[top], "fixed", 3),
            Column("From", found.low[top], "fixed", 3, "Interval"),
            Column("To", found.high[top], "fixed", 3, "Interval"),
            Column("p", found.p[top], "p"),
            Column("Within", pooled(moments)[pairs], group="Covariance"),
            Column("Between", between(moments)[pairs] / (moments.g - 1), group="Covariance"),
        ],
        stub=2,
        shown_rows=range(min(len(a), 10)),
        computed_by=(strongest_correlations,),
    )
    return strongest, table
