"""What each column is: a predictor, or something that was never meant as one."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from reportgen.data import limits
from reportgen.data.columns.checks import MOST_GRADES, OPEN_RANGE
from reportgen.data.columns.missing import find_marks
from reportgen.data.columns.names import Columns, quoted
from reportgen.data.columns.notation import UNSAVED
from reportgen.data.columns.profile import Profile
from reportgen.data.columns.targets import check_orientation, infer_target, is_date
from reportgen.data.columns.values import MOST_WORDS, coded, numbers
from reportgen.data.conditions import find_conditions
from reportgen.data.readers.table import RawTable
from reportgen.data.scan import Plan
from reportgen.errors import InputError
from reportgen.settings import Settings

_THING = "subject|subj|participant|patient|respondent|specimen|sample|case|record|row|obs|serial"
OCCASION = (
    "time|visit|year|yr|month|week|day|hour|minute|date|age|wave|period|occasion|session|trial"
    "|round|quarter|season|dose|rep|replicate|fold"
)
_NAMES_ROWS = re.compile(
    rf"(.* )?(id|uid|uuid)|id .*|unnamed \d+|index level \d+|rownames?"
    rf"|({_THING}) ?(id|no|nr|num|number|code)|subject|participant|patient|respondent"
)
_MAY_NAME_ROWS = re.compile(rf"{_THING}|observation|index|idx|number|nr|code|key|#|")
_MAY_COUNT = re.compile(r"(.* )?(no|nr|number|code|key|#)")  # "Student number", but "Seed number".
_NAMES_CLIENTS = re.compile(
    r"(client|cust|customer|account|acct|member|policy|order|invoice|card|user|employee|phone"
    r"|student|staff) ?(id|no|nr|num|number|code|key|ref)|mrn|ssn|phone"
)
_NAMES_PEOPLE = re.compile(
    r"(.* )?e ?mail address|surname"
    r"|(first|last|full|family|user|patient|participant|client|customer|student|employee) ?name"
)
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.[^\W\d]{2,}")
_NAMES_DURATIONS = re.compile(r"duration|elapsed|latency|\b(pace|lap|split|mm ss|min|minutes)\b")
_NAMES_MOMENTS = re.compile(r"stamp|clock|\b(start|end|at|date|day|hour|arrival|departure)\b")
_NAMES_CODES = re.compile(
    r"(.* )?(code|zip|zipcode|postcode|type|group|sex|gender|site|batch|cluster|category|region"
    r"|year|month|date|timestamp|fold|block|plot|rep|replicate"
    r"|district|county|province|village|clinic|hospital)"
)


@dataclass(frozen=True)
class Roles:
    """The columns that the settings name, by position."""

    target: int
    id: int | None
    subject: int | None
    candidates: tuple[int, ...]  # Named predictors in their order, else all free columns.
    asked: frozenset[int]  # Those that --predictors or --include names.
    include_all: bool
    weight: int | None = None  # The column of --counts or --weights.
    all_texts: bool = False  # Text columns stand in, for no numeric one is usable.


def assign_roles(table: RawTable, settings: Settings) -> Roles:
    """Match every name in the settings to a column."""
    columns = Columns(table.names, table.name)

    def one(typed: str | None, setting: str) -> int | None:
        return None if typed is None else columns.require(typed, setting)

    def several(typed: tuple[str, ...], setting: str) -> list[int]:
        whole = [columns.find(comma.join(typed)) for comma in (",", ", ") if len(typed) > 1]
        found = [it for it in whole if it is not None] or [
            columns.require(it, setting) for it in typed
        ]
        return list(dict.fromkeys(found))

    if settings.target is not None and not settings.transpose:
        check_orientation(table, settings.target)
    target = one(settings.target, "target")
    identifier, subject = one(settings.id, "id"), one(settings.subject or None, "subject")
    weighting = "counts" if settings.weights is None else "weights"
    weight = one(getattr(settings, weighting), weighting)
    excluded = set(several(settings.exclude, "exclude"))
    named = several(settings.predictors or (), "predictors")
    include_all = settings.include == ("all",) and columns.find("all") is None
    included = [] if include_all else several(settings.include, "include")
    for typed in settings.labels or ():
        columns.require(typed, "labels")
    if target is None:
        others = {it for it in (identifier, subject, weight) if it is not None}
        target = infer_target(table, {*others, *excluded, *named, *included})
    taken = {identifier: "--id", subject: "--subject"}
    if weight is not None and weight in taken:
        raise _two_roles(table.names[weight], taken[weight], f"--{weighting}")
    taken[weight] = f"--{weighting}"
    if target in taken:
        raise _two_roles(table.names[target], "--target", taken[target])
    taken[target] = "--target"
    for index in (*named, *included):
        if index in taken:
            option = "--predictors" if index in named else "--include"
            raise _two_roles(table.names[index], taken[index], option)
    for index in excluded.intersection(included):
        raise _two_roles(table.names[index], "--include", "--exclude")
    if include_all and settings.predictors is not None:
        raise InputError(
            "--include all adds to the automatic predictors, which --predictors replaces. "
            "Give one of them."
        )
    asked = dict.fromkeys([*named, *included])
    pool = range(len(table.names)) if settings.predictors is None else asked
    candidates = tuple(index for index in pool if index not in excluded | {target, weight})
    return Roles(target, identifier, subject, candidates, frozenset(asked), include_all, weight)


def _two_roles(name: str, first: str, second: str) -> InputError:
    return InputError(f"Column {quoted(name)} is given to {first} and to {second}. Choose one.")


def make_plan(table: RawTable, roles: Roles, settings: Settings) -> Plan:
    """A named predictor is text if its format says so, or its first rows are words or grades."""
    texts, marks = [], find_marks(settings.missing, table.names, table.name)
    automatic = roles.include_all or roles.all_texts
    if (roles.asked or automatic) and (head := next(table.parsed(), None)):
        for index in roles.candidates:
            name, cells = table.names[index], head.columns[index]
            if index not in roles.asked and not (automatic and is_category(name, cells)):
                continue
            read = numbers(cells, head.notation, marks.of(name) or ())
            usable = read.values[~np.isnan(read.values)]
            unusable = 0 if read.odd is None else np.count_nonzero(read.odd) - read.words
            # Many different numbers among the words are a measurement with odd cells.
            distinct = len(np.unique(usable))
            worded = read.words >= max(1, len(usable) + unusable) and distinct <= 5
            is_text = (
                worded or name in table.nominal or (distinct <= MOST_GRADES and _ranges(cells))
            )
            if is_text and index not in (roles.id, roles.subject):
                texts.append(index)
    others = {*texts, roles.id, roles.subject}
    numeric = [it for it in roles.candidates if it not in others]
    numeric = [it for it in numeric if table.names[it] not in table.nominal]
    return Plan(
        table.names,
        tuple(numeric),
        tuple(texts),
        roles.target,
        roles.subject,
        marks,
        whole_rows=True,
        conditions=find_conditions(settings.where, table),
        weight=roles.weight,
    )


def _ranges(cells: pa.Array) -> bool:
    return any(OPEN_RANGE.fullmatch(text.strip()) for text in coded(cells).texts)


def is_category(name: str, cells: pa.Array) -> bool:
    """Values that recur, and are neither dates nor identifiers."""
    texts = coded(cells).texts
    few = len(texts) <= min(limits.LEVELS, len(cells) / 2)
    return few and not any(map(is_date, texts)) and not _identifies(name_words(name), texts)


def _identifies(words: str, texts: Iterable[str]) -> bool:
    """Text that names rows or people, even if it recurs."""
    named = _NAMES_ROWS.fullmatch(words) or _NAMES_PEOPLE.fullmatch(words)
    return bool(named) or any(_EMAIL.fullmatch(text.strip()) for text in texts)


def name_words(name: str) -> str:
    """`PassengerId` as `passenger id`."""
    return " ".join(
        re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z][dD]\b)", " ", name))
    ).lower()


def unfit_reason(table: RawTable, profile: Profile, index: int) -> str | None:
    """Why a column is not a predictor unless the user names it."""
    if profile.empty[index]:
        return "empty"
    name = table.names[index]
    words = "" if name in table.unnamed else name_words(name)
    if not profile.numeric[index] or name in table.nominal:
        if index in profile.odd and profile.odd[index].text == UNSAVED:
            return "unsaved_formulas"
        if profile.mirrors[index]:
            return "label_copy"
        sample = [profile.odd[index].text] if index in profile.odd else []
        unique = _seldom_repeats(profile, index) and not any(map(is_date, sample))
        return "identifier" if unique or _identifies(words, sample) else "text"
    if _is_time_of_day(words, profile.latest[index]):
        return "text"
    counts = profile.whole[index] and profile.low[index] < profile.high[index]
    return "identifier" if counts and _numbers_rows(words, profile, index) else None


def _seldom_repeats(profile: Profile, index: int) -> bool:
    """Text with too many different values to be categories. Blank cells do not count."""
    different = len(profile.vocabulary.get(index, ()))
    varied = different == MOST_WORDS or different > max(4, profile.words[index] / 2)
    return bool(varied or (profile.distinct[index] and profile.rows > 2))


def _is_time_of_day(words: str, latest: float) -> bool:
    """Cells such as 14:30 that never pass 23:59, unless they stay small or are named as lengths."""
    if not latest < 24 or _NAMES_DURATIONS.search(words):
        return False
    return latest >= 7 or bool(_NAMES_MOMENTS.search(words))


def _numbers_rows(words: str, profile: Profile, index: int) -> bool:
    """Whole numbers that count rows. A measurement, even sorted, repeats values or skips many."""
    if _NAMES_ROWS.fullmatch(words):
        return True
    count, span = profile.numbers[index], profile.high[index] - profile.low[index] + 1
    if count >= 10 and profile.steps[index] >= 0.9 * count:
        restarts = span <= count / 3  # As the visits of each subject do.
        return not (restarts and re.search(rf"\b({OCCASION})s?\b", words))
    if _is_client_number(words, profile, index):
        return True
    if not profile.distinct[index] or span < count:
        return False
    if _MAY_NAME_ROWS.fullmatch(words):
        return True
    one_length = profile.low[index] >= 10_000 and profile.high[index] < 2 * profile.low[index]
    if _MAY_COUNT.fullmatch(words) and (one_length or span <= 3 * count):
        return True
    running = profile.steps[index] == count - 1 and profile.low[index] in (0, 1) and count > 4
    return bool(
        running or (count >= 12 and span == count) or (count >= 30 and span <= 1.25 * count)
    )


def _is_client_number(words: str, profile: Profile, index: int) -> bool:
    """Long numbers, named so or never repeated. Amounts that large seldom have one length."""
    digits = [len(f"{abs(it[index]):.0f}") for it in (profile.low, profile.high)]
    if profile.low[index] < 0 or is_calendar(profile, index):
        return False
    if _NAMES_CLIENTS.fullmatch(words):
        return digits[1] >= 6 and digits[1] - digits[0] <= 2
    return bool(
        profile.distinct[index] and digits[0] == digits[1] >= 9 and profile.numbers[index] >= 30
    )


def is_calendar(profile: Profile, index: int) -> bool:
    """Whole numbers in the range of years, of dates such as 20260301, or of times since 1970."""
    low, high = profile.low[index], profile.high[index]
    dates = any(1900 * unit <= low and high < 2100 * unit for unit in (1, 100, 10_000))
    return dates or any(unit <= low and high < 2 * unit for unit in (1e9, 1e12))


def looks_like_code(name: str, profile: Profile, index: int) -> bool:
    """Whole numbers that may stand for categories or dates, as a year or a 1/2 for sex."""
    if not profile.whole[index]:
        return False
    low, high = profile.low[index], profile.high[index]
    count = profile.numbers[index]
    serial = profile.distinct[index] and count >= 30 and count <= high - low + 1 <= 5 * count
    few = low >= -1 and high <= 3 and (low, high) != (0, 1)  # An indicator is sound as it is.
    return bool(
        is_calendar(profile, index)
        or serial
        or (few and not _is_rating(name, profile, index))
        or _NAMES_CODES.fullmatch(name_words(name))
    )


def _is_rating(name: str, profile: Profile, index: int) -> bool:
    """Three or more steps, under a name that says so or on a scale that two more columns share."""
    low, high = profile.low[index], profile.high[index]
    alike = profile.whole & (profile.low == low) & (profile.high == high)
    alike[list(profile.texts)] = False
    named = re.search(r"\b(rating|score|grade|scale|q ?\d+|item ?\d+)\b", name_words(name))
    return bool(high - low >= 2 and (named or alike.sum() >= 3))
