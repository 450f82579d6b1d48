"""The shapes of table and figure that several stages share, and how much of each a page shows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from reportgen.blocks import Column, Kind, Name, Table
from reportgen.data import limits
from reportgen.figures.points import Points
from reportgen.fitting.study import Study

Sources = Sequence[Callable[..., Any]]

PAGE_ROWS = 30
PAGE_PREDICTORS = 20
PAGE_CLASSES = 8
BODY_MATRIX, APPENDIX_MATRIX = 7, 13
"""A larger matrix is cut down to the `PAGE_CUT_MATRIX` most telling predictors."""
PAGE_CUT_MATRIX = 6
HEATMAP_PREDICTORS = 8
PAGE_CONFUSED = 12
LONGEST_HEADING = 28
CONFUSION_LETTERS = 50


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
    return np.asarray(study.marginals.pooled_sd / 300)


def weight_steps(study: Study) -> np.ndarray:
    """Rounding of each predictor's weight that moves a score by under 0.005, then a constant's."""
    moments = study.marginals
    sizes = np.maximum(np.abs(moments.grand_mean) + 3 * moments.total_sd, 10 * moments.total_sd)
    return np.asarray(0.005 / np.append(sizes, 10))


def with_stub(shown: Sequence[int] | np.ndarray, stub: int = 1) -> list[int]:
    """Positions among the data columns, as positions in the whole table."""
    return [*range(stub), *(int(at) + stub for at in shown)]


def first(order: np.ndarray, most: int) -> list[int]:
    """The rows that come first in `order`, back in the table's own order."""
    return sorted(order[:most].tolist())


def column_classes(study: Study) -> list[int]:
    """The classes that get columns on the page: all of a few, else the largest handful."""
    return study.largest(PAGE_CLASSES if study.marginals.g <= PAGE_CLASSES else PAGE_CLASSES // 2)


def predictor_table(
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


def class_table(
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


def matrix_names(study: Study) -> tuple[Sequence[str], Sequence[str]]:
    """What to call a matrix's rows and its columns. Long names get numbers for the columns."""
    labels = study.labels()
    return (labels, labels) if max(map(len, labels)) <= LONGEST_HEADING else _numbered(labels)


def _numbered(names: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    numbered = list(enumerate(names, 1))
    return (
        [Name.of(name, f"({j}) {getattr(name, 'short', name)}") for j, name in numbered],
        [Name.of(name, f"({j})") for j, name in numbered],
    )


def predictor_matrix(
    study: Study,
    matrix: np.ndarray,
    computed_by: Sources,
    kind: Kind = "number",
    digits: int = 4,
    most: int = BODY_MATRIX,
    symmetric: bool = True,
) -> Table:
    """A p × p matrix."""
    labels, headings = matrix_names(study)
    shown = first(study.ranking, most if len(labels) <= most else PAGE_CUT_MATRIX)
    columns = [Column("Predictor", labels, "text"), *columns_of(matrix, headings, kind, digits)]
    return Table(columns, 1, shown, with_stub(shown), computed_by, symmetric=symmetric)


def confusion_table(study: Study, confusion: np.ndarray, computed_by: Sources) -> Table:
    """Shaded by share of the row. The page has the classes that take part in the most errors.

    Where their names would not fit side by side, the columns are numbered.
    """
    errors = confusion.sum(axis=0) + confusion.sum(axis=1) - 2 * np.diag(confusion)
    shown = first(np.argsort(-errors, kind="stable"), PAGE_CONFUSED)
    names, totals = study.class_names, confusion.sum(axis=1)
    letters = sum(len(getattr(names[k], "short", names[k])) + 2 for k in shown)
    labels, headings = (names, names) if letters <= CONFUSION_LETTERS else _numbered(names)
    shades = np.sqrt(confusion / np.maximum(totals, 1)[:, None])  # Roots make small shares visible.
    columns = [
        Column("Actual class", labels, "text"),
        *(
            Column(heading, counts, "count", group="Predicted class", shades=shade)
            for heading, counts, shade in zip(headings, confusion.T, shades.T, strict=True)
        ),
        Column("Total", totals, "count"),
    ]
    return Table(columns, 1, shown, with_stub([*shown, len(confusion)]), computed_by)


def sample_points(study: Study, x: np.ndarray, axes: Sequence[str]) -> Points:
    """Columns computed from the sample, for a figure that summarizes them."""
    return Points(x, study.sample.y, study.class_names, axes, study.gross)


def plotted_points(study: Study, x: np.ndarray, axes: Sequence[str]) -> Points:
    """Columns computed from the sample, thinned for a figure that draws each row."""
    return replace(sample_points(study, x, axes).rows(study.plotted), cases=study.plotted_cases)


def stored(study: Study, matrices: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """As facts, which are kept for every run. Large ones are only in their tables."""
    fits = study.marginals.p <= limits.STORED_PREDICTORS
    return {name: matrix if fits else None for name, matrix in matrices.items()}
