"""The outcome of an analysis: the facts of `results.json`, and the tables, figures and model."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from reportgen.blocks import Displayable, Figure, Table, Unavailable
from reportgen.errors import suggestion
from reportgen.settings import Settings

if TYPE_CHECKING:
    from reportgen.data.batches import Batch
    from reportgen.model.stored import Model

FORMAT = 1


class Facts(dict[str, Any]):
    """A dict whose keys can also be read as attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"There is no {name!r} here.{suggestion(name, self)}")
        return self[name]

    def __dir__(self) -> list[str]:
        return [*self, *super().__dir__()]


def plain(value: Any) -> Any:
    """Arrays, dataclasses and mappings as JSON values, with None for what is not a number."""
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind == "f":
            return np.where(np.isfinite(value), value, np.array(None)).tolist()
        return value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return Facts((str(key), plain(item)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if is_dataclass(value):
        return Facts((item.name, plain(getattr(value, item.name))) for item in fields(value))
    return value


@dataclass(frozen=True, repr=False)
class Results(Displayable):
    """`results.manova.wilks.p` and `results["manova"]["wilks"]["p"]` both read the facts."""

    settings: Settings
    model: "Model"
    rows: "Batch | None" = None  # Only the R script needs the fitted rows themselves.
    facts: Facts = field(default_factory=Facts)
    tables: dict[str, Table] = field(default_factory=Facts)
    figures: dict[str, Figure] = field(default_factory=Facts)
    unavailable: dict[str, Unavailable] = field(default_factory=Facts)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__dict__.get("facts", Facts()), name)

    def __getitem__(self, name: str) -> Any:
        return self.facts[name]

    def __contains__(self, name: str) -> bool:
        return name in self.facts

    def __dir__(self) -> list[str]:
        return [*self.facts, *super().__dir__()]

    def __repr__(self) -> str:
        return f"<Results: {', '.join(self.facts)}>"

    def to_json(self) -> str:
        """The text of `results.json`: strict JSON, unrounded, one block to a line."""
        reasons = {name: item.reason for name, item in self.unavailable.items()}
        blocks = {"format": FORMAT, **self.facts, "unavailable": reasons}
        lines = (
            json.dumps({name: block}, ensure_ascii=False, allow_nan=False)[1:-1]
            for name, block in blocks.items()
        )
        return "{\n" + ",\n".join(lines) + "\n}\n"
