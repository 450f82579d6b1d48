"""The errors that say that the data cannot support a statistic."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.stats.moments import CLASS_CELLS, Moments
from reportgen.stats.rank import independent_columns


class Unsupported(Exception):
    """The data is sound, but too small or too degenerate for this statistic."""

    cause: str

    def reason(self, classes: Sequence[str], predictors: Sequence[str] = ()) -> str:
        raise NotImplementedError


@dataclass
class TooWide(Unsupported):
    predictors: int
    df: int
    cause = "wide"

    def reason(self, classes: Sequence[str], predictors: Sequence[str] = ()) -> str:
        return (
            f"there are {self.predictors:,} predictors, and the rows can support "
            f"{self.df:,} (N − g)"
        )


@dataclass
class SmallClass(Unsupported):
    group: int
    rows: int
    needed: int
    cause = "small_class"

    def reason(self, classes: Sequence[str], predictors: Sequence[str] = ()) -> str:
        rows = "1 row" if self.rows == 1 else f"{self.rows} rows"
        return f"each class needs {self.needed} rows, and “{classes[self.group]}” has {rows}"


@dataclass
class SingularClass(Unsupported):
    group: int
    rows: int
    rank: int
    columns: list[int]
    cause = "singular_class"

    def reason(self, classes: Sequence[str], predictors: Sequence[str] = ()) -> str:
        culprit = f"“{predictors[self.columns[0]]}”" if predictors else "a predictor"
        return (
            f"within “{classes[self.group]}”, {culprit} is constant or follows from the other "
            f"predictors (rank {self.rank} of {self.rank + len(self.columns)})"
        )


@dataclass
class TooLarge(Unsupported):
    classes: int
    cells: int
    cause = "large"

    def reason(self, classes: Sequence[str], predictors: Sequence[str] = ()) -> str:
        most = int((self.cells / self.classes) ** 0.5)
        return (
            f"there are more than {most:,} predictors, too many to hold a covariance matrix for "
            f"each of {self.classes} classes"
        )


@dataclass
class InFold(Unsupported):
    """All rows together support the statistic, but those outside one fold do not."""

    error: Unsupported
    cause = "fold"

    def reason(self, classes: Sequence[str], predictors: Sequence[str] = ()) -> str:
        return f"once a fold is left out, {self.error.reason(classes)}"


def require_rows(counts: np.ndarray, needed: int) -> None:
    """Every class that has rows must have this many."""
    smallest = int(np.where(counts > 0, counts, np.inf).argmin())
    if counts[smallest] < needed:
        raise SmallClass(smallest, int(counts[smallest]), needed)


def require_class_matrices(moments: Moments) -> None:
    if moments.only_pooled:
        raise TooLarge(len(moments.counts), CLASS_CELLS)


def require_class_ranks(moments: Moments) -> None:
    """Every class that has rows must have an invertible covariance matrix."""
    require_rows(moments.counts, moments.p + 1)
    require_class_matrices(moments)
    for k in np.flatnonzero(moments.counts):
        kept = independent_columns(moments.sscp[k])
        if len(kept) < moments.p:
            others = np.setdiff1d(np.arange(moments.p), kept).tolist()
            raise SingularClass(int(k), int(moments.counts[k]), len(kept), others)
