"""The between, within and total SSCP matrices."""

from dataclasses import replace

import numpy as np

from reportgen.blocks import Column, Figure, Section, Table
from reportgen.figures import heatmaps
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.separation import MostBetween, Sscp
from reportgen.stages.presentation import (
    HEATMAP_PREDICTORS,
    column_classes,
    columns_of,
    predictor_matrix,
    predictor_table,
    stored,
    unit_steps,
)
from reportgen.stats.moments import between, total, within
from reportgen.stats.rank import log_det


def run(study: Study, results: Results) -> Section:
    moments, eigenvalues = study.moments, study.functions.eigenvalues
    b, w, t = between(moments), within(moments), total(moments)
    # B has the rank of W⁻¹B, and |B| = |W| Π λ.
    rank = int((eigenvalues > 1e-12 * max(eigenvalues[0], 1)).sum())
    log_det_b = log_det(w) + np.log(eigenvalues).sum() if rank == moments.p else np.nan
    log_dets = np.array([log_det_b, log_det(w), log_det(t)])
    ranks, traces = [rank, moments.p, moments.p], np.array([m.trace() for m in (b, w, t)])
    shares = np.diag(b) / np.diag(t)
    facts = Sscp(
        **stored(study, {"between": b, "within": w, "total": t}),
        traces=traces.tolist(),
        ranks=ranks,
        log_dets=log_dets.tolist(),
        most_between=MostBetween(predictor=study.predictors[shares.argmax()], share=shares.max()),
    )
    determinants = np.exp(np.where(np.abs(log_dets) < 700, log_dets, np.nan))
    determinants[np.isnan(log_dets)] = 0
    summary = [
        Column("Matrix", ["B, between", "W, within", "T, total"], "text"),
        Column("df", [moments.g - 1, moments.df, moments.n - 1], "count"),
        Column("Trace", traces),
        Column("Rank", ranks, "count"),
        Column("Determinant", determinants),
        Column("ln determinant", log_dets, "fixed", 3),
    ]
    gaps, steps = (moments.means - moments.grand_mean).T, unit_steps(study)
    means = [
        Column("Grand mean", moments.grand_mean, steps=steps),
        *columns_of(gaps, study.class_names, group="Class mean minus grand mean", steps=steps),
    ]
    shown = [0, *(k + 1 for k in column_classes(study))]
    tables = {
        "means": replace(predictor_table(study, means, (), shown=shown), stub=2),
        "between": predictor_matrix(study, b, (between,)),
        "within": predictor_matrix(study, w, (within,)),
        "total": predictor_matrix(study, t, (total,)),
        "sscp": Table(summary, computed_by=(log_det,)),
    }
    columns = study.telling(HEATMAP_PREDICTORS)
    scale = np.sqrt(np.diag(t))[columns]
    scaled = np.array([m[np.ix_(columns, columns)] for m in (b, w, t)]) / np.outer(scale, scale)
    titles = ["Between, B", "Within, W", "Total, T"]
    figure = Figure(
        heatmaps.matrices,
        (scaled, titles, study.labels(columns), "Scaled SSCP"),
        predictors=len(columns),
    )
    return Section({"sscp": facts}, tables, {"sscp": figure} if moments.p > 1 else {})
