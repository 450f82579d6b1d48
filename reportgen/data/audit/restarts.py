"""Find the column in which the subjects' numbers start again: patient 1 of each centre."""

import re
from collections.abc import Mapping

import numpy as np

from reportgen.data.audit.groups import Groups
from reportgen.data.audit.sample import RowSample
from reportgen.data.columns.roles import OCCASION, name_words
from reportgen.stats.clusters import centred_within

_SITE = (
    "centre|center|site|hospital|clinic|ward|school|classroom|lab|farm|herd|litter|cage|pen|tank"
    "|family|household|village|country|study|experiment|cohort|block|field|transect"
)
_NAMES_SITES = re.compile(rf"(.* )?({_SITE}) ?(id|no|nr|num|number|code|name)?")
_NAMES_OCCASIONS = re.compile(rf"(.* )?({OCCASION})s?( .*)?")


def find_restart(
    sample: RowSample, index: int, others: Mapping[int, str], scores: np.ndarray
) -> tuple[int, Groups] | None:
    """Which of the `others` tells apart the subjects that share a number, and those subjects.

    `scores` has a row for each column that can show a likeness.
    """
    numbers, found = Groups(sample.cells[index]), []
    for other, name in others.items():
        sites = Groups(sample.cells[other])
        if not 1 < sites.k < sites.n / 3 or _NAMES_OCCASIONS.fullmatch(words := name_words(name)):
            continue
        pairs = Groups(numbers.codes * sites.k + sites.codes)
        if pairs.k < max(1.5 * numbers.k, 8) or pairs.n - pairs.k < 5:
            continue
        if _NAMES_SITES.fullmatch(words):
            outer = numbers.k >= 3
        else:  # With fewer numbers, a likeness between the sites could go unseen.
            outer = numbers.k >= 8 and 3 * sites.changes <= pairs.changes
        if outer and pairs.recurring >= sample.share / 4 and _restart(pairs, sites.k, scores):
            found.append((pairs.likeness(scores, False).correlation.sum(), -other, pairs))
    if not found:
        return None
    _, other, pairs = max(found, key=lambda it: it[:2])
    return -other, pairs


def _restart(pairs: Groups, sites: int, scores: np.ndarray) -> bool:
    """Within a site the rows of one number are alike, but between the sites they are not."""
    number, site = np.divmod(pairs.values.astype(int), sites)
    own = np.zeros_like(scores)
    own[:, pairs.rows] = centred_within(scores[:, pairs.rows].T, site[pairs.group]).T
    return pairs.likeness(own, False).exceeds(0.1, 1e-4) and not (
        Groups(1.0 * number).likeness(pairs.means(own), False).exceeds(0.1, 0.02)
    )
