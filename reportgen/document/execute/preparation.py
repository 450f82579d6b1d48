"""The data as chunks prepared it, and the test rows prepared in the same way.

The chunks are rehearsed on the data with the test rows below it. If the data comes out as it does
alone, each row was treated by itself, so the test rows were treated alike and leaked nothing.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.data.columns.names import Columns, listed
from reportgen.data.dataset import Dataset
from reportgen.data.sources.source import Source
from reportgen.document.execute import lineage
from reportgen.errors import InputError


@dataclass(frozen=True)
class Rehearsal:
    """`after` is what the chunks made of `before`, or None if they failed with the `fault`."""

    before: pd.DataFrame
    test_columns: Collection[str]
    after: pd.DataFrame | None = None
    fault: str = ""

    @classmethod
    def on(cls, data: pd.DataFrame, test: pd.DataFrame) -> "Rehearsal":
        known = Columns([str(name) for name in data.columns], "")
        found = {name: known.find(str(name)) for name in test.columns}
        names = {name: data.columns[at] for name, at in found.items() if at is not None}
        test = test[list(names)].rename(columns=names)
        kinds = dict.fromkeys(data.select_dtypes("category").columns, "category")
        both = pd.concat([data, test], ignore_index=not any(data.index.names))
        return cls(both.astype(kinds), test.columns)


@dataclass(frozen=True)
class Prepared:
    """`rows` are the positions in the file, if they can be traced. Of the file's columns, those
    `changed` have other values. `untestable` columns could not be made for the test rows.
    """

    place: str
    frame: pd.DataFrame
    rows_read: int
    rows: np.ndarray | None
    changed: tuple[str, ...]
    test: pd.DataFrame | None = None
    test_rows_read: int = 0
    untestable: Collection[str] = ()
    fault: str = ""

    @classmethod
    def of(
        cls, place: str, raw: pd.DataFrame, df: pd.DataFrame, rehearsal: Rehearsal | None
    ) -> "Prepared":
        raw, df = lineage.flattened(raw), lineage.flattened(df)
        rows = lineage.origins(raw, df)
        prepared = cls(place, df, len(raw), rows, lineage.changed_columns(raw, df, rows))
        return prepared if rehearsal is None else prepared._with_test(rehearsal)

    @property
    def note(self) -> str:
        note = f"{self.place}: the analysis uses df as this chunk left it, with "
        note += f"{len(self.frame):,} rows ({self.rows_read:,} were read)."
        if self.rows is None:
            note += " They cannot be traced to the file, so row numbers count the rows of df."
        if self.test is not None:
            note += f" The test rows were prepared alike, which left {len(self.test):,} of "
            note += f"{self.test_rows_read:,}."
        return note

    def checksums(self) -> list[str]:
        raw = Source("", None)
        tests = [] if self.test is None else [_source(raw, self.test)]
        return [source.checksum() for source in (self.source(raw), *tests)]

    def source(self, raw: Source) -> Source:
        """Each row stands where it does in the file, with empty rows for those left out."""
        if self.rows is None:
            return _source(raw, self.frame)
        frame, every = self.frame.set_axis(self.rows), np.arange(self.rows_read)
        left_out = ~np.isin(every, self.rows)
        if not left_out.any():
            return _source(raw, frame.sort_index())
        nullable = {"i": "Int64", "u": "UInt64", "b": "boolean"}
        kinds = {name: nullable[it.kind] for name, it in frame.dtypes.items() if it.kind in "iub"}
        return replace(_source(raw, frame.astype(kinds).reindex(every)), left_out=left_out)

    def applied(
        self, dataset: Dataset, sources: Mapping[str, Source]
    ) -> tuple[Dataset, Mapping[str, Source]]:
        """The data with a schema that knows what changed, and the sources with the test rows."""
        schema = dataset.schema
        if "test" in sources:
            test = self._test_source(sources["test"], (*schema.columns, schema.target))
            sources = {**sources, "test": test}
        changed = tuple(name for name in schema.columns if name in self.changed)
        return replace(dataset, schema=replace(schema, prepared=changed)), sources

    def _test_source(self, raw: Source, needed: Collection[str]) -> Source:
        """Raises InputError if a column that is `needed` could not be prepared."""
        if lacking := [name for name in needed if name in self.untestable]:
            raise InputError(
                f"{self.place}: the chunks cannot prepare {listed(lacking)} for the rows of "
                f"{raw.name}. {self.fault} Treat each row by itself, with any constants written "
                "as numbers, or use the `transform` setting, or `holdout` in place of `test`."
            )
        return raw if self.test is None else _source(raw, self.test)

    def _with_test(self, rehearsal: Rehearsal) -> "Prepared":
        before = lineage.flattened(rehearsal.before)
        made = {*self.changed, *map(str, self.frame.columns.difference(before.columns, sort=False))}
        if rehearsal.after is None:
            fault = f"With those rows added they fail ({rehearsal.fault})."
            return replace(self, untestable=made, fault=fault)
        after = lineage.flattened(rehearsal.after)
        ours, theirs, boundary = self.rows, lineage.origins(before, after), self.rows_read
        if ours is None or theirs is None:
            ours, theirs, boundary = (
                np.arange(len(self.frame)),
                np.arange(len(after)),
                len(self.frame),
            )
        test = after.iloc[np.argsort(theirs)][np.sort(theirs) >= boundary]
        if test.empty:
            return replace(self, untestable=made, fault="They leave none of those rows.")
        _, here, there = np.intersect1d(ours, theirs, return_indices=True)
        unequal = lineage.unequal_columns(self.frame.take(here), after.take(there))
        absent = [name for name in before.columns if name not in rehearsal.test_columns]
        return replace(
            self,
            test=test.drop(columns=absent, errors="ignore"),
            test_rows_read=len(before) - self.rows_read,
            untestable=unequal,
            fault="The result depends on the other rows, as a mean or a rank does, or on chance.",
        )


def _source(raw: Source, frame: pd.DataFrame) -> Source:
    return Source(f"{raw.name} (as prepared)", None, frame=frame, prepared=True)
