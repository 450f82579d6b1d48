"""The numbers and verdicts that gates test and the history follows, read from a run's facts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Metric:
    """`path` leads to it in results.json. One that `compares` needs an earlier run."""

    kind: Literal["number", "share", "verdict"]
    path: str
    compares: bool = False


METRICS = {
    "rows": Metric("number", "data.rows_used"),
}


def measure(name: str, facts: Mapping[str, Any]) -> Any:
    """A metric's value, or None where the run has none."""
    value: Any = facts
    for key in METRICS[name].path.split("."):
        value = None if value is None else value.get(key)
    return value
