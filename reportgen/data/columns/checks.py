"""Faults in cells that would give a confident report on misread data. Each stops the reading."""

import math
import re
from collections.abc import Collection, Sequence

from reportgen.data.columns.names import as_argument, quoted, tidy
from reportgen.data.columns.notation import UNSAVED, read_number, unsaved_formulas
from reportgen.data.columns.profile import Cell, Profile
from reportgen.data.columns.schema import Schema
from reportgen.data.scan import Plan
from reportgen.errors import InputError

_SUMMARY = re.compile(
    r"((grand|sub) ?)?totals?:?|(sum|summe|gesamt|mean|average|avg|median|sd|std|stdev):?",
    re.IGNORECASE,
)
OPEN_RANGE = re.compile(r"[\d.,]+ ?(\+|(or|and) (more|over|above|older))", re.IGNORECASE)
MOST_GRADES = 10
"""A column such as 0, 1, 2, 3+ can serve as text if it has no more numbers than this."""
_LARGEST = 1e100  # Beyond this and its inverse, sums of squares leave the range of floats.


def check_numbers(
    profile: Profile, plan: Plan, columns: Collection[int], excludable: bool = True
) -> None:
    """Every cell of these columns must be a usable number or a mark for a missing one."""
    used = set(columns)
    for cell in profile.odd.values():
        if cell.column in used:
            count = int(profile.words[cell.column] + profile.unusable[cell.column])
            span = profile.high[cell.column] - profile.low[cell.column]
            graded = bool(profile.whole[cell.column] and span < MOST_GRADES)
            raise _odd_cell(cell, plan.names[cell.column], count, excludable, graded)
    for cell in profile.sentinels.values():
        if cell.column in used and plan.missing(cell.column) is None:
            raise InputError(
                f"{_found(cell, plan.names[cell.column])}, far from its other values. Give "
                f"--missing={cell.text.strip()} if that marks a missing value, "
                'or --missing "" if it is a measurement.'
            )
    for column in columns:
        size = max(abs(profile.low[column]), abs(profile.high[column]))
        if size > _LARGEST or 0 < size < 1 / _LARGEST:
            raise InputError(
                f"Column {quoted(plan.names[column])} has values of size {size:.3g}, too extreme "
                "to compute with. Rescale it, or add the value to --missing if it is a mark."
            )


def check_units(profile: Profile, plan: Plan, schema: Schema) -> None:
    """New rows may leave out the unit that was typed in training, but may not have another."""
    for column, (unit, cell) in profile.units.items():
        if schema.has_other_unit(name := plan.names[column], unit):
            raise InputError(
                f"{_found(cell, name)}, but the model was fitted to values in "
                f"{schema.units[name]}. Convert the column to that unit."
            )


def _found(cell: Cell, name: str) -> str:
    return f"Column {quoted(name)} has {quoted(cell.text.strip())} on {cell.where}"


def _odd_cell(cell: Cell, name: str, count: int, excludable: bool, graded: bool) -> InputError:
    text = cell.text.strip()
    readings = [number[0] for mark in ".," if (number := read_number(text, mark))]
    if len(set(readings)) == 2:
        return InputError(
            f"{_found(cell, name)}, which is {readings[0]:g} with a decimal point and "
            f"{readings[1]:g} with a decimal comma. Give --decimal . or --decimal , to say which."
        )
    if tidy(text) == name:
        return InputError(f"The header is repeated on {cell.where}. Remove that line.")
    exclude = f", or leave the column out with --exclude {as_argument(name)}" * excludable
    if text == UNSAVED:
        return unsaved_formulas(name, f" on {cell.where}", exclude)
    if OPEN_RANGE.fullmatch(text):
        include = f", take the values as categories with --include {as_argument(name)}"
        return InputError(
            f"{_found(cell, name)}, which is a range, and neither a number nor missing. "
            f"Write a number in its place{include * (graded and excludable)}{exclude}."
        )
    if any(map(math.isinf, readings)) or text.lower().lstrip("+-") in ("inf", "infinity", "∞"):
        fault = "which is infinite"
    elif readings:
        fault = "whose unit or decimal mark (--decimal) is not that of the other numbers"
    else:
        fault = "which is not a number"
    more = f" (the first of {count:,} such cells)" * (count > 1)
    return InputError(
        f"{_found(cell, name)}, {fault}{more}. Correct the cell, or give "
        f"--missing={as_argument(text)} to treat it as missing{exclude}."
    )


def check_ending(profile: Profile, plan: Plan, known: Sequence[str] = ()) -> None:
    """A file without a final line end may be cut inside its last cell. `known` are more labels."""
    for cell in profile.open_ends:
        if profile.rows > 2 and (what := _sign_of_a_cut(cell, profile, plan, known)):
            raise InputError(
                f"The data looks cut off on {cell.where}: {what}, and no line end follows. "
                "Get the whole file. If it is whole, add a line end after the last line."
            )


def _sign_of_a_cut(cell: Cell, profile: Profile, plan: Plan, known: Sequence[str]) -> str | None:
    text, texts = tidy(cell.text), profile.texts.get(cell.column)
    if texts is None:
        alone = cell.column in plan.numeric and profile.numbers[cell.column] == profile.rows - 1
    else:
        alone = texts[cell.text] == 1 and text not in known
    if alone and not text:
        return f"column {quoted(plan.names[cell.column])} has no value"
    if alone and texts:
        for label in sorted({*map(tidy, texts), *known} - {text}):
            if label.startswith(text):
                return f"the label {quoted(text)} is only the start of {quoted(label)}"
    return None


def check_summary_rows(profile: Profile, target: int, classes: Collection[str]) -> None:
    """A spreadsheet's row of totals would be taken for a case, or become a class of one row."""
    counts, places = profile.texts[target], profile.first_seen[target]
    lone = [text for text, count in counts.items() if count == 1 and tidy(text) in classes]
    cells = [Cell(target, text, places[text]) for text in lone] if max(counts.values()) > 2 else []
    for cell in (*cells, *profile.last_words):
        if _SUMMARY.fullmatch(tidy(cell.text)):
            raise InputError(
                f"{quoted(cell.text)} on {cell.where} marks a summary row, not a case. "
                "Remove that row, or rename it if it is a case."
            )
