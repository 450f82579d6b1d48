"""What became of the rows and columns of a frame that an author's code worked on."""

import numpy as np
import pandas as pd
from pandas.api.types import is_integer_dtype, is_numeric_dtype
from pandas.util import hash_pandas_object


def flattened(frame: pd.DataFrame) -> pd.DataFrame:
    """With a named index as columns, as the analysis reads it."""
    is_named = any(frame.index.names) and not set(frame.index.names) & set(frame.columns)
    return frame.reset_index() if is_named else frame


def origins(before: pd.DataFrame, after: pd.DataFrame) -> np.ndarray | None:
    """The position in `before` of each row of `after`, or None if they are not its rows.

    The index tells, unless it was reset. Then the columns that kept their values do.
    """
    intact = [name for name in _shared(before, after) if _is_intact(before[name], after[name])]
    index = after.index
    if is_integer_dtype(index) and index.is_unique and index.isin(range(len(before))).all():
        rows = index.to_numpy(dtype=np.intp)
        witness = max(intact, key=lambda name: after[name].nunique(), default=None)
        if witness is None:
            could_be_reset = len(after) < len(before) and index.equals(pd.RangeIndex(len(after)))
            return None if could_be_reset else rows
        if not _differs(before[witness].iloc[rows], after[witness]).any():
            return rows
    return _matched(before, after, intact) if intact else None


def changed_columns(
    before: pd.DataFrame, after: pd.DataFrame, rows: np.ndarray | None
) -> tuple[str, ...]:
    """Those in which a value became another. Filling or emptying a cell does not count."""

    def is_changed(old: pd.Series, new: pd.Series) -> bool:
        if rows is None:
            return not _is_intact(old.dropna(), new.dropna())
        old = old.iloc[rows]
        if is_numeric_dtype(new):
            old = pd.to_numeric(old.astype(object), errors="coerce")
        return bool((_differs(old, new) & old.notna().to_numpy() & new.notna().to_numpy()).any())

    return tuple(name for name in _shared(before, after) if is_changed(before[name], after[name]))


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


def _is_intact(old: pd.Series, new: pd.Series) -> bool:
    return bool(_comparable(new).isin(_comparable(old)).all())


def _differs(one: pd.Series, other: pd.Series) -> np.ndarray:
    a, b = _comparable(one).to_numpy(), _comparable(other).to_numpy()
    if a.dtype.kind == b.dtype.kind == "f":
        return ~np.isclose(a, b, rtol=1e-6, atol=0, equal_nan=True)  # float32 is no change.
    return np.asarray(a.astype(object) != b.astype(object))


def _keys(frame: pd.DataFrame, names: list[str]) -> pd.Series:
    columns = pd.DataFrame({at: _comparable(frame[it]).to_numpy() for at, it in enumerate(names)})
    return hash_pandas_object(columns, index=False)


def _matched(before: pd.DataFrame, after: pd.DataFrame, names: list[str]) -> np.ndarray | None:
    """Equal rows are taken in their order. Rows that these columns cannot tell apart are not."""
    old, new = _keys(before, names), _keys(after, names)
    kinds = _keys(before, _shared(before, before)).groupby(old).nunique()
    if (kinds.reindex(new) != 1).any():
        return None
    places = [pd.MultiIndex.from_arrays([it, it.groupby(it).cumcount()]) for it in (old, new)]
    rows = places[0].get_indexer(places[1])
    return None if (rows < 0).any() else rows
