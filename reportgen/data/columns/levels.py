"""From the spellings in a column to its classes, or to the levels of a text predictor."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from reportgen.data.columns.names import as_argument, listed, quoted, tidy
from reportgen.data.columns.notation import UNSAVED, is_mark, read_number, unsaved_formulas
from reportgen.errors import InputError, SettingError, suggestion
from reportgen.settings import Settings

NO_LABEL = -1
UNKNOWN = -2

_NEVER_LABELS = ("", "#N/A", "#NULL!", "<NA>", "\\N")
_PERHAPS_LABELS = ("NA", "na", "N/A", "n/a", "NaN", "nan", "NULL", "null", "?", ".")


@dataclass(frozen=True)
class Levels:
    """`index` takes each cell as it was written to its position in `names`, or to NO_LABEL."""

    names: tuple[str, ...]
    index: dict[str, int]
    merged: dict[str, str]


def find_levels(
    column: str,
    cells: Mapping[str, int],
    marks: Collection[str],
    settings: Settings,
    order: Sequence[str] = (),
) -> Levels:
    """`cells` counts each spelling. `marks` are those that the file uses for missing numbers,
    and `order` is that in which it declares the labels.
    """
    if UNSAVED in cells:
        raise unsaved_formulas(column)
    counts: Counter[str] = Counter()
    for cell, count in cells.items():
        counts[tidy(cell)] += count
    if "+" in counts:  # Grades such as +, - and -- are no gaps.
        marks = set(marks) - {"-", "--", "---"}
    for label in list(counts):
        if is_absent(label, marks, settings.missing):
            del counts[label]
        elif settings.missing is None:
            _check_certain(column, label, counts[label], marks)
    merged = {} if settings.label_case == "keep" else _merges(column, counts, settings.label_case)
    names = in_class_order(label for label in counts if label not in merged)
    declared = {name: index for index, name in enumerate(order)}
    names = tuple(sorted(names, key=lambda name: declared.get(name, len(order))))
    position = {name: index for index, name in enumerate(names)}
    index = {cell: position.get(merged.get(tidy(cell), tidy(cell)), NO_LABEL) for cell in cells}
    return Levels(names, index, merged)


def in_given_order(classes: Levels, order: Sequence[str]) -> Levels:
    """`order` must name every class once, in any spelling that new rows could have."""
    found = match_levels(order, classes.names, None)
    for label in order:
        if found[label] < 0:
            raise SettingError(
                f"--classes names {quoted(label)}, which is not a class."
                f"{suggestion(label, classes.names)} The classes are {listed(classes.names)}.",
                "classes",
            )
    places = [found[label] for label in order]
    for at, name in enumerate(classes.names):
        if places.count(at) != 1:
            fault = "repeats" if at in places else "leaves out"
            raise SettingError(
                f"--classes {fault} {quoted(name)}. It sets the order, so name every class once.",
                "classes",
            )
    index = {cell: at if at < 0 else places.index(at) for cell, at in classes.index.items()}
    return Levels(tuple(classes.names[at] for at in places), index, classes.merged)


def match_levels(
    cells: Iterable[str], names: Collection[str], missing: tuple[str, ...] | None
) -> dict[str, int]:
    """The position in `names` of each cell of a new file, else NO_LABEL or UNKNOWN."""
    exact = {name: index for index, name in enumerate(names)}
    spellings = Counter(map(spelling, names))
    alike = {spelling(name): at for name, at in exact.items() if spellings[spelling(name)] == 1}

    def position(label: str) -> int:
        if label in exact:
            return exact[label]
        if label in _PERHAPS_LABELS or _is_declared(label, missing or ()):
            return NO_LABEL
        return alike.get(spelling(label), NO_LABEL if is_mark(label) else UNKNOWN)

    return {cell: position(tidy(cell)) for cell in cells}


def in_class_order(labels: Iterable[str]) -> tuple[str, ...]:
    """Numeric order if all labels are numbers, else code-point order."""
    ordered = sorted(labels)
    plain = all(re.fullmatch(r"[-+−]?[\d.,]+([eE][-+]?\d+)?", label) for label in ordered)
    values = as_numbers(ordered) if plain else None
    return tuple(ordered if values is None else sorted(ordered, key=values.__getitem__))


def as_numbers(labels: Iterable[str]) -> dict[str, float] | None:
    """The value of each label, if all are numbers."""
    values = {}
    for label in labels:
        number = read_number(label, ".") or read_number(label, ",")
        if number is None:
            return None
        values[label] = number[0]
    return values


def _is_declared(label: str, missing: Collection[str]) -> bool:
    return label in missing or _without_zeros(label) in missing


def is_absent(label: str, marks: Collection[str], missing: tuple[str, ...] | None) -> bool:
    """Whether a tidy cell surely means "no label". `marks` are those met among the numbers."""
    if not label or _is_declared(label, missing or ()):
        return True
    if missing == ():
        return False
    return label in _NEVER_LABELS or (label in marks and label.lower() != "none")


def _check_certain(column: str, label: str, count: int, marks: Collection[str]) -> None:
    if label in _PERHAPS_LABELS or label in marks:
        raise InputError(
            f"{quoted(label)} in column {quoted(column)} ({count:,} row{'s' * (count != 1)}) may "
            f"be a label, or may mean that the label is missing. Give --missing "
            f'{as_argument(label)} to treat it as missing, or --missing "" to keep it as a label.'
        )


def _without_zeros(label: str) -> str:
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", label)


def spelling(label: str) -> str:
    """What is left of a label without its case, doubled spaces, or a final period or `.0`."""
    folded = " ".join(unicodedata.normalize("NFKC", label).casefold().split())
    return _without_zeros(folded).removesuffix(".")


def _merges(column: str, counts: Counter[str], label_case: str | None) -> dict[str, str]:
    groups: dict[str, list[str]] = {}
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        groups.setdefault(spelling(label), []).append(label)
    merged = {}
    for common, *others in groups.values():
        for label in others:
            same_number = _without_zeros(label) == _without_zeros(common)
            if not (label_case or same_number or _is_rare(counts[label], counts[common])):
                raise InputError(
                    f"The labels {listed([common, *others])} in column {quoted(column)} differ "
                    "only by case or punctuation, and are too common to be slips. Give "
                    "--label-case keep if they are distinct, or --label-case merge if they are one."
                )
            merged[label] = common
    return dict(sorted(merged.items()))


def _is_rare(count: int, common: int) -> bool:
    return count <= max(min(common / 8, 6), common / 50) or (count == 1 and common >= 4)
