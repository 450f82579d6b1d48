"""Whether codes with labels are categories, or ratings that count as numbers."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from reportgen.data.columns.levels import spelling
from reportgen.data.columns.names import Columns, tidy
from reportgen.data.columns.values import as_text

if TYPE_CHECKING:
    from pandas import DataFrame, Series

Labels = Mapping[Any, str]

_BATTERY = 3  # So many columns with the same labels are items on one scale.
_DEGREE = re.compile(
    r"\b((dis)?agree|(dis|un)?satisfied|(un)?likely|(un)?important|(un)?happy|strongly|very"
    r"|extremely|somewhat|slightly|fairly|quite|not at all|a little|a lot|neutral|never|rarely"
    r"|seldom|sometimes|often|always|poor|fair|bad|good|excellent|low|medium|high|none|mild"
    r"|moderate(ly)?|severe|worse|better)\b(?! school)|^\d+$",
    re.IGNORECASE,
)
_NO_ANSWER = re.compile(
    r"(do ?n.t|do not) know|dk|refus(ed|al)|no (answer|response)|missing|n/?a"
    r"|not (applicable|asked|answered|stated)|inapplicable|prefer not to (say|answer)",
    re.IGNORECASE,
)


def apply_value_labels(
    frame: "DataFrame",
    labels: Mapping[str, Labels],
    measures: Mapping[str, str],
    target: str | None,
) -> None:
    """Turn the target and the columns that are categories into their labels, in code order.

    `measures` has what SPSS declares a column to be: nominal, ordinal or scale.
    """
    names = list(frame.columns)
    position = Columns(names, "").find(target or "")
    uses = Counter(frozenset(it.items()) for it in labels.values())
    for index, name in enumerate(names):
        column, own, measure = frame[name], labels.get(name, {}), measures.get(name)
        shared = uses[frozenset(own.items())] >= _BATTERY
        named = index == position or (bool(own) and _holds_text(column))
        if (named and own) or (not named and _is_category(column, own, measure, shared)):
            frame[name] = _as_categories(column, own)
        elif own:
            frame[name] = _without_non_answers(column, own)


def _holds_text(column: "Series") -> bool:
    return not all(isinstance(cell, int | float) for cell in column.dropna().unique().tolist())


def _is_category(column: "Series", labels: Labels, measure: str | None, shared: bool) -> bool:
    if measure in ("scale", "ordinal") or _is_scale(labels):
        return False
    if measure == "nominal":  # SPSS declares it by itself, also of a measurement with few values.
        return not _holds_text(column) and bool((column.dropna() % 1 == 0).all())
    answers = [label for label in labels.values() if not _NO_ANSWER.fullmatch(label.strip())]
    return bool(answers) and not shared and bool(column.dropna().isin(labels).all())


def _is_scale(labels: Labels) -> bool:
    """Three or more steps, most of which are worded as degrees."""
    answers = {code: it for code, it in labels.items() if not _NO_ANSWER.fullmatch(it.strip())}
    codes = [code for code in answers if not isinstance(code, str)]
    graded = sum(bool(_DEGREE.search(label)) for label in answers.values())
    return bool(codes) and max(codes) - min(codes) >= 2 and 2 * graded > len(answers)


def _without_non_answers(column: "Series", labels: Labels) -> "Series":
    """A code such as 9 for "Don't know", beyond the ends of the scale, is no point on it."""
    numeric = {code: label for code, label in labels.items() if not isinstance(code, str)}
    codes = [code for code, label in numeric.items() if _NO_ANSWER.fullmatch(label.strip())]
    scale = {*column.dropna().unique().tolist(), *numeric} - set(codes)
    low, high = min(scale, default=0), max(scale, default=0)
    return column.mask(column.isin([code for code in codes if not low < code < high]))


def _as_categories(column: "Series", labels: Labels) -> "Series":
    """Codes that share a label stay apart, as `somewhat (2)` and `somewhat (4)`."""
    import pandas as pd

    codes = sorted({*column.dropna().unique().tolist(), *labels}, key=_code_order)
    names = {code: tidy(labels.get(code, "")) or as_text(code) for code in codes}
    uses = Counter(map(spelling, names.values()))
    for code, name in names.items():
        if uses[spelling(name)] > 1:
            names[code] = f"{name} ({as_text(code)})"
    return column.map(names).astype(pd.CategoricalDtype(list(dict.fromkeys(names.values()))))


def _code_order(code: Any) -> tuple[bool, Any]:
    """Stata's missing codes are letters, beside the numbers."""
    return isinstance(code, str), code
