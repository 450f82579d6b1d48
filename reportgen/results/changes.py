"""The facts on what changed since the last published run of `refresh`."""

from dataclasses import field
from typing import Literal, TypedDict

from reportgen.results.record import (
    Counts,
    PartialMatrix,
    PartialVector,
    Record,
    Vector,
)

Compared = TypedDict("Compared", {"with": Literal["all", "new"], "rows": int})
DriftKind = Literal["mean", "spread", "unlabelled_mean", "unlabelled_spread", "missing"]


class RowCounts(Record):
    before: int
    now: int
    new: int | None
    gone: int | None
    share_examined: float | None
    new_unlabelled: int | None
    new_unusable: int | None


class ChangeFacts(Record):
    size: float
    p: float
    matters: bool


class Turnover(Record):
    added: list[str]
    removed: list[str]


class ClassTurnover(Turnover):
    labels: list[str]
    before: Counts
    now: Counts
    shares: ChangeFacts | None


class Shift(Record):
    predictor: str
    within: str | None
    effect: float | None
    p: float


class ShiftsFacts(Record):
    predictors: list[str]
    classes: list[str]
    effect: PartialVector
    p: PartialVector
    class_effect: PartialMatrix
    class_p: PartialMatrix
    largest: float | None
    moved: list[Shift]
    threshold: float
    level: float


class Turn(Record):
    function: str
    degrees: float | None
    p: float | None
    matters: bool


class Flip(Record):
    name: str
    before: bool | int | str | None
    now: bool | int | str | None
    matters: bool


class PreviousModel(Record):
    rows: int
    unknown_rows: int
    accuracy: float
    interval: Vector
    expected: float
    fall: ChangeFacts


class Drift(Record):
    predictor: str
    kind: DriftKind
    within: str | None
    size: float | None
    p: float
    from_baseline: bool
    brought_by: int | None


class Fault(Record):
    kind: Literal[
        "halved",
        "shrunk",
        "unusable",
        "repeated",
        "stuck",
        "wild",
        "misclassified",
        "less_accurate",
    ]
    rows: int
    of: int
    expected: float | None = None
    brought_by: int | None = None
    predictors: list[str] = field(default_factory=list)
    first_rows: list[int] = field(default_factory=list)


class DeliveryFacts(Record):
    brought_by: int | None
    rows: int
    largest_shift: float | None
    previous_model_accuracy: float | None


class Changes(Record):
    """`null`, except in a [refresh](scheduling.md)."""

    since: int
    baseline: int
    drift: bool
    notable: bool
    rows: RowCounts
    compared: Compared
    classes: ClassTurnover
    predictors: Turnover
    shifts: ShiftsFacts
    turns: list[Turn]
    verdicts: list[Flip]
    previous_model: PreviousModel | None
    drifts: list[Drift]
    faults: list[Fault]
    deliveries: list[DeliveryFacts]
