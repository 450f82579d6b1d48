"""The facts on what was found in the data before it was analysed."""

from typing import Literal

from reportgen.results.record import Record
from reportgen.results.robustness import Claim, GrossOutliers, Missingness, Refit, Zeros


class GiveawayFacts(Record):
    column: str
    kind: Literal["cut", "output", "near_copy", "weight"]
    used: bool
    argument: str


class Audit(Record):
    """`subject` groups the rows, given or detected. `subject_unused` was detected, but the settings
    could not be met with it. `copies` and `rows_dropped` count rows left out;
    `rows_outside` of the latter fail `--where`, as do `test_outside` test rows. A giveaway's
    `argument` is its name as typed after a flag. `test_copies` were left out of the test file, and
    `test_subject_rows` of the rest come from subjects of the training rows. `overturned` has
    the headlines that do not survive without the gross `outliers`, which are then `influential`, or
    without the `zeros`. `refit` is the first of their refits that overturns one.
    """

    subject: str | None
    subject_detected: bool
    subject_unused: str | None
    subject_within: str | None  # The column in which the subjects' numbers start again.
    copies: int
    rows_dropped: int
    rows_outside: int
    test_outside: int
    rows_filtered: int  # By a document's chunks.
    giveaways: list[GiveawayFacts]
    column_marks: dict[str, list[str]]
    test_copies: int
    test_subject_rows: int
    outliers: GrossOutliers | None
    influential: list[int]
    overturned: list[Claim]
    refit: Refit | None
    placeholders: list[str]
    zeros: Zeros | None
    missingness: Missingness | None
    missing_related: bool


class LostRows(Record):
    column: str
    argument: str | None


class Overlooked(Record):
    """`texts` were left out, yet go with the class, with an adjusted p of at most `texts_p`. They
    are sought only where the rule is of no use. `lost` says that a quarter of the rows or more were
    dropped for gaps: its `column` has the most, and an `argument` if most rows return without it.
    """

    texts: list[str]
    texts_p: float | None
    texts_argument: str | None
    lost: LostRows | None
