"""How columns become predictors. A model stores this, so that new rows are read the same way."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from math import isfinite
from typing import Any

from reportgen.data.columns.transforms import KINDS, Transform, renamed
from reportgen.stats.factors import Terms


def dummy_name(column: str, level: str) -> str:
    """The predictor that is 1 where `column` holds `level`, and 0 elsewhere."""
    return f"{column}={level}"


@dataclass(frozen=True)
class Schema:
    """`levels` has the reference level first. `missing` has the marks that `--missing` gave for
    all columns, if it gave any, and `column_marks` those that it gave for one. A transformed
    predictor is named for what was done, as in log(mass). `squares` has the centre of each
    column whose squared distance from it, after any transform, is a predictor too.
    """

    target: str
    classes: tuple[str, ...]
    predictors: tuple[str, ...]
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    missing: tuple[str, ...] | None = None
    column_marks: dict[str, tuple[str, ...]] = field(default_factory=dict)
    transforms: tuple[Transform, ...] = ()
    where: tuple[str, ...] = ()  # What the training rows met.
    pooled: dict[str, tuple[str, ...]] = field(default_factory=dict)  # Into the last level.
    incomplete: bool = False  # A row is classified on the predictors that it has.
    prepared: tuple[str, ...] = ()  # Columns whose values a document's chunks changed.
    squares: dict[str, float] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)  # Those typed in the cells.

    @property
    def plain(self) -> bool:
        """Whether it uses nothing that model format 1 lacks."""
        extras = self.column_marks, self.transforms, self.where, self.incomplete, self.prepared
        return not (any(extras) or self.pooled or self.squares)

    @cached_property
    def transformed_names(self) -> dict[str, str]:
        """The predictor that each transformed column gives."""
        return reduce(renamed, self.transforms, dict[str, str]())

    @cached_property
    def square_names(self) -> dict[str, str]:
        """The column of each predictor that is a square, such as (age − 42)²."""
        return {
            f"({self.transformed_names.get(column, column)} "
            f"{'+' if centre < 0 else '−'} {abs(centre):.15g})²": column
            for column, centre in self.squares.items()
        }

    @cached_property
    def terms(self) -> list[tuple[str, int | None]]:
        """For each predictor its column and, for a dummy, the position of its level."""
        dummies = {
            dummy_name(column, level): (column, position)
            for column, levels in self.levels.items()
            for position, level in enumerate(levels)
        }
        sources = {name: column for column, name in self.transformed_names.items()}
        sources |= self.square_names
        return [dummies.get(name, (sources.get(name, name), None)) for name in self.predictors]

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that new rows must have."""
        inputs = [column for it in self.transforms for column in it.columns]
        return tuple(dict.fromkeys([*(column for column, _ in self.terms), *inputs]))

    @property
    def factors(self) -> tuple[tuple[int, ...], ...]:
        """The predictors of each text column that gives several."""
        found: dict[str, list[int]] = {column: [] for column in self.levels}
        for index, (column, _) in enumerate(self.terms):
            found.get(column, []).append(index)
        return tuple(tuple(indices) for indices in found.values() if len(indices) > 1)

    def has_other_unit(self, column: str, unit: str) -> bool:
        """Whether the column had a unit in training, and not this one."""
        return self.units.get(column, unit) != unit

    def term_names(self, terms: Terms) -> list[str]:
        """A factor goes by its column's name, and anything else by its own."""
        names = [self.predictors[first] for first in terms.first]
        for term in terms.factors:
            names[term] = self.terms[terms.first[term]][0]
        return names

    def depending_on(self, columns: Iterable[str]) -> list[int]:
        """The predictors that a gap in one of these columns can cost."""
        reached = set(columns)
        for transform in self.transforms:
            if transform.joint and reached.intersection(transform.columns):
                reached.update(transform.columns)
        return [index for index, (column, _) in enumerate(self.terms) if column in reached]

    def transformed(self, transform: Transform) -> "Schema":
        """With one more transform. The predictors keep their places, under new names."""
        names = renamed(self.transformed_names, transform)
        pairs = zip(self.predictors, self.terms, strict=True)
        predictors = tuple(names.get(column, name) for name, (column, _) in pairs)
        return replace(self, predictors=predictors, transforms=(*self.transforms, transform))

    def squared(self, centres: Mapping[str, float]) -> "Schema":
        """With the squares of these columns as the last predictors. No transform may follow."""
        schema = replace(self, squares=dict(centres))
        return replace(schema, predictors=(*self.predictors, *schema.square_names))

    def labelled(self, labels: Mapping[str, str]) -> dict[str, str]:
        """The labels of columns, and those that follow for their transforms."""
        found = {column: labels[column] for column in self.transformed_names if column in labels}
        for it in self.transforms:
            found |= {name: f"{it.kind} of {found[name]}" for name in it.columns if name in found}
        return {**labels, **{self.transformed_names[name]: it for name, it in found.items()}}

    def select(self, indices: Sequence[int]) -> "Schema":
        """Only these predictors, in this order."""
        used, transforms = {self.terms[index][0] for index in indices}, list[Transform]()
        for it in reversed(self.transforms):
            if columns := tuple(column for column in it.columns if column in used):
                transforms.insert(0, it if it.joint else Transform(it.kind, columns))
                used.update(transforms[0].columns)
        return replace(
            self,
            predictors=tuple(self.predictors[index] for index in indices),
            transforms=tuple(transforms),
            prepared=tuple(column for column in self.prepared if column in used),
            levels={key: it for key, it in self.levels.items() if key in used},
            squares={key: it for key, it in self.squares.items() if key in used},
            units={key: it for key, it in self.units.items() if key in used},
            pooled={key: it for key, it in self.pooled.items() if key in used},
            column_marks={
                key: it for key, it in self.column_marks.items() if key in (*used, self.target)
            },
        )

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Schema":
        """Raises ValueError, KeyError or TypeError if `data` is damaged."""
        return cls(
            _names([data["target"]], "target", 1)[0],
            _names(data["classes"], "classes", 2),
            _names(data["predictors"], "predictors", 1),
            {column: _names(it, "levels", 2) for column, it in dict(data["levels"]).items()},
            None if data["missing"] is None else _names(data["missing"], "missing", 0),
            {
                column: _names(marks, "column_marks", 1)
                for column, marks in dict(data.get("column_marks", {})).items()
            },
            tuple(map(_transform, data.get("transforms", ()))),
            _names(data.get("where", []), "where", 0),
            {name: _names(it, "pooled", 2) for name, it in dict(data.get("pooled", {})).items()},
            incomplete=data.get("incomplete") is True,
            prepared=_names(data.get("prepared", []), "prepared", 0),
            squares={name: _centre(it) for name, it in dict(data.get("squares", {})).items()},
            units={name: str(it) for name, it in dict(data.get("units", {})).items()},
        )


def _transform(data: Mapping[str, Any]) -> Transform:
    if data["kind"] not in KINDS:
        raise ValueError("a transform is unknown")
    least = KINDS[data["kind"]].least_columns
    return Transform(data["kind"], _names(data["columns"], "transforms", least))


def _centre(value: Any) -> float:
    if not isfinite(value):
        raise ValueError("the centre of a square is not a number")
    return float(value)


def _names(value: Any, key: str, least: int) -> tuple[str, ...]:
    valid = isinstance(value, list) and all(isinstance(item, str) for item in value)
    if not (valid and least <= len(value) == len(set(value))):
        raise ValueError(f"{key!r} does not hold valid names")
    return tuple(value)
