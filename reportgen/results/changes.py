"""The facts on what changed since the last published run of `refresh`."""

from typing import Literal, TypedDict

from reportgen.results.record import (
    Counts,
    PartialMatrix,
    PartialVector,
    Record,
    Vector,
)

Compared = TypedDict("Compared", {"with": Literal["all", "new"], "rows": int})


class RowCounts(Record):
    before: int
    now: int
    new: int | None
    gone: int | None
    share_examined: float | None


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
    matters: bool


class Flip(Record):
    name: str
    before: bool | int | str | None
    now: bool | int | str | None


class PreviousModel(Record):
    rows: int
    unknown_rows: int
    accuracy: float
    interval: Vector
    expected: float
    fall: ChangeFacts


class Changes(Record):
    """`null`, except in a [refresh](scheduling.md)."""

    since: int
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
