"""What a stage hands to the page: facts, tables, figures, or the reason for their absence."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

Kind = Literal["text", "count", "number", "fixed", "percent", "p"]


class Displayable:
    """Shows itself in a notebook, by the `_to_html` that the package gives it on import."""

    _to_html: ClassVar[Callable[[Any], str]]

    def _repr_html_(self) -> str:
        return Displayable._to_html(self)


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
    """

    heading: str
    values: Sequence[Any] | Any
    kind: Kind = "number"
    digits: int = 4
    group: str = ""
    steps: Sequence[float] | Any = None


@dataclass(frozen=True)
class Table(Displayable):
    """Columns of equal length, of which the first `stub` name the row.

    A page prints only `shown_rows` and `shown_columns` where they are given; exports hold all.
    `computed_by` lists the functions whose source is shown beside the table.
    """

    columns: Sequence[Column]
    stub: int = 1
    shown_rows: Sequence[int] | None = None
    shown_columns: Sequence[int] | None = None
    computed_by: Sequence[Callable[..., Any]] = ()


@dataclass(frozen=True)
class Figure(Displayable):
    """A function that returns a Matplotlib figure, and its arguments. Drawn only when shown.

    For its caption, one that may leave out `predictors` or `classes` says how many it has.
    """

    draw: Callable[..., Any]
    arguments: tuple[Any, ...] = ()
    predictors: int | None = None
    classes: int | None = None


@dataclass(frozen=True)
class Picture:
    """A `figure` still to be drawn, or `files`: its bytes by suffix."""

    name: str
    alt: str
    figure: Figure | None = None
    files: Mapping[str, bytes] | None = None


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
