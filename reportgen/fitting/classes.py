"""The classes' priors, threshold and names, checked against the classes that the data has."""

from collections.abc import Mapping, Sequence
from typing import Any
from unicodedata import normalize

import numpy as np

from reportgen.data.columns.levels import as_numbers
from reportgen.errors import SettingError, suggestion
from reportgen.fitting.problem import Problem
from reportgen.settings import Settings, flag
from reportgen.stats.thresholds import Threshold

FEWEST_TO_CHOOSE = 5

_ANSWERS = (
    *(("0", "1"), ("-1", "1"), ("no", "yes"), ("n", "y"), ("false", "true")),
    *(("neg", "pos"), ("negative", "positive"), ("absent", "present")),
)


def resolve_priors(settings: Settings, classes: Sequence[str], counts: np.ndarray) -> np.ndarray:
    if isinstance(settings.priors, str):
        weights = counts if settings.priors == "proportional" else np.ones(len(counts))
        return weights / weights.sum()
    given = _normalized(settings.priors)
    _refuse_unknown("priors", given, classes)
    if absent := [label for label in classes if label not in given]:
        raise SettingError(
            f"--priors gives no value for {', '.join(map(repr, absent))}. "
            "Give one for every class, or type --priors equal.",
            "priors",
        )
    weights = np.array([given[label] for label in classes])
    if abs(weights.sum() - 1) > max(0.02, 0.0005 * len(classes)) + 1e-9:
        raise SettingError(
            f"--priors must add up to 1, and these add up to {weights.sum():g}.", "priors"
        )
    return weights / weights.sum()


def positive_class(settings: Settings, classes: Sequence[str], counts: np.ndarray) -> int | None:
    """Of two classes the one that was named, else the 1, yes or true, else the rarer."""
    if settings.positive is not None:
        (label,) = _normalized({settings.positive: None})
        _refuse_unknown("positive", {label: None}, classes)
        if len(classes) > 2:
            raise SettingError(
                f"--positive needs two classes, and the data has {len(classes)}.", "positive"
            )
        return classes.index(label)
    if len(classes) > 2:
        return None
    words = [label.casefold().removesuffix(".0") for label in classes]
    for no, yes in _ANSWERS:
        if set(words) == {no, yes}:
            return words.index(yes)
    return int(counts[1] <= counts[0])


def resolve_threshold(
    settings: Settings, positive: int | None, problem: Problem, names: Sequence[str]
) -> Threshold | None:
    if settings.threshold is None:
        return None
    if positive is None:
        raise SettingError(
            f"--threshold needs two classes, and the data has {len(names)}. Use --costs.",
            "threshold",
        )
    if not isinstance(settings.threshold, str):
        return Threshold(positive, settings.threshold)
    if (units := problem.units().per_class(2)).min() < FEWEST_TO_CHOOSE:
        raise SettingError(
            f"--threshold {settings.threshold} needs {FEWEST_TO_CHOOSE} "
            f"{'subjects' if problem.by_subject else 'rows'} of each class to choose from, and "
            f"{names[int(units.argmin())]!r} has {units.min()}. Give a posterior, such as 0.2.",
            "threshold",
        )
    _, _, level = settings.threshold.partition("=")
    return Threshold(positive, sensitivity=float(level) if level else None)


def check_grades(settings: Settings, classes: Sequence[str]) -> None:
    """The alphabet is no order of grades: it puts High before Low."""
    if settings.ordinal and len(classes) < 3:
        raise SettingError("--ordinal needs three or more classes, and the data has 2.", "ordinal")
    alphabetical = list(classes) == sorted(classes) and as_numbers(classes) is None
    if settings.ordinal and settings.classes is None and alphabetical:
        raise SettingError(
            "--ordinal needs the order of the grades. List them from lowest to highest in "
            f"--classes; they are {', '.join(map(repr, classes))}.",
            "ordinal",
        )


def display_names(settings: Settings, classes: Sequence[str]) -> list[str]:
    """A given name, else the label. A bare number reads badly in a sentence: "Class 2" does not.

    A name for an absent class is a slip only while another class lacks one: in a file that
    changes from run to run, a class may come and go.
    """
    given = _normalized(settings.class_names or {})
    if not set(classes) <= given.keys():
        _refuse_unknown("class_names", given, classes)
    numbered = all(label.lstrip("-").replace(".", "", 1).isdecimal() for label in classes)
    names = [given.get(label) or (f"Class {label}" if numbered else label) for label in classes]
    if twice := [name for name in names if names.count(name) > 1]:
        raise SettingError(
            f"--class-names gives two classes the name {twice[0]!r}. Change one.", "class_names"
        )
    return names


def _normalized(given: Mapping[str, Any]) -> dict[str, Any]:
    return {normalize("NFC", label.strip()): value for label, value in given.items()}


def _refuse_unknown(setting: str, given: Mapping[str, Any], classes: Sequence[str]) -> None:
    for label in given:
        if label not in classes:
            raise SettingError(
                f"{flag(setting)} names {label!r}, which is not a class."
                f"{suggestion(label, classes)} The classes are {', '.join(map(repr, classes))}.",
                setting,
            )
