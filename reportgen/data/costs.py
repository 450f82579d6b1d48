"""Read the costs of errors: actual classes as rows, predicted classes as columns."""

from collections.abc import Sequence

import numpy as np

from reportgen.data.columns.levels import match_levels
from reportgen.data.columns.names import listed, quoted
from reportgen.data.columns.values import as_text, numbers
from reportgen.data.readers.formats import open_source
from reportgen.data.readers.table import RawRows
from reportgen.data.sources.source import Source
from reportgen.errors import InputError
from reportgen.settings import Settings

_SHAPE = "Put the predicted classes in the header, and the actual class first in each row."


def read_costs(source: Source, classes: Sequence[str], settings: Settings) -> np.ndarray:
    """The matrix in the order of `classes`, whatever the order of the file."""
    table = open_source(source, Settings(decimal=settings.decimal), classes)
    parsed = list(table.parsed())
    index = match_levels(table.names, classes, None)
    others = [at for at, name in enumerate(table.names) if index[name] < 0]
    if not others or len(table.names) == sum(map(len, parsed)) == len(classes):
        raise InputError(f"{table.name} needs a first column of actual classes. {_SHAPE}")
    remarks = [at for at in others[1:] if all(_is_words(raw, at) for raw in parsed)]
    order = [at for at in range(len(table.names)) if at not in (others[0], *remarks)]
    actual = [as_text(cell) for raw in parsed for cell in raw.columns[others[0]].to_pylist()]
    columns = _positions([table.names[at] for at in order], classes, "column", table.name)
    rows = _positions(actual, classes, "row", table.name)
    values = np.concatenate([_values(raw.select(order)) for raw in parsed])
    costs = np.empty((len(classes), len(classes)))
    costs[np.ix_(rows, columns)] = values
    np.fill_diagonal(costs, np.nan_to_num(np.diagonal(costs)))  # A blank or a dash: no cost.
    _check(costs, classes, table.name)
    return costs


def _check(costs: np.ndarray, classes: Sequence[str], name: str) -> None:
    for row, column in np.argwhere(~(costs >= 0))[:1]:
        raise InputError(
            f"In {name}, the cost of predicting {quoted(classes[column])} for a row of "
            f"{quoted(classes[row])} must be a number of 0 or more."
        )
    errors = costs - np.diagonal(costs)[:, None]
    if (errors < 0).any() or not errors.any():
        raise InputError(
            f"In {name}, errors must cost more than correct decisions, which are on the "
            "diagonal and usually cost 0."
        )


def _is_words(raw: RawRows, index: int) -> bool:
    return bool(np.isnan(numbers(raw.columns[index], raw.notation).values).all())


def _positions(found: Sequence[str], classes: Sequence[str], kind: str, name: str) -> list[int]:
    index = match_levels(found, classes, None)
    positions = [index[text] for text in found]
    unknown = [text for text in found if index[text] < 0]
    lacking = [label for position, label in enumerate(classes) if position not in positions]
    repeated = [text for text in found if index[text] >= 0 and positions.count(index[text]) > 1]
    faults = [
        f"{fault} {listed(dict.fromkeys(labels))}"
        for fault, labels in (
            ("lacks", lacking),
            ("has the unknown", unknown),
            ("repeats", repeated),
        )
        if labels
    ]
    if faults:
        raise InputError(
            f"{name} needs one {kind} for each class, but {' and '.join(faults)}. {_SHAPE}"
        )
    return positions


def _values(raw: RawRows) -> np.ndarray:
    read = [numbers(column, raw.notation) for column in raw.columns]
    for column, cells in zip(read, raw.columns, strict=True):
        if column.odd is not None:
            row = int(column.odd.argmax())
            raise InputError(
                f"The cost {quoted(as_text(cells[row].as_py()))} on {raw.where(row)} is not a "
                "plain finite number. Correct it, or give --decimal if its mark is in doubt."
            )
    return np.column_stack([column.values for column in read])
