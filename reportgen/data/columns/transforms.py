"""Transforms of numeric columns. Each needs only its own row, so none can leak between folds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.data.columns.names import Columns, quoted
from reportgen.errors import SettingError
from reportgen.parsers import split_transform

_ROUNDING = 1e-12

Function = Callable[[np.ndarray], np.ndarray]
"""Of an array with a row for each column and a column for each case."""


@dataclass(frozen=True)
class Formula:
    """`undefined` marks the cells that have no image. One that needs more than one column
    computes each value from the others in its row too.
    """

    function: Function
    undefined: Function
    needs: str = ""
    least_columns: int = 1


def _centred_log_ratio(x: np.ndarray) -> np.ndarray:
    """Aitchison (1986): the log of each part over the geometric mean of the parts."""
    logs = np.log(x)
    return np.asarray(logs - logs.mean(axis=0))


def _standard_normal_variate(x: np.ndarray) -> np.ndarray:
    """Barnes, Dhanoa and Lister (1989): each spectrum gets mean 0 and standard deviation 1."""
    z = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)
    return np.where(np.abs(z) < _ROUNDING, 0, z)  # Or it would pass for a predictor that varies.


def _derivative(x: np.ndarray) -> np.ndarray:
    """Half the difference between a column's neighbours, and at each end the one difference."""
    return np.asarray(np.gradient(x, axis=0))


def _flat(x: np.ndarray) -> np.ndarray:
    return np.broadcast_to(np.ptp(x, axis=0) == 0, x.shape)


KINDS = {
    "log": Formula(np.log, lambda x: x <= 0, "values above 0"),
    "log1p": Formula(np.log1p, lambda x: x <= -1, "values above -1"),
    "sqrt": Formula(np.sqrt, lambda x: x < 0, "values of 0 or more"),
    "clr": Formula(_centred_log_ratio, lambda x: x <= 0, "values above 0", 2),
    "snv": Formula(_standard_normal_variate, _flat, "values that vary along the row", 3),
    "derivative": Formula(_derivative, np.isinf, least_columns=3),
}


@dataclass(frozen=True)
class Transform:
    """One of `KINDS`, and the columns that it replaces."""

    kind: str
    columns: tuple[str, ...]

    @property
    def joint(self) -> bool:
        """Whether each of its values depends on several columns."""
        return KINDS[self.kind].least_columns > 1


def apply(kind: str, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The new values, with NaN where there is none, and the cells that were out of range."""
    undefined = KINDS[kind].undefined(x)
    return KINDS[kind].function(np.where(undefined, np.nan, x)), undefined


def renamed(names: Mapping[str, str], transform: Transform) -> dict[str, str]:
    """What each column is called after one more transform, such as log(mass)."""
    return {**names, **{it: f"{transform.kind}({names.get(it, it)})" for it in transform.columns}}


def find_transforms(
    typed: Sequence[str], columns: Columns, numeric: Mapping[int, str]
) -> tuple[Transform, ...]:
    """Match `--transform` to the numeric predictors, which are keyed by position."""
    found = []
    for kind, names in map(split_transform, typed):
        named = {columns.require(name, "transform"): name for name in names}
        for index in named:
            if index not in numeric:
                raise SettingError(
                    f"--transform names {quoted(named[index])}, which is not a numeric predictor. "
                    "Take it out of --transform, or if it holds numbers add it with --include.",
                    "transform",
                )
        chosen = tuple(numeric[index] for index in named or numeric)
        if len(chosen) < (least := KINDS[kind].least_columns):
            raise SettingError(
                f"--transform {kind} needs {least} or more numeric predictors, "
                f"and has {len(chosen)}.",
                "transform",
            )
        found.append(Transform(kind, chosen))
    return tuple(found)
