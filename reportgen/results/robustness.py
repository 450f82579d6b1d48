"""What suspect values, dependent rows and incomplete rows do to the results."""

from typing import Literal

from reportgen.results.classification import BetterRule
from reportgen.results.record import Counts, Record

Claim = Literal["separated", "beats_chance", "top_predictor", "sign", "accuracy", "better_rule"]


class Headlines(Record):
    """`weight` is the standardized weight on LD1 of the predictor that leads with all rows."""

    rows: int
    p: float | None
    separated: bool | None
    chance_p: float
    beats_chance: bool
    accuracy: float
    error: float
    leader: str
    weight: float
    better_rule: BetterRule | None
    rules_p: float | None


class Refit(Record):
    """The headlines with and without some rows, and those that `changed` clearly."""

    before: Headlines
    after: Headlines
    changed: list[Claim]


class Neighbours(Record):
    """Rows next to each other have this `correlation`. The rest is from an analysis with `blocks`
    of consecutive rows as the subjects, which `changed` these headlines.
    """

    correlation: float
    blocks: int
    p: float
    balanced_accuracy: float
    flatters: bool  # Validation by row gives clearly more.
    changed: list[Claim]


class GrossCell(Record):
    """`typical` is the class median or, for a `combination`, what the row's others suggest."""

    row: int
    column: str
    value: float
    typical: float
    combination: bool


class GrossOutliers(Record):
    """The worst `cells`, each of another row. `refit` is null if too little would remain."""

    rows: int
    cells: list[GrossCell]
    listed: bool
    refit: Refit | None


class Zeros(Record):
    """The zeros in each placeholder column. `argument` is what to type after `--missing`."""

    counts: Counts
    rows: int
    argument: str
    refit: Refit | None


class Missingness(Record):
    """The class that loses most to incomplete rows, and its share with and without them."""

    p: float
    related: bool
    label: str
    lost: float
    others_lost: float
    share_before: float
    share_after: float
    priors: str | None
