"""The numbers and verdicts that gates test and the history follows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from reportgen.results import Results

Confusion = list[list[int]]


@dataclass(frozen=True)
class Metric:
    """`path` leads into results.json, where `rule` is lda or qda, and `take` finishes the job."""

    kind: Literal["number", "share", "verdict"]
    path: str
    take: Callable[[Any], Any] = lambda value: value

    @property
    def compares(self) -> bool:
        """Whether it needs an earlier run."""
        return self.path.startswith("changes.")


def _accuracy(confusion: Confusion) -> float | None:
    rows = sum(map(sum, confusion))
    return sum(row[k] for k, row in enumerate(confusion)) / rows if rows else None


def _recalls(confusion: Confusion) -> list[float]:
    return [row[k] / sum(row) for k, row in enumerate(confusion) if sum(row)]


def _balanced_accuracy(confusion: Confusion) -> float:
    return sum(recalls := _recalls(confusion)) / len(recalls)


METRICS = {
    "rows": Metric("number", "data.rows_used"),
    "rows_read": Metric("number", "data.rows_read"),
    "classes": Metric("number", "data.classes", len),
    "predictors": Metric("number", "data.predictors", len),
    "smallest_class": Metric("number", "data.counts", min),
    "accuracy": Metric("share", "rule.confusion", _accuracy),
    "loo_accuracy": Metric("share", "rule.loo_confusion", _accuracy),
    "balanced_accuracy": Metric("share", "rule.loo_confusion", _balanced_accuracy),
    "lowest_recall": Metric("share", "rule.loo_confusion", lambda table: min(_recalls(table))),
    "test_accuracy": Metric("share", "test.confusion", _accuracy),
    "wilks_lambda": Metric("share", "manova.wilks.value"),
    "wilks_p": Metric("share", "manova.wilks.p"),
    "separated": Metric("verdict", "verdicts.separated"),
    "beats_chance": Metric("verdict", "verdicts.beats_chance"),
    "normal": Metric("verdict", "verdicts.normal"),
    "equal_covariances": Metric("verdict", "verdicts.equal_covariances"),
    "drift": Metric("verdict", "changes.drift"),
    "new_rows": Metric("number", "changes.rows.new"),
    "largest_shift": Metric("number", "changes.shifts.largest"),
    "previous_model_accuracy": Metric("share", "changes.previous_model.accuracy"),
}


def measure(name: str, results: Results | None) -> Any:
    """A metric's value, or None where the run has none."""
    if results is None:
        return None
    value: Any = {**results.facts, "rule": results.facts.get(results.model.method)}
    for key in METRICS[name].path.split("."):
        if (value := value.get(key)) is None:
            return None
    return METRICS[name].take(value)
