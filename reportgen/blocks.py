"""What a stage hands to the page: facts, tables, figures, or the reason for their absence."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, Literal

if TYPE_CHECKING:
    from pandas import DataFrame

Kind = Literal["text", "count", "number", "fixed", "percent", "p"]


class Displayable:
    """Shows itself in a notebook, by the module that the package names on import."""

    _notebook: ClassVar[Callable[[], ModuleType]]

    def _repr_html_(self) -> str:
        return str(Displayable._notebook().html(self))


class Name(str):
    """A name that a page prints in its `short` form. Exports have it whole."""

    short: str

    @classmethod
    def of(cls, whole: str, short: str) -> "Name":
        name = cls(whole)
        name.short = short
        return name


@dataclass(frozen=True)
class Column:
    """Unrounded values and how to print them. None and NaN print as a dash.

    `digits` counts significant digits for a `number`, and decimals for `fixed` and `percent`.
    A `percent` holds a proportion. Neighbours with the same `group` share a spanning heading.
    Where rows have different units, `steps` gives each row the rounding that it can bear.
    `texts` has, by row, the cells that are already worded. `shades` run from 0 to 1.
    With `levels`, a page has a row of spanning headings for each, in place of the `group`.
    """

    heading: str
    values: Sequence[Any] | Any
    kind: Kind = "number"
    digits: int = 4
    group: str = ""
    steps: Sequence[float] | Any = None
    texts: Mapping[int, str] = field(default_factory=dict)
    shades: Sequence[float] | Any = None
    levels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Table(Displayable):
    """Columns of equal length, of which the first `stub` name the row.

    A page prints only `shown_rows` and `shown_columns` where they are given; exports hold all.
    `computed_by` lists the functions whose source is shown beside the table.
    One that `holds` cases starts with their row numbers. Of cases and of an author's data, a page
    keeps only what it prints. Of `symmetric` matrices it prints the lower half.
    """

    columns: Sequence[Column]
    stub: int = 1
    shown_rows: Sequence[int] | None = None
    shown_columns: Sequence[int] | None = None
    computed_by: Sequence[Callable[..., Any]] = ()
    _: KW_ONLY
    holds: Literal["statistics", "cases", "data"] = "statistics"
    symmetric: bool = False

    @property
    def is_cut(self) -> bool:
        """Whether a page leaves out some of it."""
        rows = self.shown_rows is not None and len(self.shown_rows) < len(self.columns[0].values)
        columns = {*range(self.stub), *(self.shown_columns or range(len(self.columns)))}
        return rows or len(columns) < len(self.columns)

    def showing(self, names: Collection[str]) -> "Table":
        """With the rows and the columns of these names on the page as well."""
        rows, columns = self.shown_rows, self.shown_columns
        if rows is not None:
            stubs = [it.values for it in self.columns[: self.stub] if it.kind == "text"]
            named = (
                at for at, row in enumerate(zip(*stubs, strict=True)) if set(row) <= set(names)
            )
            rows = sorted({*rows, *named})
        if columns is not None:
            named = (at for at, it in enumerate(self.columns) if {it.heading, it.group} & {*names})
            columns = sorted({*columns, *named})
        return replace(self, shown_rows=rows, shown_columns=columns)

    def to_frame(self) -> "DataFrame":
        """The whole table, unrounded, with the columns that name the rows as its index."""
        frame: DataFrame = Displayable._notebook().frame(self)
        return frame


class NotebookTable(Table):
    """A DataFrame as Jupyter cuts it: with dots for what is left out, and its size below."""


@dataclass(frozen=True)
class StyledTable(Table):
    """A library's table with a look of its own, which HTML and PDF keep. The other formats have
    the columns, and under them any `words` that stand outside the cells.
    """

    html: str = ""
    words: str = ""


@dataclass(frozen=True)
class Figure(Displayable):
    """A function that returns a Matplotlib figure, and its arguments. Drawn only when shown.

    For its caption, one that may leave out `predictors` or `classes` says how many it has.
    A page shows it `on_phone` in a narrower form, if it has one, and otherwise lets it scroll.
    """

    draw: Callable[..., Any]
    arguments: tuple[Any, ...] = ()
    predictors: int | None = None
    classes: int | None = None
    on_phone: "Figure | None" = None

    def savefig(self, path: "str | os.PathLike[str]", **options: Any) -> None:
        """Save it in the format that the name ends in. The options are Matplotlib's."""
        Displayable._notebook().save(self, path, options)


@dataclass(frozen=True)
class Picture:
    """A `figure` still to be drawn, or `files`: its bytes by suffix. `width` is as typed."""

    name: str
    alt: str
    figure: Figure | None = None
    files: Mapping[str, bytes] | None = None
    width: str = ""


@dataclass(frozen=True)
class Interactive(Picture):
    """A figure that only a browser can show. A page needs its `library`, a script, once."""

    NOTE: ClassVar[str] = "This figure is interactive. It is in the HTML version of this report."

    html: str = ""
    library: str = ""


@dataclass(frozen=True)
class Unavailable:
    """Why the data cannot support a block: a `cause` to branch on, and a `reason` to print."""

    cause: str
    reason: str


@dataclass(frozen=True)
class Section:
    """A stage's output. Each key of `facts` becomes a top-level name of `results.json`."""

    facts: Mapping[str, Any] = field(default_factory=dict)
    tables: Mapping[str, Table] = field(default_factory=dict)
    figures: Mapping[str, Figure] = field(default_factory=dict)
