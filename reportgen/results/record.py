"""Facts as plain values, which are read by attribute or by key and written as JSON."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from typing import TYPE_CHECKING, Any, dataclass_transform

import numpy as np

from reportgen.errors import suggestion

Vector = list[float]
Matrix = list[Vector]
PartialVector = list[float | None]
PartialMatrix = list[PartialVector]
Counts = list[int]
Confusion = list[Counts]


class Facts(dict[str, Any]):
    """A dict whose keys can also be read as attributes."""

    if not TYPE_CHECKING:  # A type checker would take any name for one of these.

        def __getattr__(self, name: str) -> Any:
            if name not in self:
                raise AttributeError(f"There is no {name!r} here.{suggestion(name, self)}")
            return self[name]

    def __dir__(self) -> list[str]:
        return [*self, *super().__dir__()]


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
class Record(Facts):
    """Each subclass is a frozen dataclass of `plain` values, and a dict of the same.

    NaN becomes None, so a field that can be NaN must admit None.
    """

    def __init_subclass__(cls) -> None:
        dataclass(cls, frozen=True, kw_only=True, eq=False, repr=False)

    def __post_init__(self) -> None:
        self.update({name: plain(value) for name, value in vars(self).items()})
        vars(self).update(self)


def plain(value: Any) -> Any:
    """Arrays, dataclasses and mappings as JSON values, with None for what is not a number."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind == "f":
            return np.where(np.isfinite(value), value, np.array(None)).tolist()
        return value.tolist()
    if isinstance(value, Record):
        return value
    if isinstance(value, Mapping):
        return Facts((str(key), plain(item)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if is_dataclass(value):
        return Facts((item.name, plain(getattr(value, item.name))) for item in fields(value))
    return value
