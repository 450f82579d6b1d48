"""Gross outliers, zeros that stand for missing, and uneven gaps: what each does to the results."""

import numpy as np

from reportgen.blocks import Column, Table
from reportgen.data.columns.names import as_argument
from reportgen.fitting.study import Study
from reportgen.results.robustness import GrossCell, GrossOutliers, Missingness, Zeros
from reportgen.stages.presentation import named
from reportgen.stages.refits import refit_without
from reportgen.stats.missingness import independence_p
from reportgen.stats.outliers import fences

NAMED_CELLS, PAGE_CELLS, TYPED_ROWS = 3, 15, 30
MISSING_LEVEL = 0.005
SHARE_MOVES, SHARE_FACTOR = 0.05, 1.5
"""A class's share has moved once it changes by this much, or by this factor."""
TYPED_PRIORS = 6


def gross_outliers(study: Study) -> GrossOutliers | None:
    screening, names = study.screening, study.dataset.schema.predictors
    if not len(screening.gross_rows):
        return None
    found, rows = _cells(study), np.unique(study.dataset.file_rows(screening.gross_rows))
    worst_of_row = np.sort(np.unique(found["row"], return_index=True)[1])
    cells = [
        GrossCell(
            row=cell["row"] + 1,
            column=names[cell["column"]],
            value=cell["value"],
            typical=cell["typical"],
            combination=cell["combination"],
        )
        for cell in found[worst_of_row[:NAMED_CELLS]]
    ]
    return GrossOutliers(
        rows=len(rows),
        cells=cells,
        listed=len(rows) <= TYPED_ROWS,
        refit=refit_without(study, screening.gross_rows),
    )


def _cells(study: Study) -> np.ndarray:
    """By the file's rows, and once however many cases a row stands for."""
    cells = study.screening.cells.copy()
    cells["row"] = study.dataset.file_rows(cells["row"])
    return cells[np.sort(np.unique(cells[["row", "column"]], return_index=True)[1])]


def gross_table(study: Study) -> Table:
    cells, names = _cells(study), study.dataset.schema.predictors
    columns = [
        Column("Row", cells["row"] + 1, "count"),
        Column("Predictor", study.labels_of(named(names, cells["column"])), "text"),
        Column("Class", named(study.class_names, cells["label"]), "text"),
        Column("Value", cells["value"]),
        Column("Typical", cells["typical"]),
        Column(
            "Judged by", np.where(cells["combination"], "its row", "its class").tolist(), "text"
        ),
    ]
    return Table(columns, 2, range(min(len(cells), PAGE_CELLS)), None, (fences,), holds="cases")


def placeholders(study: Study) -> list[str]:
    return named(study.dataset.schema.predictors, study.screening.placeholders)


def zeros(study: Study) -> Zeros | None:
    screening = study.screening
    if not screening.placeholders:
        return None
    return Zeros(
        counts=screening.zeros.tolist(),
        rows=len(screening.zero_rows),
        argument=as_argument(*(f"{name}=0" for name in placeholders(study))),
        refit=refit_without(study, screening.zero_rows),
    )


def missingness(study: Study) -> Missingness | None:
    complete, lost = np.array(study.dataset.counts), np.array(study.dataset.incomplete[:-1])
    if not lost.any() or study.dataset.schema.incomplete:
        return None
    totals = complete + lost
    before, after = totals / totals.sum(), complete / complete.sum()
    k = int(((before - after) / np.sqrt(before)).argmax())
    pairs = [f"{name}={share:.3g}" for name, share in zip(study.classes, before, strict=True)]
    p = independence_p(complete, lost)
    moved = (np.abs(after - before) >= SHARE_MOVES) | (before >= SHARE_FACTOR * after)
    wanted = study.settings.priors == "proportional" and len(totals) <= TYPED_PRIORS
    return Missingness(
        p=p,
        related=p < MISSING_LEVEL and bool(moved.any()),
        label=study.classes[k],
        lost=lost[k] / totals[k],
        others_lost=(lost.sum() - lost[k]) / (totals.sum() - totals[k]),
        share_before=before[k],
        share_after=after[k],
        priors=as_argument(*pairs) if wanted else None,
    )
