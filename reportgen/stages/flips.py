"""For `changes`: the verdicts that have flipped, and whether chance can explain that."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import ndtr

from reportgen.results.changes import Flip
from reportgen.stats import drift

Facts = Mapping[str, Any]


def flips(before: Facts, now: Facts) -> list[Flip]:
    """Each side has the blocks of a results.json."""
    pairs = {name: (before["verdicts"].get(name), it) for name, it in now["verdicts"].items()}
    return [
        Flip(name=name, before=old, now=new, matters=_is_clear(name, old, new, before, now))
        for name, (old, new) in pairs.items()
        if old != new
    ]


def _is_clear(name: str, old: Any, new: Any, before: Facts, now: Facts) -> bool:
    if old is None or new is None:
        return False
    if name == "top_predictor":
        resampled = (run["canonical"].get("bootstrap") for run in (before, now))
        return all(it and it["top_is_clear"] for it in resampled)
    if name == "better_rule" and {old, new} == {"lda", "qda"}:
        return True
    function = min(old, new) if name == "functions" else 0
    first, second = (_p_value(name, run, function) for run in (before, now))
    return first is not None and second is not None and drift.differ(first, second)


def _p_value(name: str, run: Facts, function: int) -> Any:
    """That of the test behind a verdict, or None."""
    match name:
        case "separated":
            return run["manova"] and run["manova"]["wilks"]["p"]
        case "functions":
            return dict(enumerate(run["canonical"]["p"] or ())).get(function)
        case "normal":
            tests = run["normality"]["mardia_skewness_p"] + run["normality"]["mardia_kurtosis_p"]
            return min((p for p in tests if p is not None), default=None)
        case "equal_covariances":
            return max(run["box_m"]["p"], run["box_m"]["calibrated_p"])
        case "better_rule":
            return run["comparison"]["p"]
    return _against_guessing(run["classification"])


def _against_guessing(classification: Facts) -> float:
    """By the normal approximation, because a permutation test's p has a floor."""
    counts = np.sum(classification["confusion"], axis=1)
    units, guess = counts * classification["units"] / counts.sum(), 1 / len(counts)
    error = np.sqrt(guess * (1 - guess) * (1 / units).sum()) / len(counts)
    return float(ndtr((guess - classification["validated"]["balanced_accuracy"]) / error))
