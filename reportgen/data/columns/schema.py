"""How columns become predictors. A model stores this, so that new rows are read the same way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any


def dummy_name(column: str, level: str) -> str:
    """The predictor that is 1 where `column` holds `level`, and 0 elsewhere."""
    return f"{column}={level}"


@dataclass(frozen=True)
class Schema:
    """`levels` has the reference level first. `missing` has the marks that `--missing` gave for
    all columns, if it gave any, and `column_marks` those that it gave for one.
    """

    target: str
    classes: tuple[str, ...]
    predictors: tuple[str, ...]
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)
    missing: tuple[str, ...] | None = None
    column_marks: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @property
    def terms(self) -> list[tuple[str, int | None]]:
        """For each predictor its column and, for a dummy, the position of its level."""
        dummies = {
            dummy_name(column, level): (column, position)
            for column, levels in self.levels.items()
            for position, level in enumerate(levels)
        }
        return [dummies.get(name, (name, None)) for name in self.predictors]

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that new rows must have."""
        return tuple(dict.fromkeys(column for column, _ in self.terms))

    def select(self, indices: Sequence[int]) -> "Schema":
        """Only these predictors, in this order."""
        chosen = replace(self, predictors=tuple(self.predictors[index] for index in indices))
        used = set(chosen.columns)
        return replace(
            chosen,
            levels={key: it for key, it in self.levels.items() if key in used},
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
        )


def _names(value: Any, key: str, least: int) -> tuple[str, ...]:
    valid = isinstance(value, list) and all(isinstance(item, str) for item in value)
    if not (valid and least <= len(value) == len(set(value))):
        raise ValueError(f"{key!r} does not hold valid names")
    return tuple(value)
