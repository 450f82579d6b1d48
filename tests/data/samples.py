"""The example data as rows of text, ways to save them, and what was read back."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from reportgen.data.dataset import Dataset, read
from reportgen.data.sources.source import fetched
from reportgen.errors import InputError
from reportgen.settings import Settings

DATASETS = Path(__file__).parents[2] / "datasets"
MEASURES = ("Sepal.Length", "Sepal.Width", "Petal.Length", "Petal.Width")
SPECIES = ("setosa", "versicolor", "virginica")
BODY = ("bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g")


def rows_of(name):
    return list(csv.reader((DATASETS / f"{name}.csv").read_text(encoding="utf-8").splitlines()))


def iris():
    return rows_of("iris")


IRIS_X = np.array([row[:4] for row in iris()[1:]], dtype=float)
IRIS_Y = np.repeat([0, 1, 2], 50)


def text_of(rows, sep=",", **options):
    stream = io.StringIO()
    csv.writer(stream, delimiter=sep, lineterminator="\n", **options).writerows(rows)
    return stream.getvalue()


def save(folder, content, name="data.csv"):
    """Write rows, text or bytes."""
    if isinstance(content, list):
        content = text_of(content)
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def with_cells(rows, change, columns=range(4)):
    """`change` applied to the data cells of some columns."""
    body = [
        [change(cell) if at in columns else cell for at, cell in enumerate(r)] for r in rows[1:]
    ]
    return [rows[0], *body]


def with_column(rows, name, values):
    return [[*row, str(value)] for row, value in zip(rows, [name, *values], strict=True)]


def with_labels(*labels):
    return with_cells(iris(), dict(zip(SPECIES, labels, strict=True)).get, [4])


def with_cell(rows, line, column, text):
    rows[line - 1][column] = text
    return rows


@dataclass
class Loaded:
    data: Dataset
    x: np.ndarray
    y: np.ndarray
    row: np.ndarray
    subject: np.ndarray | None

    @property
    def dropped(self):
        return [(it.column, it.reason) for it in self.data.dropped]


def load(source, **options):
    with fetched(source) as found, read(found, Settings.parse(options)) as data:
        batches = list(data.map(lambda it: (it.x, it.y, it.row, it.subject), "Test"))
    *columns, subjects = zip(*batches, strict=True)
    subject = None if subjects[0] is None else np.concatenate(subjects)
    return Loaded(data, *map(np.concatenate, columns), subject)


def assert_iris(loaded, predictors=MEASURES, classes=SPECIES):
    assert (loaded.data.schema.predictors, loaded.data.schema.classes) == (predictors, classes)
    assert loaded.data.rows_read == 150
    np.testing.assert_array_equal(loaded.x, IRIS_X)
    np.testing.assert_array_equal(loaded.y, IRIS_Y)


def refusal(source, **options):
    with pytest.raises(InputError) as caught:
        load(source, **options)
    return str(caught.value)


def assert_says(message, *parts):
    assert [part for part in parts if part not in message] == [], message
