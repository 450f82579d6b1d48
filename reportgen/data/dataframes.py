"""A source as a pandas DataFrame, for an author's code and for predictions."""

from collections.abc import Collection, Sequence
from functools import reduce

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from reportgen.data.columns.checks import check_ending
from reportgen.data.columns.levels import is_absent
from reportgen.data.columns.missing import Marks, find_marks
from reportgen.data.columns.names import Columns, tidy
from reportgen.data.columns.profile import Profile
from reportgen.data.columns.values import coded, is_text, numbers
from reportgen.data.readers.formats import open_source
from reportgen.data.readers.table import RawRows, RawTable
from reportgen.data.readers.typed import HIDDEN, HIDDEN_ROWS, LABELS, WEIGHT
from reportgen.data.scan import Plan, examine
from reportgen.data.sources.source import Source
from reportgen.settings import Settings


def read_frame(source: Source, settings: Settings) -> pd.DataFrame:
    """Every column, with numbers and missing values as `build` understands them."""
    if source.frame is not None:
        return source.frame.copy()
    table = open_source(source, settings)
    marks = find_marks(settings.missing, table.names, table.name, strict=False)
    return frame_of(table, list(table.parsed()), settings, marks)


def frame_of(
    table: RawTable, parsed: Sequence[RawRows], settings: Settings, marks: Marks
) -> pd.DataFrame:
    """A column with an odd cell stays text, so that code can mend it, or the analysis refuse it."""
    if not parsed:
        raise table.no_rows()
    target = Columns(table.names, table.name).find(settings.target or "")
    plan = Plan(table.names, (), (), target, marks=marks)
    profile = reduce(Profile.merge, (examine(raw, plan)[1] for raw in parsed))
    check_ending(profile, plan)
    columns: dict[str, np.ndarray | pd.Series] = {}
    for index, name in enumerate(table.names):
        numeric = index not in profile.odd and name not in table.nominal
        if numeric and not _spelling_matters(parsed, index, index == target):
            columns[name] = _numbers(parsed, index, profile, marks.of(name))
        else:
            texts = _texts(parsed, index, profile.marks, marks.of(name))
            columns[name] = (
                _categories(texts, table.orders.get(name, ())) if name in table.nominal else texts
            )
    frame = pd.DataFrame(columns)
    if table.labels:
        frame.attrs[LABELS] = dict(table.labels)
    if table.weight:
        frame.attrs[WEIGHT] = table.weight
    if table.hidden or table.hidden_rows:
        frame.attrs |= {HIDDEN: sorted(table.hidden), HIDDEN_ROWS: table.hidden_rows}
    return frame


def _categories(texts: pd.Series, order: Sequence[str]) -> pd.Series:
    met = set(texts.dropna())
    return texts.astype(
        pd.CategoricalDtype([it for it in order if it in met] + sorted(met - {*order}))
    )


def _spelling_matters(parsed: Sequence[RawRows], index: int, is_target: bool) -> bool:
    """Whether numbers would lose something: the zeros of 002, a colon, or a label such as 1.0."""
    columns = [raw.columns[index] for raw in parsed if is_text(raw.columns[index])]
    pattern = r"^\s*0[0-9]+\s*$|:" + r"|[^-0-9\sNA]" * is_target
    return any(pc.any(pc.match_substring_regex(column, pattern)).as_py() for column in columns)


def _numbers(
    parsed: Sequence[RawRows], index: int, profile: Profile, missing: tuple[str, ...] | None
) -> np.ndarray:
    read = [numbers(it.columns[index], it.notation, missing or ()) for it in parsed]
    values = np.concatenate([column.values for column in read])
    complete = profile.whole[index] and profile.numbers[index] == profile.rows
    return values.astype(np.int64) if complete and np.abs(values).max() < 2**53 else values


def _texts(
    parsed: Sequence[RawRows], index: int, marks: Collection[str], missing: tuple[str, ...] | None
) -> pd.Series:
    pieces = []
    for raw in parsed:
        column = coded(raw.columns[index])
        labels = map(tidy, column.texts)
        texts = [None if is_absent(label, marks, missing) else label for label in labels]
        pieces.append(np.array(texts, dtype=object)[column.codes])
    return pd.Series(np.concatenate(pieces), dtype="str")
