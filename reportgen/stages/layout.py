"""The shapes of table and figure that several stages share, and how much of each a page shows."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reportgen.blocks import Column, Kind, Table
from reportgen.figures.points import Points
from reportgen.study.study import Study

Sources = Sequence[Callable[..., Any]]

PAGE_ROWS = 30
PAGE_PREDICTORS = 20
PAGE_CLASSES = 8
PAGE_MATRIX = 13
"""A larger matrix is cut down to the `PAGE_CUT_MATRIX` most telling predictors."""
PAGE_CUT_MATRIX = 6
HEATMAP_PREDICTORS = 8


def named(names: Sequence[str], chosen: ArrayLike) -> list[str]:
    """The names at some positions, or where a mask is true."""
    found = np.asarray(chosen)
    return [names[int(at)] for at in (np.flatnonzero(found) if found.dtype == bool else found)]


def function_names(count: int, prefix: str = "LD") -> list[str]:
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def yes_no(flags: np.ndarray) -> list[str]:
    return ["yes" if flag else "no" for flag in flags]


def columns_of(
    matrix: np.ndarray,
    headings: Sequence[str],
    kind: Kind = "number",
    digits: int = 4,
    group: str = "",
    steps: np.ndarray | None = None,
) -> list[Column]:
    return [
        Column(heading, values, kind, digits, group, steps)
        for heading, values in zip(headings, matrix.T, strict=True)
    ]


def unit_steps(study: Study) -> np.ndarray:
    """The rounding that suits values in each predictor's own units."""
    return study.marginals.pooled_sd / 100


def weight_steps(study: Study) -> np.ndarray:
    """Rounding of each predictor's weight that moves a score by under 0.005, then a constant's."""
    moments = study.marginals
    return 0.005 / np.append(np.abs(moments.grand_mean) + 3 * moments.total_sd, 1)


def with_stub(shown: Sequence[int] | np.ndarray, stub: int = 1) -> list[int]:
    """Positions among the data columns, as positions in the whole table."""
    return [*range(stub), *(int(at) + stub for at in shown)]


def first(order: np.ndarray, most: int = PAGE_ROWS) -> list[int]:
    """The rows that come first in `order`, back in the table's own order."""
    return sorted(order[:most].tolist())


def by_predictor(
    study: Study,
    columns: Sequence[Column],
    computed_by: Sources,
    order: np.ndarray | None = None,
    shown: Sequence[int] | None = None,
) -> Table:
    """A row per predictor. The page has the first in `order`, by default those of largest F."""
    return Table(
        [Column("Predictor", study.labels(), "text"), *columns],
        shown_rows=first(study.ranking if order is None else order, PAGE_PREDICTORS),
        shown_columns=None if shown is None else with_stub(shown),
        computed_by=computed_by,
    )


def by_class(
    study: Study,
    columns: Sequence[Column],
    computed_by: Sources,
    shown: Sequence[int] | None = None,
    heading: str = "Class",
) -> Table:
    """A row per class. The page has the largest classes."""
    return Table(
        [Column(heading, study.class_names, "text"), *columns],
        shown_rows=study.largest(PAGE_ROWS),
        shown_columns=None if shown is None else with_stub(shown),
        computed_by=computed_by,
    )


def class_and_predictor_stub(study: Study) -> list[Column]:
    """The two leading columns of a table with a row for each predictor within each class."""
    labels, names = study.labels(), study.class_names
    return [
        Column("Class", [name for name in names for _ in labels], "text"),
        Column("Predictor", labels * len(names), "text"),
    ]


def matrix_predictors(study: Study) -> list[int]:
    whole = study.marginals.p <= PAGE_MATRIX
    return first(study.ranking, PAGE_MATRIX if whole else PAGE_CUT_MATRIX)


def predictor_matrix(
    study: Study, matrix: np.ndarray, computed_by: Sources, kind: Kind = "number", digits: int = 4
) -> Table:
    """A p × p matrix."""
    labels, shown = study.labels(), matrix_predictors(study)
    columns = [Column("Predictor", labels, "text"), *columns_of(matrix, labels, kind, digits)]
    return Table(columns, 1, shown, with_stub(shown), computed_by)


def confusion_table(study: Study, confusion: np.ndarray, computed_by: Sources) -> Table:
    columns = columns_of(confusion, study.class_names, "count", group="Predicted class")
    total = Column("Total", confusion.sum(axis=1), "count")
    shown = [*study.largest(PAGE_ROWS), len(confusion)]
    return by_class(study, [*columns, total], computed_by, shown, "Actual class")


def sample_points(study: Study, x: np.ndarray, axes: Sequence[str]) -> Points:
    """Columns computed from the sample, for a figure that summarizes them."""
    return Points(x, study.sample.y, study.class_names, axes)


def plotted_points(study: Study, x: np.ndarray, axes: Sequence[str]) -> Points:
    """Columns computed from the sample, thinned for a figure that draws each row."""
    return Points(x[study.plotted], study.sample.y[study.plotted], study.class_names, axes)
