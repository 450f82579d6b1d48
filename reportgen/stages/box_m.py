"""Whether the classes share one covariance matrix."""

import numpy as np

from reportgen.blocks import Column, Figure, Section, Table
from reportgen.figures import heatmaps
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.assumptions import BoxMFacts, Spread
from reportgen.stages.presentation import HEATMAP_PREDICTORS, named
from reportgen.stats.box_m import box_m, calibrated_p
from reportgen.stats.moments import class_sds, for_tests

LEVEL = 0.001
"""The customary level for Box's test, which is too eager at the usual ones."""


def run(study: Study, results: Results) -> Section:
    moments = for_tests(study.moments)
    test, sds = box_m(moments), class_sds(study.moments)
    ratios = sds.max(axis=0) / sds.min(axis=0)
    independent = min(study.rule.validation.units.sum() / moments.n, 1)  # A subject counts once.
    j, calibrated = ratios.argmax(), calibrated_p(test.m * independent, moments)
    facts = BoxMFacts(
        **vars(test),
        level=LEVEL,
        calibrated_p=calibrated,
        unequal=max(test.p, calibrated) < LEVEL,
        widest=study.classes[test.log_dets.argmax()],
        tightest=study.classes[test.log_dets.argmin()],
        spread=Spread(
            predictor=study.predictors[j],
            ratio=ratios[j],
            high=study.classes[sds[:, j].argmax()],
            low=study.classes[sds[:, j].argmin()],
        ),
    )
    log_dets = [
        Column("Covariance matrix", [*study.class_names, "Pooled"], "text"),
        Column("df", [*(moments.counts - 1), moments.df], "count"),
        Column("ln determinant", [*test.log_dets, test.log_det_pooled], "fixed", 3),
    ]
    approximations = [
        Column("Approximation", ["χ²", "F"], "text"),
        Column("Box’s M", [test.m, test.m], "fixed", 2),
        Column("Statistic", [test.chi2, test.f], "fixed", 3),
        Column("df₁", [test.df, test.df], "count"),
        Column("df₂", [None, test.df2], "fixed", 0),
        Column("p", [test.p, test.f_p], "p"),
    ]
    tables = {
        "box_m": Table(approximations, computed_by=(box_m,)),
        "log_determinants": Table(log_dets, shown_rows=[*study.largest(30), moments.g]),
    }
    figures = {"covariances": _heatmaps(study)} if moments.p > 1 else {}
    return Section({"box_m": facts}, tables, figures)


def _heatmaps(study: Study) -> Figure:
    columns, classes = study.telling(HEATMAP_PREDICTORS), study.largest(6)
    moments = study.moments.select(columns)
    covariances = moments.sscp[classes] / (moments.counts[classes, None, None] - 1)
    scaled = covariances / np.outer(moments.pooled_sd, moments.pooled_sd)
    titles, scale = named(study.class_names, classes), "Covariance in pooled SD units"
    return Figure(
        heatmaps.matrices,
        (scaled, titles, study.labels(columns), scale),
        predictors=len(columns),
        classes=len(classes),
    )
