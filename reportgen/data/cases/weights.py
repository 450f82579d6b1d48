"""The column of `--counts` or `--weights`."""

from functools import partial

import numpy as np

from reportgen.data.columns.checks import check_numbers
from reportgen.data.columns.names import quoted
from reportgen.data.columns.profile import Profile
from reportgen.data.scan import Part, Plan
from reportgen.data.spool import Parts
from reportgen.errors import InputError
from reportgen.settings import Settings


def check_weights(parts: Parts, profile: Profile, plan: Plan, settings: Settings) -> None:
    """Each is a number of 0 or more, or is missing, and a count is whole."""
    assert plan.weight is not None
    check_numbers(profile, plan, [plan.weight], excludable=False)
    whole = settings.counts is not None
    for row, value in filter(None, parts.map(partial(_first_unfit, whole))):
        option, kind = ("--counts", "a whole number") if whole else ("--weights", "a number")
        raise InputError(
            f"Column {quoted(plan.names[plan.weight])} has {value:g} in row {row + 1:,}, and "
            f"{option} takes {kind} of 0 or more.{' For a survey, use --weights.' * (value > 0)}"
        )


def _first_unfit(whole: bool, part: Part, first_row: int) -> tuple[int, float] | None:
    assert part.weight is not None
    unfit = np.flatnonzero((part.weight < 0) | (whole & (part.weight % 1 > 0)))
    if not len(unfit):
        return None
    return part.positions(first_row)[unfit[0]], float(part.weight[unfit[0]])


def has_weight(part: Part, _: int) -> np.ndarray:
    """The test that leaves out rows whose count or weight is zero or missing."""
    assert part.weight is not None
    return part.weight > 0
