"""Covariance and correlation matrices, for looking up."""

from typing import Any

import numpy as np

from reportgen.blocks import Column, Kind, Section, Table
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.data import Correlation, Matrices
from reportgen.stages.presentation import (
    APPENDIX_MATRIX,
    PAGE_CLASSES,
    PAGE_CUT_MATRIX,
    Sources,
    columns_of,
    matrix_names,
    named,
    predictor_matrix,
    stored,
    with_stub,
)
from reportgen.stats.correlations import canonical_correlation_matrix
from reportgen.stats.moments import between, pooled, total
from reportgen.stats.rank import correlation

HIGH = 0.8
MOST_CELLS = 1_000_000
"""The per-class matrices are left out where together they would be larger than this."""


def run(study: Study, results: Results) -> Section:
    moments = study.moments
    overall, shared = total(moments) / (moments.n - 1), pooled(moments)
    found: dict[str, Any] = {
        "total_covariance": overall,
        "total_correlation": correlation(overall),
        "pooled_covariance": shared,
        "pooled_correlation": correlation(shared),
        "between_covariance": between(moments) / (moments.g - 1),
        "canonical_correlation": canonical_correlation_matrix(between(moments), total(moments)),
    }
    sources: dict[str, Sources] = {
        "pooled_covariance": (pooled,),
        "total_correlation": (correlation,),
        "canonical_correlation": (canonical_correlation_matrix,),
    }
    tables = {
        name: predictor_matrix(
            study,
            matrix,
            sources.get(name, ()),
            *_style(name),
            APPENDIX_MATRIX,
            symmetric=name != "canonical_correlation",
        )
        for name, matrix in found.items()
    }
    if not moments.only_pooled and moments.sscp.size <= MOST_CELLS:
        df = np.where(moments.counts > 1, moments.counts - 1, np.nan)
        varies = moments.squares[:, :, None] * moments.squares[:, None, :] > 0
        found["class_covariance"] = moments.sscp / df[:, None, None]
        found["class_correlation"] = np.where(
            varies, [correlation(m) for m in moments.sscp], np.nan
        )
        for name in ("class_covariance", "class_correlation"):
            tables[name] = _stacked(study, found[name], *_style(name))
    if moments.p == 1:
        tables = {name: table for name, table in tables.items() if "covariance" in name}
    sizes = np.triu(np.abs(correlations := found["pooled_correlation"]), 1)
    a, b = np.unravel_index(sizes.argmax(), sizes.shape)
    pair = Correlation(predictors=named(study.predictors, [int(a), int(b)]), r=correlations[a, b])
    facts = Matrices(
        **stored(study, found),
        strongest=pair if a != b else None,
        high=HIGH,
        high_pairs=(sizes > HIGH).sum(),
    )
    return Section({"matrices": facts}, tables)


def _style(name: str) -> tuple[Kind, int]:
    return ("fixed", 2) if name.endswith("correlation") else ("number", 4)


def _stacked(study: Study, matrices: np.ndarray, kind: Kind, digits: int) -> Table:
    p, shown = study.marginals.p, study.telling(PAGE_CUT_MATRIX)
    labels, headings = matrix_names(study)
    columns = [
        Column("Class", [name for name in study.class_names for _ in labels], "text"),
        Column("Predictor", list(labels) * len(matrices), "text"),
        *columns_of(matrices.reshape(-1, p), headings, kind, digits),
    ]
    rows = [k * p + int(j) for k in study.largest(PAGE_CLASSES // 2) for j in shown]
    return Table(columns, 2, rows, with_stub(shown, 2), symmetric=True)
