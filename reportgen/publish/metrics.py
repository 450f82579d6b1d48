"""The numbers and verdicts that gates test and the history follows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from reportgen.render.length import Length
    from reportgen.results import Results


@dataclass(frozen=True)
class Metric:
    """`path` leads into results.json, and `take` finishes the job."""

    kind: Literal["number", "share", "verdict"]
    path: str
    take: Callable[[Any], Any] = lambda value: value

    @property
    def compares(self) -> bool:
        """Whether it needs an earlier run."""
        return self.path.startswith("changes.")

    @property
    def is_length(self) -> bool:
        """Whether it measures the document, and not the analysis."""
        return self.path.startswith("length.")


AGE = "days_unchanged"
METRICS = {
    "rows": Metric("number", "data.rows_used"),
    "rows_read": Metric("number", "data.rows_read"),
    "classes": Metric("number", "data.classes", len),
    "predictors": Metric("number", "data.predictors", len),
    "smallest_class": Metric("number", "data.counts", min),
    "accuracy": Metric("share", "classification.apparent.accuracy"),
    "loo_accuracy": Metric("share", "classification.validated.accuracy"),
    "balanced_accuracy": Metric("share", "classification.validated.balanced_accuracy"),
    "lowest_recall": Metric("share", "classification.weakest.recall"),
    "test_accuracy": Metric("share", "test.performance.accuracy"),
    "wilks_lambda": Metric("share", "manova.wilks.value"),
    "wilks_p": Metric("share", "manova.wilks.p"),
    "separated": Metric("verdict", "verdicts.separated"),
    "beats_chance": Metric("verdict", "verdicts.beats_chance"),
    "normal": Metric("verdict", "verdicts.normal"),
    "equal_covariances": Metric("verdict", "verdicts.equal_covariances"),
    "pages": Metric("number", "length.pages"),
    "words": Metric("number", "length.words"),
    "drift": Metric("verdict", "changes.drift"),
    "new_rows": Metric("number", "changes.rows.new"),
    "largest_shift": Metric("number", "changes.shifts.largest"),
    "previous_model_accuracy": Metric("share", "changes.previous_model.accuracy"),
    AGE: Metric("number", "changes.days_unchanged"),  # Not in the results, which read no clock.
}


def measure(name: str, results: Results | None, length: Length | None = None) -> Any:
    """A metric's value, or None where the run has none."""
    if METRICS[name].is_length:
        return getattr(length, name, None)
    if results is None:
        return None
    value: Any = results.facts
    for key in METRICS[name].path.split("."):
        if (value := value.get(key)) is None:
            return None
    return METRICS[name].take(value)
