"""Find the column whose values group rows that belong together: patients, animals, plots."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.data.audit.groups import Groups
from reportgen.data.audit.restarts import find_restart
from reportgen.data.audit.sample import RowSample
from reportgen.data.columns.profile import Profile
from reportgen.data.columns.roles import OCCASION, is_calendar, name_words
from reportgen.data.columns.targets import is_date
from reportgen.stats.clusters import midranks

_BEING = (
    "subject|subj|participant|patient|pat|respondent|person|individual|indiv|child|student|pupil"
    "|customer|client|user|donor|speaker|worker|panelist|herd|animal|rat|mouse|dog|cow|pig|bird"
)
_NAMES_SUBJECTS = re.compile(
    rf"id|uid|uuid|pid|sid|usubjid|idno|idnum|({_BEING}) ?(id|no|nr|num|number|code|name)?"
)
_NAMES_UNITS = re.compile(
    r"(tank|aquarium|cage|pen|litter|nest|colony|hive|plot|quadrat|pot|plant|tree|plate|sample"
    r"|specimen|core) ?(no|nr|num|number|code|name)?"
)
_NAMES_KEYS = re.compile(r".* (id|uid|uuid)|id .*")

_CATEGORY = (
    "job|occupation|industry|region|area|protocol|type|category|group|treatment|condition|status"
)
_NAMES_OTHERS = re.compile(rf"(.* )?({OCCASION}|{_CATEGORY})s?( .*)?")
_NAMES_PLACES = re.compile(r"(.* )?(zip|zipcode|postcode|city|state|country|neighbou?rhood)( .*)?")
_MOST_CANDIDATES, _MOST_WITNESSES, _MOST_REDRAWN = 40, 24, 2


@dataclass(frozen=True)
class _Candidate:
    index: int
    named: bool  # Its name says that it is a subject.
    unit: bool  # Or that it is the unit of an experiment, which may also be a plain category.
    fewest: int  # Groups that it takes to be one.
    place: bool  # Its name says that it is a place, which may well be a predictor.
    text: bool
    coded: bool  # Text with digits, such as M01.


def find_subject(
    sample: RowSample,
    redraw: Callable[[int], RowSample],
    names: Sequence[str],
    profile: Profile,
    barred: Collection[int],
    target: int,
) -> tuple[int, ...]:
    """Its column, and then any in which its numbers start again.

    `redraw` samples whole groups of a column. The `barred` columns cannot be the subject.
    """
    counters = profile.steps >= 0.9 * profile.rows
    witnesses = [
        index for index in np.flatnonzero(~profile.empty & ~counters).tolist() if index != target
    ][:_MOST_WITNESSES]
    evidence, redrawn = _Evidence(sample, witnesses), 0
    found: list[tuple[tuple[int, ...], int, tuple[int, ...]]] = []
    labels = [it for it in (*witnesses, target) if profile.whole[it] or not profile.numeric[it]]
    free = (index for index in range(len(names)) if index != target and index not in barred)
    candidates = sorted(_candidates(free, names, profile), key=lambda it: not it.named)
    for candidate in candidates[:_MOST_CANDIDATES]:
        own, groups = evidence, Groups(sample.cells[candidate.index])
        others = {it: names[it] for it in labels if it != candidate.index}
        may_restart = candidate.named or candidate.unit
        if may_restart and (restart := evidence.restart(candidate, others)):
            found.append((own.rank(candidate, restart[1]), -candidate.index, restart[:1]))
            continue
        if sample.share < 1 and 3 * groups.k > groups.n and redrawn < _MOST_REDRAWN:
            own, redrawn = _Evidence(redraw(candidate.index), witnesses), redrawn + 1
            groups = Groups(own.sample.cells[candidate.index])
        if _could_be_subjects(candidate, groups, own.sample) and own.shows(candidate, groups):
            found.append((own.rank(candidate, groups), -candidate.index, ()))
    if not found:
        return ()
    _, index, within = max(found)
    return -index, *within


def _candidates(
    free: Iterator[int], names: Sequence[str], profile: Profile
) -> Iterator[_Candidate]:
    for index in free:
        text = not profile.numeric[index]
        if profile.empty[index] or not (text or profile.whole[index]):
            continue
        words = name_words(names[index])
        first = profile.odd[index].text if index in profile.odd else ""
        sure = bool(_NAMES_SUBJECTS.fullmatch(words))
        named = sure or bool(_NAMES_KEYS.fullmatch(words))
        dated = is_date(first) if text else not named and is_calendar(profile, index)
        if sure or not (dated or _NAMES_OTHERS.fullmatch(words)):
            place, coded = bool(_NAMES_PLACES.fullmatch(words)), any(map(str.isdigit, first))
            unit = bool(_NAMES_UNITS.fullmatch(words))
            yield _Candidate(index, named, unit, 4 if sure or unit else 8, place, text, coded)


def _could_be_subjects(candidate: _Candidate, groups: Groups, sample: RowSample) -> bool:
    """Many values that recur, and several of them in most classes, so that one can be left out."""
    recurring, evenness = (0.25, 0.1) if candidate.named else (0.6, 0.4)
    if groups.k < candidate.fewest or 2 * groups.n < len(sample.y) or groups.n - groups.k < 5:
        return False
    if groups.k >= 20 and groups.in_runs:  # Sites, such as counties, differ widely in size.
        evenness = min(evenness, 0.2)
    is_even = groups.recurring >= recurring and groups.evenness >= evenness
    return is_even and _can_be_left_out(groups, sample)


def _can_be_left_out(groups: Groups, sample: RowSample) -> bool:
    per_class = groups.per_class(sample.y)
    return bool(np.count_nonzero(per_class > 1) > np.count_nonzero(per_class) / 2)


class _Evidence:
    """What the class and some other columns, the witnesses, say about a grouping."""

    def __init__(self, sample: RowSample, witnesses: list[int]) -> None:
        self.sample, self._witnesses = sample, np.array(witnesses, dtype=int)

    @cached_property
    def _codes(self) -> list[np.ndarray]:
        return [np.unique(self.sample.cells[at], return_inverse=True)[1] for at in self._witnesses]

    @cached_property
    def _scores(self) -> np.ndarray:
        """Each witness as ranks, centred within the classes."""
        y, scores = self.sample.y, np.zeros((len(self._codes), len(self.sample.y)))
        for row, codes in enumerate(self._codes):
            ranks = midranks(codes)
            scores[row] = ranks - (np.bincount(y, ranks) / np.bincount(y).clip(1))[y]
        return scores

    @cached_property
    def _classes(self) -> np.ndarray:
        classes = np.unique(self.sample.y)[:_MOST_WITNESSES]
        return np.asarray(classes[:, None] == self.sample.y, dtype=float)

    def restart(
        self, candidate: _Candidate, others: Mapping[int, str]
    ) -> tuple[int, Groups] | None:
        scores = np.vstack([self._scores[self._witnesses != candidate.index], self._classes])
        found = find_restart(self.sample, candidate.index, others, scores)
        return found if found and _can_be_left_out(found[1], self.sample) else None

    def shows(self, candidate: _Candidate, groups: Groups) -> bool:
        """A name that says so lowers the bar, but is never enough."""
        others = self._witnesses != candidate.index
        alike = groups.likeness(self._scores[others], not (candidate.text or candidate.named))
        if candidate.named:
            in_class = groups.likeness(self._classes, False)
            return alike.exceeds(0.02, 0.002) or in_class.exceeds(0.05, 0.002)
        if self._holds_one_class(groups):
            unordered = groups.scatters(self.sample.y)
            designed = groups.in_runs and (groups.regular or self._has_counter(others, groups))
            return candidate.text or unordered or designed or alike.exceeds(0.3, 1e-4)
        if groups.k < 10 or not alike.exceeds(0.2, 1e-6):
            return False
        if not (candidate.text or groups.in_runs or groups.regular):
            return False
        many = groups.k >= 20 and groups.k**2 >= 2 * groups.n
        labels = candidate.coded or (groups.in_runs and (candidate.text or _numbered(groups)))
        sites = groups.k >= 20 and groups.in_runs and alike.exceeds(0.95, 1e-6)
        if sites and not candidate.place:  # Each has a property of its own, as a school has.
            return True
        return (many and labels and not candidate.place) or self._has_counter(others, groups)

    def rank(self, candidate: _Candidate, groups: Groups) -> tuple[bool, bool, bool, bool, int]:
        """Of nested groupings, the widest that holds one class is the unit, else the narrowest."""
        whole = self._holds_one_class(groups)
        labels = candidate.text or _numbered(groups)
        return whole, candidate.named, labels, groups.in_runs, -groups.k if whole else groups.k

    def _holds_one_class(self, groups: Groups) -> bool:
        inside, expected = groups.mixing(self.sample.y)
        return expected >= 7 and inside <= expected / 50

    def _has_counter(self, others: np.ndarray, groups: Groups) -> bool:
        return any(groups.counted_by(self._codes[at]) for at in np.flatnonzero(others))


def _numbered(groups: Groups) -> bool:
    """The values are a running number, with few gaps."""
    return bool(np.mean(np.diff(groups.values) == 1) >= 0.7)
