"""What became of the rows and columns of a frame that an author's code worked on."""

import numpy as np
import pandas as pd
from pandas.api.types import is_integer_dtype, is_numeric_dtype
from pandas.util import hash_pandas_object

_MOST_TIED = 0.2


def flattened(frame: pd.DataFrame) -> pd.DataFrame:
    """With a named index as columns, as the analysis reads it."""
    is_named = any(frame.index.names) and not set(frame.index.names) & set(frame.columns)
    return frame.reset_index() if is_named else frame


def origins(before: pd.DataFrame, after: pd.DataFrame) -> np.ndarray | None:
    """The position in `before` of each row of `after`, or None if they are not its rows.

    The index tells, unless it was reset. Then the columns that kept their values do.
    """
    intact = _intact(before, after)
    rows, agreeing = _indexed(before, after), []
    if rows is not None:
        agreeing = [not _differs(before[it].iloc[rows], after[it]).any() for it in intact]
        could_be_reset = len(after) < len(before) and after.index.equals(pd.RangeIndex(len(after)))
        if all(agreeing) and (intact or not could_be_reset):
            return rows
    if intact and (matched := _matched(before, after, intact)) is not None:
        return matched
    # A reversed scale has only its old values, but on other rows.
    return rows if 2 * sum(agreeing) > len(agreeing) else None


def changed_columns(
    before: pd.DataFrame, after: pd.DataFrame, rows: np.ndarray | None
) -> tuple[str, ...]:
    """Those in which a value became another. Filling or emptying a cell does not count."""
    shared = _shared(before, after)
    if rows is not None:
        return tuple(name for name in shared if _is_changed(before[name].iloc[rows], after[name]))
    # Without the rows, values count as unchanged only beside their old neighbours.
    if len(complete := after.dropna(subset=shared)):
        after = complete
    intact = _intact(before, after)
    is_sure = intact and _keys(after, intact).isin(_keys(before, intact)).all()
    return tuple(name for name in shared if not (is_sure and name in intact))


def unequal_columns(one: pd.DataFrame, other: pd.DataFrame) -> list[str]:
    """Those of `one` that `other` lacks or fills otherwise. Their rows are the same."""
    shared = _shared(one, other)
    return [
        str(name)
        for name in one.columns
        if name not in shared or _differs(one[name], other[name]).any()
    ]


def _shared(one: pd.DataFrame, other: pd.DataFrame) -> list[str]:
    single = [set(it.columns.drop_duplicates(keep=False)) for it in (one, other)]
    return [name for name in one.columns if name in single[0] and name in single[1]]


def _comparable(values: pd.Series) -> pd.Series:
    """The same for equal values, whatever type they are stored as."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.astype(object).infer_objects()
    if is_numeric_dtype(values):
        return values.astype("float64")
    return values.astype(object).where(values.notna(), "").map(str)


def _indexed(before: pd.DataFrame, after: pd.DataFrame) -> np.ndarray | None:
    index = after.index
    fits = is_integer_dtype(index) and index.is_unique and index.isin(range(len(before))).all()
    return index.to_numpy(dtype=np.intp) if fits else None


def _intact(before: pd.DataFrame, after: pd.DataFrame) -> list[str]:
    """The columns that hold no new value."""
    shared = _shared(before, after)
    return [it for it in shared if _comparable(after[it]).isin(_comparable(before[it])).all()]


def _is_changed(old: pd.Series, new: pd.Series) -> bool:
    if is_numeric_dtype(new):
        old = pd.to_numeric(old.astype(object), errors="coerce")
    return bool((_differs(old, new) & old.notna().to_numpy() & new.notna().to_numpy()).any())


def _differs(one: pd.Series, other: pd.Series) -> np.ndarray:
    a, b = _comparable(one).to_numpy(), _comparable(other).to_numpy()
    if a.dtype.kind == b.dtype.kind == "f":
        return ~np.isclose(a, b, rtol=1e-6, atol=0, equal_nan=True)  # float32 is no change.
    return np.asarray(a.astype(object) != b.astype(object))


def _table(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    return pd.DataFrame({name: _comparable(frame[name]).to_numpy() for name in names})


def _keys(frame: pd.DataFrame, names: list[str]) -> pd.Series:
    return hash_pandas_object(_table(frame, names), index=False)


def _matched(before: pd.DataFrame, after: pd.DataFrame, names: list[str]) -> np.ndarray | None:
    """By these columns. A few ties go by the order of the others, which a logarithm keeps."""
    old, new, shared = _keys(before, names), _keys(after, names), _shared(before, after)
    is_tied = new.map(_keys(before, shared).groupby(old).nunique()) != 1
    is_whole = new.map(old.value_counts()) == new.map(new.value_counts())
    if is_tied.mean() > _MOST_TIED or (is_tied & ~is_whole).any():
        return None
    rows = _ranked(old, before, shared).get_indexer(_ranked(new, after, shared))
    return None if (rows < 0).any() else rows


def _ranked(keys: pd.Series, frame: pd.DataFrame, names: list[str]) -> pd.MultiIndex:
    """Each row's key, with its rank by these columns among the rows of that key."""
    ordered = keys.take(_table(frame, names).sort_values(names).index.to_numpy())
    return pd.MultiIndex.from_arrays([keys, ordered.groupby(ordered).cumcount().sort_index()])
