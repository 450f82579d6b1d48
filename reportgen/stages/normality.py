"""Shapiro-Wilk per predictor, Mardia per class, and Q-Q plots."""

from dataclasses import astuple

import numpy as np

from reportgen.blocks import Column, Figure, Section, Table
from reportgen.figures import distributions, quantiles
from reportgen.figures.points import Points
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.assumptions import LeastNormal, Normality
from reportgen.stages.presentation import (
    PAGE_PREDICTORS,
    class_table,
    column_classes,
    first,
    named,
    with_stub,
)
from reportgen.stats.moments import by_class, standardized_within
from reportgen.stats.multiplicity import holm
from reportgen.stats.normality import Mardia, chi2_distances, mardia, shapiro_wilk, sphere

MILD_W = 0.95
"""A Shapiro-Wilk W above this is a slight departure, however small its p-value."""


def run(study: Study, results: Results) -> Section:
    moments, sample, alpha = study.moments, study.complete_sample, study.settings.alpha
    groups = by_class(sample.x, sample.y, moments.g)
    measured = np.flatnonzero(~np.isin(study.predictors, results.data.indicators))
    w, p = found = np.full((2, moments.g, moments.p), np.nan)
    found[..., measured] = np.swapaxes([shapiro_wilk(rows[:, measured]) for rows in groups], 0, 1)
    tests, distances = [], np.full(len(sample.y), np.nan)
    for k, z in enumerate(map(sphere, groups)):
        tests.append(Mardia() if z is None else mardia(z))
        if z is not None:
            distances[sample.y == k] = chi2_distances(z)
    skewness, chi2, df, skewness_p, kurtosis, expected, z_scores, kurtosis_p = np.array(
        [astuple(test) for test in tests]
    ).T
    adjusted = holm(np.array([skewness_p, kurtosis_p]))
    rejected, untested = (adjusted < alpha).any(axis=0), np.isnan(adjusted).any(axis=0)
    order = np.argsort(np.nan_to_num(w[:, measured], nan=2).min(axis=0), kind="stable")
    facts = Normality(
        shapiro_w=w,
        shapiro_p=p,
        shapiro_tests=np.isfinite(p).sum(),
        shapiro_rejections=(p < alpha).sum(),
        shapiro_expected=np.isfinite(p).sum() * alpha,
        least_normal=_least_normal(study, w, p),
        mardia_skewness=skewness,
        mardia_kurtosis=kurtosis,
        mardia_skewness_p=adjusted[0],
        mardia_kurtosis_p=adjusted[1],
        rejected=named(study.classes, rejected),
        untested=named(study.classes, untested),
    )
    mardia_columns = [
        Column("b₁", skewness, "fixed", 2, "Skewness"),
        Column("χ²", chi2, "fixed", 1, "Skewness"),
        Column("df", df, "count", group="Skewness"),
        Column("p", adjusted[0], "p", group="Skewness"),
        Column("b₂", kurtosis, "fixed", 2, "Kurtosis"),
        Column("Expected", expected, "fixed", 2, "Kurtosis"),
        Column("z", z_scores, "fixed", 2, "Kurtosis"),
        Column("p", adjusted[1], "p", group="Kurtosis"),
    ]
    tables, figures = {}, {}
    if facts.shapiro_tests:
        tables["shapiro"] = _shapiro_table(study, found, measured, order)
        figures["qq"] = _qq_figure(study, measured[order[:3]], distances)
    if not untested.all():
        tables["mardia"] = class_table(study, mardia_columns, (sphere, mardia))
    return Section({"normality": facts}, tables, figures)


def _least_normal(study: Study, w: np.ndarray, p: np.ndarray) -> LeastNormal | None:
    if np.isnan(w).all():
        return None
    k, j = np.unravel_index(np.nanargmin(w), w.shape)
    return LeastNormal(
        label=study.classes[k],
        predictor=study.predictors[j],
        w=w[k, j],
        mild=w[k, j] > MILD_W,
        clear=w[k, j] <= MILD_W and p[k, j] * np.isfinite(p).sum() < study.settings.alpha,
    )


def _shapiro_table(study: Study, tests: np.ndarray, rows: np.ndarray, order: np.ndarray) -> Table:
    w, p = tests[..., rows]
    columns = [Column("Predictor", study.labels(rows), "text")]
    for k, name in enumerate(study.class_names):
        columns += [Column("W", w[k], "fixed", 3, name), Column("p", p[k], "p", group=name)]
    shown = [2 * k + half for k in column_classes(study) for half in (0, 1)]
    return Table(columns, 1, first(order, PAGE_PREDICTORS), with_stub(shown), (shapiro_wilk,))


def _qq_figure(study: Study, columns: np.ndarray, distances: np.ndarray) -> Figure:
    sample = study.complete_sample
    z = standardized_within(sample.x[:, columns], sample.y, study.marginals.g)
    plotted = np.isin(sample.row, study.sample.row[study.plotted])
    gross = np.isin(sample.row[plotted], study.screening.gross_rows)
    cases = study.plotted_cases[np.isin(study.sample.row[study.plotted], sample.row)]
    names = study.class_names, study.labels(columns)
    points = Points(z[plotted], sample.y[plotted], *names, gross, cases)
    shown = None if np.isnan(distances).all() else distances[plotted]
    return Figure(
        distributions.qq,
        (points, quantiles.plots(points, shown, study.marginals.p)),
        predictors=len(columns),
    )
